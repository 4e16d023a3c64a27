// Asks NVIDIA's assembler how many registers a kernel needs, which decides its occupancy, and how it loads.
#pragma once

#include <string>
#include <string_view>

#include "timing/occupancy.hpp"

namespace softgpu::timing {

struct Ptxas {
    std::string program = "ptxas";
    std::string cache;  // A folder that keeps its answers; it must not be shared with another release of ptxas.

    // Throws Unsupported, with the reason, if there is no answer. If the module `is_part` of a linked program, the
    // answer leaves out the functions that the other parts define.
    Resources resources_of(std::string_view module, std::string_view kernel, const Card& card,
                           bool is_part = false) const;
};

}  // namespace softgpu::timing
