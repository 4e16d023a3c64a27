// The messages between the library in a program and the device process.
//
// The program sends a Request, then carries out the device's Orders until one says `done`. All decisions are the
// device's, and it trusts nothing that the program sends.
#pragma once

#include <array>
#include <cstdint>

namespace softgpu::protocol {

// Names the descriptor on which a program hands the device a channel of its own, and then its executable.
inline constexpr const char* descriptor_variable = "SOFTGPU_FD";

// Each is followed by its arguments, then by what it returns. Those marked "queued" have a stream as the last of all
// Arguments.
enum class Call : std::uint32_t {
    describe_device,           // the address of a Device, which is filled in
    load_module,               // payload: PTX -> module
    find_kernel,               // module; payload: name -> kernel, count of arguments, static shared bytes, most threads
    describe_argument,         // kernel, index -> offset, size
    allow_shared_bytes,        // kernel, bytes
    find_variable,             // module; payload: name -> address, size
    describe_kernel,           // kernel -> registers, local bytes, most threads, most dynamic shared bytes
    find_occupancy,            // kernel, threads, dynamic shared bytes -> blocks on one multiprocessor
    launch,                    // queued: kernel, grid xyz, block xyz, shared bytes, cooperative; payload: arguments
    allocate,                  // Memory, size -> address
    allocate_in_stream,        // queued: size -> address
    free,                      // address, Memory
    free_in_stream,            // queued: address
    copy,                      // queued: to, its pitch, from, its pitch, width, height, cudaMemcpyKind
    fill,                      // queued: to, its pitch, value, width, height, bytes of the value
    prefetch,                  // queued: address, size, whether to the device
    call_host_function,        // queued: function, its data, the program's stream, whether it takes that and a status
    host_function_done,        // Comes from the helper thread, and has no reply.
    begin_graph,               // queued
    refuse_capture,            // cudaError_t: a call has broken that rule of stream capture.
    call_library,              // queued; payload: a library::Call -> the bits of its result
    refuse_symbol,             // A copy has named something that is no variable of the device.
    register_host,             // address, size
    unregister_host,           // address
    describe_pointer,          // address, whether kernels will use it -> cudaMemoryType, their address, the host's
    describe_memory,           // -> free bytes, all bytes
    set_heap_limit,            // bytes
    set_stack_limit,           // bytes
    set_pending_launch_limit,  // count
    create_array,              // payload: an ArrayDescription -> array
    describe_array,            // array, the address of an ArrayDescription, which is filled in
    locate_in_array,   // array; payload: an ArrayBox -> its address, the pitch, rows in a slice, bytes in a texel
    free_array,        // array
    create_texture,    // payload: a TextureDescription -> texture or surface
    describe_texture,  // texture, whether it is a surface, the address of a TextureDescription, which is filled in
    destroy_texture,   // texture, whether it is a surface
    create_stream,     // StreamKind, priority -> stream
    describe_stream,   // stream -> StreamKind, priority, a number that no other stream gets
    destroy_stream,    // stream
    wait_for_stream,   // stream, whether only to ask
    wait_for_device,
    create_event,       // whether it is timed -> event
    destroy_event,      // event
    record_event,       // queued: event
    order_after_event,  // queued: event
    wait_for_event,     // event, whether only to ask
    time_between,       // event, event -> nanoseconds
    reset,
    host_fault,   // address, whether it was a write -> whether the program may go on
    crash,        // Crash
    unsupported,  // payload: what is missing
    exit,         // status
};

enum class Memory : std::uint64_t { device, managed, pinned };

// A blocking stream takes turns with the default stream. A graph runs each of its branches in a stream of its own.
enum class StreamKind : std::uint64_t { blocking, non_blocking, graph_branch };

// Work for this stream is only checked, as it must be when it becomes a node of a graph.
inline constexpr std::uint64_t check_only = ~std::uint64_t{0};

// What a program can ask about the card.
struct Device {
    std::array<char, 256> name{};
    int compute_capability = 0;
    int multiprocessors = 0;
    int threads_per_multiprocessor = 0;
    int blocks_per_multiprocessor = 0;
    int registers_per_multiprocessor = 0;
    int shared_bytes_per_multiprocessor = 0;
    int l2_bytes = 0;
    int clock_khz = 0;
    int memory_clock_khz = 0;
    int memory_bus_bits = 0;
};

// Why host code is about to be ended by a signal.
enum class Crash : std::uint64_t { null_pointer, bad_address, misaligned_vector, full_stack, division, trap, abort };

using Arguments = std::array<std::uint64_t, 10>;
// The argument of `copy` and `fill` that is set for the calls without "Async" in their names.
inline constexpr std::size_t is_plain_call = 8;
using Results = std::array<std::uint64_t, 4>;

// Return addresses in the program's executable, innermost first, as its debugging information counts them.
struct CallStack {
    std::array<std::uint64_t, 24> frames{};
    std::uint64_t depth = 0;
};

struct Request {
    Call call = Call::exit;
    std::uint32_t payload_size = 0;
    Arguments arguments{};
    CallStack stack;
};

struct Order {
    enum class Kind : std::uint32_t {
        done,          // The results; `error` is a cudaError_t.
        send_rows,     // address, pitch, width, height: the program sends those bytes of its memory.
        receive_rows,  // The same, but the bytes follow.
        print,         // descriptor, size: the text follows.
        map,           // address, size, whether it is managed: a descriptor follows.
        unmap,         // address, size
        protect,       // address, size, protection
        patch,         // address, size: the old and the new bytes follow, and those that differ are stored.
        send_touched,  // size: the program sends a count, and the addresses from take_touched_pages().
        start_helper,  // A descriptor follows. A new thread of the program carries out the orders that come on it.
        call,          // The arguments of call_host_function; `error` is the status.
        acknowledge,   // The program sends one byte, which shows that it has carried out all earlier orders.
        stop,          // The program cannot go on.
    };
    Kind kind = Kind::done;
    std::int32_t error = 0;
    Results values{};
};

inline constexpr int stopped_status = 126;

}  // namespace softgpu::protocol
