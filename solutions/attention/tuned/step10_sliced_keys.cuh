// Step 10: small tiles with sliced-K, as CUTLASS calls a split among the warps of a block. It builds on step 2.
//
//     ./course bench attention
//
// One text of 128 tokens and 12 heads has 24 tiles of 64 queries, so most of the 132 multiprocessors have no work even
// in step 9. But wgmma cannot take fewer queries, so this step returns to mma.sync. A block has only 16 queries, and
// each of its four warps takes every fourth tile of 32 keys. Four times as many blocks read all of K and V, so this
// pays only while the GPU is nearly empty.
#pragma once

#include "step2_async_copies.cuh"
#include "tile_order.cuh"

namespace tuned {

constexpr int slices = block_threads / 32;
constexpr int slice_queries = 16;
constexpr int slice_keys = 32;  // in a tile

// Each warp's output, maximum and sum. Unlike in step 9, all the threads share the work of merging them.
template <int size>
class SliceResults {
public:
    __device__ void put(int slice, const OnlineSoftmax<size>& softmax, const float (&out)[size / 2]) {
        const int row = lane() / 4;
        largest_and_total_[slice][row] = {softmax.largest[0], softmax.total(0)};
        largest_and_total_[slice][row + 8] = {softmax.largest[1], softmax.total(1)};
#pragma unroll
        for (int i = 0; i < size / 2; i += 2) {
            store_pair(&out_[slice][row + 8 * row_of(i)][i / 4 * 8 + lane() % 4 * 2], out[i], out[i + 1]);
        }
    }

    // Four columns of a row, as halves.
    __device__ uint2 merge(int row, int col) const {
        float largest = largest_and_total_[0][row].x;
#pragma unroll
        for (int slice = 1; slice < slices; ++slice) largest = fmaxf(largest, largest_and_total_[slice][row].x);
        float total = 0;
        float4 sum{};
#pragma unroll
        for (int slice = 0; slice < slices; ++slice) {
            const auto [its_largest, its_total] = largest_and_total_[slice][row];
            const float factor = fast_exp2(its_largest - largest);
            const float4 four = *reinterpret_cast<const float4*>(&out_[slice][row][col]);
            total += factor * its_total;
            sum = {sum.x + factor * four.x, sum.y + factor * four.y, sum.z + factor * four.z, sum.w + factor * four.w};
        }
        const float factor = __fdividef(1, total);
        return {ptx::pack_halves(factor * sum.x, factor * sum.y), ptx::pack_halves(factor * sum.z, factor * sum.w)};
    }

private:
    alignas(16) float out_[slices][slice_queries][size + 8];  // padded, as a warp writes eight columns of several rows
    float2 largest_and_total_[slices][slice_queries];
};

template <int size>
struct SlicedTiles {
    static constexpr int stages = size == 64 ? 2 : 1;  // at head size 128, two leave room for only one block

    Tile<slice_queries, size> q;
    union {
        struct {
            Tile<slice_keys, size> k;
            Tile<slice_keys, size> v;
        } buffers[stages][slices];
        SliceResults<size> results;
    };
};

template <int size>
__global__ void __launch_bounds__(block_threads) sliced_kernel(Problem problem, TileOrder order) {
    constexpr int stages = SlicedTiles<size>::stages;
    constexpr int stride = slices * slice_keys;
    auto& shared = shared_memory<SlicedTiles<size>>();
    const QueryTile tile = order.tile_of_block(slice_queries);
    const int slice = uniform(threadIdx.x / 32);
    const int end = problem.keys_seen_by(tile.first + slice_queries - 1);
    const auto load = [&](Tile<slice_keys, size>& target, const __half* array, int key) {
        if (key < end) return start_copy<32>(target, array, problem, tile, key, problem.keys);
        ptx::commit_copies();  // an empty group, so that the waits below count the groups correctly
    };

    WarpAttention<size, slice_keys> warp;
    start_copy(shared.q, problem.q, problem, tile, tile.first, problem.queries);
#pragma unroll 1
    for (int stage = 0; stage < stages; ++stage) {
        load(shared.buffers[stage][slice].k, problem.k, slice * slice_keys + stage * stride);
        load(shared.buffers[stage][slice].v, problem.v, slice * slice_keys + stage * stride);
    }
    ptx::wait_for_copies<2 * stages>();
    __syncthreads();
    load_operands(warp.q, shared.q, 0);

#pragma unroll 1
    for (int key = slice * slice_keys; key < end; key += stride) {
        auto& [k, v] = shared.buffers[unsigned(key) / stride % stages][slice];
        ptx::wait_for_copies<2 * stages - 1>();
        __syncwarp();
        warp.weigh_keys(problem, tile.first, k, key);
        ptx::wait_for_copies<2 * stages - 2>();
        __syncwarp();
        load(k, problem.k, key + stages * stride);
        warp.add_values(v);
        __syncwarp();
        load(v, problem.v, key + stages * stride);
    }
    __syncthreads();
    shared.results.put(slice, warp.softmax, warp.out);
    __syncthreads();

    const int col = threadIdx.x % (size / 4) * 4;
    __half* first_out = problem.out + problem.offset(tile, tile.first, problem.queries) + col;
#pragma unroll
    for (int first_row = 0; first_row < slice_queries; first_row += block_threads / (size / 4)) {
        const int row = first_row + threadIdx.x / (size / 4);
        const uint2 halves = shared.results.merge(row, col);
        if (tile.first + row < problem.queries) *reinterpret_cast<uint2*>(first_out + row * problem.pitch()) = halves;
    }
}

inline void attend_with_sliced_keys(const Problem& problem) {
    with_head_size(problem.head_size, [&](auto size) {
        const TileOrder order(problem, slice_queries);
        ptx::launch<sliced_kernel<size()>>(order.grid(problem), block_threads, sizeof(SlicedTiles<size()>), problem,
                                           order);
    });
}

}  // namespace tuned
