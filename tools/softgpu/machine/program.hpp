// A kernel and the functions that it calls, decoded once into the form that warps run.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "machine/registers.hpp"
#include "machine/source_map.hpp"
#include "ptx/module.hpp"

namespace softgpu {

class Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&);

// The program needs something that softgpu does not have. The message names it.
class Unsupported : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Line {
    Site site = no_site;  // The innermost line of the user's; if there is none, the caller's stands in.
    bool in_cub = false;  // Whether the instruction itself comes from CUB, Thrust or their standard library.
};

// How an instruction's result comes to be poisoned.
enum class PoisonRule : u8 {
    any,       // By any input.
    copy,      // By its one input, which does not count as being read.
    all,       // Only by both of its first inputs: it joins two parts, of which one may be padding.
    select,    // By the condition, or by the input that it picks.
    product,   // By either factor, unless the other is zero; and by a term that is added.
    and_bits,  // By any input, unless another is zero.
    or_bits,   // By any input, unless another is true.
};

// Marks the steps of index arithmetic, so that runs of them can be fused.
enum class Step : u8 {
    other,
    add,
    multiply,
    shift_left,
    multiply_signed,
    multiply_unsigned,
    extend_signed,
    extend_unsigned,
    narrow,
    rebase,
    invert
};

enum class Scope : u8 { block, device };

// What a memory instruction means to other threads.
struct Semantics {
    bool is_volatile : 1 = false;
    bool is_atomic : 1 = false;  // An atomic operation, or a relaxed, acquiring or releasing load or store.
    bool is_tested : 1 = false;  // A load whose value is compared at once, to decide a branch.
    bool is_polled : 1 = false;  // A tested load in a loop that does nothing but wait for the test to change.
    bool may_guard_min_or_max : 1 = false;  // A load that decides a branch, before an atomicMin or atomicMax.
    bool may_guard_claim : 1 = false;       // The same, before a claim.
    bool is_block_scoped : 1 = false;       // Atomic only among the threads of one block, as atomicAdd_block is.
    bool is_compare_and_swap : 1 = false;
    bool is_min_or_max : 1 = false;
    bool can_claim : 1 = false;              // An atomicExch, atomicOr or atomicAnd.
    bool is_claim : 1 = false;               // One whose result decides a branch.
    bool is_asynchronous : 1 = false;        // A cp.async.
    bool may_be_speculative : 1 = false;     // A load that the optimiser may have moved out of its `if`.
    bool through_texture_cache : 1 = false;  // A texture or surface read, which may miss its own launch's writes.

    bool operator==(const Semantics&) const = default;
};

struct Instruction {
    Handler run = nullptr;
    std::array<Operand, 6> operands;  // Outputs, then inputs. A memory instruction's first input is its address.
    u8 output_count = 0;
    u8 operand_count = 0;
    PoisonRule poison_rule = PoisonRule::any;
    Step step = Step::other;
    ptx::Space space = ptx::Space::generic;
    Semantics semantics;
    bool is_pure = false;  // It has one output, which depends on its inputs alone, and no other effect.
    Line line;
    u32 access_index = 0;     // Numbers the program's memory instructions from 1.
    s64 immediate = 0;        // An address offset, or whatever else the handler needs.
    Handler inner = nullptr;  // For handlers that wrap another.

    std::span<Operand> outputs() { return {operands.data(), output_count}; }
    std::span<Operand> inputs() { return {operands.data() + output_count, operands.data() + operand_count}; }
    std::span<const Operand> inputs() const {
        return {operands.data() + output_count, operands.data() + operand_count};
    }
};

// One PTX instruction, as the counters see it. It may have become several Instructions, or none.
struct Tally {
    enum class Kind : u8 {
        other,
        integer,
        real,
        integer_tensor,
        real_tensor,
        branch,
        barrier,
        shuffle,
        vote,
        active_mask,
        texture_fetch,
        trigger
    };
    Site site = no_site;
    Kind kind = Kind::other;
    u16 operations = 1;
    bool in_cub = false;
};

// One PTX instruction, as the timing model sees it. One with a guard is there twice: the guard ends a block, and the
// rest is in a block of its own.
struct Statement {
    const ptx::Instruction* source = nullptr;
    Site site = no_site;
    u32 access_index = 0;
    bool is_guard = false;
};

struct BarrierKind {
    enum class Result : u8 { none, count, all, any };
    Result result = Result::none;
    bool waits = true;
    bool aligned = true;          // All threads must arrive at the same instruction, as for __syncthreads.
    bool is_syncthreads = false;  // It waits at barrier 0 for all threads, so its operands need not be read.
};

struct Function;

struct BasicBlock {
    enum class End : u8 {
        jump,
        branch,  // To successors[1] where the control's input is true.
        table,   // To the successor that the control's input numbers.
        call,    // Of `callee`, or else of the function whose address is the control's input.
        leave,   // Returns `arguments`.
        exit,
        barrier,     // The control's inputs are the barrier's number and its count of threads.
        collective,  // Runs the control once the lanes in fixed::members have all arrived.
    };

    std::span<const Instruction> code;  // Of `body`; this and the two pointers are set once the function is laid out.
    const BasicBlock* next = nullptr;
    const BasicBlock* taken = nullptr;
    End end = End::jump;
    bool needs_whole_warp = false;  // Its collective leads to an instruction of the tensor cores.
    u32 id = 0;                     // Unique in the program.
    u32 steps = 0;                  // The size of `tallies`.
    Instruction control;
    BarrierKind barrier;
    const Function* callee = nullptr;
    std::vector<Operand> arguments;
    std::vector<Operand> results;
    std::vector<Instruction> body;
    std::vector<u32> successors;
    std::vector<Tally> tallies;
    std::vector<Statement> statements;
    // For an exit: the blocks that its threads skipped and ran past, as opposed to returning before them.
    std::vector<bool> bypassed;
};

struct Function {
    const ptx::Function* source = nullptr;
    // Ordered so that running the lowest block first makes divergent lanes reconverge as early as they can.
    std::vector<BasicBlock> blocks;
    std::vector<Operand> parameters;
    std::vector<Operand> maybe_unset;  // Registers that some path reads before it writes them.
    u32 number = 0;                    // Its place in Program::functions.
    u32 register_bytes = 0;
    u32 stack_bytes = 0;
};

// A register of the launch bank, and what to fill it with.
struct LaunchValue {
    enum class Source : u8 { constant, argument, block_size, grid_size, dynamic_shared_bytes, grid_workspace };
    Source source = Source::constant;
    u64 value = 0;  // The bits; or the argument's offset, the axis, or how far to shift the workspace's address.
    u8 size = 0;    // Of an argument.
    u8 width = 0;

    auto operator<=>(const LaunchValue&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Cooperative groups keep their scratch space in shared memory that a GPU sets aside, and guard it in their own way.
inline constexpr std::string_view reserved_array_name = "<reserved>";

struct SharedArray {
    std::string name;
    u32 offset = 0;
    u32 size = 0;
};

struct Argument {
    u32 offset = 0;
    u32 size = 0;
    bool may_be_pointer = false;  // It is one 64-bit value, and not a structure of that size.
};

// For one access of a wmma load or store, the element of the matrix in memory at which each lane starts.
struct MatrixPlaces {
    Row<u32> row{};
    Row<u32> column{};

    bool operator==(const MatrixPlaces&) const = default;
};

struct Program {
    std::string name;
    bool optimised = false;
    // No atomics, fences, volatile accesses or output: only a race lets one block see what another does.
    bool blocks_are_independent = true;
    bool calls_runtime = false;  // To launch other kernels, for example.
    u64 max_threads = 0;

    std::deque<Function> functions;  // The kernel comes first.
    std::unordered_map<u64, const Function*> by_address;
    u32 block_count = 0;
    u32 access_count = 1;
    std::vector<MatrixPlaces> matrix_places;
    std::deque<ptx::Instruction> parts;  // See Decoder::describe_part.

    std::vector<Argument> arguments;
    u32 argument_bytes = 0;
    std::vector<LaunchValue> launch_values;                 // One slot of the launch bank each.
    std::vector<SharedArray> shared_arrays{SharedArray{}};  // One window each; the first is the dynamic array.
    u32 static_shared_bytes = 0;
    std::vector<u64> globals;          // The addresses of the module's variables that the code names.
    std::vector<std::string> missing;  // What each unsupported instruction lacks.
};

}  // namespace softgpu
