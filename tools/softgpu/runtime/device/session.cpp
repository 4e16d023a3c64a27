// The loop that answers a program's requests, and what happens when the program ends.
#include "runtime/device/session.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "analysis/cures.hpp"
#include "analysis/profiler.hpp"
#include "runtime/device/crashes.hpp"
#include "runtime/device/host_lines.hpp"
#include "runtime/device/texture_calls.hpp"

namespace softgpu {
namespace {

using protocol::Call;

constexpr u32 largest_payload = 256 << 20;

unsigned usable_cores() {
    if (std::getenv("SOFTGPU_ONE_CORE") != nullptr) return 1;
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

cudaError_t error_for(Abort abort) {
    switch (abort) {
        case Abort::stack_overflow:
        case Abort::illegal_address: return cudaErrorIllegalAddress;
        case Abort::misaligned_address: return cudaErrorMisalignedAddress;
        case Abort::assertion: return cudaErrorAssert;
        case Abort::hang: return cudaErrorLaunchTimeout;
        default: return cudaErrorLaunchFailure;
    }
}

}  // namespace

Session::Session(Run& run, Descriptor socket)
    : run_(run),
      channel_(std::move(socket)),
      diagnosis_(run.findings),
      machine_(run.options.memory_mebibytes << 20, diagnosis_),
      textures_(std::make_unique<TextureCalls>(*this)) {
    if (run.options.profile) {
        checks_ = std::make_unique<Profiler>(run.findings, run.profile);
    } else if (!run.options.no_checks) {
        checks_ = std::make_unique<Checks>(run.findings);
    }
    machine_.tracer = checks_.get();
    machine_.cores = usable_cores();
    machine_.multiprocessors = run.card.multiprocessors;
    machine_.out_of_order = run.options.out_of_order;
    machine_.instruction_limit = run.options.max_instructions;
    machine_.is_registered = [this](u64 address) { return registered_.find(address, 1) != nullptr; };
    machine_.cancelled = &run.program_killed;
}

Session::~Session() = default;

cudaError_t Session::attempt(const std::function<void()>& action) {
    try {
        action();
        return cudaSuccess;
    } catch (const Refusal& refusal) {
        return refusal.error;
    } catch (Abort abort) {
        sticky_error_ = error_for(abort);
    } catch (const Unsupported& missing) {
        if (run_.unsupported.empty()) run_.unsupported = missing.what();
        sticky_error_ = cudaErrorNotSupported;
    }
    streams_.abandon();
    queued_launches_.clear();
    queued_marks_ = 0;
    fail_host_functions();
    return sticky_error_;
}

void Session::refuse(cudaError_t error, std::string_view kind, std::string message, std::string cure, Mention also) {
    run_.findings.add(kind, Severity::error, {std::move(message), std::move(cure), {{site_, "here"}, also}});
    throw Refusal{error};
}

// A host that polls pinned memory, or waits for a host function's signal, makes no calls. So queued work runs anyway
// after this many milliseconds without one.
int Session::patience() const {
    if (host_function_) return 0;
    if (host_functions_.empty()) return 2000;
    return waits_for_host_functions_ ? 5 : 500;
}

void Session::work_between_calls() {
    const auto has_work = [&] { return !exiting_ && (streams_.waiting() != 0 || host_function_); };
    if (!has_work() || channel_.wait(patience())) return;
    waits_for_host_functions_ |= !host_functions_.empty();
    host_.use_helper(true);
    while (has_work() && !channel_.wait(0)) attempt([&] { advance(); });
    host_.flush();
    host_.use_helper(false);
}

void Session::serve() {
    try {
        executable_ = channel_.receive_descriptor();
        progress_.start(executable_.get());
        for (;;) {
            work_between_calls();
            answer(channel_.receive<protocol::Request>());
        }
    } catch (const ChannelClosed&) {
        if (copy_in_progress_ != no_site) {
            run_.findings.add(
                "invalid-copy", Severity::error,
                {"The program crashed during this copy: the host's memory is not there, or is shorter than the copy.",
                 "Check the host pointer, and that the size is that of the host's array, in bytes.",
                 {{copy_in_progress_, "here"}}});
        }
    }
    progress_.stop();
    settle_cures(run_.findings);
    find_host_lines();
}

Site Session::site_of(const protocol::Request& request) {
    const auto& frames = request.stack.frames;
    const u64 depth = std::min<u64>(request.stack.depth, frames.size());
    return run_.sources.site({{}, {frames.begin(), frames.begin() + depth}});
}

void Session::answer(const protocol::Request& request) {
    if (request.payload_size > largest_payload) throw ChannelClosed("the request is too large");
    std::string payload(request.payload_size, '\0');
    channel_.receive(payload.data(), payload.size());
    site_ = site_of(request);

    protocol::Order reply;
    const bool needs_device = request.call != Call::exit && request.call != Call::reset &&
                              request.call != Call::host_fault && request.call != Call::unsupported &&
                              request.call != Call::describe_device && request.call != Call::crash;
    reply.error = needs_device && sticky_error_ != cudaSuccess
                      ? sticky_error_
                      : attempt([&] { reply.values = dispatch(request, payload); });
    if (sticky_error_ != cudaSuccess && request.call != Call::host_fault) pass_on_output();
    host_.lift_guards([&](Ticket job) { return streams_.host_knows(job); });
    if (sticky_error_ == cudaErrorNotSupported) reply.kind = protocol::Order::Kind::stop;
    channel_.send(reply);
}

Session::Results Session::dispatch(const protocol::Request& request, const std::string& payload) {
    const Arguments& arguments = request.arguments;
    const u64 first = arguments[0];
    const u64 second = arguments[1];
    const u64 queue = arguments.back();
    switch (request.call) {
        case Call::describe_device: describe_device(first); break;
        case Call::load_module: return load_module(payload);
        case Call::find_kernel: return find_kernel(first, payload);
        case Call::find_variable: return find_variable(first, payload);
        case Call::describe_argument: {
            const auto& layout = kernel(first).program->arguments;
            if (second >= layout.size()) throw Refusal{cudaErrorInvalidValue};
            return {layout[second].offset, layout[second].size};
        }
        case Call::allow_shared_bytes: allow_shared_bytes(kernel(first), second); break;
        case Call::describe_kernel: return describe_kernel(kernel(first));
        case Call::find_occupancy: {
            const Kernel& target = kernel(first);
            if (second == 0) throw Refusal{cudaErrorInvalidValue};
            if (second > describe_kernel(target)[2] || arguments[2] > run_.card.shared_bytes_per_multiprocessor) break;
            return {occupancy(target, second, arguments[2]).blocks};
        }
        case Call::launch: launch(arguments, payload); break;
        case Call::allocate: return allocate(static_cast<protocol::Memory>(first), second);
        case Call::allocate_in_stream: return allocate_in_stream(first, stream(queue));
        case Call::free: free(first, static_cast<protocol::Memory>(second) == protocol::Memory::pinned); break;
        case Call::free_in_stream: free_in_stream(first, stream(queue)); break;
        case Call::call_host_function: queue_host_function(arguments); break;
        case Call::begin_graph: enqueue(stream_for_work(queue, "invalid-launch"), [](const Turn&) {}); break;
        case Call::refuse_capture: refuse_capture(static_cast<cudaError_t>(first));
        case Call::copy: copy(arguments); break;
        case Call::fill: fill(arguments); break;
        case Call::prefetch: prefetch(arguments); break;
        case Call::call_library: return call_library(arguments.back(), payload);
        case Call::refuse_symbol: refuse_symbol();
        case Call::register_host: register_host(first, second); break;
        case Call::unregister_host: unregister_host(first); break;
        case Call::describe_pointer: return describe_pointer(first, second != 0);
        case Call::describe_memory: return {machine_.memory.available(), machine_.memory.capacity()};
        case Call::set_heap_limit: machine_.heap_limit = first; break;
        case Call::set_stack_limit:
            wait_for(streams_.tail());
            machine_.stack_limit = first;
            break;
        case Call::set_pending_launch_limit: pending_launch_limit_ = first; break;
        case Call::create_array:
        case Call::describe_array:
        case Call::locate_in_array:
        case Call::free_array:
        case Call::create_texture:
        case Call::describe_texture:
        case Call::destroy_texture: return textures_->dispatch(request.call, arguments, payload);
        case Call::create_stream:
            if (static_cast<protocol::StreamKind>(first) == protocol::StreamKind::graph_branch) host_.start_helper();
            return {streams_.create(static_cast<protocol::StreamKind>(first), int(second))};
        case Call::describe_stream: return streams_.describe(stream(first));
        case Call::destroy_stream:
            if (stream(first) == Streams::default_stream) throw Refusal{cudaErrorInvalidResourceHandle};
            streams_.destroy(stream(first));
            break;
        case Call::wait_for_stream: wait_for(streams_.tail_of(stream(first)), second != 0); break;
        case Call::wait_for_device: wait_for(streams_.tail()); break;
        case Call::create_event: events_[++events_created_].timed = first != 0; return {events_created_};
        case Call::destroy_event:
            if (events_.erase(first) == 0) throw Refusal{cudaErrorInvalidResourceHandle};
            break;
        case Call::record_event: record_event(event(first), stream(queue)); break;
        case Call::order_after_event:
            if (const auto mark = event(first).mark) streams_.order_after(stream(queue), mark->clock);
            break;
        case Call::wait_for_event:
            if (const auto mark = event(first).mark) wait_for(mark->clock, second != 0);
            break;
        case Call::time_between: return time_between(event(first), event(second));
        case Call::reset: reset(); break;
        case Call::host_fault: return host_fault(first, second != 0);
        case Call::crash: report_crash(run_.findings, static_cast<protocol::Crash>(first), site_); break;
        case Call::unsupported: throw Unsupported(payload);
        case Call::exit: finish(u8(first) == 0); break;
        default: throw ChannelClosed("unknown request");
    }
    return {};
}

void Session::describe_device(u64 address) {
    const timing::Card& card = run_.card;
    protocol::Device device{.compute_capability = int(card.compute_capability),
                            .multiprocessors = int(card.multiprocessors),
                            .threads_per_multiprocessor = int(card.threads_per_multiprocessor),
                            .blocks_per_multiprocessor = int(card.blocks_per_multiprocessor),
                            .registers_per_multiprocessor = int(card.registers_per_multiprocessor),
                            .shared_bytes_per_multiprocessor = int(card.shared_bytes_per_multiprocessor),
                            .l2_bytes = int(card.l2_bytes),
                            .clock_khz = int(card.clock_hz / 1000),
                            .memory_clock_khz = int(card.memory_clock_khz),
                            .memory_bus_bits = int(card.memory_bus_bits)};
    (card.name + " (softgpu)").copy(device.name.data(), device.name.size() - 1);
    host_.write({address, sizeof device, sizeof device, 1}, reinterpret_cast<const std::byte*>(&device), sizeof device);
}

// Work that nobody waited for still runs, since it may have faults to show.
void Session::finish(bool succeeded) {
    exiting_ = true;
    const bool has_finished = attempt([&] { streams_.wait_for(streams_.tail()); }) == cudaSuccess;
    if (!machine_.output.empty()) {
        run_.findings.add("lost-output", Severity::note,
                          {"A kernel printed, but the program ended without waiting for it, so the text is lost.",
                           "Call cudaDeviceSynchronize() after the launch.",
                           {}});
        machine_.output.clear();
    }
    // A program that gives up, or whose device has failed, cannot be expected to tidy up.
    if (succeeded && has_finished && sticky_error_ == cudaSuccess) report_leaks();
}

// For work that needs the program's own memory or code, which its destructors may have taken apart.
void Session::stop_if_exiting() const {
    if (exiting_) throw Refusal{cudaErrorCudartUnloading};
}

void Session::find_host_lines() {
    const auto find = [&](Site site) {
        const std::vector<u64>& stack = run_.sources[site].host_stack;
        if (stack.empty() || run_.host_lines.contains(site)) return;
        run_.host_lines[site] = user_lines(executable_.get(), stack, run_.sources);
    };
    for (const Finding& finding : run_.findings.list()) {
        for (const Mention& mention : finding.wording.locations) find(mention.site);
    }
    for (const auto& [site, bytes] : run_.copies) find(site);
}

}  // namespace softgpu
