#include "timing/recording.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "analysis/traffic.hpp"
#include "machine/block.hpp"
#include "timing/migration.hpp"
#include "timing/requests.hpp"

namespace softgpu::timing {
namespace {

constexpr u64 most_sampled_blocks = 1024;
constexpr u64 blocks_beside_sample = 8;
constexpr u64 most_blocks_with_known_work = 1 << 20;
constexpr std::size_t most_visits = 1 << 17;
constexpr u64 steps_in_one_visit = 96;
constexpr u64 most_periods = 64;
constexpr u64 steps_in_period = 256;

constexpr u32 scramble(u32 number) {
    number *= 0x9E3779B9U;
    return (number ^ number >> 15) * 0x85EBCA6BU;
}

// Exactly one of each 32 consecutive lines, so that an array that is used evenly is measured exactly.
constexpr bool is_followed(u32 line) {
    return line % lines_for_each_followed == scramble(line / lines_for_each_followed) >> 27;
}

constexpr bool survives(u32 line, unsigned thinning) {
    return u64{line / lines_for_each_followed * 0x9E3779B9U} << thinning >> 32 == 0;
}

template <class Table>
void add_tables(Table& sums, const Table& terms) {
    for (std::size_t index = 0; index < terms.size(); ++index) sums[index] += terms[index];
}

}  // namespace

class Recording::CoreProbe : public Probe {
public:
    explicit CoreProbe(Recording& recording)
        : recording_(recording),
          accesses_(recording.assembly.accesses),
          code_blocks_(recording.assembly.blocks.size()),
          warps_((recording.launch.block.volume() + warp_size - 1) / warp_size),
          most_runs_(std::max<u32>(128, 4096 / warps_)),
          latest_arrays_(accesses_.size()) {
        totals.runs.resize(code_blocks_);
        totals.lanes.resize(code_blocks_);
    }

    void on_block_start(const Block& block) override {
        if (running_.size() <= block.slot) running_.resize(block.slot + 1);
        RunningBlock& running = running_[block.slot];
        running.instructions = running.longest_path = running.arrays_written = running.arrays_awaited = 0;
        const auto found = recording_.traces.find(block.index);
        running.trace = found != recording_.traces.end() ? &found->second : nullptr;
        if (running.trace == nullptr) return;
        running.trace->warps.resize(warps_);
        running.trace->runs.resize(code_blocks_);
        running.warp_runs.assign(warps_ * code_blocks_, 0);
    }

    void on_block_end(const Block& block) override {
        RunningBlock& running = running_[block.slot];
        for (const unsigned entry : EachLane{std::exchange(running.open_visits, 0)}) close(running.visits[entry]);
        for (u32 index = 0; running.trace != nullptr && index < running.warp_runs.size(); ++index) {
            if (running.warp_runs[index] <= most_runs_) continue;
            running.trace->warps[index / code_blocks_].unrecorded.emplace_back(index % code_blocks_,
                                                                               running.warp_runs[index] - most_runs_);
        }
        if ((running.arrays_awaited & running.arrays_written) != 0) ++totals.chained_blocks;
        if (block.index % recording_.work_stride == 0)
            recording_.work[block.index / recording_.work_stride] = {float(running.instructions),
                                                                     float(running.longest_path)};
    }

    void on_run(const Warp& warp, const BasicBlock& code) override {
        RunningBlock& running = running_[warp.block.slot];
        ++totals.runs[code.id];
        totals.lanes[code.id] += count_lanes(warp.active);
        running.instructions += code.steps;
        running.longest_path = std::max(running.longest_path, warp.steps);
        if (running.trace == nullptr) [[likely]] {
            return;
        }
        ++running.trace->runs[code.id];
        if (running.warp_runs[warp.index * code_blocks_ + code.id]++ >= most_runs_) return;
        WarpTrace& trace = running.trace->warps[warp.index];
        trace.blocks.push_back(code.id);
        trace.request_ends.push_back(trace.requests.size());
    }

    void on_access(const Warp& warp, const Instruction& instruction, const Access& access) override {
        RunningBlock& running = running_[warp.block.slot];
        const bool is_global = access.region != nullptr && access.region->kind < Region::Kind::constant;
        if (running.trace != nullptr || is_global) observe(running, is_global, warp, instruction, access);
    }

    GridTotals totals;

private:
    struct RunningBlock {
        BlockTrace* trace = nullptr;
        u64 instructions = 0;
        u64 longest_path = 0;
        u64 arrays_written = 0;  // One bit for each, by a hash.
        u64 arrays_awaited = 0;  // Polled before the block wrote to them.
        Mask open_visits = 0;
        std::vector<u64> warp_runs;  // By warp and basic block.
        std::array<LineVisit, warp_size> visits;
    };

    bool records(const RunningBlock& running, const Warp& warp, u32 code) const {
        return running.warp_runs[warp.index * code_blocks_ + code] < most_runs_;
    }

    [[gnu::noinline]] void observe(RunningBlock& running, bool is_global, const Warp& warp,
                                   const Instruction& instruction, const Access& access) {
        const Operation* operation = accesses_[instruction.access_index];
        if (operation == nullptr) return;
        if (running.trace != nullptr && records(running, warp, operation->block))
            add_request(running.trace->warps[warp.index], *operation, access);
        if (!is_global) return;

        auto& [region, use] = latest_arrays_[instruction.access_index];
        if (std::exchange(region, access.region) != access.region) {
            use = &totals.arrays[GlobalMemory::granule_of(region->address)];
            use->size = region->size;
        }
        (access.kind == AccessKind::read ? use->lanes_reading : use->lanes_writing) +=
            count_lanes(access.offsets.lanes);
        if (access.kind == AccessKind::write && use->stores_are_close()) count_stores(*use, access.offsets);
        if (region->kind == Region::Kind::pinned) count_pcie_traffic(*use, *operation, access);
        if (region->kind == Region::Kind::managed) note_pages(*use, access);
        const u64 bit = u64{1} << GlobalMemory::granule_of(region->address) % 61;
        if (operation->polls) running.arrays_awaited |= bit & ~running.arrays_written;
        // Before the wait, only an atomic or volatile write can be a message to other blocks.
        if (operation->writes_blindly && (operation->is_ordered || (running.arrays_awaited & bit) != 0))
            running.arrays_written |= bit;
        follow_lines(running, warp, access);
        if (access.kind == AccessKind::update) count_atomics(warp, *operation, access);
        if (instruction.semantics.is_compare_and_swap) count_swaps(warp, instruction, access);
    }

    static void count_pcie_traffic(ArrayUse& use, const Operation& operation, const Access& access) {
        use.bytes_over_pcie += count_sectors(access.offsets, access.size) * sector_bytes;
        // How often a loop polls under softgpu says nothing about a GPU.
        if (!operation.is_ordered || operation.polls || access.kind == AccessKind::write) return;
        const bool in_turn = access.kind == AccessKind::update && operation.sharing != Operation::Sharing::combined;
        for_each_piece(access.offsets, access.offsets.lanes, 256, [&](u32 start, Mask lanes) {
            use.round_trips_over_pcie[start] += in_turn ? most_lanes_at_one_address(access.offsets, lanes) : 1;
        });
    }

    static void note_pages(ArrayUse& use, const Access& access) {
        for_each_piece(access.offsets, access.offsets.lanes, managed_page_bytes,
                       [&](u32 start, Mask) { use.managed_pages.insert(access.region->address + start); });
    }

    static void count_stores(ArrayUse& use, const Offsets& offsets) {
        for_each_piece(offsets, offsets.lanes, line_bytes, [&](u32 start, Mask) {
            use.first_stored = std::min(use.first_stored, start);
            use.last_stored = std::max(use.last_stored, start);
            ++use.lines_stored;
        });
    }

    void follow_lines(RunningBlock& running, const Warp& warp, const Access& access) {
        const Offsets& offsets = access.offsets;
        const u32 first_line = access.region->address / line_bytes;
        const auto follows = [&](unsigned lane) {
            return is_followed(first_line + offsets.of_lane[lane] / line_bytes);
        };
        const bool is_short = offsets.consecutive && access.size <= 4;
        if (is_short && !follows(first_lane(offsets.lanes)) && !follows(last_lane(offsets.lanes))) return;
        const Mask followed = offsets.lanes & lanes_where(follows);
        if (followed == 0) return;
        for_each_piece(offsets, followed, line_bytes, [&](u32 start, Mask lanes) {
            const u32 line = first_line + start / line_bytes;
            const unsigned entry = line / lines_for_each_followed * 0x9E3779B9U >> 27;
            LineVisit& visit = running.visits[entry];
            const bool is_open = has_lane(running.open_visits, entry);
            const u64 apart = std::max(visit.steps, warp.steps) - std::min(visit.steps, warp.steps);
            if (!is_open || visit.line != line || apart > steps_in_one_visit) {
                if (is_open) close(visit);
                visit = {line, u32(GlobalMemory::granule_of(access.region->address)), warp.block.index, warp.steps};
                running.open_visits |= lane_bit(entry);
            }
            const u32 words = words_touched(access, lanes);
            if (access.kind != AccessKind::write) visit.sectors_read |= sectors_touched(words);
            if (access.kind != AccessKind::read) visit.words_written |= words;
        });
    }

    void close(const LineVisit& visit) {
        if (!survives(visit.line, totals.thinning)) return;
        totals.visits.push_back(visit);
        totals.thin_out_visits();
    }

    void count_atomics(const Warp& warp, const Operation& operation, const Access& access) {
        // In a large grid, every seventh block stands for the others.
        const u32 weight = recording_.work.size() >= 1024 ? 7 : 1;
        if (weight != 1 && warp.block.index % 7 != 3) return;
        // In a large grid the blocks follow each other. In a small one they all go through their loops together.
        const bool is_large = recording_.launch.grid.volume() > recording_.blocks_in_period;
        const u64 period =
            is_large ? warp.block.index / recording_.blocks_in_period : warp.steps / steps_in_period % most_periods;
        AtomicCounts::Period& counts = totals.atomics.periods[period];
        const auto entry = [&](u32 start, u64 bytes) {
            return u32((access.region->address + start) / bytes) * 0x9E3779B9U >> 20;
        };
        const bool combined = operation.sharing == Operation::Sharing::combined;
        for_each_piece(access.offsets, access.offsets.lanes, sector_bytes, [&](u32 start, Mask lanes) {
            const u32 operations = weight * (combined ? 1 : most_lanes_at_one_address(access.offsets, lanes));
            counts.by_chunk[entry(start, AtomicCounts::chunk_bytes)] += operations;
            if (operation.is_float) counts.float_additions_by_sector[entry(start, sector_bytes)] += operations;
        });
    }

    // Of the lanes with one address, the first that expects what is there succeeds.
    void count_swaps(const Warp& warp, const Instruction& instruction, const Access& access) {
        const Operand expected = instruction.inputs()[1];
        const Operand wanted = instruction.inputs()[2];
        const auto value = [&](Operand operand, unsigned lane) -> u64 {
            return operand.width == 8 ? warp[operand].row<u64>()[lane] : warp[operand].row<u32>()[lane];
        };
        for_each_piece(access.offsets, access.offsets.lanes, 1, [&](u32 offset, Mask lanes) {
            u64 old = 0;
            std::memcpy(&old, access.region->data + offset, access.size);
            for (const unsigned lane : EachLane{lanes}) {
                if (value(expected, lane) != old || value(wanted, lane) == old) continue;
                AtomicCounts::Swaps& swaps = totals.atomics.swaps[access.region->address + offset];
                ++swaps.successes;
                swaps.array = GlobalMemory::granule_of(access.region->address);
                swaps.is_lock |= expected.bank == Bank::launch;
                return;
            }
        });
    }

    Recording& recording_;
    const std::span<const Operation* const> accesses_;
    const u32 code_blocks_;
    const u32 warps_;
    const u32 most_runs_;                                             // Of one basic block by one warp.
    std::vector<RunningBlock> running_;                               // By Block::slot.
    std::vector<std::pair<const Region*, ArrayUse*>> latest_arrays_;  // By Instruction::access_index.
};

void GridTotals::thin_out_visits() {
    while (visits.size() > most_visits && thinning < 32) {
        ++thinning;
        std::erase_if(visits, [&](const LineVisit& visit) { return !survives(visit.line, thinning); });
    }
}

void GridTotals::add(GridTotals&& other) {
    runs.resize(other.runs.size());
    add_tables(runs, other.runs);
    lanes.resize(other.lanes.size());
    add_tables(lanes, other.lanes);
    chained_blocks += other.chained_blocks;
    for (const auto& [array, use] : other.arrays) {
        ArrayUse& sum = arrays[array];
        sum.size = use.size;
        sum.lanes_reading += use.lanes_reading;
        sum.lanes_writing += use.lanes_writing;
        sum.bytes_over_pcie += use.bytes_over_pcie;
        for (const auto& [start, trips] : use.round_trips_over_pcie) sum.round_trips_over_pcie[start] += trips;
        sum.managed_pages.insert(use.managed_pages.begin(), use.managed_pages.end());
        sum.first_stored = std::min(sum.first_stored, use.first_stored);
        sum.last_stored = std::max(sum.last_stored, use.last_stored);
        sum.lines_stored += use.lines_stored;
    }
    visits.insert(visits.end(), other.visits.begin(), other.visits.end());
    thinning = std::max(thinning, other.thinning);
    std::erase_if(visits, [&](const LineVisit& visit) { return !survives(visit.line, thinning); });
    thin_out_visits();
    for (const auto& [number, period] : other.atomics.periods) {
        add_tables(atomics.periods[number].by_chunk, period.by_chunk);
        add_tables(atomics.periods[number].float_additions_by_sector, period.float_additions_by_sector);
    }
    for (const auto& [address, swaps] : other.atomics.swaps) {
        atomics.swaps[address].successes += swaps.successes;
        atomics.swaps[address].array = swaps.array;
        atomics.swaps[address].is_lock |= swaps.is_lock;
    }
}

// Blocks are dealt to the multiprocessors in turn. The sample is the share of one in the middle, since the blocks at
// the edge of a grid are often unlike the others.
Recording::Recording(const Launch& launched, const Assembly& assembled, const Card& card)
    : launch(launched), assembly(assembled) {
    const u64 blocks = launch.grid.volume();
    const u64 multiprocessors = card.multiprocessors;
    const u64 share = (blocks + multiprocessors - 1) / multiprocessors;
    const u64 stride = multiprocessors * ((share + most_sampled_blocks - 1) / most_sampled_blocks);
    const u64 middle = std::min(blocks, multiprocessors) * 15 / 32;
    for (u64 first = 0; first < blocks; first += stride) sample.push_back(std::min(first + middle, blocks - 1));
    for (const u64 block : sample) traces[block];
    const u64 others = std::min(blocks_beside_sample, 2 + blocks / 64);
    for (u64 other = 0; other < others; ++other) traces[other * (blocks - 1) / (others - 1)];
    // A warp does not wait for its atomics, so those of the next wave are already on their way.
    blocks_in_period =
        std::max(2 * multiprocessors * limits::resident_blocks(int(launch.block.volume())), blocks / most_periods);
    work_stride = 1 + blocks / most_blocks_with_known_work;
    work.resize((blocks + work_stride - 1) / work_stride);
}

Recording::~Recording() = default;

Probe* Recording::add_probe() { return probes_.emplace_back(std::make_unique<CoreProbe>(*this)).get(); }

void Recording::finish() {
    for (const auto& probe : std::exchange(probes_, {})) totals.add(std::move(probe->totals));
}

}  // namespace softgpu::timing
