#include "runtime/device/replay.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

namespace softgpu {
namespace {

constexpr std::size_t most_keys = 1 << 13;
constexpr u64 most_copied_bytes = 256 << 20;
constexpr u64 bytes_hashed_for_an_instruction = 8;
constexpr u64 cost_of_a_region = 512;      // As a number of bytes.
constexpr u64 surcharge_of_first_run = 4;  // Most launches are never repeated.

u64 hash_of_bytes(const Pages& pages, u64 size) {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(pages.data()), size});
}

void copy_contents(Region& to, const Region& from) {
    std::memcpy(to.data, from.data, from.size);
    to.copy_state(0, from, 0, from.size);
}

}  // namespace

bool Replay::Repeats::has_earned(u64 bytes) const {
    return (instructions >> unused_recordings) > bytes / bytes_hashed_for_an_instruction;
}

u64 Replay::Recording::address_of(const Use& use, const Addresses& now_given) const {
    const auto found = std::ranges::find(given, use.address);
    return found != given.end() ? now_given[found - given.begin()] : use.address;
}

const Replay::Use* Replay::Recording::use_of(u64 address) const {
    const auto found = std::ranges::lower_bound(uses, address, {}, &Use::address);
    return found != uses.end() && found->address == address ? &*found : nullptr;
}

void Replay::forget() {
    known_.clear();
    outputs_.clear();
    hashes_.clear();
    copied_bytes_ = 0;
}

Region* Replay::live_region(u64 address) const {
    Region* region = machine_.memory.find(address);
    return region != nullptr && !region->freed ? region : nullptr;
}

Replay::Entry Replay::look_up(const Launch& launch) {
    // A finding may name the line of the launch, and a stray access may depend on what else is allocated.
    const bool is_clean = findings_.list().empty();
    Key key{launch.program,
            launch.arguments,
            {launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1], launch.block[2],
             launch.dynamic_shared_bytes, launch.cooperative, launch.destroyed_textures, machine_.textures->size(),
             machine_.stack_limit, machine_.heap_limit, is_clean ? no_site : launch.site,
             is_clean ? 0 : machine_.memory.changes()}};
    Repeats& exact = known_[key];

    // The second key has each pointer as an offset within its region, and that region's place among those given.
    auto& [program, arguments, numbers] = key;
    std::vector<std::pair<u64, u64>> pointers;
    Addresses given;
    for (u64 position = 0; position + sizeof(u64) <= arguments.size(); position += sizeof(u64)) {
        const auto word = read_as<u64>(&arguments[position]);
        const Region* region = live_region(word);
        if (region == nullptr) continue;
        write_as(&arguments[position], word - region->address);
        pointers.emplace_back(position, region->address);
        const auto place = std::ranges::lower_bound(given, region->address);
        if (place == given.end() || *place != region->address) given.insert(place, region->address);
    }
    for (const auto& [position, address] : pointers)
        numbers.insert(numbers.end(), {position, u64(std::ranges::find(given, address) - given.begin())});
    return {std::move(given), exact, exact.runs != 0 ? exact : known_[key]};
}

u64 Replay::hash_of(const Region& region) {
    const auto [entry, is_new] = hashes_.try_emplace(region.address);
    if (!is_new) return entry->second;
    if (region.host_visible()) hashed_on_host_.push_back(region.address);
    const u64 of_states = region.not_defined != 0 ? hash_of_bytes(region.states, region.size) : 0;
    return entry->second = hash_of_bytes(region.storage, region.size) + 3 * of_states + u64(region.kind);
}

u64 Replay::bytes_to_hash(const Region* region) const {
    return cost_of_a_region + (region == nullptr || hashes_.contains(region->address) ? 0 : region->size);
}

void Replay::catch_up(u64 latest_job) {
    if (std::exchange(latest_job_, latest_job) != latest_job) hashes_.clear();
    for (const u64 address : hashed_on_host_) hashes_.erase(address);
    hashed_on_host_.clear();
}

void Replay::note_job(u64 job, const Region* written) {
    catch_up(job - 1);
    if (written != nullptr) hashes_.erase(written->address);
    latest_job_ = job;
}

// Hashes all that the recording uses, even after a difference, since the next recording needs those hashes.
bool Replay::matches(const Entry& entry, bool allows_host_memory) {
    if (!entry.closest.recording) return false;
    const Recording& recording = *entry.closest.recording;
    const auto region_for = [&](const Use& use) { return live_region(recording.address_of(use, entry.given)); };
    if (entry.given.size() != recording.given.size()) return false;
    u64 bytes = 0;
    for (const Use& use : recording.uses) bytes += bytes_to_hash(region_for(use));
    if (!entry.closest.has_earned(bytes)) return false;

    bool is_same = true;
    for (std::size_t place = 0; place < entry.given.size(); ++place) {
        const u64 address = entry.given[place];
        if (address == recording.given[place]) continue;
        const bool is_used_otherwise =
            recording.use_of(address) != nullptr && !std::ranges::binary_search(recording.given, address);
        is_same &= recording.movable[place] && !is_used_otherwise;
    }
    for (const Use& use : recording.uses) {
        const Region* region = region_for(use);
        if (region == nullptr || (region->host_visible() && !allows_host_memory)) return false;
        // The recorded estimate names the pages of managed memory that the launch fetches.
        if (region->kind == Region::Kind::managed && region->address != use.address) return false;
        const u64 now = hash_of(*region);
        // An output that already holds the results needs no copy of them.
        is_same &= now == use.after ? !use.touch.reads || now == use.before : now == use.before && use.result;
    }
    return is_same;
}

void Replay::restore(const Recording& recording, const Addresses& given) {
    for (const Use& use : recording.uses) {
        Region& region = *live_region(recording.address_of(use, given));
        if (std::exchange(hashes_[region.address], use.after) != use.after) copy_contents(region, *use.result);
    }
    machine_.instructions += recording.outcome.instructions;
}

Footprint Replay::footprint_of(const LaunchOutcome& outcome) const {
    if (outcome.footprint) return *outcome.footprint;
    Footprint everything;
    for (const Region& region : machine_.memory.regions()) {
        if (!region.freed) everything[region.address] = {.reads = true, .writes = true};
    }
    return everything;
}

void Replay::keep_results(Recording& recording) {
    // Another thread of the host may be writing to pinned or managed memory, so that is never restored.
    const auto needs_copy = [&](const Use& use) {
        return use.before && use.before != use.after && !live_region(use.address)->host_visible();
    };
    u64 bytes = 0;
    for (const Use& use : recording.uses) bytes += needs_copy(use) ? live_region(use.address)->size : 0;
    const u64 of_list = recording.uses.size() * cost_of_a_region;
    const bool fits = bytes <= most_copied_bytes;
    bytes = (fits ? bytes : 0) + of_list;
    if (copied_bytes_ += bytes; copied_bytes_ > most_copied_bytes) {
        for (auto& [key, other] : known_) other.recording.reset();
        copied_bytes_ = bytes;
    }
    for (Use& use : recording.uses) {
        if (!fits || !needs_copy(use)) continue;
        const Region& region = *live_region(use.address);
        Region& copy = use.result.emplace();
        copy.size = region.size;
        copy.storage = Pages(copy.size);
        copy.data = copy.storage.data();
        copy_contents(copy, region);
    }
}

// A kernel can store an address, or compute with it. Two runs must show that it does not.
std::vector<bool> Replay::find_movable(const Recording& earlier, const Recording& later) {
    const auto agrees = [&](const Use& use) {
        const Use* other = later.use_of(earlier.address_of(use, later.given));
        return other != nullptr && other->after == use.after;
    };
    std::vector<bool> movable(later.given.size());
    if (earlier.given.size() != later.given.size() || earlier.uses.size() != later.uses.size() ||
        earlier.outcome.instructions != later.outcome.instructions || !std::ranges::all_of(earlier.uses, agrees))
        return movable;
    for (std::size_t place = 0; place < movable.size(); ++place) {
        const bool has_moved = earlier.given[place] != later.given[place];
        movable[place] = earlier.movable[place] || (has_moved && later.use_of(later.given[place]) != nullptr);
    }
    return movable;
}

// The hashes are still those from before the launch.
void Replay::record(const Entry& entry, const LaunchOutcome& outcome, const Footprint& footprint) {
    Recording recording{.given = entry.given, .movable = std::vector<bool>(entry.given.size()), .outcome = outcome};
    recording.outcome.footprint.reset();
    for (const auto& [address, touch] : footprint) {
        Use& use = recording.uses.emplace_back(Use{.address = address, .touch = touch});
        if (const auto earlier = hashes_.find(address); earlier != hashes_.end()) use.before = earlier->second;
        if (touch.writes) hashes_.erase(address);
        use.after = hash_of(*live_region(address));
        if (!touch.writes) use.before = use.after;
    }
    if (entry.closest.recording) recording.movable = find_movable(*entry.closest.recording, recording);
    keep_results(recording);
    entry.exact.recording = entry.closest.recording = std::make_shared<const Recording>(std::move(recording));
    entry.closest.instructions = outcome.instructions;
    ++entry.closest.unused_recordings;
}

LaunchOutcome Replay::run_or_replay(const Launch& launch, Occasion occasion,
                                    const std::function<LaunchOutcome()>& run) {
    if (known_.size() >= most_keys) forget();
    catch_up(occasion.job - 1);
    const Entry entry = look_up(launch);
    Repeats& repeats = entry.closest;
    const bool is_recorded = matches(entry, occasion.awaited);
    if (is_recorded && occasion.alone) {
        restore(*repeats.recording, entry.given);
        latest_job_ = occasion.job;
        repeats.instructions += repeats.recording->outcome.instructions;
        repeats.unused_recordings = 0;
        return repeats.recording->outcome;
    }

    const auto effects = [&] {
        return std::pair(machine_.output.size() + machine_.error_output.size(), machine_.memory.changes());
    };
    const auto effects_before = effects();
    LaunchOutcome outcome = run();
    ++repeats.runs;
    repeats.instructions = outcome.instructions + (is_recorded ? 0 : repeats.instructions);
    if (&repeats != &entry.exact) {
        entry.exact = {.runs = 1, .instructions = outcome.instructions};
        if (is_recorded) entry.exact.recording = repeats.recording;
    }
    if (effects() != effects_before || (!outcome.footprint && repeats.runs == 1)) return outcome;

    const Footprint footprint = footprint_of(outcome);
    u64 bytes = 0;
    bool host_may_write = false;
    for (const auto& [address, touch] : footprint) {
        const Region* region = live_region(address);
        bytes += touch.writes ? cost_of_a_region + region->size : bytes_to_hash(region);
        host_may_write |= region->host_visible() && !occasion.awaited;
    }
    if (repeats.runs == 1) bytes *= surcharge_of_first_run;
    if (!is_recorded && !host_may_write && repeats.has_earned(bytes)) {
        record(entry, outcome, footprint);
    } else {
        for (const auto& [address, touch] : footprint) {
            if (touch.writes) hashes_.erase(address);
        }
    }
    latest_job_ = occasion.job;
    return outcome;
}

void Replay::compute_once(std::string call, u64 job, std::initializer_list<const Region*> inputs, const Region& output,
                          const std::function<void()>& compute) {
    if (outputs_.size() >= most_keys) outputs_.clear();
    catch_up(job - 1);
    for (const Region* input : inputs) call += ' ' + std::to_string(hash_of(*input));
    if (const auto known = outputs_.find(call); known == outputs_.end() || known->second != hash_of(output)) {
        compute();
        hashes_.erase(output.address);
        outputs_[call] = hash_of(output);
    }
    latest_job_ = job;
}

// Each launch must find the memory that its recording expects, in whatever order they run. So a region that one launch
// writes may be shared only within a stream, and only if its contents stay the same.
bool Replay::are_independent(const std::list<QueuedLaunch>& launches, u64 latest_job) {
    struct Users {
        u32 stream = 0;
        bool in_several_streams = false;
        bool write = false;
        bool change = false;
    };
    catch_up(latest_job);
    std::map<u64, Users> by_region;
    for (const auto& [launch, stream] : launches) {
        const Entry entry = look_up(launch);
        if (!matches(entry, false)) return false;
        const Recording& recording = *entry.closest.recording;
        for (const Use& use : recording.uses) {
            const u64 address = recording.address_of(use, entry.given);
            const auto [found, is_first] = by_region.try_emplace(address, Users{.stream = stream});
            Users& users = found->second;
            users.in_several_streams |= users.stream != stream;
            users.write |= use.touch.writes;
            users.change |= hashes_[address] != use.after;
            if (!is_first && (users.change || (users.write && users.in_several_streams))) return false;
        }
    }
    return true;
}

}  // namespace softgpu
