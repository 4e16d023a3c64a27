// Step 2: software pipelining with asynchronous copies (cp.async).
//
//     ./course bench attention
//
// In step 1, a block does no arithmetic while it waits for K and V. But each of the two products needs only one of
// them. So V can arrive during the product with K, and the next K during the product with V, in the same two buffers.
#pragma once

#include "ptx/cp_async.cuh"
#include "step1_tensor_cores.cuh"

namespace tuned {

// Starts to copy the rows from `first` on, of an array with `tokens` in each text. Rows past the end become zeros.
template <int threads = block_threads, int rows, int size>
__device__ void start_copy(Tile<rows, size>& target, const __half* array, const Problem& problem, QueryTile tile,
                           int first, int tokens) {
    for_each_chunk<threads>(
        target, array + problem.offset(tile, first, tokens), problem.pitch(), tokens - first,
        [](__half* chunk, const __half* source, bool inside) { ptx::copy_async<16>(chunk, source, inside); });
    ptx::commit_copies();
}

template <int size>
__global__ void __launch_bounds__(block_threads) async_copy_kernel(Problem problem) {
    auto& shared = shared_memory<Tiles<size>>();
    const QueryTile tile = problem.tile_of_block(block_queries);
    const int end = problem.keys_seen_by(tile.first + block_queries - 1);
    WarpAttention<size> warp;
    start_copy(shared.q, problem.q, problem, tile, tile.first, problem.queries);
    start_copy(shared.k, problem.k, problem, tile, 0, problem.keys);
    ptx::wait_for_copies<1>();
    __syncthreads();
    load_operands(warp.q, shared.q, warp_row());

    for (int key = 0; key < end; key += warp.keys) {
        ptx::wait_for_copies<0>();
        __syncthreads();  // K has arrived, and every warp has finished with the last V
        start_copy(shared.v, problem.v, problem, tile, key, problem.keys);
        warp.weigh_keys(problem, tile.first + warp_row(), shared.k, key);

        ptx::wait_for_copies<0>();
        __syncthreads();  // V has arrived, and every warp has finished with K
        if (key + warp.keys < end) start_copy(shared.k, problem.k, problem, tile, key + warp.keys, problem.keys);
        warp.add_values(shared.v);
    }
    warp.softmax.normalize(warp.out);
    store_rows(problem, tile, warp.out);
}

inline void attend_with_async_copies(const Problem& problem) {
    with_head_size(problem.head_size, [&](auto size) {
        ptx::launch<async_copy_kernel<size()>>(problem.grid(block_queries), block_threads, sizeof(Tiles<size()>),
                                               problem);
    });
}

}  // namespace tuned
