// Times kernels on managed and pinned memory with events, and prints "NAME MICROSECONDS" for each way of using it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "device_buffer.hpp"

constexpr int large = 1 << 20;
constexpr int rounds = 12;

__global__ void increment(int* values, int count) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) values[index] += 1;
}

// One lane of each warp counts, in the counter of its block.
__global__ void count_warps(int* counters, int distance, int* places) {
    if (threadIdx.x % 32 == 0)
        places[blockIdx.x * 8 + threadIdx.x / 32] = atomicAdd(&counters[blockIdx.x * distance], 1);
}

// Keeps the GPU busy until the host has queued the timed launch.
__global__ void delay() { __nanosleep(20000); }

template <class Launch>
float time_of(Launch launch) {
    cudaEvent_t start, stop;
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));
    delay<<<1, 1>>>();
    CUDA_CHECK(cudaEventRecord(start));
    launch();
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaEventSynchronize(stop));
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1000 * milliseconds;
}

float time_increment(int* values, int count) {
    return time_of([&] { increment<<<(count + 255) / 256, 256>>>(values, count); });
}

void prefetch(int* values, int count, int device) {
#if CUDART_VERSION >= 13000
    const cudaMemLocation place{device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, 0};
    CUDA_CHECK(cudaMemPrefetchAsync(values, count * sizeof(int), place, 0));
#else
    CUDA_CHECK(cudaMemPrefetchAsync(values, count * sizeof(int), device));
#endif
    CUDA_CHECK(cudaDeviceSynchronize());
}

int runs = 1;

// Prints the median of the runs. In each, a new allocation is prepared and then incremented, `launches` times over.
template <class Prepare>
void print_time(const char* name, int count, int launches, Prepare prepare) {
    std::vector<float> times(runs);
    for (float& time : times) {
        int* values = nullptr;
        CUDA_CHECK(cudaMallocManaged(&values, count * sizeof(int)));
        for (int launch = 0; launch < launches; ++launch) {
            prepare(values, count);
            time += time_increment(values, count);
        }
        CUDA_CHECK(cudaFree(values));
    }
    std::sort(times.begin(), times.end());
    std::printf("%s %.1f\n", name, times[runs / 2]);
}

void fill(int* values, int count) { std::fill_n(values, count, 1); }
void leave(int*, int) {}
int look(const volatile int* value) { return *value; }

int main(int argc, char** argv) {
    runs = argc > 1 ? std::atoi(argv[1]) : 1;
    support::DeviceBuffer<int> places(64 * 8);
    CUDA_CHECK(cudaMemset(places.data(), 0, places.bytes()));
    time_increment(places.data(), 1);  // The first launch of a kernel also loads it.
    count_warps<<<1, 1>>>(places.data(), 0, places.data() + 1);

    print_time("array-filled-by-host", large, 1, fill);
    print_time("small-array-filled-by-host", large / 16, 1, fill);
    print_time("array-never-touched", large, 1, leave);
    print_time("array-prefetched", large, 1, [](int* values, int count) {
        fill(values, count);
        prefetch(values, count, 0);
    });
    print_time("array-prefetched-to-host", large, 2,
               [](int* values, int count) { prefetch(values, count, cudaCpuDeviceId); });
    print_time("array-set-by-memset", large, 1,
               [](int* values, int count) { CUDA_CHECK(cudaMemset(values, 0, count * sizeof(int))); });
    print_time("array-read-in-one-place", large, 3, [](int* values, int count) { look(values + count / 2); });
    print_time("counter-left-alone", 1, rounds, leave);
    print_time("counter-reset-by-host", 1, rounds, fill);
    print_time("counter-read-by-host", 1, rounds, [](int* counter, int) { look(counter); });
    print_time("counter-read-by-copy", 1, rounds, [](int* counter, int) {
        int value = 0;
        CUDA_CHECK(cudaMemcpy(&value, counter, sizeof value, cudaMemcpyDeviceToHost));
    });
    print_time("counter-prefetched", 1, rounds, [](int* counter, int count) {
        fill(counter, count);
        prefetch(counter, count, 0);
    });

    int* pinned = nullptr;
    CUDA_CHECK(cudaMallocHost(&pinned, 64 * 1024 * sizeof(int)));
    fill(pinned, 64 * 1024);
    for (const int distance : {0, 1024}) {
        const float time = time_of([&] { count_warps<<<64, 256>>>(pinned, distance, places.data()); });
        std::printf("%s %.1f\n", distance == 0 ? "one-pinned-counter" : "many-pinned-counters", time);
    }
    CUDA_CHECK(cudaFreeHost(pinned));
}
