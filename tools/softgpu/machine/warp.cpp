// Runs a warp's paths: always the one in the deepest call and the lowest block, which makes lanes reconverge.
#include "machine/warp.hpp"

#include <algorithm>
#include <utility>

#include "machine/block.hpp"
#include "machine/endless_loop.hpp"

namespace softgpu {
namespace {

// A warp gives way after this many backward jumps, in case it waits on memory in a way that is not recognised.
constexpr u32 turns_before_preemption = 1 << 18;
// Switching between spinning warps takes the time of many instructions, and counts as such toward a hang.
constexpr u64 cost_of_spin = 32;

bool runs_before(const Path& one, const Path& other) {
    return one.frame->depth != other.frame->depth ? one.frame->depth > other.frame->depth : one.block < other.block;
}

}  // namespace

Warp::Warp(Block& owner, unsigned number)
    : tracer(owner.core.tracer),
      probe(owner.core.probe),
      is_watched(tracer != nullptr || probe != nullptr),
      block(owner),
      machine(owner.grid.machine),
      index(number),
      threads_(lowest_lanes(owner.grid.launch.block.volume() - thread(0))),
      own_registers_(fixed::warp_bank_bytes) {
    kernel_frame_.function = &block.grid.launch.program->functions.front();
    kernel_frame_.registers = Pages(kernel_frame_.function->register_bytes);
    banks_ = {nullptr, own_registers_.data(), block.registers.data(), block.grid.registers.data()};
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const Dim3 position = block.grid.launch.block.position_of(thread(lane));
        for (u32 axis = 0; axis < 3; ++axis) (*this)[fixed::thread_index(axis)].row<u32>()[lane] = position[axis];
        (*this)[fixed::lane_index].row<u32>()[lane] = lane;
    }
    (*this)[fixed::warp_index].row<u32>().fill(index);
}

void Warp::start() {
    live = threads_;
    steps = 0;
    polls_ = {};
    exits_.clear();
    pending_copies.clear();
    spinning_ = false;
    start_frames();
    paths_[0] = {kernel_frame_.function->blocks.data(), &kernel_frame_, live};
    path_count_ = 1;
}

void Warp::park(Path path) {
    for (Path& other : std::span(paths_.data(), path_count_)) {
        if (other.block == path.block && other.frame == path.frame && other.state == path.state &&
            other.barrier == path.barrier) {
            other.lanes |= path.lanes;
            return;
        }
    }
    // Field by field: copying a Path that has just been built stalls the CPU.
    Path& added = paths_[path_count_++];
    added.block = path.block;
    added.frame = path.frame;
    added.lanes = path.lanes;
    added.state = path.state;
    added.barrier = path.barrier;
}

// Sends the given lanes of the paths that are in state `waiting` on their way.
[[gnu::noinline]] void Warp::advance(Path::State waiting, Mask lanes) {
    const auto before = paths_;
    for (const Path& path : std::span(before.data(), std::exchange(path_count_, 0))) {
        const Mask moving = path.state == waiting ? path.lanes & lanes : 0;
        const BasicBlock* next = waiting == Path::State::yielded ? path.block : path.block->next;
        if (moving != 0) park({next, path.frame, moving});
        if (moving != path.lanes) park({path.block, path.frame, path.lanes & ~moving, path.state, path.barrier});
    }
}

void Warp::leave_barrier(unsigned barrier) {
    if (path_count_ == 1 && paths_[0].state == Path::State::at_barrier && paths_[0].barrier == barrier) {
        paths_[0].block = paths_[0].block->next;
        paths_[0].state = Path::State::ready;
        paths_[0].barrier = 0;
        return;
    }
    Mask lanes = 0;
    for (const Path& path : paths()) lanes |= path.barrier == barrier ? path.lanes : 0;
    advance(Path::State::at_barrier, lanes);
}

// Makes the lanes of the next ready path the active ones, and returns where they are. Null if no path is ready.
const BasicBlock* Warp::resume_path() {
    if (path_count_ == 1 && paths_[0].state == Path::State::ready) [[likely]] {
        path_count_ = 0;
        switch_to(*paths_[0].frame, paths_[0].lanes);
        return paths_[0].block;
    }
    Path* best = nullptr;
    for (Path& path : std::span(paths_.data(), path_count_)) {
        if (path.state == Path::State::ready && (best == nullptr || runs_before(path, *best))) best = &path;
    }
    if (best == nullptr) return nullptr;
    switch_to(*best->frame, best->lanes);
    return std::exchange(*best, paths_[--path_count_]).block;
}

Warp::Pause Warp::run() {
    turns_left_ = turns_before_preemption;
    pause_ = Pause::waiting;
    do {
        while (const BasicBlock* first = resume_path()) {
            run_path(first);
            if (live == 0) return Pause::finished;
            if (path_count_ == 1 && paths_[0].state == Path::State::at_barrier) return Pause::waiting;
        }
    } while (path_count_ != 0 && run_waiting_collectives());
    if (pause_ != Pause::waiting) advance(Path::State::yielded, all_lanes);
    return pause_;
}

void Warp::switch_to(Frame& target, Mask lanes) {
    frame = &target;
    active = lanes;
    banks_[static_cast<unsigned>(Bank::frame)] = target.registers.data();
}

void Warp::check_budget(const BasicBlock& current) const {
    if (block.core.instructions >= block.core.deadline) {
        const bool spins = spinning_ || pause_ == Pause::spinning;
        machine.faults.on_hang(*this, site_of(current.control), spins ? Hang::spinning : Hang::budget_spent);
        throw Abort::hang;
    }
    if (machine.cancelled != nullptr && *machine.cancelled) throw Abort::hang;
}

void Warp::review(const Path& path) {
    if (const BasicBlock* loop = find_endless_loop(*this, path)) {
        machine.faults.on_hang(*this, site_of(loop->control), Hang::endless_loop);
        throw Abort::hang;
    }
    block.core.plan_review();
}

// The path has jumped back from `current`. A check for a hang does not itself make the path yield, so such checks never
// change the schedule.
[[gnu::noinline]] bool Warp::gives_way(const Path& path, const BasicBlock& current) {
    if (block.core.instructions >= block.core.next_review) review(path);
    if (spinning_) block.core.instructions += cost_of_spin;
    check_budget(current);
    if (!spinning_ && turns_left_ != 0) return false;
    if (pause_ != Pause::spinning) pause_ = spinning_ ? Pause::spinning : Pause::preempted;
    spinning_ = false;
    turns_left_ = turns_before_preemption;
    return true;
}

[[gnu::always_inline]] inline void Warp::report_run(const BasicBlock& current) {
    if (tracer != nullptr) {
        BlockCount& count = block.core.block_counts[current.id];
        ++count.runs;
        count.lanes += count_lanes(active);
        if (tracer->follows_lanes) [[unlikely]] {
            tracer->on_run(*this, current, active);
        }
    }
    if (probe != nullptr) probe->on_run(*this, current);
}

// Returns where the active lanes go. If they disagree, some are parked.
[[gnu::always_inline]] inline const BasicBlock* Warp::follow_branch(const BasicBlock& current) {
    const Register& condition = (*this)[current.control.operands[0]];
    require_defined(condition, current.control, PoisonUse::branch);
    const Mask taken = condition.predicate & active;
    if (taken == active) return current.taken;
    if (taken == 0) return current.next;
    if (tracer != nullptr) ++block.core.block_counts[current.id].divergent;
    // A backward jump stays the running path, so that the test for spinning sees it.
    const bool keep_taken = current.taken < current.next;
    const Mask kept = keep_taken ? taken : active & ~taken;
    park({keep_taken ? current.next : current.taken, frame, active & ~kept});
    active = kept;
    return keep_taken ? current.taken : current.next;
}

[[gnu::always_inline]] inline void Warp::reach_barrier(const BasicBlock& current) {
    if (current.barrier.is_syncthreads && path_count_ == 0) [[likely]] {
        const Path& whole = paths_[0] = {&current, frame, active, Path::State::at_barrier};
        path_count_ = 1;
        if (!block.join_others(*this, whole)) block.arrive(*this, whole, 0);
        return;
    }
    const unsigned lane = first_lane(active);
    const u8 number = (*this)[current.control.operands[0]].row<u32>()[lane] % 16;
    const u32 threads = (*this)[current.control.operands[1]].row<u32>()[lane];
    const Path waiting{&current, frame, active, Path::State::at_barrier, number};
    park(current.barrier.waits ? waiting : Path{current.next, frame, active});
    block.arrive(*this, waiting, threads);
}

[[gnu::always_inline]] inline void Warp::exit(const BasicBlock& current) {
    live &= ~active;
    if (!current.bypassed.empty()) exits_.emplace_back(&current, active);
    block.note_exit(*this);
}

// Runs the active lanes until they wait, end, or should give way to others.
[[gnu::always_inline]] inline void Warp::run_path(const BasicBlock* first) {
    using End = BasicBlock::End;
    Core& core = block.core;
    for (const BasicBlock* next = first;;) {
        const BasicBlock& current = *next;
        for (const Instruction& instruction : current.code) instruction.run(*this, instruction);
        steps += current.steps;
        core.instructions += current.steps;
        if (is_watched) report_run(current);

        if (current.end == End::branch) [[likely]] {
            next = follow_branch(current);
        } else if (current.end == End::jump) {
            next = current.next;
        } else if (current.end == End::barrier) {
            return reach_barrier(current);
        } else if (current.end == End::exit) {
            return exit(current);
        } else {
            next = finish_block(current);
            if (next == nullptr) return;
            if (path_count_ != 0) return park({next, frame, active});
            continue;
        }
        // Only a loop can wait, or run without end.
        if (next <= &current && (spinning_ || --turns_left_ == 0 || core.instructions >= core.next_review))
            [[unlikely]] {
            if (gives_way({next, frame, active}, current)) return park({next, frame, active, Path::State::yielded});
        }
        if (path_count_ == 0) [[likely]] {
            continue;
        }
        const Path own{next, frame, active};
        for (const Path& other : paths()) {
            if (other.state == Path::State::ready && !runs_before(own, other)) return park(own);
        }
    }
}

// Handles the rarer ways for a block to end. Returns where the active lanes go, or null if they have been parked.
[[gnu::noinline]] const BasicBlock* Warp::finish_block(const BasicBlock& current) {
    Path path{&current, frame, active};
    switch (current.end) {
        case BasicBlock::End::call: call(path); return path.block;
        case BasicBlock::End::leave: leave(path); return path.block;
        case BasicBlock::End::table: jump_by_table(path); return nullptr;
        default: return meet(path) ? current.next : nullptr;
    }
}

void Warp::jump_by_table(const Path& path) {
    const BasicBlock& current = *path.block;
    const Register& choice = (*this)[current.control.operands[0]];
    require_defined(choice, current.control, PoisonUse::branch);
    for (const unsigned lane : EachLane{path.lanes}) {
        const u32 entry = std::min<u64>(choice.row<u32>()[lane], current.successors.size() - 1);
        park({&frame->function->blocks[current.successors[entry]], frame, lane_bit(lane)});
    }
}

Mask Warp::lanes_that_bypassed(u32 place_in_kernel) const {
    Mask lanes = 0;
    for (const auto& [exit, its_lanes] : exits_) lanes |= exit->bypassed[place_in_kernel] ? its_lanes : 0;
    return lanes;
}

void Warp::note_poll(const Instruction& instruction, u64 signature) {
    signature = signature * 31 + active + instruction.access_index;
    if (std::exchange(polls_[instruction.access_index % polls_.size()], signature) == signature) spinning_ = true;
}

OriginId Warp::origin_of(Poison poison, const Instruction& instruction) const {
    if (poison.origin > only_copied) return poison.origin;
    return machine.origins.id({Origin::Kind::variable, site_of(instruction), instruction.line.in_cub, {}});
}

[[gnu::noinline]] void Warp::report_poison(Poison poison, const Instruction& instruction, PoisonUse use) const {
    const Origin& origin = machine.origins[origin_of(poison, instruction)];
    machine.faults.on_poison_used(*this, site_of(instruction), first_lane(poison.lanes), origin, use);
}

}  // namespace softgpu
