#include "timing/memory_system.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "analysis/traffic.hpp"

namespace softgpu::timing {
namespace {

constexpr double texture_steps_of_warp = 8;  // At the least.
constexpr double tags_per_cycle = 4;
constexpr double least_global_cycles = 1.4;    // In L1, for a request with 64-bit addresses.
constexpr double age_of_reinsertion = 0.6;     // See CacheModel.
constexpr double cost_of_partial_store = 0.8;  // In L2, as a number of sectors.

constexpr u32 constant_cache_lines = 32;
constexpr double constant_load_cycles = 2;  // For each address.
constexpr double constant_operand_cycles = 0.5;
constexpr double constant_replay_cycles = 10;  // For each further address of a request.
constexpr double constant_miss_cycles = 18;

constexpr double uniform_cache_lines = 4;
constexpr double uldc_miss_interval = 36;  // For the whole multiprocessor.
constexpr double uldc_miss_latency = 58;
constexpr double longest_pause_in_loop = 300;  // A block that reads nothing for longer has left its loop.

// Shares of the card's latencies: between the nearest slice of L2 and the furthest, and what full load adds.
constexpr double latency_spread = 0.5;
constexpr double l2_latency_under_load = 0.4;
constexpr double dram_latency_under_load = 0.25;
constexpr double further_miss_cycles = 3;
constexpr double further_dram_miss_cycles = 9;
constexpr double l2_latency_factor = 1.08;  // Data that another multiprocessor brought in may be in the far half.

// A warp can go on while this many cycles of work wait before its request, in L1 or on the way to L2.
constexpr double l1_queue_cycles = 8;
constexpr double write_queue_cycles = 400;
// The card's latencies for global memory include one addition to make the address.
constexpr double address_cycles = 6;
constexpr double atomic_latency_over_read = 1.7;
constexpr u32 local_lines_per_warp = 1 << 17;

}  // namespace

CacheModel::Line& CacheModel::find(u32 number) {
    if (lines_.empty()) lines_.resize(std::bit_ceil(4 * capacity_));
    Line& line = lines_[u64{number * 0x9E3779B9U} * lines_.size() >> 32];
    if (line.number != number || line.sectors == 0 || allocations_ - line.used_at >= capacity_) {
        line = {.number = number, .used_at = ++allocations_};
    } else if (allocations_ - line.used_at > capacity_ * age_of_reinsertion) {
        line.used_at = ++allocations_;
    }
    return line;
}

// The simulated warps stay more closely in step than real ones, so following their lines would give too few misses.
// Instead, each block is taken to be at a random line.
bool UniformCache::misses(u32 line, u32 block, double now) {
    if (lines_.insert(line).second) return true;
    std::erase_if(readers_, [&](const auto& reader) { return reader.second < now; });
    readers_.try_emplace(block, now);
    const auto lines = double(lines_.size());
    double unwanted = lines;
    for (std::size_t reader = 0; reader < readers_.size(); ++reader) unwanted *= 1 - 1 / lines;
    miss_credit_ += std::max(0.0, 1 - uniform_cache_lines / (lines - unwanted));
    if (miss_credit_ < 1) return false;
    --miss_credit_;
    return true;
}

MemorySystem::MemorySystem(const Card& card, const DramTraffic& traffic, double sharers, u32 l1_bytes)
    : card_(card),
      traffic_(traffic),
      sharers_(sharers),
      l1_(l1_bytes / line_bytes),
      constant_cache_(constant_cache_lines),
      constants_seen_(256) {}

MemorySystem::Reply MemorySystem::shuffle(double now) {
    const double start = use.l1.enter(now, card_.shuffle_interval / schedulers);
    use.shared_cycles += card_.shuffle_interval / schedulers;
    return {start - l1_queue_cycles, start + card_.shuffle_latency};
}

double MemorySystem::spill(bool is_store, double now) {
    const double start = use.l1.enter(now, 1);
    ++use.local_cycles;
    if (!is_store) return start - l1_queue_cycles;
    const TouchedLine line{.sectors = 0xF};
    const double before = use.l2.busy;
    owe_for_local(line);
    const double taken = write(line, nullptr, start);
    use.local_l2_cycles += use.l2.busy - before;
    return std::max(start - l1_queue_cycles, taken - write_queue_cycles);
}

void MemorySystem::owe_for_local(const TouchedLine& line) {
    const double whole = line_bytes * card_.cycles_at(card_.dram_write_bytes_per_second);
    const double cycles =
        traffic_.local_miss_rate *
        (std::popcount(line.sectors) > 2 ? whole : card_.cycles_at(card_.dram_scattered_reads_per_second));
    dram_owed_ += cycles;
    use.local_dram_cycles += cycles;
}

MemorySystem::Reply MemorySystem::serve_shared(const Operation& operation, const MemoryRequest& request,
                                               const Requester& from) {
    double cycles = request.passes;
    double latency = card_.shared_latency + request.passes - 1;
    if (operation.kind != Operation::Kind::atomic) {
        use.conflict_cycles += request.passes - request.least_passes;
    } else if (operation.sharing == Operation::Sharing::by_retrying) {
        // Each round is a load and a compare-and-swap, and one lane for each address succeeds. Where all warps have
        // the same address, they also spoil each other's rounds.
        const double overlap = operation.is_uniform ? 1 : request.passes / 80.0;
        const double rounds =
            request.passes * (1 + 0.45 * (from.warps_in_block - 1) * overlap * request.lanes / warp_size);
        use.shared_atomic_cycles += cycles = 3 * rounds;
        latency = 3 * card_.shared_latency * rounds;
    } else {
        use.shared_atomic_cycles += cycles *= card_.shared_atomic_interval;
    }
    use.shared_cycles += cycles;
    const double start = use.l1.enter(from.now, cycles);
    const bool warp_waits = operation.sharing == Operation::Sharing::by_retrying;
    const double done = std::max(start, from.issued) + latency;
    return {warp_waits ? done : start - l1_queue_cycles, done};
}

// The constant cache serves one address at a time. Behind it is a larger one, which holds all of constant memory.
MemorySystem::Reply MemorySystem::serve_constant(const Operation& operation, const MemoryRequest& request,
                                                 const Requester& from) {
    if (operation.compiled.is_uldc) return serve_uldc(from.trace.lines[request.first_line].number, from);
    const double cycles = operation.is_counted ? constant_operand_cycles : constant_load_cycles * request.passes;
    const double start = std::max(from.issued, use.constant.enter(from.now, cycles));
    double done = start + card_.constant_latency + constant_replay_cycles * (request.passes - 1);
    for (const TouchedLine& touched : std::span(from.trace.lines).subspan(request.first_line, request.lines)) {
        CacheModel::Line& line = constant_cache_.find(touched.number);
        if (std::exchange(line.sectors, 1) == 0) {
            const bool is_new = std::exchange(constants_seen_.find(touched.number / 4).sectors, 1) == 0;
            line.filled_at = use.constant.pass(start, constant_miss_cycles) +
                             (is_new ? card_.dram_latency : 4 * card_.constant_latency);
        }
        done = std::max(done, line.filled_at);
    }
    return {start - l1_queue_cycles, done};
}

// After a miss, the warp can issue nothing until the line has come.
MemorySystem::Reply MemorySystem::serve_uldc(u32 line, const Requester& from) {
    UniformCache& cache = uniform_caches_[from.scheduler];
    double done = from.issued;
    if (cache.misses(line, from.block, from.now)) {
        const bool is_new = std::exchange(constants_seen_.find(line / 4).sectors, 1) == 0;
        done = std::max(done, use.constant.enter(from.now, uldc_miss_interval)) +
               (is_new ? card_.dram_latency : uldc_miss_latency);
        use.uldc_miss_cycles += uldc_miss_interval;
    }
    cache.note_reader(from.block, done + longest_pause_in_loop);
    return {done, done + card_.integer_latency};
}

double MemorySystem::pay_dram(double now) { return use.dram.pass(now, sharers_ * std::exchange(dram_owed_, 0)); }

// Returns when the line's data is there.
double MemorySystem::read(const TouchedLine& touched, bool skips_l1, double miss_rate, double now) {
    CacheModel::Line uncached;
    CacheModel::Line& line = skips_l1 ? uncached : l1_.find(touched.number);
    const u8 missing = touched.sectors & ~line.sectors;
    const int sectors = std::popcount(missing);
    use.sectors_read += std::popcount(touched.sectors);
    use.sectors_missed += sectors;
    if (missing == 0) return line.filled_at;

    const double bytes = sectors * sector_bytes;
    const double l2_cycles = std::max(card_.cycles_at(card_.l2_scattered_reads_per_second),
                                      bytes * card_.cycles_at(card_.l2_read_bytes_per_second));
    const double sent = use.read_port.enter(now, std::max(1.0, bytes / card_.multiprocessor_read_bytes_per_cycle));
    const double looked_up = use.l2.enter(sent, sharers_ * l2_cycles);
    const double fetched = pay_dram(looked_up);

    // DRAM sends sectors in pairs, so one whose neighbour has been read is in L2.
    const u8 neighbours = (line.sectors & 0b0101) << 1 | (line.sectors & 0b1010) >> 1;
    const bool waits_for_dram = (missing & ~neighbours) != 0 && (miss_credit_ += miss_rate) >= 1;
    ++use.lines_missed;
    if (waits_for_dram) {
        --miss_credit_;
        ++use.lines_from_dram;
    }
    line.sectors |= missing;
    // Some slices of L2 are further away than others, and all answer later when they are busy.
    const double distance = 1 + latency_spread * ((touched.number / 4 * 0x85EBCA6BU >> 24) / 255.0 - 0.5);
    const auto load_on = [&](const Queue& queue) { return std::min(1.0, queue.busy / (now + card_.dram_latency)); };
    const double arrival =
        waits_for_dram
            ? fetched + card_.dram_latency * (distance + dram_latency_under_load * load_on(use.dram))
            : looked_up + card_.l2_latency * l2_latency_factor * (distance + l2_latency_under_load * load_on(use.l2));
    return line.filled_at = std::max(line.filled_at, arrival - address_cycles);
}

// Returns when L2 has taken the data. A partial sector needs its mask sent along, and is merged with what is there.
double MemorySystem::write(const TouchedLine& line, const Operation* atomic, double now) {
    const double sectors = std::popcount(line.sectors);
    const double mask = line.is_partial && atomic == nullptr ? 1 : 0;
    double l2_cycles =
        (sectors + cost_of_partial_store * mask) * sector_bytes * card_.cycles_at(card_.l2_write_bytes_per_second);
    if (atomic != nullptr) {
        const double repeats = (line.operations - 1) * (atomic->is_float ? cost_of_float_atomic : 1);
        l2_cycles = std::max(l2_cycles, (1 + repeats) * card_.cycles_at(card_.scattered_atomics_per_second));
    }
    const double bytes = std::max<double>(sectors + mask, line.operations) * sector_bytes;
    const double sent = use.write_port.enter(now, bytes / card_.multiprocessor_write_bytes_per_cycle);
    return pay_dram(use.l2.enter(sent, sharers_ * l2_cycles));
}

MemorySystem::Reply MemorySystem::serve(const Operation& operation, const MemoryRequest& request,
                                        const Requester& from) {
    if (request.space == ptx::Space::shared) return serve_shared(operation, request, from);
    if (request.space == ptx::Space::constant) return serve_constant(operation, request, from);

    const bool is_local = request.space == ptx::Space::local;
    const bool is_atomic = operation.kind == Operation::Kind::atomic;
    const bool writes = is_atomic || operation.kind == Operation::Kind::store;
    const double cycles =
        std::max({double(request.passes), least_global_cycles, std::ceil(request.lines / tags_per_cycle)});
    double start = std::max(from.issued, use.l1.enter(from.now, cycles));
    double filtering = 0;  // What a fetch takes longer than a load, whether it hits or misses.
    if (request.texture_steps != 0) {
        const double busy = request.texture_steps * card_.texture_interval / texture_steps_of_warp;
        start = std::max(start, use.texture.enter(from.now, busy));
        filtering = card_.texture_latency - card_.l1_latency + busy - card_.texture_interval;
    }
    const auto found = is_local ? traffic_.arrays.end() : traffic_.arrays.find(request.array);
    const ArrayTraffic array =
        found != traffic_.arrays.end() ? found->second : ArrayTraffic{.miss_rate = traffic_.local_miss_rate};
    dram_owed_ += request.lanes * (writes ? array.dram_cycles_per_write : array.dram_cycles_per_read);
    if (is_local) use.local_cycles += cycles;

    Reply reply{start - l1_queue_cycles, start + cycles - 1 + card_.l1_latency - address_cycles};
    double sector_count = 0;
    const double misses_before = use.lines_missed;
    const double waits_before = use.lines_from_dram;
    const double l2_before = use.l2.busy;
    for (TouchedLine line : std::span(from.trace.lines).subspan(request.first_line, request.lines)) {
        if (is_local) line.number += (from.warp + 1) * local_lines_per_warp;
        sector_count += std::popcount(line.sectors);
        if (is_local && (writes || (line.sectors & ~l1_.find(line.number).sectors) != 0)) owe_for_local(line);
        if (!writes) {
            reply.done = std::max(reply.done, read(line, operation.skips_l1, array.miss_rate, start));
            continue;
        }
        if (!is_atomic) l1_.find(line.number).sectors |= line.sectors;  // L1 passes a store on, and keeps it too.
        const double taken = write(line, is_atomic ? &operation : nullptr, start);
        reply.accepted = std::max(reply.accepted, taken - write_queue_cycles);
        reply.done = std::max(reply.done, taken + card_.l2_latency * atomic_latency_over_read);
    }
    // The more lines a request waits for, the later the last one comes.
    reply.done += filtering + further_miss_cycles * std::max(0.0, use.lines_missed - misses_before - 1) +
                  further_dram_miss_cycles * std::max(0.0, use.lines_from_dram - waits_before - 1);
    if (is_local) use.local_l2_cycles += use.l2.busy - l2_before;
    if (!is_local && !is_atomic && request.texture_steps == 0) {
        use.bytes_wanted += std::min<double>(request.lanes * operation.bytes, sector_count * sector_bytes);
        use.bytes_in_sectors += sector_count * sector_bytes;
    }
    return reply;
}

}  // namespace softgpu::timing
