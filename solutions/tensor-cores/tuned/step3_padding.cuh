// Step 3: padding, for rows that are not aligned to 16 bytes.
//
//     ./course bench tensor-cores -- --size 4097
//
// If k or n is not a multiple of 8, steps 1 and 2 load one element at a time, and do so again for every tile that needs
// it. Here a first kernel copies such a matrix once, into rows that are padded with zeros. That is O(n^2) work, after
// which the O(n^3) work runs at full speed.
#pragma once

#include <memory>

#include "device_buffer.hpp"
#include "ptx/cluster.cuh"
#include "tiling.cuh"

namespace tuned {

constexpr int padding_threads = 256;

struct Padding {
    Matrix source;
    int pitch;   // of the copy
    int chunks;  // in the copy, or 0 if none is needed

    explicit Padding(const Matrix& matrix)
        : source(matrix),
          pitch(divide_up(matrix.cols, panel_cols) * panel_cols),  // rows then start at cache lines too
          chunks(matrix.has_aligned_rows() ? 0 : matrix.rows * (pitch / chunk_cols)) {}

    __device__ uint4 chunk(int index) const {
        return source.chunk<false>(index / (pitch / chunk_cols), index % (pitch / chunk_cols) * chunk_cols);
    }

    Matrix result(const uint4* copy) const {
        return chunks == 0 ? source : Matrix{reinterpret_cast<const half*>(copy), source.rows, source.cols, pitch};
    }
};

static __global__ void padding_kernel(Padding a, Padding b, uint4* copies) {
    ptx::let_next_kernel_start();
    const int index = blockIdx.x * padding_threads + threadIdx.x;
    if (index < a.chunks + b.chunks) copies[index] = index < a.chunks ? a.chunk(index) : b.chunk(index - a.chunks);
}

// One for each type. The memory is kept for later calls, since cudaMalloc takes longer than most products.
template <class T>
T* workspace(std::size_t count) {
    static std::unique_ptr<support::DeviceBuffer<T>> memory;
    if (!memory || memory->size() < count) {
        memory.reset();
        memory = std::make_unique<support::DeviceBuffer<T>>(count);
    }
    return memory->data();
}

// The same product, with aligned rows.
static inline Product padded(const Product& product) {
    if (product.has_aligned_inputs()) return product;
    const Padding a(product.a);
    const Padding b(product.b);
    uint4* const copies = workspace<uint4>(a.chunks + b.chunks);
    padding_kernel<<<divide_up(a.chunks + b.chunks, padding_threads), padding_threads>>>(a, b, copies);
    return {a.result(copies), b.result(copies + a.chunks), product.c, true};
}

}  // namespace tuned
