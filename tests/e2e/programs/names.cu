// Kernels and variables whose names could differ between the checking build and the optimised one. Each kernel runs a
// loop whose length it reads from one of them, so it takes long only if the optimised code found the right variable.
#include <cstdio>
#include <new>

constexpr int rounds = 4000;

__device__ void work(float* out, int count) {
    float value = threadIdx.x;
    for (int round = 0; round < count; ++round) value = value * value + 0.25F;
    out[threadIdx.x] = value;
}

namespace {
__constant__ int in_constant;
__global__ void anonymous(float* out) { work(out, in_constant); }
}  // namespace

static __device__ int in_device;
static __global__ void internal(float* out) { work(out, in_device); }

__managed__ int in_managed;
__global__ void managed(float* out) { work(out, in_managed); }

template <int Divisor>
__global__ void instance(float* out, int count) {
    work(out, count / Divisor);
}

template <class Body>
__global__ void apply(Body body) {
    body();
}

struct Length {
    __device__ virtual int get() const { return 0; }
};
struct Long : Length {
    __device__ int get() const override { return rounds; }
};
__global__ void construct(Length* place) { new (place) Long; }
__global__ void dispatch(float* out, const Length* length) { work(out, length->get()); }

int main() {
    float* out = nullptr;
    Length* length = nullptr;
    cudaMalloc(&out, 128);
    cudaMalloc(&length, sizeof(Long));
    cudaMemcpyToSymbol(in_constant, &rounds, sizeof rounds);
    cudaMemcpyToSymbol(in_device, &rounds, sizeof rounds);
    cudaMemcpyToSymbol(in_managed, &rounds, sizeof rounds);  // A plain store would add a page fault to the time.
    anonymous<<<1, 32>>>(out);
    internal<<<1, 32>>>(out);
    managed<<<1, 32>>>(out);
    instance<1><<<1, 32>>>(out, 4 * rounds);
    instance<2><<<1, 32>>>(out, 2 * rounds);
    apply<<<1, 32>>>([=] __device__() { work(out, rounds); });
    construct<<<1, 1>>>(length);
    dispatch<<<1, 32>>>(out, length);
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cudaFree(out);
    cudaFree(length);
}
