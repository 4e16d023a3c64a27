// A PTX instruction as the timing model sees it: the machine instructions that it becomes, and what they wait for.
#pragma once

#include <array>
#include <span>

#include "machine/program.hpp"
#include "timing/card.hpp"
#include "timing/occupancy.hpp"

namespace softgpu::timing {

// The execution units of one scheduler. Nsight Compute calls them FMA, ALU, FMAHeavy, FP64, FP16, XU and Tensor.
enum class Pipe : u8 { fp32, integer, multiply, fp64, fp16, special, tensor };
inline constexpr unsigned pipe_count = 7;

struct Cost {
    struct Use {
        Pipe pipe = Pipe::fp32;
        float cycles = 0;
    };
    float instructions = 0;
    float latency = 0;
    std::array<Use, 2> uses{};
    bool holds_warp = false;  // The instructions include a branch or a call, so nothing else runs between them.
};

template <std::size_t capacity>
struct Registers {
    std::array<u32, capacity> numbers{};
    u32 count = 0;

    void add(u32 number) {
        if (count < capacity) numbers[count++] = number;
    }
    auto begin() { return numbers.begin(); }
    auto end() { return numbers.begin() + count; }
    auto begin() const { return numbers.begin(); }
    auto end() const { return numbers.begin() + count; }
};

struct Operation {
    enum class Kind : u8 {
        folded,  // Needs no instruction of its own: it is part of another, or only renames a value.
        arithmetic,
        shuffle,
        load,
        store,
        atomic,
        async_copy,
        commit_copies,
        wait_for_copies,
        fence,
        barrier,
        branch,
    };
    // How the lanes of an atomic operation that share an address are served.
    enum class Sharing : u8 { in_turn, combined, by_retrying };

    Kind kind = Kind::folded;
    Cost cost;
    Registers<16> inputs;  // Numbered across all functions. An access's first input is its address, if it has one.
    Registers<4> outputs;
    u8 output_words = 0;  // The 32-bit registers that each output takes. A predicate or a constant takes none.
    u32 id = 0;           // Numbers the operations of the program.
    u32 block = 0;        // BasicBlock::id.
    Statement statement;

    // Of an access.
    ptx::Space space = ptx::Space::generic;
    u32 slot = 0;   // Numbers the accesses of a basic block, or of a sequence.
    u32 bytes = 0;  // For each lane.
    s64 offset = 0;
    bool has_base = false;     // The address is a register plus `offset`.
    bool is_uniform = false;   // All lanes of a warp are known to have one address.
    bool is_ordered = false;   // Volatile or atomic, so that it keeps its place among the other accesses.
    bool is_constant = false;  // Reads memory that the kernel never writes.
    bool is_counted = false;   // Of constant memory: the assembler can follow the address, and reads it as an operand.
    bool skips_l1 = false;
    bool polls =
        false;  // It is all that a loop does to memory, and it changes nothing: the loop waits for another thread.
    bool writes_blindly = false;  // A store, or an atomic operation whose result is not used.
    bool is_float = false;
    bool is_mbarrier = false;  // A wait there is a load, and an arrival is atomic.
    Sharing sharing = Sharing::in_turn;
    CompiledLoad compiled;  // Known only in a sequence.

    bool is_access() const { return kind >= Kind::load && kind <= Kind::async_copy; }
    std::string_view opcode() const { return statement.source->opcode; }
    void fold() {
        const bool was_access = is_access();
        kind = Kind::folded;
        cost = {};
        if (!was_access) output_words = 0;
    }
};

bool has_modifier(const ptx::Instruction& instruction, std::string_view modifier);
ptx::Type type_of(const ptx::Instruction& instruction);  // The first that it names.

// What is known or guessed of a division's operands.
struct Division {
    bool divisor_is_invariant = false;  // In the innermost loop, so that its reciprocal is computed once.
    float wide_share = 0.35F;  // How often a 64-bit dividend needs more than 32 bits, which takes the slow path.
};

// Of an instruction that is neither an access nor a branch. No instructions at all means that it is folded.
Cost cost_of(const ptx::Instruction& instruction, const Card& card, Division division = {});

}  // namespace softgpu::timing
