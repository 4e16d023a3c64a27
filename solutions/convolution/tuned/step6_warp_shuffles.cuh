// Step 6: warp shuffles bring the halo, in place of two loads.
//
//     ./course bench convolution -- --size 5x5
//
// Step 5 makes three loads for each row of a patch, and two of them fetch pixels that the neighbouring lanes already
// have. Here a lane loads only its own four pixels, and gets the others by shuffles. The first and the last lane of a
// warp lack a neighbour, so they store nothing, and the warps overlap by those two lanes. Rows are cheaper now, so
// the larger filters can have shorter patches, which suit small pictures too.
#pragma once

#include "step5_vector_loads.cuh"

namespace tuned {

constexpr int lanes = 32;
constexpr int storing_lanes = lanes - 2;

template <int radius>
struct ShuffledPatch {
    static constexpr int height = radius <= 2 ? 2 : 4;
    static constexpr int halo = radius;
    static constexpr int block_height = radius <= 2 ? 8 : 4;  // a block is one warp wide
};

// The pixels of row y, from x - halo to x + 3 + halo. The whole warp must call it. A lane outside the picture loads the
// nearest four pixels, and passes on the one at the edge.
template <int halo>
__device__ void shuffle_patch_row(const Picture& picture, int x, int y, float (&pixels)[patch_width + 2 * halo]) {
    constexpr unsigned all_lanes = 0xffffffff;
    const int nearest_x = min(max(x, 0), picture.width - patch_width);
    const auto own = load_floats<patch_width>(&picture.in[clamp_index(y, picture.height) * picture.width + nearest_x]);
#pragma unroll
    for (int col = 0; col < patch_width; ++col) pixels[halo + col] = own.values[col];
#pragma unroll
    for (int col = 0; col < halo; ++col) {
        const float for_next = x < 0 ? own.values[0] : own.values[patch_width - halo + col];
        const float for_previous = x >= picture.width ? own.values[patch_width - 1] : own.values[col];
        pixels[col] = __shfl_up_sync(all_lanes, for_next, 1);
        pixels[halo + patch_width + col] = __shfl_down_sync(all_lanes, for_previous, 1);
    }
}

template <int radius, class Shape>
__global__ void __launch_bounds__(lanes* Shape::block_height, 1)
    shuffle_kernel(Picture picture, const __grid_constant__ Weights<radius> weights) {
    const int lane = threadIdx.x;
    const int x = (static_cast<int>(blockIdx.x) * storing_lanes + lane - 1) * patch_width;
    const int y = (blockIdx.y * blockDim.y + threadIdx.y) * Shape::height;
    if (y >= picture.height) return;

    const auto load_row = [&](int row, auto& pixels) { shuffle_patch_row<Shape::halo>(picture, x, row, pixels); };
    Floats<patch_width> sums[Shape::height] = {};
    filter_patch<radius, Shape>(weights, y, load_row, sums);
    if (lane >= 1 && lane <= storing_lanes && x < picture.width) store_patch(picture, x, y, sums);
}

inline void filter_with_shuffles(const Picture& picture, const float* host_weights, int radius) {
    if (radius > largest_patch_radius || !has_aligned_rows(picture))
        return filter_with_fitting_tiles(picture, host_weights, radius);
    with_constant_radius<largest_patch_radius>(radius, [&]<int known>(Radius<known>) {
        using Shape = ShuffledPatch<known>;
        const dim3 block(lanes, Shape::block_height);
        const dim3 grid = grid_for(picture, storing_lanes * patch_width, block.y * Shape::height);
        shuffle_kernel<known, Shape><<<grid, block>>>(picture, Weights<known>(host_weights));
    });
}

}  // namespace tuned
