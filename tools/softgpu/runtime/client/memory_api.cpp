// The CUDA runtime's functions for allocating and describing memory.
#include "machine/limits.hpp"
#include "runtime/client/capture.hpp"
#include "runtime/client/pools.hpp"
#include "runtime/client/registry.hpp"

namespace softgpu::client {
namespace {

using protocol::Call;
using protocol::Memory;
using std::size_t;

cudaError_t allocate(void** pointer, Memory kind, size_t size) {
    if (pointer == nullptr) return fail(cudaErrorInvalidValue);
    const cudaError_t error = may_allocate();
    return error != cudaSuccess ? error : give(pointer, ask_from_here(Call::allocate, kind, size));
}

cudaError_t free_memory(void* pointer, Memory kind) {
    if (const cudaError_t error = pointer != nullptr ? may_allocate() : cudaSuccess; error != cudaSuccess) return error;
    return_to_pool(pointer);
    return ask_from_here(Call::free, pointer, kind).error;
}

// Advice on where managed memory should live changes no result. Memory from cudaMalloc cannot move.
cudaError_t advise(const void* pointer, cudaStream_t stream = cudaStreamLegacy) {
    if (const cudaError_t error = ask(Call::describe_stream, handle_of(stream)).error; error != cudaSuccess)
        return error;
    const Reply reply = ask(Call::describe_pointer, pointer);
    return pointer == nullptr || reply.values[0] == cudaMemoryTypeDevice ? fail(cudaErrorInvalidValue) : reply.error;
}

// It changes only the estimated times.
cudaError_t prefetch(const void* pointer, size_t size, bool to_device, cudaStream_t stream) {
    if (const cudaError_t error = advise(pointer, stream); error != cudaSuccess) return error;
    return ask_in_stream(handle_of(stream), Call::prefetch, pointer, size, to_device).error;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) { return allocate(pointer, Memory::device, size); }
cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned) {
    return allocate(pointer, Memory::managed, size);
}
cudaError_t cudaMallocHost(void** pointer, size_t size) { return allocate(pointer, Memory::pinned, size); }
cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned) { return cudaMallocHost(pointer, size); }

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    const size_t padded = (width + limits::pitch_alignment - 1) / limits::pitch_alignment * limits::pitch_alignment;
    size_t size = 0;
    if (padded < width || __builtin_mul_overflow(padded, height, &size)) return fail(cudaErrorMemoryAllocation);
    const cudaError_t error = give(pitch, padded);
    return error != cudaSuccess ? error : cudaMalloc(pointer, size);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* array, cudaExtent extent) {
    *array = {nullptr, 0, extent.width, extent.height};
    return cudaMallocPitch(&array->ptr, &array->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void* pointer) { return free_memory(pointer, Memory::device); }
cudaError_t cudaFreeHost(void* pointer) { return free_memory(pointer, Memory::pinned); }

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) { return give(address, find_variable(symbol)); }

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
    const Reply variable = find_variable(symbol);
    return variable.error != cudaSuccess ? variable.error : give(size, variable.values[1]);
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* all) {
    const Reply reply = ask(Call::describe_memory);
    if (all != nullptr) *all = reply.values[1];
    return available != nullptr ? give(available, reply) : reply.error;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    const Reply reply = ask(Call::describe_pointer, pointer, true);
    cudaPointerAttributes result{};
    result.type = static_cast<cudaMemoryType>(reply.values[0]);
    result.device = result.type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0;
    give(&result.devicePointer, reply.values[1]);
    give(&result.hostPointer, reply.values[2]);
    return reply.error != cudaSuccess ? reply.error : give(attributes, result);
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned) {
    return ask_from_here(Call::register_host, pointer, size).error;
}
cudaError_t cudaHostUnregister(void* pointer) { return ask_from_here(Call::unregister_host, pointer).error; }

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned) {
    const Reply reply = ask(Call::describe_pointer, on_host, true);
    if (reply.error != cudaSuccess) return reply.error;
    return reply.values[0] == cudaMemoryTypeUnregistered ? fail(cudaErrorInvalidValue)
                                                         : give(on_device, reply.values[1]);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation to, unsigned, cudaStream_t stream) {
    return prefetch(pointer, size, to.type == cudaMemLocationTypeDevice, stream);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, cudaMemLocation) { return advise(pointer); }
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device, cudaStream_t stream) {
    return prefetch(pointer, size, device != cudaCpuDeviceId, stream);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, int) { return advise(pointer); }
#endif
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t, unsigned) {
    return advise(pointer, stream);
}
}

}  // namespace softgpu::client
