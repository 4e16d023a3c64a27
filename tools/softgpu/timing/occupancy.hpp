// What a kernel needs of a multiprocessor, and so how many of its blocks fit on one.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "machine/machine.hpp"
#include "timing/card.hpp"

namespace softgpu::timing {

// What ptxas has made of a load.
struct CompiledLoad {
    u32 most_in_flight = 0;  // Of global memory: how many loads, with this one, a warp starts before it waits for any.
    bool is_uldc = false;    // Of constant memory: it has an index, and is read once for the warp, with ULDC.
};
using CompiledLoads = std::map<u32, CompiledLoad>;  // By the line of PTX.

// For each thread, as ptxas reports them.
struct Resources {
    u32 registers = 0;
    u32 stack_bytes = 0;
    u32 spill_store_bytes = 0;  // Summed over the instructions that spill registers,
    u32 spill_load_bytes = 0;   // and over those that fetch them back.
    u32 saved_bytes = 0;        // The most that a function which the kernel calls saves on its stack.
    std::map<std::string, u32, std::less<>> frame_bytes;  // By the function's mangled name.
    CompiledLoads loads;
};

struct Occupancy {
    u32 blocks = 0;  // That are resident together.
    u32 warps_per_block = 0;
    std::string_view limited_by;  // "threads", "blocks", "registers" or "shared memory".
    u32 most_blocks = 0;          // If there were room for any number of warps.
    u32 most_warps = 0;
    u32 l1_bytes = 0;  // What shared memory leaves.
};

Occupancy occupancy_of(const Launch& launch, const Resources& resources, const Card& card);

}  // namespace softgpu::timing
