// Step 8: a unified maximum with recomputation, after FlashDecoding++ (Hong et al., 2024). It builds on step 3.
//
//     ./course bench attention
//
// Step 7 seldom uses a tile's maximum, but it still searches for it, and the exponentials wait for that search. Here
// only the first tile is searched, and the later tiles use the same maximum. The sum of their weights is needed anyway,
// and shows whether a weight was too large for a half. Only then is the tile weighed again, in the usual way. This
// gains most at head size 64, where the softmax takes longer than the products.
#pragma once

#include "step3_wgmma.cuh"

namespace tuned {

template <int size>
struct UnifiedSoftmax : OnlineSoftmax<size> {
    static constexpr float most_weight = 32768;  // a half holds up to 65504

    // Changes only `weights` if it fails.
    template <int count>
    __device__ bool try_old_maximum(const float (&scores)[count], unsigned (&weights)[count / 8][4]) {
        float powers[count];
#pragma unroll
        for (int i = 0; i < count; ++i) powers[i] = fast_exp2(fmaf(scores[i], this->scale, -this->largest[row_of(i)]));
        to_operands(powers, weights);

        float added[] = {powers[0] + powers[1], powers[2] + powers[3]};
#pragma unroll
        for (int i = 4; i < count; i += 2) added[row_of(i)] += powers[i] + powers[i + 1];
        if (__any_sync(all_lanes, added[0] + added[1] > most_weight)) return false;
        this->sums[0] += added[0];
        this->sums[1] += added[1];
        return true;
    }
};

// Replaces step 3's function for this softmax.
template <int size, int count, int out_count>
__device__ void weigh_tile(UnifiedSoftmax<size>& softmax, float (&scores)[count], unsigned (&weights)[count / 8][4],
                           float (&out)[out_count], bool is_first) {
    if (!is_first && softmax.try_old_maximum(scores, weights)) return;
    softmax.weigh(scores);
    if (!is_first) softmax.correct(out);
    to_operands(scores, weights);
}

// The scores are kept beside their weights, so there are registers for one block fewer than in step 3.
inline void attend_with_unified_maximum(const Problem& problem) {
    with_head_size(problem.head_size, [&](auto size) {
        launch_wgmma<WarpgroupAttention<size(), 64, UnifiedSoftmax>, size() == 64 ? 4 : 3>(problem);
    });
}

}  // namespace tuned
