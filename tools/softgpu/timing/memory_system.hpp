// Memory as one multiprocessor sees it: its shared memory, L1 and constant cache, and its share of L2 and DRAM.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "timing/l2_cache.hpp"
#include "timing/queue.hpp"

namespace softgpu::timing {

// L2 takes so many times longer for floating-point additions to one address than for other atomic operations.
inline constexpr double cost_of_float_atomic = 2.4;

// Replacement is first in, first out, but a line that is used shortly before its eviction is inserted again.
class CacheModel {
public:
    struct Line {
        u32 number = 0;
        u8 sectors = 0;
        u32 used_at = 0;
        double filled_at = 0;
    };

    explicit CacheModel(u32 capacity) : capacity_(capacity) {}
    Line& find(u32 number);  // One that was not in the cache has no sectors.

private:
    const u32 capacity_;
    std::vector<Line> lines_;
    u32 allocations_ = 0;
};

// ULDC with an index reads through a cache of only four lines in each scheduler. The warps of a block stay close
// together in a loop, but each block is at a place of its own. So the blocks evict each other's lines.
class UniformCache {
public:
    bool misses(u32 line, u32 block, double now);
    void note_reader(u32 block, double until) { readers_[block] = until; }

private:
    std::set<u32> lines_;            // All that have been read.
    std::map<u32, double> readers_;  // The blocks, and until when each counts as being in the loop.
    double miss_credit_ = 0;
};

struct MemoryUse {
    Queue l1;         // Also serves shared memory and shuffles.
    Queue constant;   // The constant cache.
    Queue texture;    // Computes the addresses of texels, and filters them.
    Queue read_port;  // Between the multiprocessor and L2.
    Queue write_port;
    Queue l2;
    Queue dram;

    double shared_cycles = 0;  // The parts of `l1.busy`...
    double conflict_cycles = 0;
    double shared_atomic_cycles = 0;
    double local_cycles = 0;
    double local_l2_cycles = 0;
    double local_dram_cycles = 0;
    double uldc_miss_cycles = 0;  // A part of `constant.busy`.
    double bytes_wanted = 0;      // In global memory, by the lanes,
    double bytes_in_sectors = 0;  // and in the sectors that those lie in.
    double sectors_read = 0;
    double sectors_missed = 0;
    double lines_missed = 0;
    double lines_from_dram = 0;

    double idle_at() const { return std::max({l1.free_at, write_port.free_at, l2.free_at, dram.free_at}); }
};

class MemorySystem {
public:
    struct Reply {
        double accepted;  // When the warp can go on.
        double done;      // When the data has arrived.
    };
    struct Requester {
        const WarpTrace& trace;
        u32 warp;  // Tells apart those that are resident together.
        u32 block;
        u32 warps_in_block;
        u32 scheduler;
        double now;     // The time that all warps have reached.
        double issued;  // This one may be a little ahead.
    };

    // `sharers` is how many multiprocessors like this one use L2 and DRAM at the same time.
    MemorySystem(const Card& card, const DramTraffic& traffic, double sharers, u32 l1_bytes);

    Reply serve(const Operation& operation, const MemoryRequest& request, const Requester& from);
    Reply shuffle(double now);
    double spill(bool is_store, double now);  // Returns when the warp can go on.

    MemoryUse use;

private:
    Reply serve_shared(const Operation& operation, const MemoryRequest& request, const Requester& from);
    Reply serve_constant(const Operation& operation, const MemoryRequest& request, const Requester& from);
    Reply serve_uldc(u32 line, const Requester& from);
    double read(const TouchedLine& line, bool skips_l1, double miss_rate, double now);
    double write(const TouchedLine& line, const Operation* atomic, double now);
    void owe_for_local(const TouchedLine& line);
    double pay_dram(double now);

    const Card& card_;
    const DramTraffic& traffic_;
    const double sharers_;
    CacheModel l1_;
    CacheModel constant_cache_;
    CacheModel constants_seen_;
    std::array<UniformCache, schedulers> uniform_caches_;
    double dram_owed_ = 0;  // Cycles for the requests so far. They are spent at the next one that leaves L1.
    double miss_credit_ = 0.5;
};

}  // namespace softgpu::timing
