// Step 3: Hopper's warpgroup instructions (wgmma), fed by the Tensor Memory Accelerator (TMA).
//
//     ./course bench attention
//
// On an H100, mma.sync reaches only about two thirds of the tensor cores' speed, and every warp loads all of K and V
// into its registers. wgmma reads them from shared memory, once for four warps. One thread asks the TMA for a whole
// tile, so the others compute no addresses. Within a block, the products and the softmax still take turns. They overlap
// only because a multiprocessor has several blocks.
#pragma once

#include "products.cuh"
#include "step1_tensor_cores.cuh"
#include "tile_order.cuh"
#include "transfers.cuh"

namespace tuned {

// All that happens between the two products.
template <class Softmax, int count, int out_count>
__device__ void weigh_tile(Softmax& softmax, float (&scores)[count], unsigned (&weights)[count / 8][4],
                           float (&out)[out_count], bool /*is_first*/) {
    softmax.weigh(scores);
    softmax.correct(out);
    to_operands(scores, weights);
}

// A warpgroup's tiles of K and V. Each has a barrier whose phase completes when the tile has arrived.
template <int keys, int size>
struct KeyBuffers {
    Tile<keys, size> k;
    Tile<keys, size> v;
    ptx::Mbarrier k_full;
    ptx::Mbarrier v_full;
};

// The work of one warpgroup, on tiles of `keys` keys.
template <int head_size, int keys_in_tile = 64, template <int> class Softmax = OnlineSoftmax>
struct WarpgroupAttention {
    static constexpr int size = head_size;
    static constexpr int keys = keys_in_tile;
    using Buffers = KeyBuffers<keys, size>;
    enum Role { loads_k, loads_v, loads_q };  // of warps 0, 1 and 2

    const Maps& maps;
    const Problem& problem;
    const QueryTile tile;
    Buffers& buffers;
    const int group = 0;  // this warpgroup takes every `groups`-th tile of keys, from tile `group` on
    const int groups = 1;
    const int warp = uniform(threadIdx.x / 32 % 4);
    const int end = problem.keys_seen_by(tile.first + block_queries - 1);
    float out[size / 2] = {};
    Softmax<size> softmax{};

    __device__ int key_of(unsigned step) const { return (step * groups + group) * keys; }

    __device__ void synchronize() const { ptx::sync_threads(1 + group, block_threads); }

    __device__ void load(Role role, unsigned step) {
        if (role == loads_k) request(buffers.k, maps.k, tile, key_of(step), buffers.k_full);
        if (role == loads_v) request(buffers.v, maps.v, tile, key_of(step), buffers.v_full);
    }

    __device__ void load_next(Role role, unsigned step) {
        if (key_of(step + 1) >= end) return;
        synchronize();  // every warp has finished with the tile
        if (warp == role && elect_one()) load(role, step + 1);
    }

    // Every thread of the block must call this. At first all the blocks wait for the memory together. So V is requested
    // only when Q has arrived, and does not delay the first product.
    __device__ void start(Tile<block_queries, size>& q, ptx::Mbarrier& q_full) {
        if (warp == loads_k && elect_one()) {
            buffers.k_full.init(1);
            if (key_of(0) < end) load(loads_k, 0);
        }
        if (warp == loads_v && elect_one()) {
            buffers.v_full.init(1);
            for (const CUtensorMap* map : {&maps.v, &maps.out}) ptx::prefetch_map(*map);
        }
        if (warp == loads_q && group == 0 && elect_one()) {
            q_full.init(1);
            request(q, maps.q, tile, tile.first, q_full);
        }
        __syncthreads();
        q_full.wait(0);
        if (warp == loads_v && key_of(0) < end && elect_one()) load(loads_v, 0);
    }

    __device__ void run(Tile<block_queries, size>& q) {
#pragma unroll 1
        for (unsigned step = 0; key_of(step) < end; ++step) {
            float scores[keys / 2];
            buffers.k_full.wait(step % 2);
            multiply_by_keys(scores, q, 0, buffers.k);
            ptx::wait_for_wgmma<0>(scores);
            load_next(loads_k, step);

            unsigned weights[keys / 16][4];
            mask(scores, problem, tile.first + 16 * warp, key_of(step));
            weigh_tile(softmax, scores, weights, out, step == 0);

            buffers.v_full.wait(step % 2);
            multiply_by_values(out, weights, buffers.v);
            ptx::wait_for_wgmma<0>(out);
            load_next(loads_v, step);
        }
        synchronize();  // the caller may now reuse the shared memory
    }

    __device__ void store(Tile<16, size> (&staging)[4]) {
        softmax.normalize(out);
        start_store(out, staging[warp], maps.out, tile, tile.first + 16 * warp);
        ptx::wait_for_stores<0>();
    }
};

template <class Group, int groups = 1>
struct WgmmaTiles {
    union {
        Tile<block_queries, Group::size> q;
        Tile<16, Group::size> out[4];
    };
    typename Group::Buffers buffers[groups];
    ptx::Mbarrier q_full;
};

// A multiprocessor must have registers for `blocks` blocks.
template <class Group, int blocks>
__global__ void __launch_bounds__(block_threads, blocks)
    wgmma_kernel(Problem problem, TileOrder order, const __grid_constant__ Maps maps) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    auto& shared = shared_memory<WgmmaTiles<Group>>();
    Group group{maps, problem, order.tile_of_block(block_queries), shared.buffers[0]};
    group.start(shared.q, shared.q_full);
    group.run(shared.q);
    group.store(shared.out);
#endif
}

template <class Group, int blocks>
void launch_wgmma(const Problem& problem) {
    const TileOrder order(problem, block_queries);
    ptx::launch<wgmma_kernel<Group, blocks>>(order.grid(problem), block_threads, sizeof(WgmmaTiles<Group>), problem,
                                             order, maps_of(problem, block_queries, Group::keys));
}

inline void attend_with_wgmma(const Problem& problem) {
    with_head_size(problem.head_size,
                   [&](auto size) { launch_wgmma<WarpgroupAttention<size()>, size() == 64 ? 5 : 4>(problem); });
}

}  // namespace tuned
