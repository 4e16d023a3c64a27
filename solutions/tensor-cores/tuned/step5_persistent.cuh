// Step 5: a persistent kernel, with clusters and TMA multicast.
//
//     ./course bench tensor-cores -- --size 4096
//
// In step 4, a multiprocessor loads nothing while one block stores its tile and the next one starts. Here each
// multiprocessor keeps one block, whose producer is already loading the next tile while the consumers store. Two blocks
// form a cluster and share the loads of B, which saves a third of the traffic from L2. The tiles are taken in an order
// in which those that run at the same time form a square, and so share most of their inputs in L2.
#pragma once

#include "step4_wgmma.cuh"

namespace tuned {

// Calls visit(row, col) with the first element of each of this block's tiles.
template <class Tiling, class Visit>
__device__ void for_each_tile(const Product& product, Visit visit) {
    static_assert(Tiling::across == 1);
    constexpr int cluster_rows = Tiling::down * Tiling::rows;
    constexpr int band = 2048 / cluster_rows;  // the clusters go down each column of a band, from left to right
    const int down = divide_up(product.a.rows, cluster_rows);
    const int across = divide_up(product.b.cols, Tiling::cols);
#pragma unroll 1
    for (int index = blockIdx.x / Tiling::cluster; index < down * across; index += gridDim.x / Tiling::cluster) {
        const int top = index / (band * across) * band;
        const int height = min(band, down - top);
        const int in_band = index - top * across;
        visit((top + in_band % height) * cluster_rows + Tiling::place_down() * Tiling::rows,
              in_band / height * Tiling::cols);
    }
}

// The epilogue is the part of a kernel that stores the results. Step 6 has a better one.
template <class Tiling>
struct DirectEpilogue {
    using Output = Product;
    static constexpr int shared_bytes = 0;
    static Output output_of(const Product& product) { return product; }

    __device__ explicit DirectEpilogue(const Output& output) : output(output) {}
    __device__ void take(int row, int col, const typename Tiling::Sums& sums) const {
        store_from_registers(output, row, col, sums);
    }
    __device__ void during_slice(int) const {}
    __device__ void finish() const {}

    const Output& output;
};

template <class Tiling, class Epilogue>
__global__ __launch_bounds__(Tiling::threads,
                             1) void persistent_kernel(Product product, const __grid_constant__ InputMaps maps,
                                                       const __grid_constant__ typename Epilogue::Output output) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    // The producer's warpgroup gives most of its registers to the consumers, unless they already have all they can use.
    constexpr int consumers = Tiling::rows / consumer_rows;
    constexpr bool short_of_registers = consumers > 1;
    const int slices = product.slices();
    Ring<Tiling> ring(maps);
    if (ring.is_consumer()) {
        if constexpr (short_of_registers) ptx::grow_registers<480 / consumers>();
        Epilogue epilogue(output);
        for_each_tile<Tiling>(product, [&](int row, int col) {
            typename Tiling::Sums sums;
            ring.consume(sums, slices, [&](int slice) { epilogue.during_slice(slice); });
            epilogue.take(row, col, sums);
        });
        epilogue.finish();
    } else {
        if constexpr (short_of_registers) ptx::shrink_registers<24>();
        if (ring.is_producer()) {
            for_each_tile<Tiling>(product, [&](int row, int col) { ring.produce(row, col, 0, slices); });
            if constexpr (Tiling::cluster > 1) ring.wait_until_empty();
        }
    }
#endif
}

template <class Tiling = HopperTiles<128, 256, 4, 2>, class Epilogue = DirectEpilogue<Tiling>>
void multiply_persistently(const Product& product) {
    const int clusters = std::min(Tiling::blocks(product), support::multiprocessors()) / Tiling::cluster;
    ptx::launch<persistent_kernel<Tiling, Epilogue>>(
        {dim3(clusters * Tiling::cluster), Tiling::threads, Tiling::ring_bytes + Epilogue::shared_bytes,
         Tiling::cluster, product.follows_padding},
        product, input_maps<Tiling>(product), Epilogue::output_of(product));
}

}  // namespace tuned
