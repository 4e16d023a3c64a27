// Attention's two products, for the 64 queries of a warpgroup, with Hopper's wgmma. Both only start the work.
#pragma once

#include "online_softmax.cuh"
#include "ptx/wgmma.cuh"
#include "tile.cuh"

namespace tuned {

// How many chunks of 16 bytes from the start of a tile this row and column are, before the swizzle.
template <int rows>
__device__ constexpr int chunks_to(int row, int col) {
    return ((col / 64 * rows + row) * 64 + col % 64) / 8;
}

// scores = Q K^T, for the rows of Q from `first_query` on. Q stays in shared memory: in registers it gains little, and
// nvcc 13.0 has been seen to overwrite such an operand between the iterations of a loop.
template <int queries, int keys, int size>
__device__ void multiply_by_keys(float (&scores)[keys / 2], Tile<queries, size>& q, int first_query,
                                 Tile<keys, size>& k) {
    const std::uint64_t a = ptx::describe(q.panels[0][first_query]);
    const std::uint64_t b = ptx::describe(k.panels);
    ptx::begin_wgmma(scores);
#pragma unroll
    for (int col = 0; col < size; col += 16) {
        ptx::wgmma<ptx::Major::k>(scores, ptx::moved(a, chunks_to<queries>(0, col)),
                                  ptx::moved(b, chunks_to<keys>(0, col)), col > 0);
    }
    ptx::commit_wgmma();
}

// out += weights V
template <int keys, int size>
__device__ void multiply_by_values(float (&out)[size / 2], const unsigned (&weights)[keys / 16][4],
                                   Tile<keys, size>& v) {
    const std::uint64_t b = ptx::describe(v.panels, v.panel_bytes);
    ptx::begin_wgmma(out);
#pragma unroll
    for (int key = 0; key < keys; key += 16) {
        ptx::wgmma<ptx::Major::mn>(out, weights[key / 16], ptx::moved(b, chunks_to<keys>(key, 0)));
    }
    ptx::commit_wgmma();
}

}  // namespace tuned
