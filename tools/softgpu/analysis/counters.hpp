// Counts the memory traffic of a launch as it runs, and its instructions once it has.
#pragma once

#include <vector>

#include "analysis/counts.hpp"
#include "analysis/footprint.hpp"
#include "analysis/traffic.hpp"
#include "machine/machine.hpp"
#include "machine/observer.hpp"

namespace softgpu {

class Counters {
public:
    void start(const Launch& launch);
    void access(const Instruction& instruction, const Access& access, u64 times = 1);
    void add(const Counters& other);  // Of the same launch.
    LaunchCounts finish(const Launch& launch) const;
    const Footprint& footprint() const { return footprint_; }

private:
    struct MemoryInstruction {
        // The addresses of an instruction's lanes usually keep the same pattern, and then the cost stays the same.
        alignas(64) Row<u32> pattern{};
        Mask lanes = 0;
        bool in_shared = false;
        Wavefronts cost;

        Site site = no_site;
        Counts counts;
        const Region* latest_region = nullptr;  // The footprint already has this access.
        AccessKind latest_kind = AccessKind::read;
    };

    static Wavefronts cost_of(MemoryInstruction& instruction, const Access& access, bool in_shared);
    static Wavefronts cost_of_pattern(MemoryInstruction& instruction, const Access& access, bool in_shared);
    void add_to_footprint(MemoryInstruction& instruction, const Access& access);

    std::vector<MemoryInstruction> instructions_;  // By Instruction::access_index.
    u64 bytes_to_host_ = 0;
    Footprint footprint_;
};

}  // namespace softgpu
