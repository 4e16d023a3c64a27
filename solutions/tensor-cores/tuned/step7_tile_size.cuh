// Step 7: a tile size for each shape, to reduce wave quantization.
//
//     ./course bench tensor-cores -- --size 2560
//
// A large tile loads the fewest bytes for each operation. But the tiles run in waves, with one tile for each
// multiprocessor, and a wave that is nearly empty takes as long as a full one. So this step estimates the time of
// several tile sizes, and takes the fastest.
#pragma once

#include "step6_epilogue.cuh"

namespace tuned {

struct Plan {
    double nanoseconds;
    void (*multiply)(const Product&);

    bool operator<(const Plan& other) const { return nanoseconds < other.nanoseconds; }
};

// The L2 cache takes about twice as long for the row of a panel if that row lies in two cache lines.
inline double load_cost(const Matrix& matrix) {
    return matrix.pitch % panel_cols == 0 ? 1.0 : matrix.pitch % 16 == 0 ? 1.8 : 2.2;
}

// Either a multiprocessor's tensor cores set the time of a slice, or the L2 cache does, which all blocks share. The
// constants were fitted to times on an H100.
template <class Tiling>
double estimate_nanoseconds(const Product& product) {
    constexpr double start = Tiling::cluster > 1 ? 70 : 0;
    constexpr double multiplying = 0.018 * Tiling::rows * Tiling::cols + 0.15 * (Tiling::rows + Tiling::cols);
    const double loads = std::min(Tiling::rows, product.a.rows) * load_cost(product.a) / Tiling::across +
                         Tiling::panels * slice_depth * load_cost(product.b) / Tiling::down;
    const int blocks = Tiling::blocks(product);
    const double loading = loads * std::min(blocks, support::multiprocessors()) / 120;
    const int waves = divide_up(blocks, support::multiprocessors());
    return start + std::max(multiplying, loading) * product.slices() * waves;
}

template <class Tiling, int held_strips = 0>
Plan persistent_plan(const Product& product) {
    constexpr double start = 500;
    return {start + estimate_nanoseconds<Tiling>(product), [](const Product& same) {
                if constexpr (targets_hopper) multiply_with_overlap<Tiling, held_strips>(same);
            }};
}

inline Plan best_persistent_plan(const Product& product) {
    return std::min({
        persistent_plan<HopperTiles<128, 64, 8>>(product),
        persistent_plan<HopperTiles<128, 128, 6>, 2>(product),
        persistent_plan<HopperTiles<128, 192, 4, 2>, 4>(product),
        persistent_plan<HopperTiles<128, 224, 4, 2>, 5>(product),
        persistent_plan<HopperTiles<128, 256, 4, 2>, 5>(product),
        persistent_plan<HopperTiles<128, 320, 3, 2>, 3>(product),
        persistent_plan<HopperTiles<192, 192, 4, 2>>(product),
    });
}

inline void multiply_with_best_tiles(const Product& product) { best_persistent_plan(product).multiply(product); }

}  // namespace tuned
