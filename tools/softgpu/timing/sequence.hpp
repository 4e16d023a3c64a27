// The order in which a warp issues instructions. Within code that has no branch, ptxas starts loads as early as it
// can, and fills the time until a result is ready with other work. That decides how many loads a warp has in flight.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "timing/assembly.hpp"

namespace softgpu::timing {

inline constexpr float taken_branch_cycles = 11;

// Basic blocks that a warp runs one after another with no branch between them, scheduled as one.
struct Sequence {
    std::vector<Operation> operations;
    std::vector<u32> first_slots;  // For each of its blocks, the Operation::slot of the first access.
    u32 slots = 0;
};

class Sequences {
public:
    Sequences(const Assembly& assembly, const Card& card, const Resources& resources);

    // The sequence with which these blocks, given by their ids, begin.
    const Sequence& at_start_of(std::span<const u32> blocks);

    // Sequences also use registers of their own, which are numbered after the assembly's.
    u32 registers() const { return assembly_.registers + spare_registers; }

private:
    static constexpr u32 spare_registers = 256;

    Sequence join(std::span<const u32> blocks) const;

    const Assembly& assembly_;
    const Card& card_;
    const Resources resources_;
    std::unordered_map<u64, Sequence> known_;  // By a hash of their blocks.
};

}  // namespace softgpu::timing
