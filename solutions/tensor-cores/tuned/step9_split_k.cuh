// Step 9: split-K.
//
//     ./course bench tensor-cores -- --size 256x16384x256
//
// A small C has too few tiles for all the multiprocessors, however long k is. Here several blocks share one tile, and
// each takes a part of k. A second kernel adds their partial sums in a fixed order, so the result is the same in every
// run. It starts early and waits on the device (programmatic dependent launch), which hides the time of its launch.
#pragma once

#include "step3_padding.cuh"
#include "step8_one_wave.cuh"

namespace tuned {

constexpr int adding_threads = 256;

static __global__ void add_parts_kernel(const float* parts, int splits, float* c, int count) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    const int index = blockIdx.x * adding_threads + threadIdx.x;
    ptx::wait_for_previous_kernel();
    if (index >= count) return;
    float sum = 0;
#pragma unroll 8
    for (int part = 0; part < splits; ++part) sum += parts[part * count + index];
    c[index] = sum;
#endif
}

// Returns false, and does nothing, if there are too many tiles of this size.
template <class Tiling>
static bool multiply_in_parts(const Product& product) {
    constexpr int least_splits = 4;  // with fewer, adding the parts costs more than splitting saves
    constexpr int least_slices = 4;  // for each block
    const int room = support::multiprocessors() / Tiling::blocks(product);
    if (room < least_splits) return false;
    const int slices_each = std::max(divide_up(product.slices(), room), least_slices);
    const int splits = divide_up(product.slices(), slices_each);
    const int count = product.a.rows * product.b.cols;
    float* const parts = workspace<float>(splits * count);
    launch_one_wave<Tiling>({product.a, product.b, parts, product.follows_padding}, slices_each);
    ptx::launch<add_parts_kernel>({dim3(divide_up(count, adding_threads)), adding_threads, 0, 1, true}, parts, splits,
                                  product.c, count);
    return true;
}

static inline void multiply_with_split_k(const Product& product) {
    if (product.a.cols >= 2048) {  // a shorter product is done before the second kernel can be launched
        if (multiply_in_parts<HopperTiles<64, 64, 8>>(product)) return;
        if (multiply_in_parts<HopperTiles<128, 64, 8>>(product)) return;
    }
    multiply_with_best_kernel(product);
}

}  // namespace tuned
