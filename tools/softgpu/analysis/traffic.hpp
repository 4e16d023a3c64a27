// What one warp-wide access costs the memory system.
#pragma once

#include "machine/half_warps.hpp"
#include "machine/simd.hpp"

namespace softgpu {

inline constexpr u32 sector_bytes = 32;

// The distinct aligned pieces of this many bytes in which the lanes' accesses start.
u32 count_distinct(const Offsets& offsets, u32 piece_bytes);

// The distinct 32-byte sectors that the lanes touch in global memory.
u32 count_sectors(const Offsets& offsets, u32 size);

inline u32 count_sectors(const HalfWarps& halves) {
    const auto sectors_from = [&](u32 first) { return (first % sector_bytes + halves.reach()) / sector_bytes + 1; };
    const u32 between_starts = halves.upper() / sector_bytes - halves.lower() / sector_bytes;
    return std::min(sectors_from(halves.lower()), between_starts) + sectors_from(halves.upper());
}

struct Wavefronts {
    u32 needed = 0;  // Wavefronts: passes through the 32 four-byte banks of shared memory.
    u32 ideal = 0;   // How many an access of this width needs without conflicts.
};

// How many neighbouring lanes shared memory serves together.
u32 lanes_per_pass(const Offsets& offsets, u32 size, bool is_load);

Wavefronts count_wavefronts(const Offsets& offsets, u32 size, bool is_load);

}  // namespace softgpu
