#include "runtime/client/connection.hpp"

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

#include "machine/addresses.hpp"
#include "runtime/channel.hpp"
#include "runtime/client/faults.hpp"
#include "runtime/client/touched_pages.hpp"

namespace softgpu::client {
namespace {

using protocol::Call;
using protocol::Order;

[[noreturn]] void stop(const char* reason) {
    if (reason != nullptr) std::fprintf(stderr, "softgpu: %s\n", reason);
    std::fflush(nullptr);
    _exit(protocol::stopped_status);
}

// Where the executable is loaded.
struct Executable {
    Executable() {
        const auto first_object = [](dl_phdr_info* info, std::size_t, void* self) {
            auto& executable = *static_cast<Executable*>(self);
            executable.bias = info->dlpi_addr;
            for (const auto* segment = info->dlpi_phdr; segment != info->dlpi_phdr + info->dlpi_phnum; ++segment) {
                executable.size = std::max<std::uint64_t>(executable.size, segment->p_vaddr + segment->p_memsz);
            }
            return 1;
        };
        dl_iterate_phdr(first_object, this);
    }

    std::uint64_t bias = 0;
    std::uint64_t size = 0;
};

class Connection {
public:
    Connection();
    explicit Connection(Descriptor socket) : channel_(std::move(socket)) {}
    Reply exchange(const protocol::Request& request, std::string_view payload);

    const pid_t owner = getpid();

private:
    static void run_helper(Descriptor socket);
    void obey(const Order& order) const;
    void call_host_function(const Order& order) const;

    Channel channel_{Descriptor()};
    std::mutex mutex_;
};

Connection* connection = nullptr;  // Never destroyed, since destructors of the program's may still call CUDA.
thread_local Connection* helper_connection = nullptr;  // Only the helper thread has one.
thread_local bool is_exchanging = false;
struct sigaction program_fault_action;
pid_t first_process = 0;

Connection& connection_of_thread() { return helper_connection != nullptr ? *helper_connection : *connection; }

// A copy that runs off the end of host memory crashes a real program too.
void crash_if_copy_faulted() {
    if (errno != EFAULT) return;
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
}

// The stack of a signal's handler, as that of a call from the interrupted instruction.
protocol::CallStack stack_of_fault(void* context) {
    protocol::CallStack stack = call_stack();
    if (stack.frames[0] == interrupted_at(context) - Executable().bias) ++stack.frames[0];
    return stack;
}

// A process that was forked would wait for its turn at the device until its parent had ended.
void report_crash(int signal, const siginfo_t& info, void* context) {
    if (getpid() != first_process || is_exchanging) return;
    request(Call::crash, {word(classify_crash(signal, info, context))}, {}, stack_of_fault(context));
}

void on_fatal_signal(int signal, siginfo_t* info, void* context) {
    report_crash(signal, *info, context);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

// Device memory is not mapped here, and memory that pending work will use is protected.
void on_fault(int signal, siginfo_t* info, void* context) {
    if (addresses::on_device(word(info->si_addr)) && connection != nullptr && connection->owner == getpid()) {
        const protocol::Request request{
            Call::host_fault, 0, {word(info->si_addr), word(faulted_on_write(context))}, stack_of_fault(context)};
        if (connection_of_thread().exchange(request, {}).values[0] != 0) return;
    } else if (program_fault_action.sa_handler == SIG_DFL) {
        return on_fatal_signal(signal, info, context);
    }
    // The instruction runs again, and this time the fault is not handled here.
    sigaction(SIGSEGV, &program_fault_action, nullptr);
}

// Returns the action that it replaces.
struct sigaction handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    struct sigaction previous {};
    sigaction(signal, &action, &previous);
    return previous;
}

void handle_faults() {
    if (const struct sigaction previous = handle(SIGSEGV, on_fault); previous.sa_sigaction != on_fault)
        program_fault_action = previous;
}

// Host code can crash before its first CUDA call.
void watch_for_crashes() {
    if (std::getenv(protocol::descriptor_variable) == nullptr) return;
    first_process = getpid();
    static char room[256 << 10];  // For the handler, when the stack is full.
    const stack_t spare{.ss_sp = room, .ss_flags = 0, .ss_size = sizeof room};
    sigaltstack(&spare, nullptr);
    call_stack();  // The first call allocates memory, which a handler must not do once the heap is corrupt.
    handle_faults();
    for (const int signal : {SIGBUS, SIGFPE, SIGTRAP, SIGABRT}) handle(signal, on_fatal_signal);
}

Connection::Connection() {
    const char* number = std::getenv(protocol::descriptor_variable);
    if (number == nullptr) stop("this libcudart works only in a program that softgpu has started");
    auto [ours, theirs] = Channel::socket_pair();
    Channel(Descriptor(dup(std::atoi(number)))).send_descriptor(theirs.get());
    channel_ = Channel(std::move(ours));
    channel_.send_descriptor(Descriptor(open("/proc/self/exe", O_RDONLY | O_CLOEXEC)).get());
    handle_faults();  // The program may have set a handler of its own by now.
}

void Connection::run_helper(Descriptor socket) {
    Connection own(std::move(socket));
    helper_connection = &own;
    try {
        for (;;) own.obey(own.channel_.receive<Order>());
    } catch (const ChannelClosed&) {
        crash_if_copy_faulted();
    }
}

void Connection::call_host_function(const Order& order) const {
    const auto [function, data, stream, takes_status] = order.values;
    if (takes_status != 0) {
        reinterpret_cast<cudaStreamCallback_t>(function)(reinterpret_cast<cudaStream_t>(stream),
                                                         cudaError_t(order.error), reinterpret_cast<void*>(data));
    } else {
        reinterpret_cast<cudaHostFn_t>(function)(reinterpret_cast<void*>(data));
    }
    channel_.send(protocol::Request{Call::host_function_done});
}

void Connection::obey(const Order& order) const {
    const auto [first, second, third, fourth] = order.values;
    auto* address = reinterpret_cast<char*>(first);
    switch (order.kind) {
        case Order::Kind::send_rows:
            for (std::uint64_t row = 0; row < fourth; ++row) channel_.send(address + row * second, third);
            break;
        case Order::Kind::receive_rows:
            for (std::uint64_t row = 0; row < fourth; ++row) channel_.receive(address + row * second, third);
            break;
        case Order::Kind::print: {
            std::string text(second, '\0');
            channel_.receive(text.data(), text.size());
            std::FILE* file = first == STDOUT_FILENO ? stdout : stderr;
            std::fwrite(text.data(), 1, text.size(), file);
            std::fflush(file);
            break;
        }
        case Order::Kind::map: {
            const Descriptor file = channel_.receive_descriptor();
            if (mmap(address, second, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, file.get(), 0) !=
                address) {
                stop("could not map pinned or managed memory into the program");
            }
            if (third != 0) watch_pages(first, second);
            break;
        }
        case Order::Kind::unmap:
            stop_watching_pages(first);
            munmap(address, second);
            break;
        case Order::Kind::send_touched: {
            const std::vector<std::uint64_t> touched = take_touched_pages(first);
            channel_.send(std::uint64_t{touched.size()});
            channel_.send(touched.data(), touched.size() * sizeof touched[0]);
            break;
        }
        case Order::Kind::protect: mprotect(address, second, static_cast<int>(third)); break;
        case Order::Kind::patch: {
            std::string old_and_new(2 * second, '\0');
            channel_.receive(old_and_new.data(), old_and_new.size());
            for (std::uint64_t byte = 0; byte < second; ++byte) {
                if (old_and_new[byte] != old_and_new[second + byte]) address[byte] = old_and_new[second + byte];
            }
            break;
        }
        case Order::Kind::start_helper: std::thread(run_helper, channel_.receive_descriptor()).detach(); break;
        case Order::Kind::call: call_host_function(order); break;
        case Order::Kind::acknowledge: channel_.send(char{}); break;
        default: stop(nullptr);
    }
}

Reply Connection::exchange(const protocol::Request& request, std::string_view payload) {
    const std::lock_guard lock(mutex_);
    is_exchanging = true;
    channel_.send(request);
    channel_.send(payload.data(), payload.size());
    for (;;) {
        const auto order = channel_.receive<Order>();
        is_exchanging = order.kind != Order::Kind::done;
        if (!is_exchanging) return {static_cast<cudaError_t>(order.error), order.values};
        obey(order);
    }
}

// These carry a runtime of their own, which would look for a real GPU.
void refuse_other_libraries() {
    const auto check = [](dl_phdr_info* info, std::size_t, void* found) {
        if (std::string_view(info->dlpi_name).find("/softgpu/cuda/libraries/") != std::string_view::npos) return 0;
        for (const char* library : {"libcublas", "libcufft", "libcurand", "libcusparse", "libcusolver", "libcudnn"}) {
            if (std::string_view(info->dlpi_name).find(std::string(library) + ".so") == std::string_view::npos)
                continue;
            *static_cast<const char**>(found) = library;
            return 1;
        }
        return 0;
    };
    const char* found = nullptr;
    if (dl_iterate_phdr(check, &found) != 0) unsupported(std::string("NVIDIA's library ") + found);
}

// Registered before anything of the program's, so that the handler runs after all its destructors.
[[gnu::constructor]] void on_load() {
    const auto say_goodbye = [](int status, void*) {
        if (connection != nullptr && connection->owner == getpid()) ask(Call::exit, status);
    };
    on_exit(say_goodbye, nullptr);
    watch_for_crashes();
    refuse_other_libraries();
}

}  // namespace

protocol::CallStack call_stack() {
    static const Executable executable;
    std::array<void*, 64> addresses{};
    const int count = backtrace(addresses.data(), addresses.size());
    protocol::CallStack stack;
    for (int frame = 0; frame < count && stack.depth < stack.frames.size(); ++frame) {
        const std::uint64_t offset = word(addresses[frame]) - executable.bias;
        if (offset < executable.size) stack.frames[stack.depth++] = offset;
    }
    return stack;
}

Reply request(Call call, const protocol::Arguments& arguments, std::string_view payload,
              const protocol::CallStack& stack) {
    try {
        static std::once_flag connected;
        std::call_once(connected, [] { connection = new Connection; });
        if (connection->owner != getpid())
            return {fail(cudaErrorInitializationError)};  // CUDA does not survive a fork.
        if (helper_connection != nullptr && call != Call::crash)
            return {fail(cudaErrorNotPermitted)};  // A host function may not call CUDA.
        const Reply reply = connection_of_thread().exchange(
            {call, static_cast<std::uint32_t>(payload.size()), arguments, stack}, payload);
        if (reply.error != cudaSuccess && reply.error != cudaErrorNotReady) fail(reply.error);
        return reply;
    } catch (const std::exception& error) {
        crash_if_copy_faulted();
        stop(error.what());
    }
}

cudaError_t& last_error() {
    thread_local cudaError_t error = cudaSuccess;
    return error;
}

cudaError_t fail(cudaError_t error) { return last_error() = error; }

void unsupported(std::string_view what) {
    request(Call::unsupported, {}, what);
    stop(nullptr);
}

}  // namespace softgpu::client
