// Reads from a kernel's machine code what its PTX does not show: how ptxas has compiled each load.
#pragma once

#include <string_view>

#include "timing/occupancy.hpp"

namespace softgpu::timing {

// `cubin` is what `ptxas -lineinfo --entry` writes. Code that cannot be understood has no known loads.
CompiledLoads loads_in(std::string_view cubin);

}  // namespace softgpu::timing
