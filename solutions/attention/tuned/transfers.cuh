// Moves tiles between global and shared memory with the Tensor Memory Accelerator (TMA). It fills rows past the end of
// a text with zeros and does not store them, so ragged lengths need no code here.
#pragma once

#include "online_softmax.cuh"
#include "ptx/tma.cuh"
#include "tile.cuh"

namespace tuned {

// True in one lane of the warp. After `lane() == 0`, the compiler would put a loop over the lanes around each request.
__device__ inline bool elect_one() {
    unsigned elected = 0;
    asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; selp.u32 %0, 1, 0, one; }" : "=r"(elected));
    return elected != 0;
}

struct Maps {
    CUtensorMap q;
    CUtensorMap k;
    CUtensorMap v;
    CUtensorMap out;
};

// For tiles with this many queries and keys. Each warp stores its own 16 rows.
inline Maps maps_of(const Problem& problem, unsigned queries, unsigned keys) {
    const auto map = [&](const __half* array, cuuint64_t tokens, unsigned rows) {
        const cuuint64_t pitch = problem.pitch();
        const cuuint64_t row_bytes = pitch * sizeof(__half);
        return ptx::tensor_map<3>(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, array, {pitch, tokens, cuuint64_t(problem.texts)},
                                  {row_bytes, row_bytes * tokens}, {64, rows, 1});
    };
    return {map(problem.q, problem.queries, queries), map(problem.k, problem.keys, keys),
            map(problem.v, problem.keys, keys), map(problem.out, problem.queries, 16)};
}

// One thread asks for the rows from `first` on. The barrier's phase completes when they have all arrived.
template <int rows, int size>
__device__ void request(Tile<rows, size>& target, const CUtensorMap& map, QueryTile tile, int first,
                        ptx::Mbarrier& full) {
    full.arrive_expecting(sizeof target);
#pragma unroll
    for (int col = 0; col < size; col += 64) {
        ptx::load_box(target.panels[col / 64], map, tile.text, first, tile.head * size + col, full);
    }
}

// A warp starts to store its output, for the queries from `first` on. It must wait for the store before it exits.
template <int size>
__device__ void start_store(const float (&out)[size / 2], Tile<16, size>& staging, const CUtensorMap& map,
                            QueryTile tile, int first) {
    unsigned halves[size / 16][4];
    to_operands(out, halves);
    ptx::wait_for_stores<0>();  // the last store may still be reading `staging`
    __syncwarp();
#pragma unroll
    for (int i = 0; i < size / 16; ++i) {
        ptx::store_matrices(staging.chunk(lane() % 16, 16 * i + lane() / 16 * 8), halves[i]);
    }
    ptx::fence_async_proxy();
    __syncwarp();
    if (lane() != 0) return;
#pragma unroll
    for (int col = 0; col < size; col += 64) {
        ptx::store_box(map, tile.text, first, tile.head * size + col, staging.panels[col / 64]);
    }
    ptx::commit_stores();
}

}  // namespace tuned
