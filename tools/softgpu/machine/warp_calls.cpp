// Calls and returns. Lanes that call together share a frame, and can only meet again within it.
#include <numeric>

#include "machine/block.hpp"
#include "machine/warp.hpp"

namespace softgpu {
namespace {

constexpr u32 deepest_call = 4096;
constexpr u32 largest_stack = 512 << 10;  // A GPU's limit for one thread.

Register& register_in(const Frame& frame, Operand operand) {
    return *reinterpret_cast<Register*>(frame.registers.data() + operand.offset);
}

// Copies values from the running frame to the registers of another.
void pass(const Warp& warp, const std::vector<Operand>& values, const Frame& to, const std::vector<Operand>& places) {
    for (std::size_t index = 0; index < values.size() && index < places.size(); ++index) {
        if (values[index].width != places[index].width) continue;  // Only through a pointer of the wrong type.
        copy_register(register_in(to, places[index]), warp[values[index]], values[index].width, warp.active);
    }
}

// A warp can use the tensor cores only in one frame. So lanes that come late to a call join those that wait in it.
Frame* frame_to_join(std::span<const Path> paths, const Path& caller, const Function& callee) {
    for (const Path& path : paths) {
        if (path.state != Path::State::at_collective || !path.block->needs_whole_warp) continue;
        for (Frame* frame = path.frame; frame != nullptr; frame = frame->caller) {
            if (frame->caller == caller.frame && frame->call == caller.block && frame->function == &callee)
                return frame;
        }
    }
    return nullptr;
}

u32 frame_bytes_on_gpu(const Launch& launch, const Function& function) {
    return launch.frame_bytes_on_gpu.empty() ? 0 : launch.frame_bytes_on_gpu[function.number];
}

}  // namespace

// The driver enlarges the stack for what ptxas can foresee, which is at most one frame of each function.
void Warp::check_stack(Site site, unsigned lane, u64 bytes, u64 bytes_on_gpu) const {
    const std::vector<u32>& frames = block.grid.launch.frame_bytes_on_gpu;
    if (!frames.empty() && bytes_on_gpu > machine.stack_limit &&
        bytes_on_gpu > std::accumulate(frames.begin(), frames.end(), machine.stack_limit)) {
        machine.faults.on_stack_overflow(*this, site, lane, bytes_on_gpu, machine.stack_limit);
        throw Abort::stack_overflow;
    }
    if (frame->depth == deepest_call || bytes > largest_stack) {
        machine.faults.on_trap(*this, site, lane,
                               "overflows its stack: the recursion is too deep, or alloca asks for too much");
        throw Abort::illegal_address;
    }
}

void Warp::start_frames() {
    if (spare_frames_.size() != frames_.size()) [[unlikely]] {  // Threads have exited within calls.
        spare_frames_.clear();
        for (const auto& each : frames_) spare_frames_.push_back(each.get());
    }
    kernel_frame_.bytes_on_gpu = frame_bytes_on_gpu(block.grid.launch, *kernel_frame_.function);
    enter(kernel_frame_, live);
}

// For a call from the running frame.
Frame& Warp::open_frame(const Function& function, Mask lanes) {
    if (spare_frames_.empty()) spare_frames_.push_back(frames_.emplace_back(std::make_unique<Frame>()).get());
    Frame& opened = *spare_frames_.back();
    spare_frames_.pop_back();
    if (!opened.registers || opened.registers.size() < function.register_bytes) {
        opened.registers = Pages(function.register_bytes);
    }
    opened.function = &function;
    opened.caller = frame;
    opened.depth = frame->depth + 1;
    opened.stack_base = frame->stack_top();
    opened.bytes_on_gpu = frame->bytes_on_gpu + frame_bytes_on_gpu(block.grid.launch, function);
    enter(opened, lanes);
    return opened;
}

[[gnu::always_inline]] inline void Warp::enter(Frame& opened, Mask lanes) {
    const Function& function = *opened.function;
    opened.lanes = lanes;
    opened.allocated_bytes = 0;
    if (function.stack_bytes != 0) stack.open(opened.stack_base, function.stack_bytes, lanes, tracer != nullptr);
    for (const Operand unset : function.maybe_unset) {
        // Cleared, since a frame that had another layout before has values where this one has headers.
        Register& value = register_in(opened, unset);
        std::memset(static_cast<void*>(&value), 0, register_bytes(unset.width));
        if (tracer != nullptr) value.poison = {all_lanes, not_yet_read};
    }
}

void Warp::call(Path& path) {
    const BasicBlock& from = *path.block;
    const Site site = site_of(from.control);
    const Function* callee = from.callee;
    if (callee == nullptr) {
        const Register& pointer = (*this)[from.control.operands[0]];
        require_defined(pointer, from.control, PoisonUse::address);
        const u64 address = pointer.row<u64>()[first_lane(path.lanes)];
        const auto& functions = block.grid.launch.program->by_address;
        const auto found = functions.find(address);
        if (found == functions.end()) {
            const auto problem = addresses::on_device(address) ? BadAddress::Problem::nowhere
                                 : address == 0                ? BadAddress::Problem::null
                                                               : BadAddress::Problem::host;
            machine.faults.on_bad_address(*this, site, {problem, AccessKind::read, first_lane(path.lanes), address});
            throw Abort::illegal_address;
        }
        callee = found->second;
        // Lanes that call other functions come back to a block that holds nothing but the call.
        const Mask others = path.lanes & ~lanes_equal(pointer.row<u64>(), address);
        if (others != 0) park({&from, frame, others});
        active = path.lanes &= ~others;
    }
    check_stack(site, first_lane(path.lanes), frame->stack_top() + callee->stack_bytes,
                frame->bytes_on_gpu + frame_bytes_on_gpu(block.grid.launch, *callee));
    check_budget(from);

    Frame* const joined = frame_to_join(paths(), path, *callee);
    Frame& opened = joined != nullptr ? *joined : open_frame(*callee, path.lanes);
    if (joined != nullptr) {
        opened.lanes |= path.lanes;
        stack.open(opened.stack_base, callee->stack_bytes, path.lanes, tracer != nullptr);
    }
    opened.call = &from;
    opened.site = site;
    opened.chain = (frame->chain + reinterpret_cast<u64>(&from)) * 0x9E3779B97F4A7C15;
    pass(*this, from.arguments, opened, callee->parameters);
    path = {callee->blocks.data(), &opened, path.lanes};
    switch_to(opened, path.lanes);
}

void Warp::leave(Path& path) {
    Frame& left = *path.frame;
    pass(*this, path.block->arguments, *left.caller, left.call->results);
    left.lanes &= ~path.lanes;
    if (left.lanes == 0) spare_frames_.push_back(&left);
    path = {left.call->next, left.caller, path.lanes};
    switch_to(*path.frame, path.lanes);
}

}  // namespace softgpu
