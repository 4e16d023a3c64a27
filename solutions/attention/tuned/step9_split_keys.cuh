// Step 9: split-KV for short texts, as in Flash-Decoding (Dao et al., 2023), but within a block.
//
//     ./course bench attention
//
// A few short texts have too few tiles of queries to fill the GPU, so the time is that of one block, which goes through
// its keys one tile after another. Here two warpgroups of step 3 share those tiles. Each gets an output, a maximum and
// a sum for its own keys, and the first warpgroup merges them by the rule of the online softmax.
#pragma once

#include "step8_unified_maximum.cuh"

namespace tuned {

// Each thread of the second warpgroup passes its registers to the same thread of the first, which has the same rows and
// columns.
template <class Group>
struct SplitTiles : WgmmaTiles<Group, 2> {
    static constexpr int size = Group::size;

    float2 largest_and_sum[2][block_threads];

    // The second warpgroup has finished with its K and V, so its output takes their place.
    __device__ float4& four_outputs(int first, int thread) {
        static_assert(block_queries * size * sizeof(float) <= 2 * sizeof(Tile<Group::keys, size>));
        return reinterpret_cast<float4*>(&this->buffers[1])[first / 4 * block_threads + thread];
    }

    __device__ void put(const OnlineSoftmax<size>& softmax, const float (&own)[size / 2]) {
        const int thread = threadIdx.x % block_threads;
#pragma unroll
        for (int row = 0; row < 2; ++row) largest_and_sum[row][thread] = {softmax.largest[row], softmax.sums[row]};
#pragma unroll
        for (int i = 0; i < size / 2; i += 4) four_outputs(i, thread) = {own[i], own[i + 1], own[i + 2], own[i + 3]};
    }

    __device__ void merge_into(OnlineSoftmax<size>& softmax, float (&own)[size / 2]) {
        const int thread = threadIdx.x % block_threads;
        float own_factors[2];
        float other_factors[2];
#pragma unroll
        for (int row = 0; row < 2; ++row) {
            const auto [other_largest, other_sum] = largest_and_sum[row][thread];
            const float largest = fmaxf(softmax.largest[row], other_largest);
            own_factors[row] = fast_exp2(softmax.largest[row] - largest);
            other_factors[row] = fast_exp2(other_largest - largest);
            softmax.sums[row] = own_factors[row] * softmax.sums[row] + other_factors[row] * other_sum;
        }
#pragma unroll
        for (int i = 0; i < size / 2; ++i) {
            const float4 four = four_outputs(i, thread);
            const float other[] = {four.x, four.y, four.z, four.w};
            own[i] = own_factors[row_of(i)] * own[i] + other_factors[row_of(i)] * other[i % 4];
        }
    }
};

template <class Group>
__global__ void __launch_bounds__(2 * block_threads, 2)
    split_kernel(Problem problem, TileOrder order, const __grid_constant__ Maps maps) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    auto& shared = shared_memory<SplitTiles<Group>>();
    const int index = uniform(threadIdx.x / block_threads);
    Group group{maps, problem, order.tile_of_block(block_queries), shared.buffers[index], index, 2};
    group.start(shared.q, shared.q_full);
    group.run(shared.q);
    if (index == 1) shared.put(group.softmax, group.out);
    __syncthreads();
    if (index == 1) return;
    shared.merge_into(group.softmax, group.out);
    group.store(shared.out);
#endif
}

template <class Group>
void launch_split(const Problem& problem) {
    const TileOrder order(problem, block_queries);
    ptx::launch<split_kernel<Group>>(order.grid(problem), 2 * block_threads, sizeof(SplitTiles<Group>), problem, order,
                                     maps_of(problem, block_queries, Group::keys));
}

// At head size 128, two blocks with step 8's softmax would not fit in a multiprocessor's registers.
inline void attend_with_split_keys(const Problem& problem) {
    with_head_size(problem.head_size, [&](auto size) {
        using Unified = WarpgroupAttention<size(), 64, UnifiedSoftmax>;
        launch_split<std::conditional_t<size() == 64, Unified, WarpgroupAttention<size()>>>(problem);
    });
}

}  // namespace tuned
