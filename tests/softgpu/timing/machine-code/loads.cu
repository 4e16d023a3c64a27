// Kernels whose time depends on how ptxas compiles their loads.
#include <cuda_fp16.h>

#include "../tuning/launches.cuh"

__constant__ float coefficients[96];

// ptxas reads the coefficients with ULDC, whose cache holds 64 of them.
__global__ void series(float* values, int terms) {
    const float x = values[threadNumber()];
    float sum = 0;
    for (int term = 0; term < terms; ++term) sum += coefficients[term] * (x + term);
    values[threadNumber()] = sum;
}

// The loads of a slice could all be in flight together, but in the machine code most wait for the one before them.
__global__ void sumSlices(const half* matrix, float* sums, int height, int width) {
    __shared__ half slice[64][64];
    const int top = blockIdx.x * 64;
    float sum = 0;
    for (int left = 0; left < width; left += 64) {
        for (int index = threadIdx.x; index < 64 * 64; index += 256) {
            const int row = index / 64, column = index % 64;
            const bool inside = top + row < height && left + column < width;
            slice[row][column] = inside ? matrix[(top + row) * width + left + column] : half(0.0F);
        }
        __syncthreads();
        sum += float(slice[threadIdx.x / 4][threadIdx.x % 64]);
        __syncthreads();
    }
    sums[threadNumber()] = sum;
}

int main() {
    constexpr int count = 1 << 19;
    const Array<float> values(count);
    launch("series 256-bytes", series, linear(count, 64), values, 64);
    launch("series 384-bytes", series, linear(count, 64), values, 96);
    const Array<half> matrix(1024 * 512);
    launch("slices one-by-one", sumSlices, {16, 256}, matrix, values, 1024, 512);
}
