// Step 4: wgmma and the Tensor Memory Accelerator (TMA), with warp specialization. Steps 4 to 9 need Hopper.
//
//     ./course bench tensor-cores
//
// mma.sync reaches only about two thirds of an H100's peak, and its warps spend many instructions on addresses and on
// ldmatrix. wgmma reads its operands straight from shared memory, and runs in the background. The TMA loads, swizzles
// and pads a whole panel at the request of one thread. ring.cuh has both sides.
#pragma once

#include "ring.cuh"

namespace tuned {

template <int count>
__device__ void store_from_registers(const Product& product, int row, int col, const float (&sums)[count]) {
#pragma unroll
    for (int i = 0; i < count; i += 4) product.store_sums(row + warp_row(), col + 2 * i, sums + i);
}

template <class Tiling>
__global__ __launch_bounds__(Tiling::threads) void wgmma_kernel(Product product,
                                                                const __grid_constant__ InputMaps maps) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    const int row = blockIdx.y * Tiling::rows;
    const int col = blockIdx.x * Tiling::cols;
    const int slices = product.slices();
    Ring<Tiling> ring(maps);
    if (ring.is_consumer()) {
        typename Tiling::Sums sums;
        ring.consume(sums, slices, [](int) {});
        store_from_registers(product, row, col, sums);
    } else if (ring.is_producer()) {
        ring.produce(row, col, 0, slices);
    }
#endif
}

// The inputs must have aligned rows, here and in the later steps.
template <class Tiling = HopperTiles<128, 256, 4>>
void multiply_with_wgmma(const Product& product) {
    ptx::launch<wgmma_kernel<Tiling>>(
        {Tiling::grid(product), Tiling::threads, Tiling::ring_bytes, 1, product.follows_padding}, product,
        input_maps<Tiling>(product));
}

}  // namespace tuned
