// Step 5: sample sort, which moves each key three times at most, and adapts its buckets to the keys.
//
//     ./course bench radix-sort -- --size 2^20
//
// Step 3 is memory-bound: it reads or writes each key nine times. Two passes can instead split the keys into buckets
// that fit in shared memory, and a third sorts the buckets. That is six reads and writes, or four for two million keys.
// Splitting by the highest bits would fill the buckets evenly only if the keys were uniformly distributed. So we sort a
// random sample, and take evenly spaced keys of it as the boundaries of the buckets (the splitters).
//
// There is no histogram pass. Each bucket simply gets more room than the average needs. Whatever the keys are, a bucket
// overflows in about one sort in a hundred at most. The input is still unchanged then, and we draw another sample.
//
// As in step 4, one cooperative kernel runs all the phases. Read rank.cuh, splitters.cuh, split.cuh and bucket.cuh for
// the phases, and plan.cuh for the sizes.
#pragma once

#include "plan.cuh"
#include "random.hpp"

namespace tuned {

// Takes one key from each of as many equal parts of the input as the sample has keys (stratified sampling).
__device__ inline int sampled_key(const Job& job, std::uint64_t seed, unsigned index) {
    const std::uint64_t position = index * job.part + __umul64hi(support::Random(seed, index).bits(), job.part);
    return __ldcg(job.input.keys + (position >> 32));
}

// A small sample is drawn by every block that ranks it, which saves a phase.
__device__ inline void prepare_sample(const Job& job, Task task, std::uint64_t seed) {
    const int in_grid = blockIdx.x * block_threads + threadIdx.x;
    const int threads = gridDim.x * block_threads;
    const int size = job.sample_size;
    if (task == Task::draw_sample) {
#pragma unroll 4
        for (int index = in_grid; index < size; index += threads) job.drawn[index] = sampled_key(job, seed, index);
    } else if (blockIdx.x < blocks_to_rank(size)) {
        Ranking& ranking = shared_tile<Ranking>();
        if (task == Task::rank_sample) {
            ranking.load<most_to_rank>(size, [&](int index) { return job.drawn[index]; });
        } else {
            ranking.load<most_to_draw_in_each_block>(size, [&](int index) { return sampled_key(job, seed, index); });
        }
        ranking.select(size, seed);
        ranking.store_sorted(job.sample, [] {});
    }
    for (int word = in_grid; word < job.words_to_clear; word += threads) job.to_clear[word] = 0;
    const int soon_needed = task == Task::draw_sample ? 0 : min(job.input.room, 1 << 22);
    if (in_grid * line_keys < soon_needed) prefetch_line(job.input.keys + in_grid * line_keys);
}

struct Starts {
    int of_parent;
    int of_bucket;
};

// Where they start in the output. One half of the block adds up the earlier parents, and the other half the earlier
// buckets of the same parent.
__device__ inline Starts find_starts(const Job& job, int parent, int first_sibling, int bucket) {
    static_assert(block_threads == 2 * most_ways);
    const int earlier_parent = threadIdx.x;
    const int sibling = first_sibling + threadIdx.x - most_ways;
    int keys = earlier_parent < parent ? job.parents.total_of(earlier_parent) : 0;
    if (sibling >= first_sibling && sibling < bucket) keys = job.buckets.total_of(sibling);

    __shared__ int warp_sums[block_warps];
    keys = sum_warp(keys);
    if (lane() == 0) warp_sums[warp()] = keys;
    __syncthreads();
    const int sum = lane() < block_warps ? warp_sums[lane()] : 0;
    return {sum_warp(lane() < block_warps / 2 ? sum : 0), sum_warp(sum)};
}

__device__ inline void fill(int* out, int count, int key) {
    store_aligned<block_threads>(out, count, threadIdx.x, [&](int) { return key; });
}

// A block sorts a bucket into the output. It also writes the keys that were only counted: those that equal the bucket's
// splitter, and its share of those that equal its parent's. It prefetches the bucket that is `ahead` buckets later.
__device__ __forceinline__ void finish_bucket(const Job& job, int bucket, int ahead, bool is_wanted = true) {
    const Level& level = job.buckets;
    const int ways = level.buckets / job.parents.buckets;
    const int parent = bucket / ways;
    const int size = level.stored[bucket];
    const int equal = level.equal[bucket];
    const int equal_in_parent = job.parents.buckets > 1 ? job.parents.equal[parent] : 0;
    const int later_size = bucket + ahead < level.buckets ? level.stored[bucket + ahead] : 0;
    const Range splitters{bucket > 0 ? level.splitter(bucket - 1) : INT_MIN, level.splitter(bucket)};
    const Starts starts = find_starts(job, parent, parent * ways, bucket);
    if (!is_wanted) return;  // only now, so that the loads above do not wait for the answer
    prefetch(level.keys_of(bucket + ahead), later_size);

    int* const out = job.input.keys + starts.of_bucket;
    if (equal > 0) fill(out + size, equal, splitters.high);
    const int share = max(divide_up(equal_in_parent, ways), block_threads);
    const int first = (bucket - parent * ways) * share;
    if (first < equal_in_parent) {
        fill(job.input.keys + starts.of_parent + job.parents.stored[parent] + first,
             min(share, equal_in_parent - first), job.parents.splitter(parent));
    }
    if (size > 0) sort_bucket(level.keys_of(bucket), size, splitters, out);
}

__device__ inline int load_flag(int* flag) {
    return cuda::atomic_ref<int, cuda::thread_scope_device>(*flag).load(cuda::memory_order_relaxed);
}

union SampleSortMemory {
    static constexpr int threads = block_threads;
    Ranking ranking;
    Split<BinarySearch> split;
    Bucket bucket;
};

// Step 6 queues this kernel behind its own as a second try, which runs only if the first has failed.
static __global__ void __launch_bounds__(block_threads, 1)
    sample_sort_kernel(const __grid_constant__ Plan plan, std::uint64_t seed, bool is_second_try) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    if (is_second_try && load_flag(plan.failed_phase) == 0) return;
    bool has_failed = is_second_try;
    for (int phase = 0, draws = 0;; phase = has_failed ? 0 : phase + 1) {
        if (has_failed) grid.sync();  // every block has seen the flag, so it may be cleared
        if (phase == 0 && grid.thread_rank() == 0) *plan.failed_phase = 0;
        const Task task = plan.phases[phase].task;
        const Job& job = plan.jobs[plan.phases[phase].job];
        const bool is_split = task == Task::split_input || task == Task::split_parents;
        if (is_split) {
            const bool is_first = task == Task::split_input;
            if (split_level<BinarySearch>(is_first ? job.input : job.parents, is_first ? job.parents : job.buckets)) {
                atomicExch(plan.failed_phase, phase);
            }
        } else if (task == Task::sort_buckets) {
            for (int bucket = blockIdx.x; bucket < job.buckets.buckets; bucket += gridDim.x) {
                finish_bucket(job, bucket, gridDim.x);
                __syncthreads();  // the next bucket uses the same shared memory
            }
        } else {
            prepare_sample(job, task, support::Random(seed, draws++).bits());
        }
        if (phase + 1 == plan.phase_count) return;
        grid.sync();
        has_failed = is_split && load_flag(plan.failed_phase) == phase;
    }
}

// Each sort draws a different sample, so that no input is unlucky every time.
inline std::uint64_t next_seed() {
    thread_local support::Random seeds(1);
    return seeds.bits();
}

inline void run_in_one_kernel(const Plan& plan) {
    const Job& job = plan.jobs[0];
    const int useful_blocks = max(job.buckets.buckets, blocks_to_rank(job.sample_size));
    launch_with<sample_sort_kernel, SampleSortMemory>({.is_cooperative = true}, useful_blocks, plan, next_seed(),
                                                      false);
}

// A sample sort is not stable, so it cannot sort by only some of the bits.
template <void (*run)(const Plan&) = run_in_one_kernel>
void sample_sort(int* keys, int count, int bits, Scratch scratch) {
    if (count == 0 || count > most_sample_sort_keys || bits < key_bits || !can_cooperate<SampleSortMemory>()) {
        sort_in_one_launch(keys, count, bits, scratch);
    } else if (count <= most_to_rank) {
        launch_with<rank_sort_kernel, Ranking>({.is_cooperative = true}, blocks_to_rank(count), keys, count,
                                               static_cast<unsigned>(next_seed()));
    } else {
        run(plan_for(keys, count, shape_for(count), scratch));
    }
}

}  // namespace tuned
