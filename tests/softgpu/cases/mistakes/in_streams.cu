// Each function is right, unless the argument names it: then it leaves out the one call that orders its work.
#include <cassert>
#include <string>

constexpr int N = 2048;
constexpr size_t BYTES = N * sizeof(int);

__constant__ int gains[2];
__global__ void apply(int* out, int which) { out[threadIdx.x] = gains[which]; }
__global__ void fill(int* out) { out[threadIdx.x] = threadIdx.x; }
__global__ void take(const int* in, int* out) {
    out[threadIdx.x] = in[threadIdx.x];  // FAULT freed_at_once use-after-free
}

std::string choice;
cudaStream_t first, second;
cudaEvent_t event;
int *device, *other, *pinned;
int host[N];

void order(cudaStream_t earlier, cudaStream_t later, const char* unless = "never") {
    if (choice == unless) return;
    cudaEventRecord(event, earlier);
    cudaStreamWaitEvent(later, event);
}

void constants() {
    const auto kind = cudaMemcpyHostToDevice;
    apply<<<1, 32, 0, first>>>(device, 0);
    cudaMemcpyToSymbolAsync(gains, host, 4, 4, kind, second);  // Another element needs no order.
    order(first, second, "constant");
    cudaMemcpyToSymbolAsync(gains, host, 4, 0, kind, second);  // FAULT constant global-race
}

void pool() {
    int* scratch = nullptr;
    cudaMallocAsync(&scratch, BYTES, first);  // FAULT allocation global-race
    order(first, second, "allocation");
    fill<<<1, 32, 0, second>>>(scratch);
    order(second, first, "free");
    cudaFreeAsync(scratch, first);  // FAULT free global-race
    // CURE free: waits only for its own stream
    cudaDeviceSynchronize();

    cudaMallocAsync(&scratch, BYTES, first);
    fill<<<1, 32, 0, first>>>(scratch);
    take<<<1, 32, 0, first>>>(scratch, device);
    if (choice != "freed_at_once") cudaStreamSynchronize(first);
    cudaFree(scratch);
}

void pageable_copy() {
    cudaMemcpy(device, host, BYTES, cudaMemcpyHostToDevice);  // FAULT pageable global-race
    // CURE pageable: may return before
    take<<<1, 32, 0, first>>>(device, other);  // A blocking stream waits for the copy.
    if (choice != "pageable") cudaStreamSynchronize(nullptr);
    take<<<1, 32, 0, second>>>(device, other + 32);
}

void read_pinned(void*) { host[0] = pinned[5]; }  // FAULT function_too_early global-race

void host_functions() {
    cudaMemcpyAsync(pinned, device, BYTES, cudaMemcpyDeviceToHost, first);
    order(first, second, "function_too_early");
    cudaLaunchHostFunc(second, read_pinned, nullptr);
    cudaDeviceSynchronize();

    fill<<<1, 32, 0, first>>>(device);
    cudaLaunchHostFunc(
        first, [](void*) {}, nullptr);
    order(first, second, "function_is_no_wait");
    cudaMemsetAsync(device, 0, BYTES, second);  // FAULT function_is_no_wait global-race
}

void per_thread_stream() {
    fill<<<1, 32, 0, cudaStreamPerThread>>>(device);
    order(cudaStreamPerThread, first, "per_thread");
    cudaMemsetAsync(device, 0, BYTES, first);  // FAULT per_thread global-race
}

void registered_memory() {
    cudaHostRegister(host, BYTES, cudaHostRegisterDefault);
    fill<<<1, 32, 0, first>>>(host);
    order(first, second, "registered");
    cudaMemcpyAsync(device, host, BYTES, cudaMemcpyHostToDevice, second);  // FAULT registered global-race
    cudaHostUnregister(host);
}

void captured_graph() {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    order(first, second);
    fill<<<1, 32, 0, first>>>(device);
    order(first, second, "edge");
    cudaMemsetAsync(device, 0, BYTES, second);  // FAULT edge global-race
    // CURE edge: Add the missing dependency
    order(second, first, "unjoined");
    if (choice == "wait_in_capture") cudaStreamSynchronize(first);   // FAULT wait_in_capture invalid-launch
    if (choice == "default_stream") fill<<<1, 32>>>(other);          // FAULT default_stream invalid-launch
    if (cudaStreamEndCapture(first, &graph) != cudaSuccess) return;  // FAULT unjoined invalid-launch
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, first);
    cudaGraphLaunch(executable, second);  // Launches of one graph never overlap.
    order(second, first, "after_graph");
    cudaMemsetAsync(device, 1, BYTES, first);  // FAULT after_graph global-race
}

__global__ void add_up(const int* in, int* out) {
    int sum = 0;
    for (int i = 0; i < N; ++i) sum += in[i];  // FAULT replayed_copy global-race
    out[threadIdx.x] = sum;                    // FAULT replayed_kernels global-race
}

// By the last round, softgpu has a recording of each launch, and could replay it.
void repeated_launches() {
    cudaMemset(device, 0, BYTES);
    cudaMemset(other, 0, BYTES);
    cudaDeviceSynchronize();
    for (int round = 8; round >= 0; --round) {
        add_up<<<1, 32, 0, first>>>(device, other);
        order(first, second, round == 0 ? "replayed_kernels" : "never");
        add_up<<<1, 32, 0, second>>>(other, device);
        cudaDeviceSynchronize();
    }
    add_up<<<1, 32, 0, first>>>(device, other);
    order(first, second, "replayed_copy");
    cudaMemsetAsync(device, 0, BYTES, second);
}

int main(int count, char** words) {
    choice = count > 1 ? words[1] : "";
    cudaMalloc(&device, BYTES);
    cudaMalloc(&other, BYTES);
    cudaMallocHost(&pinned, BYTES);
    cudaStreamCreate(&first);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    for (auto part : {repeated_launches, constants, pool, pageable_copy, host_functions, per_thread_stream,
                      registered_memory, captured_graph}) {
        part();
        cudaDeviceSynchronize();
    }
    assert(!choice.empty() || cudaGetLastError() == cudaSuccess);
    cudaFree(device);
    cudaFree(other);
    cudaFreeHost(pinned);
}
