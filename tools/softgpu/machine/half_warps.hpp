// The addresses of most loads and stores follow one pattern: in each half of the warp, the lanes touch consecutive
// elements, or all touch the same one. (A half is a row of a 16 x 16 block.) Two addresses then describe all 32, so the
// bounds are checked twice, and the data moves as two pieces.
#pragma once

#include <algorithm>

#include "machine/simd.hpp"

namespace softgpu {

inline constexpr unsigned half_warp = warp_size / 2;

// Calls visit(lane, place in its half, `low` or `high`) for every lane.
template <class Value, class Visit>
[[gnu::always_inline]] inline void for_both_halves(Value low, Value high, Visit visit) {
    SOFTGPU_INDEPENDENT_LANES
#pragma GCC unroll 1
    for (unsigned step = 0; step < half_warp; ++step) visit(step, step, low);
    SOFTGPU_INDEPENDENT_LANES
#pragma GCC unroll 1
    for (unsigned step = 0; step < half_warp; ++step) visit(half_warp + step, step, high);
}

// Whether each lane's address is `stride` above that of the lane before it, within each half.
template <u32 stride, class Address>
[[gnu::always_inline]] inline bool halves_have_stride(const Row<Address>& addresses) {
    alignas(64) Row<Address> errors;
    for_both_halves(addresses[0], addresses[half_warp], [&](unsigned lane, unsigned step, Address first) {
        errors[lane] = (addresses[lane] - Address{step} * stride) ^ first;
    });
    return is_all_zero(errors);
}

// The offsets in an array of such addresses.
struct HalfWarps {
    u32 low = 0;     // Of lane 0.
    u32 high = 0;    // Of lane 16.
    u32 stride = 0;  // The size of the access, or 0.

    bool operator==(const HalfWarps&) const = default;

    u32 lower() const { return std::min(low, high); }
    u32 upper() const { return std::max(low, high); }
    u32 reach() const { return (half_warp - 1) * stride; }  // From the first lane of a half to its last.
    bool lanes_are_distinct() const { return stride != 0 && upper() - lower() > reach(); }

    [[gnu::always_inline]] void describe(Offsets& offsets) const {
        for_both_halves(
            low, high, [&](unsigned lane, unsigned step, u32 first) { offsets.of_lane[lane] = first + step * stride; });
        offsets.lanes = all_lanes;
        offsets.consecutive = stride != 0 && high == low + half_warp * stride;
        offsets.start = low;
    }

    template <class T>
    [[gnu::always_inline]] void read(Row<BitsOf<T>>& row, const std::byte* array) const {
        for_both_halves(array + low, array + high, [&](unsigned lane, unsigned step, const std::byte* first) {
            row[lane] = read_as<T>(first + std::size_t{step} * stride);
        });
    }

    template <class T>
    [[gnu::always_inline]] void write(std::byte* array, const Row<BitsOf<T>>& row) const {
        for_both_halves(array + low, array + high, [&](unsigned lane, unsigned step, std::byte* first) {
            write_as(first + std::size_t{step} * stride, T(row[lane]));
        });
    }
};

}  // namespace softgpu
