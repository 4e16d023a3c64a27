// A thread block: its warps, its shared memory and its barriers. One object runs many blocks of a launch in turn.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>
#include <vector>

#include "machine/machine.hpp"
#include "machine/phase_barrier.hpp"
#include "machine/warp.hpp"

namespace softgpu {

// What all blocks of a launch share.
struct Grid {
    Machine& machine;
    Launch& launch;
    Pages registers;  // The launch bank.
    Region arguments;
};

// What the blocks on one CPU core share.
struct alignas(64) Core {
    // Schedules the next check for a hang. The checks become rarer while no block finishes, so they cost little in a
    // long kernel.
    void plan_review() {
        constexpr u64 least_interval = 1 << 22;
        next_review = std::min(deadline, instructions + std::max(least_interval, instructions - last_progress));
    }

    // Records that a store initialized this many bytes. Cores that share a launch must not all update the region's own
    // counter.
    void note_defined(Region& region, s32 bytes) {
        if (!shares_launch || region.kind == Region::Kind::shared) return region.recount(region.not_defined - bytes);
        if (latest_defined == nullptr || latest_defined->first != &region)
            latest_defined = &*defined_bytes.try_emplace(&region).first;
        latest_defined->second += bytes;
    }

    Tracer* tracer = nullptr;
    Probe* probe = nullptr;
    bool shares_launch = false;
    u64 instructions = 0;
    u64 deadline = 0;       // The count of instructions at which the kernel is taken to hang.
    u64 last_progress = 0;  // The count when a block last finished.
    u64 next_review = 0;    // The count at which a warp next asks whether it hangs.
    u64 changes = 0;  // Counts writes to memory. While it does not change, a spinning warp has nothing new to see.
    u64 clock_skew = 0;
    u64 idle_tests = 0;  // Of an mbarrier whose phase was not complete, since `changes` last moved.
    u64 changes_at_idle_test = 0;

    // These are added to the launch's and the regions' own counts when the launch ends.
    std::vector<BlockCount> block_counts;
    u64 longest_path = 0;
    std::unordered_map<Region*, u32> defined_bytes;
    std::pair<Region* const, u32>* latest_defined = nullptr;
};

class Block {
public:
    Block(Grid& owner, Core& on_core, unsigned slot_number);
    Block(const Block&) = delete;

    void start(u64 number);
    bool run();  // False if it has not finished, since it waits for another block.

    // Lanes of `warp` have reached the barrier that ends their block; `path` is parked there unless it only arrives.
    void arrive(Warp& warp, const Path& path, u32 threads);
    void note_exit(const Warp& warp);

    // Where the asynchronous copy was started that will write this byte of shared memory.
    std::optional<Site> copy_in_flight_to(u32 address) const;

    // The same for the usual case: a whole warp joins others at a __syncthreads(), and is not the last to come.
    // False if this is not that case, and then nothing has been done.
    bool join_others(const Warp& warp, const Path& path) {
        Barrier& barrier = barriers_[0];
        const Mask complete = barrier.complete_warps | lane_bit(warp.index);
        if (barrier.plain_code != path.block || path.frame->depth != 0 || (live_warps & ~complete) == 0) return false;
        barrier.lanes[warp.index] |= path.lanes;
        barrier.arrived += count_lanes(path.lanes);
        barrier.complete_warps = complete;
        return true;
    }

    Region* shared_array(u32 address) {
        const u32 window = address >> addresses::shared_window_bits;
        return window < shared_.size() ? &shared_[window] : nullptr;
    }

    Grid& grid;
    Core& core;
    const unsigned slot;  // Tells apart the blocks that are resident together.
    u64 index = 0;
    Mask live_warps = 0;
    Site missed_barrier = no_site;  // The first that was passed after some of its threads had returned.
    Pages registers;
    std::unordered_map<u32, PhaseBarrier> phase_barriers;  // By address.
    u32 phase_ids = 0;

private:
    struct Barrier {
        std::array<Mask, warp_size> lanes{};  // For each warp.
        Mask complete_warps = 0;
        u32 threads = 0;  // How many must arrive; 0 for all that have not exited.
        u32 arrived = 0;
        u32 votes = 0;
        Poison poison;
        BarrierKind kind;
        const BasicBlock* plain_code = nullptr;  // Where the first warp waits, if for all threads and with no vote.
        u64 first_place = 0;
        u32 place_in_kernel = 0;
        Site first_site = no_site;
        unsigned first_thread = 0;
    };

    void start_warps();
    Mask run_warps();
    void check_same_place(Barrier& barrier, const Warp& warp, const Path& path);
    void check_absent_threads(const Barrier& barrier) const;
    void update(unsigned number, const Warp& warp);
    void wait_for_slowest(Mask warps);
    void deliver_votes(const Barrier& barrier);
    void release(unsigned number);
    void break_deadlock();

    std::vector<std::unique_ptr<Warp>> warps_;
    std::vector<Region> shared_;
    Pages shared_storage_;
    std::array<Barrier, 16> barriers_;
    Mask barriers_in_use_ = 0;
    Mask runnable_warps_ = 0;
    Mask warps_with_exits_ = 0;
};

}  // namespace softgpu
