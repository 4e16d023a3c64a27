// Mistakes that earn the same few kinds of finding, but need different cures. The argument chooses which runs.
#include <cuda_pipeline.h>

#include <cassert>
#include <cstdio>
#include <new>
#include <string>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

constexpr int BLOCK = 64, BLOCKS = 4, N = BLOCK * BLOCKS;

// CURE early_return: Remove the early return
__global__ void early_return(int* in, int* out) {
    __shared__ int s[BLOCK];
    if (threadIdx.x >= 40) return;
    s[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[blockIdx.x * BLOCK + threadIdx.x] = s[threadIdx.x + 8];  // FAULT early_return uninitialized-read
}

// CURE tail_not_filled: Shared memory does not start at zero
__global__ void tail_not_filled(int* in, int* out) {
    __shared__ int s[BLOCK];
    if (threadIdx.x < 40) s[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[blockIdx.x * BLOCK + threadIdx.x] = s[63 - threadIdx.x];  // FAULT tail_not_filled uninitialized-read
}

// CURE read_too_early: Repair the race
__global__ void read_too_early(int* in, int* out) {
    __shared__ int s[BLOCK];
    s[threadIdx.x] = in[threadIdx.x];
    out[blockIdx.x * BLOCK + threadIdx.x] = s[63 - threadIdx.x];  // FAULT read_too_early uninitialized-read
}

// CURE carried_dependence: loop-carried dependence
__global__ void carried_dependence(int* in, int*) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i > 0) in[i] -= in[i - 1];  // FAULT carried_dependence global-race
}

// CURE row_starts_too_early: First repair the index
__global__ void row_starts_too_early(int* in, int*) {
    const int row = threadIdx.x * 4;
    for (int j = 0; j < 4; ++j) in[row + j] -= in[row + j - 1];  // FAULT row_starts_too_early global-race
}

// CURE scan_in_place: Read into a variable
__global__ void scan_in_place(int* in, int*) {
    __shared__ int s[BLOCK];
    const int t = threadIdx.x;
    s[t] = in[t];
    for (int d = 1; d < BLOCK; d *= 2) {
        __syncthreads();
        if (t >= d) s[t] += s[t - d];  // FAULT scan_in_place shared-race
    }
}

// CURE tree_without_barrier: between the rounds
__global__ void tree_without_barrier(int* in, int*) {
    __shared__ int s[BLOCK];
    const int t = threadIdx.x;
    s[t] = in[t];
    __syncthreads();
    for (int d = BLOCK / 2; d > 0; d /= 2) {
        if (t < d) s[t] += s[t + d];  // FAULT tree_without_barrier shared-race
    }
}

// CURE lost_update: such as atomicAdd
__global__ void lost_update(int*, int* out) { ++out[threadIdx.x % 4]; }  // FAULT lost_update global-race

// CURE lost_update_in_steps: such as atomicAdd
__global__ void lost_update_in_steps(int*, int* out) {
    const int old = out[0];  // FAULT lost_update_in_steps global-race
    out[0] = old + 1;
}

// CURE block_forgotten: must depend on blockIdx
__global__ void block_forgotten(int*, int* out) { out[threadIdx.x] += 1; }  // FAULT block_forgotten global-race

// CURE next_round: at the end of the loop's body
__global__ void next_round(int* in, int* out) {
    __shared__ int s[BLOCK];
    int sum = 0;
    for (int round = 0; round < 2; ++round) {
        s[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
        sum += s[63 - threadIdx.x];  // FAULT next_round shared-race
    }
    out[blockIdx.x * BLOCK + threadIdx.x] = sum;
}

__device__ int place_after_barrier() {
    __syncthreads();
    return 63 - threadIdx.x;
}

// CURE barrier_before_store: between the two accesses; in a loop
__global__ void barrier_before_store(int* in, int* out) {
    __shared__ int s[BLOCK];
    int value = in[threadIdx.x];
    for (int round = 0; round < 2; ++round) {
        s[place_after_barrier()] = value;
        value = s[threadIdx.x];  // FAULT barrier_before_store shared-race
    }
    out[blockIdx.x * BLOCK + threadIdx.x] = value;
}

// CURE warp_barrier: only the lanes of one warp
__global__ void warp_barrier(int* in, int* out) {
    __shared__ int s[BLOCK];
    s[threadIdx.x] = in[threadIdx.x];
    __syncwarp();
    out[blockIdx.x * BLOCK + threadIdx.x] = s[63 - threadIdx.x];  // FAULT warp_barrier shared-race
}

// CURE cleared_by_one_block: before the launch
__global__ void cleared_by_one_block(int*, int* out) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *out = 0;  // FAULT cleared_by_one_block global-race
    __syncthreads();
    atomicAdd(out, 1);
}

// CURE signal_too_early: only then let one thread signal
__global__ void signal_too_early(int* in, int* out) {
    __shared__ bool is_last;
    atomicAdd(&out[threadIdx.x], 1);
    __threadfence();
    if (threadIdx.x == 0) is_last = atomicAdd(&out[BLOCK], 1) == BLOCKS - 1;
    __syncthreads();
    if (is_last) in[threadIdx.x] = out[threadIdx.x];  // FAULT signal_too_early global-race
}

// CURE wait_before_commit: Commit it first
__global__ void wait_before_commit(int* in, int* out) {
    __shared__ int s[BLOCK];
    s[threadIdx.x] = 0;
    __pipeline_memcpy_async(&s[threadIdx.x], &in[threadIdx.x], 4);  // FAULT wait_before_commit shared-race
    __pipeline_wait_prior(0);
    __pipeline_commit();
    __syncthreads();
    out[blockIdx.x * BLOCK + threadIdx.x] = s[63 - threadIdx.x];
    __pipeline_wait_prior(0);
}

// CURE product_overflows: in 64 bits
__global__ void product_overflows(int* in, int* out) {
    const int i = blockIdx.x * BLOCK + threadIdx.x, scale = 1 << 24;
    out[i] = in[i * scale / (scale / 1024 + in[0]) / 64 * (i >= 128)];  // FAULT product_overflows out-of-bounds
}

// CURE left_neighbour: The index is negative
__global__ void left_neighbour(int* in, int* out) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = in[i - 1];  // FAULT left_neighbour out-of-bounds
}

// CURE grid_index_in_shared: the block's own start
__global__ void grid_index_in_shared(int* in, int*) {
    __shared__ volatile int s[BLOCK];
    s[blockIdx.x * BLOCK + threadIdx.x] = in[0];  // FAULT grid_index_in_shared out-of-bounds
}

// CURE pitch_ignored: a pitch apart
__global__ void pitch_ignored(const int* in, int* out) {
    out[threadIdx.x] = in[threadIdx.x];  // FAULT pitch_ignored uninitialized-read
}

// CURE never_copied: cudaMalloc does not clear
__global__ void never_copied(const int* in, int* out) {
    out[threadIdx.x] = in[threadIdx.x];  // FAULT never_copied uninitialized-read
}

// CURE copied_by_count: multiply the count
__global__ void copied_by_count(const int* in, int* out) {
    out[threadIdx.x] = in[threadIdx.x];  // FAULT copied_by_count uninitialized-read
}

struct Shape {
    __host__ __device__ virtual int corners() const { return 4; }
};

// CURE built_on_host: Construct an object with virtual functions in a kernel
__global__ void count_corners(const Shape* shape, int* out) {
    *out = shape->corners();  // FAULT built_on_host host-pointer
}

// CURE full_stack: every recursion ends
int descend(int depth) { return depth < 0 ? 0 : descend(depth + 1) + 1; }  // FAULT full_stack crash

// These come before the program's first CUDA call.
void crash(const std::string& choice) {
    int* volatile nowhere = nullptr;
    if (choice == "null_pointer") *nowhere = 1;  // FAULT null_pointer crash
    assert(choice != "failed_assert");           // FAULT failed_assert crash
    if (choice == "full_stack") descend(0);
    // CURE misaligned_vector: _mm_loadu_si128
    if (choice == "misaligned_vector") {
#if defined(__x86_64__)
        alignas(16) static char bytes[32];
        char* volatile odd = bytes + 1;
        *reinterpret_cast<volatile __m128i*>(odd) = _mm_setzero_si128();  // FAULT misaligned_vector crash
#endif
    }
}

#define KERNEL(name) \
    if (choice == #name) name<<<BLOCKS, BLOCK>>>(in, out)

int main(int count, char** words) {
    const std::string choice = count > 1 ? words[1] : "";
    crash(choice);
    static int host[N];
    int *in = nullptr, *out = nullptr, *fresh = nullptr;
    Shape* shape = nullptr;
    for (int** array : {&in, &out, &fresh}) cudaMalloc(array, sizeof host);
    cudaMallocManaged(&shape, sizeof(Shape));
    cudaMemset(in, 0, sizeof host);
    cudaMemset(out, 0, sizeof host);

    KERNEL(early_return);
    KERNEL(tail_not_filled);
    KERNEL(read_too_early);
    KERNEL(carried_dependence);
    KERNEL(scan_in_place);
    KERNEL(tree_without_barrier);
    KERNEL(lost_update);
    KERNEL(lost_update_in_steps);
    KERNEL(block_forgotten);
    KERNEL(next_round);
    KERNEL(barrier_before_store);
    KERNEL(warp_barrier);
    KERNEL(cleared_by_one_block);
    KERNEL(signal_too_early);
    KERNEL(wait_before_commit);
    KERNEL(product_overflows);
    KERNEL(left_neighbour);
    KERNEL(grid_index_in_shared);
    if (choice == "copied_by_count") cudaMemcpy(fresh, host, N, cudaMemcpyHostToDevice);
    if (choice == "pitch_ignored") cudaMemcpy2D(fresh, 128, host, 100, 100, 8, cudaMemcpyHostToDevice);
    if (choice == "copied_by_count") copied_by_count<<<1, N>>>(fresh, out);
    if (choice == "pitch_ignored") pitch_ignored<<<1, N>>>(fresh, out);
    if (choice == "row_starts_too_early") row_starts_too_early<<<1, BLOCK>>>(in, out);
    if (choice == "never_copied") never_copied<<<1, N>>>(fresh, out);
    if (choice == "built_on_host") count_corners<<<1, 1>>>(new (shape) Shape, out);

    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    for (void* memory : std::initializer_list<void*>{in, out, fresh, shape}) cudaFree(memory);
}
