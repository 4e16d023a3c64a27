// Step 5: vectorized loads, straight into registers, for the filters up to 9 x 9.
//
//     ./course bench convolution -- --size 7x7
//
// A small filter does few multiply-adds for each pixel, so the instructions that fill and read the tile are a large
// part of its work. Its halo is small enough for the L1 cache to serve it, so it needs neither shared memory nor a
// barrier. Each thread computes a patch that is four pixels wide, and moves each row of it with one access of 16 bytes.
// Such an access must be aligned, so other pictures go to step 4.
#pragma once

#include <cstdint>

#include "step4_small_tiles.cuh"

namespace tuned {

constexpr int patch_width = 4;
constexpr int largest_patch_radius = 4;

template <int radius>
struct Patch {
    static constexpr int height = radius <= 2 ? 2 : 8;
    static constexpr int halo = radius <= 2 ? 2 : 4;  // the pixels that are loaded on each side, with one access
    static constexpr int block_width = radius <= 2 ? 64 : 32;
    static constexpr int block_height = 4;
};

// Like float2 and float4, but with an index. Its alignment lets the compiler move it with one instruction.
template <int count>
struct alignas(count * sizeof(float)) Floats {
    float values[count];
};

template <int count>
__device__ Floats<count> load_floats(const float* first) {
    return *reinterpret_cast<const Floats<count>*>(first);
}

// The pixels of row y, from x - halo to x + 3 + halo.
template <int halo>
__device__ void load_patch_row(const Picture& picture, int x, int y, float (&pixels)[patch_width + 2 * halo]) {
    const float* const first = &picture.in[clamp_index(y, picture.height) * picture.width + x];
    const bool at_left_edge = x == 0;
    const bool at_right_edge = x + patch_width == picture.width;
    // At an edge, the thread loads some of its own pixels in place of the halo. So no load waits for a branch.
    const auto own = load_floats<patch_width>(first);
    const auto before = load_floats<halo>(at_left_edge ? first : first - halo);
    const auto after = load_floats<halo>(at_right_edge ? first : first + patch_width);
#pragma unroll
    for (int col = 0; col < patch_width; ++col) pixels[halo + col] = own.values[col];
#pragma unroll
    for (int col = 0; col < halo; ++col) {
        pixels[col] = at_left_edge ? own.values[0] : before.values[col];
        pixels[halo + patch_width + col] = at_right_edge ? own.values[patch_width - 1] : after.values[col];
    }
}

// Each row of the input is loaded once, by load_row(y, pixels), and added to all the rows of the output that it
// reaches.
template <int radius, class Shape, class LoadRow>
__device__ void filter_patch(const Weights<radius>& weights, int y, LoadRow load_row,
                             Floats<patch_width> (&sums)[Shape::height]) {
    static_assert(radius <= Shape::halo && Shape::halo <= patch_width);
    constexpr int side = 2 * radius + 1;
#pragma unroll
    for (int input = 0; input < Shape::height + 2 * radius; ++input) {
        float pixels[patch_width + 2 * Shape::halo];
        load_row(y + input - radius, pixels);
#pragma unroll
        for (int output = 0; output < Shape::height; ++output) {
            const int row = input - output;
            if (row < 0 || row >= side) continue;
#pragma unroll
            for (int col = 0; col < side; ++col) {
                const float weight = weights.values[row * side + col];
#pragma unroll
                for (int dx = 0; dx < patch_width; ++dx)
                    sums[output].values[dx] += weight * pixels[Shape::halo - radius + col + dx];
            }
        }
    }
}

template <int height>
__device__ void store_patch(const Picture& picture, int x, int y, const Floats<patch_width> (&sums)[height]) {
#pragma unroll
    for (int output = 0; output < height; ++output) {
        if (y + output < picture.height)
            *reinterpret_cast<Floats<patch_width>*>(&picture.out[(y + output) * picture.width + x]) = sums[output];
    }
}

template <int radius, class Shape>
__global__ void __launch_bounds__(Shape::block_width* Shape::block_height)
    patch_kernel(Picture picture, const __grid_constant__ Weights<radius> weights) {
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * patch_width;
    const int y = (blockIdx.y * blockDim.y + threadIdx.y) * Shape::height;
    if (x >= picture.width || y >= picture.height) return;

    const auto load_row = [&](int row, auto& pixels) { load_patch_row<Shape::halo>(picture, x, row, pixels); };
    Floats<patch_width> sums[Shape::height] = {};
    filter_patch<radius, Shape>(weights, y, load_row, sums);
    store_patch(picture, x, y, sums);
}

inline bool has_aligned_rows(const Picture& picture) {
    const auto is_aligned = [](const float* pointer) {
        return reinterpret_cast<std::uintptr_t>(pointer) % sizeof(Floats<patch_width>) == 0;
    };
    return picture.width % patch_width == 0 && is_aligned(picture.in) && is_aligned(picture.out);
}

inline void filter_with_vectors(const Picture& picture, const float* host_weights, int radius) {
    // The tall patches of the larger filters would leave a small picture with too few threads.
    const int largest_radius = is_small(picture) ? 2 : largest_patch_radius;
    if (radius > largest_radius || !has_aligned_rows(picture))
        return filter_with_fitting_tiles(picture, host_weights, radius);
    with_constant_radius<largest_patch_radius>(radius, [&]<int known>(Radius<known>) {
        using Shape = Patch<known>;
        const dim3 block(Shape::block_width, Shape::block_height);
        const dim3 grid = grid_for(picture, block.x * patch_width, block.y * Shape::height);
        patch_kernel<known, Shape><<<grid, block>>>(picture, Weights<known>(host_weights));
    });
}

}  // namespace tuned
