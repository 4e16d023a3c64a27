// Thirty-two threads that run each instruction together, diverge at branches, and reconverge.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "machine/machine.hpp"
#include "machine/observer.hpp"
#include "machine/program.hpp"
#include "machine/registers.hpp"
#include "machine/stack.hpp"

namespace softgpu {

// One call of a function by some of a warp's lanes.
struct Frame {
    const Function* function = nullptr;
    Frame* caller = nullptr;
    const BasicBlock* call = nullptr;
    Mask lanes = 0;  // Those that have not yet returned.
    u32 depth = 0;
    u32 stack_base = 0;
    u32 allocated_bytes = 0;  // By alloca.
    u32 bytes_on_gpu = 0;     // What this frame and its callers take of the stack there.
    Site site = no_site;      // The user's line that led here, for code that has none of its own.
    u64 chain = 0;            // A hash of the calls that led here.
    Pages registers;

    u32 stack_top() const { return stack_base + function->stack_bytes + allocated_bytes; }
    Site site_of(const Instruction& instruction) const {
        return instruction.line.site != no_site ? instruction.line.site : site;
    }
};

// Lanes that are at the same place.
struct Path {
    enum class State : u8 { ready, yielded, at_barrier, at_collective };
    const BasicBlock* block = nullptr;  // The next to run; while waiting, the one that ends with the wait.
    Frame* frame = nullptr;
    Mask lanes = 0;
    State state = State::ready;
    u8 barrier = 0;

    Site site() const { return frame->site_of(block->control); }

    // The number of the kernel's own block that it is in, or has been called from.
    u32 place_in_kernel() const {
        const BasicBlock* place = block;
        const Frame* outermost = frame;
        for (; outermost->caller != nullptr; outermost = outermost->caller) place = outermost->call;
        return place - outermost->function->blocks.data();
    }
};

// A cp.async that has read its source. It writes only when it is waited for, so that a missing wait shows.
struct PendingCopy {
    const Instruction* instruction = nullptr;
    Site site = no_site;
    Row<u32> destination{};
    Row<u32> group{};
    Row<std::array<std::byte, 16>> bytes{};
    Poison poison;
    Mask lanes = 0;
    u32 size = 0;
    u64 number = 0;  // Among the warp's copies.
};

class Warp {
public:
    enum class Pause { finished, waiting, spinning, preempted };

    Warp(Block& owner, unsigned number);

    void start();
    Pause run();  // Until all lanes have exited or wait, or have run long enough to let others have a turn.

    void leave_barrier(unsigned barrier);
    // Reports lanes that wait for others that never come, and releases them. False if there are none.
    bool force_collective();
    Mask lanes_that_bypassed(u32 place_in_kernel) const;  // And have since exited.
    void switch_to(Frame& target, Mask lanes);            // Instructions then run in that frame, for those lanes.
    std::span<const Path> paths() const { return {paths_.data(), path_count_}; }

    // For instruction handlers.
    Register& operator[](Operand operand) const {
        return *reinterpret_cast<Register*>(banks_[static_cast<unsigned>(operand.bank)] + operand.offset);
    }
    Site site_of(const Instruction& instruction) const { return frame->site_of(instruction); }
    unsigned thread(unsigned lane) const { return index * warp_size + lane; }
    void note_poll(const Instruction& instruction, u64 signature);  // The same result twice in a row means a spin-wait.
    void note_sleep() { spinning_ = true; }

    // Ends the kernel if the stack cannot grow to these sizes, here and on a GPU.
    void check_stack(Site site, unsigned lane, u64 bytes, u64 bytes_on_gpu) const;

    // If the poisoned value has not been read before, records this instruction as its origin.
    OriginId origin_of(Poison poison, const Instruction& instruction) const;
    void require_defined(const Register& value, const Instruction& instruction, PoisonUse use) const {
        if ((value.poison.lanes & active) != 0) [[unlikely]] {
            report_poison({value.poison.lanes & active, value.poison.origin}, instruction, use);
        }
    }
    void report_poison(Poison poison, const Instruction& instruction, PoisonUse use) const;

private:
    std::array<std::byte*, 4> banks_{};

public:
    Mask active = 0;  // The lanes that run the current instruction.
    Mask live = 0;    // Those that have not exited.
    Frame* frame = nullptr;
    Tracer* const tracer;
    Probe* const probe;
    const bool is_watched;  // By either.
    Block& block;
    Machine& machine;
    const unsigned index;
    u64 steps = 0;  // The length of the critical path so far, in instructions.
    Stack stack;
    std::vector<PendingCopy> pending_copies;
    u64 started_copies = 0;
    Row<u32> committed_groups{};

private:
    void run_path(const BasicBlock* first);
    void report_run(const BasicBlock& current);
    const BasicBlock* follow_branch(const BasicBlock& current);
    void reach_barrier(const BasicBlock& current);
    void exit(const BasicBlock& current);
    const BasicBlock* finish_block(const BasicBlock& current);
    void park(Path path);
    void advance(Path::State waiting, Mask lanes);
    const BasicBlock* resume_path();
    void check_budget(const BasicBlock& current) const;
    void review(const Path& path);
    bool gives_way(const Path& path, const BasicBlock& current);

    void start_frames();
    Frame& open_frame(const Function& function, Mask lanes);
    void enter(Frame& opened, Mask lanes);
    void call(Path& path);
    void leave(Path& path);
    void jump_by_table(const Path& path);

    bool meet(const Path& path);
    Mask complete_groups(Mask arrived) const;
    void check_absent_lanes(const Path& path) const;
    bool run_waiting_collectives();

    std::array<Path, warp_size> paths_;  // All but the one that is running.
    std::size_t path_count_ = 0;
    const Mask threads_;  // The lanes that the block has threads for.
    Frame kernel_frame_;
    std::vector<std::unique_ptr<Frame>> frames_;  // For calls.
    std::vector<Frame*> spare_frames_;
    std::vector<std::pair<const BasicBlock*, Mask>> exits_;
    Pages own_registers_;
    std::array<u64, 4> polls_{};
    u32 turns_left_ = 0;
    bool spinning_ = false;
    Pause pause_ = Pause::waiting;
};

// Copies a register's value and poison in the given lanes.
[[gnu::always_inline]] inline void copy_register(Register& to, const Register& from, unsigned width, Mask lanes) {
    if (width == 0) {
        to.predicate = merge_lanes(lanes, from.predicate, to.predicate);
    } else if (width == 4) {
        copy_lanes(to.row<u32>(), lanes, from.row<u32>());
    } else {
        copy_lanes(to.row<u64>(), lanes, from.row<u64>());
    }
    to.poison.set(lanes, from.poison);
}

}  // namespace softgpu
