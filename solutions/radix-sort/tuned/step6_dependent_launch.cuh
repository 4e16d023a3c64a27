// Step 6: one kernel for each phase of a long sort, chained by programmatic dependent launch.
//
//     ./course bench radix-sort -- --size 2^22
//
// Step 5's kernel holds all the phases, and needs so many registers that a multiprocessor runs only one block. Nothing
// happens while that block waits at a barrier. A kernel with one phase needs half as many registers, so two blocks
// share a multiprocessor, and the hardware gives the next bucket to whichever has room first.
//
// More kernels would mean more gaps between kernels. But from Hopper on, a kernel can be started before the previous
// one has ended, and then wait on the device for its results.
#pragma once

#include "step5_sample_sort.cuh"

namespace tuned {

// The host does not wait to learn whether a bucket has overflowed. If one has, the remaining phases do nothing.
__device__ inline bool has_failed(int* failed_phase) { return __syncthreads_or(load_flag(failed_phase)) != 0; }

static __global__ void __launch_bounds__(block_threads, 2)
    sample_kernel(const __grid_constant__ Job job, Task task, std::uint64_t seed, int phase, int* failed_phase) {
    follow_previous_kernel();
    if (phase == 0 && blockIdx.x == 0 && threadIdx.x == 0) *failed_phase = 0;
    prepare_sample(job, task, seed);
}

template <class Classifier>
__global__ void __launch_bounds__(block_threads, 2) split_kernel(Level from, Level to, int phase, int* failed_phase) {
    follow_previous_kernel();
    if (has_failed(failed_phase)) return;
    if (split_level<Classifier>(from, to)) atomicExch(failed_phase, phase);
}

static __global__ void __launch_bounds__(block_threads, 2)
    buckets_kernel(const __grid_constant__ Job job, int ahead, const int* failed_phase) {
    follow_previous_kernel();
    finish_bucket(job, blockIdx.x, ahead, *failed_phase == 0);
}

constexpr int most_for_one_kernel = 1'800'000;

template <class Classifier>
void run_in_phases(const Plan& plan) {
    constexpr LaunchOptions early{.starts_early = true};
    for (int phase = 0; phase < plan.phase_count; ++phase) {
        const Task task = plan.phases[phase].task;
        const Job& job = plan.jobs[plan.phases[phase].job];
        const auto split = [&](const Level& from, const Level& to) {
            const int tiles = divide_up(job.input.room, Tiling::least_keys);
            launch_with<split_kernel<Classifier>, Split<Classifier>>(early, tiles, from, to, phase, plan.failed_phase);
        };
        if (task == Task::split_input) {
            split(job.input, job.parents);
        } else if (task == Task::split_parents) {
            split(job.parents, job.buckets);
        } else if (task == Task::sort_buckets) {
            const int ahead = resident_blocks<buckets_kernel, Bucket>() / 2;  // prefetching further ahead is slower
            launch_with<buckets_kernel, Bucket>({.is_persistent = false, .starts_early = true}, job.buckets.buckets,
                                                job, ahead, plan.failed_phase);
        } else {
            const int size = job.sample_size;
            const int blocks = task == Task::draw_sample ? divide_up(size, block_threads) : blocks_to_rank(size);
            launch_with<sample_kernel, Ranking>(early, blocks, job, task, next_seed(), phase, plan.failed_phase);
        }
    }
    launch_with<sample_sort_kernel, SampleSortMemory>({.is_cooperative = true}, plan.jobs[0].buckets.buckets, plan,
                                                      next_seed(), true);
}

template <class Classifier = BinarySearch>
void sample_sort_in_phases(int* keys, int count, int bits, Scratch scratch) {
    if (count <= most_for_one_kernel) return sample_sort(keys, count, bits, scratch);
    sample_sort<run_in_phases<Classifier>>(keys, count, bits, scratch);
}

}  // namespace tuned
