// What the timing model keeps of a launch: all that a few of its blocks did, and totals over the whole grid.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "machine/machine.hpp"
#include "machine/observer.hpp"
#include "timing/assembly.hpp"

namespace softgpu::timing {

// A cache line that a request touches. One in local memory is numbered within its warp.
struct TouchedLine {
    u32 number = 0;
    u8 sectors = 0;           // One bit for each of the four.
    u8 operations = 0;        // Of an atomic request: how many L2 performs on this line.
    bool is_partial = false;  // A store leaves some of a sector's bytes as they are.
};

// One warp's run of one memory instruction.
struct MemoryRequest {
    u32 first_line = 0;
    u32 array = 0;     // The region's granule.
    u32 phase_id = 0;  // Access::phase_id.
    u32 slot = 0;      // Operation::slot.
    u16 lines = 0;
    u16 lanes = 0;         // A fetch counts a lane once for each texel that it blends.
    u8 texture_steps = 0;  // Of a fetch. In one step, the texture unit serves four lanes.
    u8 passes = 0;         // Through the banks of shared memory or L1, or through the constant cache.
    u8 least_passes = 0;   // Without bank conflicts.
    ptx::Space space = ptx::Space::global;
};

struct WarpTrace {
    std::vector<u32> blocks;        // The ids of the basic blocks that it ran.
    std::vector<u32> request_ends;  // For each of those, how many requests it had made by the end.
    std::vector<MemoryRequest> requests;
    std::vector<TouchedLine> lines;
    std::vector<u32> arrivals;                    // The phase_id of each request that arrives at an mbarrier.
    std::vector<std::pair<u32, u64>> unrecorded;  // Basic blocks, and how many more times it ran each.
};

// A long loop is recorded only for its first iterations, so `runs` may be more than the warps' traces hold.
struct BlockTrace {
    std::vector<WarpTrace> warps;
    std::vector<u64> runs;  // By BasicBlock::id.
};

struct BlockWork {
    float instructions = 0;
    float longest_path = 0;
};

// A block's use of one of the sampled cache lines, from which the behaviour of L2 is estimated.
struct LineVisit {
    u32 line = 0;
    u32 array = 0;
    u64 block = 0;
    u64 steps = 0;  // Warp::steps, which stands in for the time since the block started.
    u32 words_written = 0;
    u8 sectors_read = 0;
};

struct ArrayUse {
    u64 size = 0;
    u64 lanes_reading = 0;
    u64 lanes_writing = 0;
    u64 bytes_over_pcie = 0;                   // If it is pinned host memory.
    std::map<u32, u64> round_trips_over_pcie;  // Likewise: atomic and volatile reads, by their 256 bytes of memory.
    std::set<u64> managed_pages;               // Their addresses.

    // Of plain stores: the range of bytes, and as long as that is small, the lines that they ask for.
    static constexpr u32 small_range = 256 << 10;
    u32 first_stored = ~u32{0};
    u32 last_stored = 0;
    u64 lines_stored = 0;

    bool stores_are_close() const { return last_stored - first_stored < small_range; }
};

// How often L2 works on the same data for atomics.
struct AtomicCounts {
    static constexpr u64 chunk_bytes = 512;  // So much consecutive memory belongs to one slice of L2.

    // For blocks that run at about the same time. The tables are indexed by a hash of the address.
    struct Period {
        std::array<u32, 4096> by_chunk{};
        std::array<u32, 4096> float_additions_by_sector{};
    };
    struct Swaps {
        u64 successes = 0;
        u32 array = 0;
        bool is_lock = false;
    };
    std::map<u64, Period> periods;
    std::unordered_map<u64, Swaps> swaps;  // Compare-and-swap that changed memory, by address.
};

// One line in 32 is followed through L2. If that gives too many visits, `thinning` halves the lines again and again.
inline constexpr u32 lines_for_each_followed = 32;

struct GridTotals {
    std::vector<u64> runs;   // By BasicBlock::id.
    std::vector<u64> lanes;  // Summed over those runs.
    std::map<u32, ArrayUse> arrays;
    std::vector<LineVisit> visits;
    unsigned thinning = 0;
    AtomicCounts atomics;
    u64 chained_blocks = 0;  // Those that wait for a word in an array, and only then write to that array.

    void add(GridTotals&& other);
    void thin_out_visits();
};

// The result does not depend on how many cores ran the launch, nor on which of them ran which block.
class Recording {
public:
    Recording(const Launch& launch, const Assembly& assembly, const Card& card);
    ~Recording();

    Probe* add_probe();
    void finish();  // Once the launch has ended.

    const Launch& launch;
    const Assembly& assembly;
    std::vector<u64> sample;           // Blocks that one multiprocessor would run.
    std::map<u64, BlockTrace> traces;  // Of those, and of a few more that are spread over the grid.
    u64 blocks_in_period = 1;          // See AtomicCounts::Period.
    u64 work_stride = 1;
    std::vector<BlockWork> work;  // Of every block whose number is a multiple of `work_stride`.
    GridTotals totals;

private:
    class CoreProbe;
    std::vector<std::unique_ptr<CoreProbe>> probes_;
};

}  // namespace softgpu::timing
