// Every stage uses the fastest version. Read the steps in order, from step1_mma.cuh.
#include "step10_one_launch.cuh"

void multiply(const half* a, const half* b, float* c, Shape shape) {
    tuned::multiply_by_shape(tuned::product_of(a, b, c, shape));
}

void multiply_tile(const half* a, const half* b, float* c, int k) { multiply(a, b, c, {16, k, 16}); }

// Writes each run of `length` values three times. The copy with the number `low_copy` has the low parts.
static __global__ void split_kernel(const float* values, half* parts, int count, int length, int low_copy) {
    const std::size_t index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const float high = __half2float(__float2half(values[index]));
    for (int copy = 0; copy < 3; ++copy) {
        parts[(index / length * 3 + copy) * length + index % length] = copy == low_copy ? values[index] - high : high;
    }
}

// The sum of the three products is one product with a longer k: [low, high, high] of A times [high; low; high] of B.
// The small terms come first, where they lose the fewest bits.
void multiply_floats(const float* a, const float* b, float* c, Shape shape) {
    constexpr int threads = 256;
    const auto [m, k, n] = shape;
    support::DeviceBuffer<half> a_parts(std::size_t{3} * m * k);
    support::DeviceBuffer<half> b_parts(std::size_t{3} * k * n);
    split_kernel<<<tuned::divide_up(m * k, threads), threads>>>(a, a_parts.data(), m * k, k, 0);
    split_kernel<<<tuned::divide_up(k * n, threads), threads>>>(b, b_parts.data(), k * n, k * n, 1);
    multiply(a_parts.data(), b_parts.data(), c, {m, 3 * k, n});
}
