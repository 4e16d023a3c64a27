// A plain loop over a row compiles to a few vector instructions. The helpers here cover the steps that compilers do
// not find on their own. Files that include this one are compiled once for each kind of CPU.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "machine/lanes.hpp"

// Tells the compiler that a lane depends on no other lane, even if its output row is also an input.
#if defined(__clang__)
#define SOFTGPU_INDEPENDENT_LANES  // Its pragma for this also warns of every loop that stays scalar.
#else
#define SOFTGPU_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace softgpu {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64, u32>;

// Sets each lane of `row` to value_of(lane).
template <class T, class Function>
[[gnu::always_inline]] inline void fill_row(Row<T>& row, Function value_of) {
    SOFTGPU_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = value_of(lane);
}

// The lanes for which value_of(lane), of 32 bits, is not zero.
template <class Function>
[[gnu::always_inline]] inline Mask nonzero_lanes(Function value_of) {
    alignas(64) Row<u32> values;
    fill_row(values, value_of);
    Mask result = 0;
#if defined(__AVX512BW__)
    const __m512i low = _mm512_load_si512(&values[0]);
    const __m512i high = _mm512_load_si512(&values[16]);
    result = _mm512_kunpackw(_mm512_test_epi32_mask(high, high), _mm512_test_epi32_mask(low, low));
#elif defined(__AVX2__)
    for (unsigned lane = 0; lane < warp_size; lane += 8) {
        const __m256i part = _mm256_load_si256(reinterpret_cast<const __m256i*>(&values[lane]));
        result |= Mask(_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(part, __m256i{})))) << lane;
    }
    result = ~result;
#elif defined(__aarch64__)
    // NEON cannot collect one bit from each lane. So each lane becomes a byte that holds its bit, and these are added.
    const auto eight_lanes = [&](unsigned first) {
        const uint32x4_t low = vld1q_u32(&values[first]);
        const uint32x4_t high = vld1q_u32(&values[first + 4]);
        return vreinterpretq_u8_u16(
            vuzp1q_u16(vreinterpretq_u16_u32(vtstq_u32(low, low)), vreinterpretq_u16_u32(vtstq_u32(high, high))));
    };
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040'2010'0804'0201));
    uint8x16_t sums =
        vpaddq_u8(vuzp1q_u8(eight_lanes(0), eight_lanes(8)) & bits, vuzp1q_u8(eight_lanes(16), eight_lanes(24)) & bits);
    sums = vpaddq_u8(sums, sums);
    result = vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
#else
    for (unsigned lane = 0; lane < warp_size; ++lane) result |= values[lane] != 0 ? lane_bit(lane) : 0;
#endif
    return result;
}

// The lanes for which test(lane) holds.
template <class Test>
[[gnu::always_inline]] inline Mask lanes_where(Test test) {
    return nonzero_lanes([&](unsigned lane) { return test(lane) ? ~0U : 0U; });
}

template <class T>
[[gnu::always_inline]] inline Mask lanes_equal(const Row<T>& row, std::type_identity_t<T> value) {
    if constexpr (sizeof(T) == 4) return ~nonzero_lanes([&](unsigned lane) { return row[lane] ^ value; });
    return lanes_where([&](unsigned lane) { return row[lane] == value; });
}

template <class T>
[[gnu::always_inline]] inline bool is_all_zero(const Row<T>& row) {
    const auto* words = reinterpret_cast<const u32*>(row.data());
    return nonzero_lanes(
               [&](unsigned lane) { return words[lane] | words[sizeof(T) == 8 ? lane + warp_size : lane]; }) == 0;
}

// out = `chosen` in the given lanes, and `others` elsewhere.
template <class T>
[[gnu::always_inline]] inline void select_lanes(Row<T>& out, Mask lanes, const Row<T>& chosen, const Row<T>& others) {
    static constexpr Row<T> bits = [] {
        Row<T> row{};
        for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = lane_bit(lane);
        return row;
    }();
    fill_row(out, [&](unsigned lane) {
        const T yes = chosen[lane];
        const T no = others[lane];
        return (T{lanes} & bits[lane]) != 0 ? yes : no;
    });
}

template <class T>
[[gnu::always_inline]] inline void copy_lanes(Row<T>& to, Mask lanes, const Row<T>& from) {
    if (lanes == all_lanes) return fill_row(to, [&](unsigned lane) { return from[lane]; });
    select_lanes(to, lanes, from, to);
}

// Sets the given lanes of `row` to value_of(lane). The function runs for the other lanes too, so it must not trap.
template <class T, class Function>
[[gnu::always_inline]] inline void assign_lanes(Row<T>& row, Mask lanes, Function value_of) {
    alignas(64) Row<T> scratch;
    fill_row(lanes == all_lanes ? row : scratch, value_of);
    if (lanes == all_lanes) return;
    auto& bits = reinterpret_cast<Row<BitsOf<T>>&>(row);
    select_lanes(bits, lanes, reinterpret_cast<const Row<BitsOf<T>>&>(scratch), bits);
}

template <class T>
T read_as(const std::byte* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
void write_as(std::byte* address, T value) {
    std::memcpy(address, &value, sizeof value);
}

// Where the lanes of one instruction fall in an array, in bytes.
struct Offsets {
    alignas(64) Row<u32> of_lane;
    Mask lanes = 0;
    bool consecutive = false;  // Lane i lies at start + i * size, where size is that of the access.
    s64 start = 0;             // Negative if the idle lanes at the front would lie before the array.
};

// Calls visit(first offset, lanes) for each aligned piece of memory of this size that the lanes touch.
template <class Visit>
void for_each_piece(const Offsets& offsets, Mask lanes, u32 piece_bytes, Visit visit) {
    alignas(64) Row<u32> pieces;
    fill_row(pieces, [&](unsigned lane) { return offsets.of_lane[lane] & -piece_bytes; });
    while (lanes != 0) {
        const u32 piece = pieces[first_lane(lanes)];
        const Mask group = lanes & lanes_equal(pieces, piece);
        visit(piece, group);
        lanes &= ~group;
    }
}

// gather() may read, and ignore, this many bytes on either side of an array.
inline constexpr std::size_t gather_margin = 256;

#if defined(__AVX512F__)
// A half of a warp that is not consecutive still tends to read within 128 bytes: a row of a tile, or one value for all.
// A permutation serves it far faster than a gather. Returns the lanes that are left.
template <class T>
[[gnu::always_inline]] inline Mask gather_nearby(Row<T>& row, const std::byte* array, const Offsets& offsets) {
    Mask remaining = offsets.lanes;
#pragma GCC unroll 2
    for (unsigned half = 0; half < warp_size; half += 16) {
        const __mmask16 lanes = offsets.lanes >> half;
        if (lanes == 0) continue;
        const u32 base = offsets.of_lane[half + first_lane(lanes)];
        const __m512i distance =
            _mm512_sub_epi32(_mm512_load_si512(&offsets.of_lane[half]), _mm512_set1_epi32(s32(base)));
        if (_mm512_mask_test_epi32_mask(lanes, distance, _mm512_set1_epi32(~127)) != 0) continue;
        const __m512i low = _mm512_loadu_si512(array + base);
        const __m512i high = _mm512_loadu_si512(array + base + 64);
        const __m512i index = _mm512_maskz_srli_epi32(lanes, distance, sizeof(T) == 4 ? 2 : 3);
        const auto keep = [&](unsigned lane) { return _mm512_loadu_si512(&row[lane]); };
        if constexpr (sizeof(T) == 4) {
            _mm512_storeu_si512(&row[half],
                                _mm512_mask_mov_epi32(keep(half), lanes, _mm512_permutex2var_epi32(low, index, high)));
        } else {
            const auto serve = [&](unsigned first, __m256i narrow) {
                const __m512i values = _mm512_permutex2var_epi64(low, _mm512_maskz_cvtepu32_epi64(0xFF, narrow), high);
                _mm512_storeu_si512(&row[half + first],
                                    _mm512_mask_mov_epi64(keep(half + first), lanes >> first, values));
            };
            serve(0, _mm512_maskz_extracti64x4_epi64(0xF, index, 0));
            serve(8, _mm512_maskz_extracti64x4_epi64(0xF, index, 1));
        }
        remaining &= ~(Mask{0xFFFF} << half);
    }
    return remaining;
}
#endif

// Reads a T at each offset into the offsets' lanes of `row`.
template <class T>
[[gnu::always_inline]] inline void gather(Row<BitsOf<T>>& row, const std::byte* array, const Offsets& offsets) {
    if (offsets.consecutive) {
        const std::byte* first = array + offsets.start;
        assign_lanes(row, offsets.lanes, [=](unsigned lane) { return read_as<T>(first + sizeof(T) * lane); });
        return;
    }
    Mask remaining = offsets.lanes;
#if defined(__AVX512F__)
    if constexpr (sizeof(T) >= 4) remaining = gather_nearby(row, array, offsets);
#endif
    for (const unsigned lane : EachLane{remaining}) row[lane] = read_as<T>(array + offsets.of_lane[lane]);
}

// Writes the offsets' lanes of `row` as Ts, and touches nothing else. Of lanes with one offset, the highest wins.
template <class T>
[[gnu::always_inline]] inline void scatter(std::byte* array, const Offsets& offsets, const Row<BitsOf<T>>& row) {
    if (offsets.consecutive && offsets.lanes == all_lanes) {
        fill_row(*reinterpret_cast<Row<T>*>(array + offsets.start), [&](unsigned lane) { return T(row[lane]); });
        return;
    }
    Mask remaining = offsets.lanes;
#if defined(__AVX512F__)
    // Each half of the warp that is consecutive in itself, such as a row of a 16 x 16 block, is one masked store.
    for (unsigned half = 0; sizeof(T) == 4 && half < warp_size; half += 16) {
        const Mask lanes = remaining >> half & 0xFFFF;
        if (lanes == 0) continue;
        const s64 start = s64{offsets.of_lane[half + first_lane(lanes)]} - 4 * first_lane(lanes);
        const __m512i steps = _mm512_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60);
        const __m512i in_line = _mm512_add_epi32(_mm512_set1_epi32(s32(start)), steps);
        if (_mm512_mask_cmpneq_epi32_mask(lanes, in_line, _mm512_load_si512(&offsets.of_lane[half])) != 0) break;
        _mm512_mask_storeu_epi32(array + start, lanes, _mm512_loadu_si512(&row[half]));
        remaining &= ~(lanes << half);
    }
#endif
    for (const unsigned lane : EachLane{remaining}) write_as(array + offsets.of_lane[lane], T(row[lane]));
}

}  // namespace softgpu
