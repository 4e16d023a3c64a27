// softgpu replays a launch that has run before on the same memory. Here something changes after many equal launches.
#include "../helpers.cuh"

constexpr int N = 256, REPEATS = 12, STEPS = 50;

__constant__ int offset;

__global__ void multiply(int* const* source, int* out, int factor) {
    int sum = offset;
    for (int step = 0; step < STEPS; ++step) sum += (*source)[threadIdx.x] * factor;
    out[threadIdx.x] = sum;
}

__global__ void count(int* counters) {
    for (int step = 0; step < STEPS; ++step) atomicAdd(&counters[threadIdx.x], 1);
}

void expect(const char* name, const int* device, int value) {
    printf("%s %s\n", to_host(device, N) == std::vector<int>(N, value) ? "ok" : "WRONG", name);
}

__global__ void sum_and_point(const int* in, int* out, const int** pointer) {
    int sum = 0;
    for (int step = 0; step < 4 * STEPS; ++step) sum += in[threadIdx.x];
    out[threadIdx.x] = sum / 4;
    if (pointer != nullptr && threadIdx.x == 0) *pointer = in;
}

// Each round has allocations of its own, which mostly hold the same as the last round's.
void use_new_allocations(bool stores_pointer) {
    const int** pointer = stores_pointer ? to_device(std::vector<const int*>(1)) : nullptr;
    bool is_right = true;
    for (int round = 0; round < REPEATS; ++round) {
        const int value = round == REPEATS - 2 ? 2 : 1;
        int *in = to_device(std::vector<int>(N, value)), *out = to_device(std::vector<int>(N));
        sum_and_point<<<1, N>>>(in, out, pointer);
        is_right &= to_host(out, N) == std::vector<int>(N, value * STEPS);
        is_right &= !stores_pointer || to_host(pointer, 1)[0] == in;
        cudaFree(in);
        cudaFree(out);
    }
    printf("%s new allocations%s\n", is_right ? "ok" : "WRONG", stores_pointer ? ", and their addresses" : "");
    cudaFree(pointer);
}

void use_streams() {
    cudaStream_t streams[2];
    int *in = to_device(std::vector<int>(N, 1)), *out[2], *middle[2];
    for (int side = 0; side < 2; ++side) {
        cudaStreamCreate(&streams[side]);
        cudaMallocManaged(&out[side], N * sizeof(int));
        middle[side] = to_device(std::vector<int>(N));
    }
    const auto repeat = [&](int times) {
        for (int round = 0; round < times; ++round) {
            for (int side = 0; side < 2; ++side) sum_and_point<<<1, N, 0, streams[side]>>>(in, middle[side], nullptr);
            cudaDeviceSynchronize();
            for (int side = 0; side < 2; ++side) sum_and_point<<<1, N>>>(middle[side], out[side], nullptr);
            cudaDeviceSynchronize();
        }
    };
    repeat(REPEATS);
    out[1][N / 2] = 0;
    cudaMemset(middle[1], 0, N * sizeof(int));
    repeat(1);
    expect("a managed output that the host has changed", out[1], STEPS * STEPS);
    count<<<1, N>>>(in);
    repeat(1);
    expect("two streams, and another input", out[0], (STEPS + 1) * STEPS * STEPS);
    for (int* memory : {in, out[0], out[1], middle[0], middle[1]}) cudaFree(memory);
}

int main() {
    use_new_allocations(false);
    use_new_allocations(true);
    use_streams();

    int *in = to_device(std::vector<int>(N, 1)), *out = to_device(std::vector<int>(N)), *managed = nullptr;
    cudaMallocManaged(&managed, N * sizeof(int));
    int** source = to_device(std::vector<int*>{in});
    const auto repeat = [&](int times, int factor = 1) {
        for (int round = 0; round < times; ++round) multiply<<<1, N>>>(source, out, factor);
        cudaDeviceSynchronize();
    };
    repeat(REPEATS);
    expect("equal launches", out, STEPS);
    cudaMemset(out, 0, N * sizeof(int));
    repeat(REPEATS);
    expect("a cleared output", out, STEPS);
    repeat(1, 2);
    expect("another argument", out, 2 * STEPS);

    repeat(REPEATS);
    count<<<1, N>>>(in);
    repeat(1);
    expect("an input that a kernel has changed", out, (STEPS + 1) * STEPS);

    repeat(REPEATS);
    cudaMemset(in, 0, N * sizeof(int));
    repeat(1);
    expect("a cleared input", out, 0);

    repeat(REPEATS);
    const int seven = 7;
    cudaMemcpyToSymbol(offset, &seven, sizeof seven);
    repeat(1);
    expect("another constant", out, 7);

    std::fill_n(managed, N, 2);
    cudaMemcpy(source, &managed, sizeof managed, cudaMemcpyHostToDevice);
    repeat(REPEATS);
    std::fill_n(managed, N, 3);
    repeat(1);
    expect("an input that the host has changed", out, 7 + 3 * STEPS);

    for (int round = 0; round < REPEATS; ++round) {
        cudaMemset(out, 0, N * sizeof(int));
        count<<<1, N>>>(out);
    }
    expect("counters that are cleared each time", out, STEPS);
    for (int round = 0; round < REPEATS; ++round) count<<<1, N>>>(out);
    expect("counters that grow", out, (REPEATS + 1) * STEPS);
    for (void* memory : std::initializer_list<void*>{in, out, managed, source}) cudaFree(memory);
}
