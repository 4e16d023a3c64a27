// Programs often time a kernel by launching it many times. A launch does the same whenever its arguments and the
// memory that it reads are the same. So softgpu records what a launch did, and then replays it without running it.
//
// A replay has no findings, because the recorded run has reported them all.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "analysis/footprint.hpp"
#include "machine/machine.hpp"
#include "runtime/device/run.hpp"

namespace softgpu {

struct LaunchOutcome {
    LaunchRecord record;
    u64 instructions = 0;
    std::optional<Footprint> footprint;  // Only the checks know it.
};

struct QueuedLaunch {
    Launch launch;
    u32 stream = 0;
};

class Replay {
public:
    struct Occasion {
        u64 job = 0;           // Numbers all work that can write to the device's memory, in the order in which it runs.
        bool alone = false;    // No other work on the device can race with the launch.
        bool awaited = false;  // Nor can the host.
    };

    Replay(Machine& machine, const Findings& findings) : machine_(machine), findings_(findings) {}

    // Calls run() unless the outcome is known.
    LaunchOutcome run_or_replay(const Launch& launch, Occasion occasion, const std::function<LaunchOutcome()>& run);

    // Whether the recordings prove that these launches, which are the next to run, cannot race with each other.
    bool are_independent(const std::list<QueuedLaunch>& launches, u64 latest_job);

    // Calls compute(), unless `output` still holds what an equal call made of equal inputs. It must not read `output`.
    void compute_once(std::string call, u64 job, std::initializer_list<const Region*> inputs, const Region& output,
                      const std::function<void()>& compute);

    // The job writes to no other region than this one, which may be null. After a job that does not say so, all
    // memory must be hashed again.
    void note_job(u64 job, const Region* written);
    void note_release(const Region& region) { hashes_.erase(region.address); }
    void forget();

private:
    // All that a launch depends on, apart from the contents of memory.
    using Key = std::tuple<const Program*, std::vector<std::byte>, std::vector<u64>>;
    using Addresses = std::vector<u64>;  // Of the regions that a launch's arguments point into, in ascending order.

    struct Use {  // Of one region.
        u64 address = 0;
        Touch touch;
        std::optional<u64> before;  // Hashes of its contents.
        u64 after = 0;
        std::optional<Region> result;  // A copy, if the launch has changed it.
    };
    struct Recording {
        // Where the same launch with other addresses finds that region.
        u64 address_of(const Use& use, const Addresses& now_given) const;
        const Use* use_of(u64 address) const;

        Addresses given;
        std::vector<bool> movable;  // For each of those: a launch with another address there had the same results.
        std::vector<Use> uses;      // In the order of their addresses.
        LaunchOutcome outcome;
    };
    struct Repeats {
        // Hashing takes time, so it must be earned by instructions. Each recording that is not used doubles the price.
        bool has_earned(u64 bytes) const;

        u64 runs = 0;
        u64 instructions = 0;
        unsigned unused_recordings = 0;
        std::shared_ptr<const Recording> recording;
    };
    struct Entry {
        Addresses given;
        Repeats& exact;    // The launches with the same arguments.
        Repeats& closest;  // The same. But if none has run, those that differ only in the allocations they are given.
    };

    Entry look_up(const Launch& launch);
    Region* live_region(u64 address) const;
    u64 hash_of(const Region& region);
    u64 bytes_to_hash(const Region* region) const;
    void catch_up(u64 latest_job);
    bool matches(const Entry& entry, bool allows_host_memory);
    void restore(const Recording& recording, const Addresses& given);
    Footprint footprint_of(const LaunchOutcome& outcome) const;
    void record(const Entry& entry, const LaunchOutcome& outcome, const Footprint& footprint);
    void keep_results(Recording& recording);
    static std::vector<bool> find_movable(const Recording& earlier, const Recording& later);

    Machine& machine_;
    const Findings& findings_;
    std::map<Key, Repeats> known_;
    std::map<std::string, u64> outputs_;  // Their hashes, by the call and the hashes of its inputs.
    std::map<u64, u64> hashes_;           // Of the present contents of regions, by address.
    Addresses hashed_on_host_;            // Those that the host may write to at any time.
    u64 latest_job_ = 0;
    u64 copied_bytes_ = 0;
};

}  // namespace softgpu
