// The online softmax of a warp's 16 queries, on registers in the layout of the tensor cores' results.
//
// In that layout, lane 4 g + t has rows g and g + 8. Its element i is in the second of those rows if i % 4 >= 2, and in
// column 8 (i / 4) + 2 t + i % 2. So four neighbouring lanes share a row.
#pragma once

#include "problem.cuh"
#include "ptx/mma.cuh"

namespace tuned {

namespace ptx = support::ptx;

constexpr unsigned all_lanes = 0xffffffff;

__device__ inline int lane() { return threadIdx.x % 32; }
__device__ constexpr int row_of(int element) { return element / 2 % 2; }

// Tells the compiler that all lanes have the same value, so that it can use the uniform registers.
__device__ inline int uniform(int value) { return __shfl_sync(all_lanes, value, 0); }

// One instruction. exp2f adds others, to get results below 10^-38 right.
__device__ inline float fast_exp2(float x) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
}

// Hides the keys that a query must not see. Most tiles have none, and skip the work.
template <class T, int count>
__device__ void mask(float (&scores)[count], const ProblemOf<T>& problem, int first_query, int first_key) {
    if (first_key + 2 * count <= problem.keys_seen_by(first_query)) return;
    const int query = first_query + lane() / 4;
    const int key = first_key + lane() % 4 * 2;
    const int limits[] = {problem.keys_seen_by(query) - key, problem.keys_seen_by(query + 8) - key};
#pragma unroll
    for (int i = 0; i < count; ++i) scores[i] = i / 4 * 8 + i % 2 < limits[row_of(i)] ? scores[i] : -INFINITY;
}

template <int size>
struct OnlineSoftmax {
    // log2(e) / sqrt(size). The hardware computes powers of 2, so the change of base is made part of the scale.
    static constexpr float scale = 1.44269504f * (size == 64 ? 0.125f : 0.0883883476f);

    float largest[2] = {-1e30f, -1e30f};  // scaled; finite, so that a tile with every key masked does not give NaN
    float sums[2] = {0, 0};               // of this lane's columns only
    float corrections[2] = {1, 1};

    // Turns scores into weights, which are not yet divided by their sum.
    template <int count>
    __device__ void weigh(float (&scores)[count]) {
        raise(0, lane_maximum(0, scores));
        raise(1, lane_maximum(1, scores));
        exponentiate(scores);
    }

    template <int count>
    __device__ static float lane_maximum(int row, const float (&scores)[count]) {
        float top = fmaxf(scores[2 * row], scores[2 * row + 1]);
#pragma unroll
        for (int i = 4 + 2 * row; i < count; i += 4) top = fmaxf(fmaxf(top, scores[i]), scores[i + 1]);
        return top * scale;
    }

    __device__ void raise(int row, float top) {
        top = fmaxf(top, __shfl_xor_sync(all_lanes, top, 1));
        top = fmaxf(top, __shfl_xor_sync(all_lanes, top, 2));
        top = fmaxf(top, largest[row]);
        corrections[row] = fast_exp2(largest[row] - top);
        largest[row] = top;
        sums[row] *= corrections[row];
    }

    template <int count>
    __device__ void exponentiate(float (&scores)[count]) {
#pragma unroll
        for (int i = 0; i < count; ++i) {
            scores[i] = fast_exp2(fmaf(scores[i], scale, -largest[row_of(i)]));
            sums[row_of(i)] += scores[i];
        }
    }

    // Rescales the output of the earlier tiles to the maximum that the last weigh() used.
    __device__ void correct(float (&out)[size / 2]) const {
#pragma unroll
        for (int i = 0; i < size / 2; ++i) out[i] *= corrections[row_of(i)];
    }

    __device__ float total(int row) const {
        const float pair = sums[row] + __shfl_xor_sync(all_lanes, sums[row], 1);
        return pair + __shfl_xor_sync(all_lanes, pair, 2);
    }

    __device__ void normalize(float (&out)[size / 2]) const {
        const float factors[] = {__fdividef(1, total(0)), __fdividef(1, total(1))};
#pragma unroll
        for (int i = 0; i < size / 2; ++i) out[i] *= factors[row_of(i)];
    }
};

// The results of one product, rounded to halves, are already in the layout of the next product's left operand. So the
// weights never leave the registers.
template <int count>
__device__ void to_operands(const float (&results)[count], unsigned (&operands)[count / 8][4]) {
#pragma unroll
    for (int i = 0; i < count; i += 2) operands[i / 8][i % 8 / 2] = ptx::pack_halves(results[i], results[i + 1]);
}

}  // namespace tuned
