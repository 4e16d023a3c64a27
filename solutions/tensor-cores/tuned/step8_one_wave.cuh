// Step 8: a short kernel for products that take only one wave, with multicast in both directions.
//
//     ./course bench tensor-cores -- --size 1200
//
// If each block has only one tile, a persistent kernel has nothing to overlap, and its long code takes time to fetch.
// This kernel prefetches its first slice while it sets up its barriers, and stores its tile at once. The tiles of a
// small product are small, so the L2 cache limits their speed. A cluster of 2 x 2 blocks halves its loads of A and B.
#pragma once

#include <cmath>

#include "step7_tile_size.cuh"

namespace tuned {

// The first access to a matrix is slow. Here it overlaps with fetching the tensor maps, which the TMA must wait for.
template <class Tiling>
__device__ void prefetch_first_slice(const Product& product, int row, int col, int k) {
    const auto prefetch = [](const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); };
    const int index = threadIdx.x - warp_size;  // the first warp sets up the barriers
    if (index < 0 || index >= slice_depth) return;
    const int a_row = row + index * (Tiling::rows / slice_depth);
    if (a_row < product.a.rows) prefetch(product.a.at(a_row, k));
    if (product.b.contains(k + index, col)) prefetch(product.b.at(k + index, col));
    if (index == 0 && row < product.a.rows && col < product.b.cols) prefetch(product.c + row * product.b.cols + col);
}

// The epilogue needs no tensor map. Each warp has a buffer for one strip, which follows the stages.
template <class Tiling, class Unit>
__device__ void store_in_strips(const Product& product, int row, int col, const typename Tiling::Sums& sums) {
    const Strip buffer = Strip::after_stages<Tiling>(threadIdx.x / warp_size);
#pragma unroll
    for (int strip = 0; strip < Tiling::cols / strip_cols; ++strip) {
        __syncwarp();
        buffer.fill(sums + strip * strip_sums);
        __syncwarp();
        buffer.store<Unit>(product.c, product.a.rows, product.b.cols, row + warp_row(), col + strip * strip_cols);
    }
}

// Near the end, the second of two consumers waits until the first has started its last slice. The first then stores its
// sums while the second multiplies. This does not pay for narrow tiles.
template <class Tiling>
__device__ void stagger_consumers(int slice, int slices) {
    if constexpr (Tiling::rows == 2 * consumer_rows && Tiling::cols >= 128) {
        const bool is_first = warpgroup() == 0;
        if (is_first && slice == slices - 1) ptx::arrive_threads(1, Tiling::consumer_threads);
        if (!is_first && slice == max(slices - Tiling::stages, 0)) ptx::sync_threads(1, Tiling::consumer_threads);
    }
}

// The grid has more than one layer only in step 9. Each layer then takes the next `slices`, and has a C of its own.
template <class Tiling>
__global__ __launch_bounds__(Tiling::threads) void one_wave_kernel(Product product, int slices,
                                                                   const __grid_constant__ InputMaps maps) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    const int row = (blockIdx.x / Tiling::cluster * Tiling::down + Tiling::place_down()) * Tiling::rows;
    const int col = (blockIdx.y * Tiling::across + Tiling::place_across()) * Tiling::cols;
    const int begin = blockIdx.z * slices;
    const int end = min(begin + slices, product.slices());
    product.c += blockIdx.z * product.a.rows * product.b.cols;
    prefetch_first_slice<Tiling>(product, row, col, begin * slice_depth);
    Ring<Tiling> ring(maps);
    if (ring.is_consumer()) {
        typename Tiling::Sums sums;
        ring.consume(sums, end - begin, [&](int slice) { stagger_consumers<Tiling>(slice, end - begin); });
        if (product.has_aligned_output()) return store_in_strips<Tiling, float4>(product, row, col, sums);
        store_in_strips<Tiling, float>(product, row, col, sums);
    } else if (ring.is_producer()) {
        ring.produce(row, col, begin, end);
        ptx::let_next_kernel_start();
        if constexpr (Tiling::cluster > 1) ring.wait_until_empty();
    }
#endif
}

template <class Tiling>
void launch_one_wave(const Product& product, int slices_each) {
    const dim3 grid(divide_up(product.a.rows, Tiling::down * Tiling::rows) * Tiling::cluster,
                    divide_up(product.b.cols, Tiling::across * Tiling::cols), divide_up(product.slices(), slices_each));
    constexpr int shared_bytes = Tiling::ring_bytes + Tiling::rows * strip_cols * sizeof(float);
    ptx::launch<one_wave_kernel<Tiling>>(
        {grid, Tiling::threads, shared_bytes, Tiling::cluster, product.follows_padding}, product, slices_each,
        input_maps<Tiling>(product));
}

template <class Tiling>
Plan one_wave_plan(const Product& product) {
    // A cluster must lie within one group of multiprocessors. With four or eight blocks each, 120 of an H100's 132 fit.
    const int room = Tiling::cluster <= 2 ? support::multiprocessors() : support::multiprocessors() * 10 / 11;
    return {Tiling::blocks(product) <= room ? estimate_nanoseconds<Tiling>(product) : INFINITY,
            [](const Product& same) {
                if constexpr (targets_hopper) launch_one_wave<Tiling>(same, same.slices());
            }};
}

inline void multiply_with_best_kernel(const Product& product) {
    const Plan best = std::min({
        one_wave_plan<HopperTiles<64, 64, 8>>(product),
        one_wave_plan<HopperTiles<64, 64, 8, 2, 2>>(product),
        one_wave_plan<HopperTiles<128, 64, 8>>(product),
        one_wave_plan<HopperTiles<64, 128, 8>>(product),
        one_wave_plan<HopperTiles<64, 128, 8, 4>>(product),
        one_wave_plan<HopperTiles<64, 192, 6, 4>>(product),
        one_wave_plan<HopperTiles<128, 128, 6>>(product),
        one_wave_plan<HopperTiles<128, 128, 6, 2, 2>>(product),
        one_wave_plan<HopperTiles<128, 160, 5, 2, 2>>(product),
        one_wave_plan<HopperTiles<128, 160, 5, 4, 2>>(product),
        one_wave_plan<HopperTiles<128, 192, 5, 2>>(product),
        one_wave_plan<HopperTiles<192, 160, 4, 2, 2>>(product),
        one_wave_plan<HopperTiles<128, 256, 4>>(product),
        one_wave_plan<HopperTiles<128, 256, 4, 2>>(product),
        best_persistent_plan(product),
    });
    best.multiply(product);
}

}  // namespace tuned
