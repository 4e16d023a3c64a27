// Step 10: one launch for small products whose rows are not aligned.
//
//     ./course bench tensor-cores -- --size 255
//
// A small product takes less time than the second launch that step 3 adds. Its time is all latency: of the loads, and
// of fetching the kernel's own instructions. So this kernel is short, and has many threads, each of which loads a few
// single elements. The slices are so deep that there are only a few, and all the loads of a slice are in flight at
// once.
#pragma once

#include "step2_pipeline.cuh"
#include "step9_split_k.cuh"

namespace tuned {

// A thread's share of a slice of one matrix, on its way to shared memory.
template <int rows, int cols, int threads>
class Elements {
public:
    __device__ void load(const Matrix& matrix, int top, int left) {
        const int rows_left = left + col() < matrix.cols ? matrix.rows - top - row() : 0;
        const half* const first = matrix.at(top + row(), left + col());
#pragma unroll
        for (int i = 0; i < count; ++i) {
            values_[i] = i * rows_at_once < rows_left ? first[i * rows_at_once * matrix.pitch] : half{};
        }
    }

    __device__ void store(half* stage) const {
#pragma unroll
        for (int i = 0; i < count; ++i) stage[slot(rows, row() + i * rows_at_once, col())] = values_[i];
    }

private:
    static constexpr int rows_at_once = threads / cols;
    static constexpr int count = rows / rows_at_once;

    __device__ static int row() { return threadIdx.x / cols; }
    __device__ static int col() { return threadIdx.x % cols; }

    half values_[count];
};

template <int rows, int depth, int threads>
__global__ __launch_bounds__(threads) void one_launch_kernel(Product product) {
    constexpr int cols = panel_cols;
    __shared__ __align__(16) half a_stage[rows * depth];
    __shared__ __align__(16) half b_stage[depth * cols];
    const int top = blockIdx.y * rows;
    const int left = blockIdx.x * cols;
    const int lane = threadIdx.x % warp_size;
    const int row = threadIdx.x / warp_size / (cols / 16) * 16;  // the first warps multiply 16 x 16 elements each
    const int col = threadIdx.x / warp_size % (cols / 16) * 16;

    float sums[2][4] = {};
    Elements<rows, depth, threads> from_a;
    Elements<depth, cols, threads> from_b;
#pragma unroll 1
    for (int start = 0; start < product.a.cols; start += depth) {
        from_a.load(product.a, top, start);
        from_b.load(product.b, start, left);
        __syncthreads();  // the previous slice is multiplied while these loads are in flight
        from_a.store(a_stage);
        from_b.store(b_stage);
        __syncthreads();
        if (row >= rows) continue;
#pragma unroll
        for (int k = 0; k < depth; k += 16) {
            unsigned a[4];
            unsigned b[4];
            ptx::load_matrices(a, a_stage + slot(rows, row + lane % 16, k + lane / 16 * chunk_cols));
            ptx::load_matrices_transposed(b, b_stage + slot(depth, k + lane % 16, col + lane / 16 * chunk_cols));
            ptx::mma(sums[0], a, b[0], b[1]);
            ptx::mma(sums[1], a, b[2], b[3]);
        }
    }
    if (row >= rows) return;
    product.store_sums(top + row, left + col, sums[0]);
    product.store_sums(top + row, left + col + 8, sums[1]);
}

template <int rows, int depth, int threads>
void multiply_in_one_launch(const Product& product) {
    one_launch_kernel<rows, depth, threads><<<Tiles<rows, panel_cols, 1>::grid(product), threads>>>(product);
}

// The fastest step for this shape and this GPU.
static inline void multiply_by_shape(const Product& product) {
    const int k = product.a.cols;
    if (!product.has_aligned_inputs() && k <= 512) {
        if (product.is_one_wave(16, 64)) return multiply_in_one_launch<16, 128, 512>(product);
        if (product.is_one_wave(32, 64)) return multiply_in_one_launch<32, 128, 512>(product);
    }
    const Product aligned = padded(product);
    // For a tiny product, making the tensor maps takes longer than the TMA saves.
    if (k <= 256 && product.is_one_wave(32, 64)) return multiply_in_pipeline<Tiles<32, 64, 4>>(aligned);
    if (ptx::has_wgmma()) return multiply_with_split_k(aligned);
    if (product.is_one_wave(128, 128)) return multiply_in_pipeline<Tiles<64, 64, 4>>(aligned);
    multiply_in_pipeline(aligned);
}

}  // namespace tuned
