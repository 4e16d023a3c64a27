// Step 1: FlashAttention-2 on the tensor cores (Dao, 2023).
//
//     ./course bench attention
//
// Attention is two matrix products with a softmax between them, so nearly all of its arithmetic suits mma.sync. A block
// has 64 queries, and each of its warps has 16 of them, so the warps never exchange results. The inputs of the products
// are halves, and all sums are floats.
#pragma once

#include "online_softmax.cuh"
#include "tile.cuh"

namespace tuned {

constexpr int block_queries = 64;
constexpr int block_threads = 128;

__device__ inline uint4 eight_halves(const __half* source) { return *reinterpret_cast<const uint4*>(source); }

__device__ inline uint4 eight_halves(const float* source) {
    const float4 a = reinterpret_cast<const float4*>(source)[0];
    const float4 b = reinterpret_cast<const float4*>(source)[1];
    return {ptx::pack_halves(a.x, a.y), ptx::pack_halves(a.z, a.w), ptx::pack_halves(b.x, b.y),
            ptx::pack_halves(b.z, b.w)};
}

__device__ inline void store_pair(__half* target, float a, float b) {
    *reinterpret_cast<unsigned*>(target) = ptx::pack_halves(a, b);
}

__device__ inline void store_pair(float* target, float a, float b) { *reinterpret_cast<float2*>(target) = {a, b}; }

// Calls copy(target, source, inside) for this thread's chunks of a tile. Neighbouring `threads` share the tile.
template <int threads = block_threads, int rows, int size, class T, class Copy>
__device__ void for_each_chunk(Tile<rows, size>& tile, const T* first_row, int pitch, int rows_left, Copy copy) {
    constexpr int rows_at_once = threads / (size / 8);
    const int col = threadIdx.x % (size / 8) * 8;
#pragma unroll
    for (int step = 0; step < rows; step += rows_at_once) {
        const int row = step + threadIdx.x % threads / (size / 8);
        copy(tile.chunk(row, col), first_row + (row < rows_left ? row * pitch + col : 0), row < rows_left);
    }
}

template <int rows, int size, class T>
__device__ void load_tile(Tile<rows, size>& tile, const T* first_row, int pitch, int rows_left) {
    for_each_chunk(tile, first_row, pitch, rows_left, [](__half* target, const T* source, bool inside) {
        *reinterpret_cast<uint4*>(target) = inside ? eight_halves(source) : uint4{};
    });
}

// The first of this warp's 16 rows, among the 64 of four warps.
__device__ inline int warp_row() { return threadIdx.x / 32 % 4 * 16; }

// Loads 16 rows as the left operands of a product.
template <int rows, int size>
__device__ void load_operands(unsigned (&operands)[size / 16][4], Tile<rows, size>& tile, int first_row) {
#pragma unroll
    for (int i = 0; i < size / 16; ++i) {
        ptx::load_matrices(operands[i], tile.chunk(first_row + lane() % 16, 16 * i + lane() / 16 * 8));
    }
}

// Writes the 16 rows of a warp's output.
template <class T, int count>
__device__ void store_rows(const ProblemOf<T>& problem, QueryTile tile, const float (&out)[count]) {
#pragma unroll
    for (int i = 0; i < count; i += 2) {
        const int query = tile.first + warp_row() + lane() / 4 + 8 * row_of(i);
        T* row = problem.out + problem.offset(tile, query, problem.queries);
        if (query < problem.queries) store_pair(row + i / 4 * 8 + lane() % 4 * 2, out[i], out[i + 1]);
    }
}

// What a warp keeps in registers for its 16 queries.
template <int size, int keys_in_tile = 64>
struct WarpAttention {
    static constexpr int keys = keys_in_tile;

    unsigned q[size / 16][4];
    unsigned weights[keys / 16][4];
    float out[size / 2] = {};
    OnlineSoftmax<size> softmax;

    // Adds a product with 16 columns to eight results of each lane.
    __device__ static void multiply(float* results, const unsigned (&a)[4], const unsigned (&b)[4]) {
        ptx::mma(*reinterpret_cast<float(*)[4]>(results), a, b[0], b[1]);
        ptx::mma(*reinterpret_cast<float(*)[4]>(results + 4), a, b[2], b[3]);
    }

    template <class T>
    __device__ void weigh_keys(const ProblemOf<T>& problem, int first_query, Tile<keys, size>& k, int first_key) {
        float scores[keys / 2] = {};
#pragma unroll
        for (int col = 0; col < size; col += 16) {
#pragma unroll
            for (int key = 0; key < keys; key += 16) {
                unsigned b[4];
                ptx::load_matrices(b, k.chunk(key + lane() / 16 * 8 + lane() % 8, col + lane() / 8 % 2 * 8));
                multiply(scores + key / 2, q[col / 16], b);
            }
        }
        mask(scores, problem, first_query, first_key);
        softmax.weigh(scores);
        softmax.correct(out);
        to_operands(scores, weights);
    }

    __device__ void add_values(Tile<keys, size>& v) {
#pragma unroll
        for (int key = 0; key < keys; key += 16) {
#pragma unroll
            for (int col = 0; col < size; col += 16) {
                unsigned b[4];
                ptx::load_matrices_transposed(b, v.chunk(key + lane() % 16, col + lane() / 16 * 8));
                multiply(out + col / 2, weights[key / 16], b);
            }
        }
    }
};

template <int size>
struct Tiles {
    Tile<block_queries, size> q;
    Tile<WarpAttention<size>::keys, size> k;
    Tile<WarpAttention<size>::keys, size> v;
};

template <int size, class T>
__global__ void __launch_bounds__(block_threads) tensor_core_kernel(ProblemOf<T> problem) {
    auto& shared = shared_memory<Tiles<size>>();
    const QueryTile tile = problem.tile_of_block(block_queries);
    WarpAttention<size> warp;
    load_tile(shared.q, problem.q + problem.offset(tile, tile.first, problem.queries), problem.pitch(),
              problem.queries - tile.first);
    __syncthreads();
    load_operands(warp.q, shared.q, warp_row());

    for (int key = 0; key < problem.keys_seen_by(tile.first + block_queries - 1); key += warp.keys) {
        const std::size_t offset = problem.offset(tile, key, problem.keys);
        load_tile(shared.k, problem.k + offset, problem.pitch(), problem.keys - key);
        load_tile(shared.v, problem.v + offset, problem.pitch(), problem.keys - key);
        __syncthreads();
        warp.weigh_keys(problem, tile.first + warp_row(), shared.k, key);
        warp.add_values(shared.v);
        __syncthreads();
    }
    warp.softmax.normalize(warp.out);
    store_rows(problem, tile, warp.out);
}

// Only this step also takes floats, which it rounds as it loads them. The later ones copy without looking at the data.
template <class T>
void attend_on_tensor_cores(const ProblemOf<T>& problem) {
    with_head_size(problem.head_size, [&](auto size) {
        ptx::launch<tensor_core_kernel<size(), T>>(problem.grid(block_queries), block_threads, sizeof(Tiles<size()>),
                                                   problem);
    });
}

}  // namespace tuned
