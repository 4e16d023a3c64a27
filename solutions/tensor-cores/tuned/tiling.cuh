// What all the steps share: the product, and how its parts lie in shared memory.
//
// A block computes a tile of C, and moves along k one "slice" at a time. The elements of A and B that one slice needs
// fill one "stage", which is a buffer in shared memory.
#pragma once

#include <cstdint>

#include "product.hpp"
#include "ptx/shared_memory.cuh"

namespace tuned {

namespace ptx = support::ptx;

constexpr int warp_size = 32;
constexpr int chunk_cols = 8;   // a chunk has 16 bytes, the most that a thread can move at once
constexpr int panel_cols = 64;  // a row of a panel has 128 bytes, and so covers every bank once
constexpr int slice_depth = panel_cols;

__host__ __device__ constexpr int divide_up(int count, int each) { return (count + each - 1) / each; }

__host__ __device__ inline bool is_aligned(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer) % 16 == 0;
}

struct Matrix {
    const half* cells;
    int rows;
    int cols;
    int pitch = cols;  // from one row to the next. If this is larger than `cols`, zeros fill the gap

    bool has_aligned_rows() const { return is_aligned(cells) && pitch % chunk_cols == 0; }

    __device__ bool contains(int row, int col) const { return row < rows && col < cols; }
    __device__ const half* at(int row, int col) const { return cells + std::size_t(row) * pitch + col; }

    // The chunk that starts here, with zeros outside the matrix. In rows that are not aligned, it takes eight loads.
    template <bool aligned>
    __device__ uint4 chunk(int row, int col) const {
        if (aligned) return contains(row, col) ? __ldg(reinterpret_cast<const uint4*>(at(row, col))) : uint4{};
        const auto* bits = reinterpret_cast<const unsigned short*>(at(row, col));
        const auto one = [&](int i) -> unsigned { return contains(row, col + i) ? bits[i] : 0; };
        const auto two = [&](int i) { return one(i) | one(i + 1) << 16; };
        return {two(0), two(2), two(4), two(6)};
    }
};

struct Product {
    Matrix a;
    Matrix b;
    float* c;
    bool follows_padding = false;  // see step 3

    bool has_aligned_inputs() const { return a.has_aligned_rows() && b.has_aligned_rows(); }
    __host__ __device__ bool has_aligned_output() const { return is_aligned(c) && b.cols % 4 == 0; }

    __host__ __device__ int slices() const { return divide_up(a.cols, slice_depth); }
    int count_tiles(int rows, int cols) const { return divide_up(a.rows, rows) * divide_up(b.cols, cols); }
    bool is_one_wave(int rows, int cols) const { return count_tiles(rows, cols) <= support::multiprocessors(); }

    // Stores two neighbouring elements of C, where `col` is even.
    __device__ void store_pair(int row, int col, float first, float second) const {
        if (row >= a.rows || col >= b.cols) return;
        float* const target = c + row * b.cols + col;
        if (b.cols % 2 == 0) {
            *reinterpret_cast<float2*>(target) = {first, second};
        } else {
            target[0] = first;
            if (col + 1 < b.cols) target[1] = second;
        }
    }

    // Stores the 16 x 8 sums that a warp has from mma.sync or wgmma.
    __device__ void store_sums(int row, int col, const float* sums) const {
        const int lane = threadIdx.x % warp_size;
        store_pair(row + lane / 4, col + lane % 4 * 2, sums[0], sums[1]);
        store_pair(row + lane / 4 + 8, col + lane % 4 * 2, sums[2], sums[3]);
    }
};

inline Product product_of(const half* a, const half* b, float* c, Shape shape) {
    return {{a, shape.m, shape.k}, {b, shape.k, shape.n}, c};
}

// A block's tile of C. A stage holds a slice of A, and then a slice of B.
template <int rows_, int cols_, int stages_>
struct Tiles {
    static constexpr int rows = rows_;
    static constexpr int cols = cols_;
    static constexpr int stages = stages_;
    static constexpr int panels = divide_up(cols, panel_cols);  // of B. The last one is loaded whole in any case
    static constexpr int a_cells = rows * slice_depth;
    static constexpr int stage_cells = (rows + panels * panel_cols) * slice_depth;
    static constexpr int ring_bytes = stages * stage_cells * sizeof(half);

    static dim3 grid(const Product& product) {
        return dim3(divide_up(product.b.cols, cols), divide_up(product.a.rows, rows));
    }
};

// The position in a stage of an element of a matrix with this many rows. The matrix is divided into panels. An XOR
// swizzle permutes the chunks in each row of a panel, so that a column of eight chunks covers every bank once.
__device__ constexpr int slot(int rows, int row, int col) {
    return (col / panel_cols * rows + row) * panel_cols + (col % panel_cols ^ row % 8 * chunk_cols);
}

__device__ inline half* shared_stages() {
    extern __shared__ __align__(1024) half stages[];  // the TMA of step 4 swizzles by address
    return stages;
}

}  // namespace tuned
