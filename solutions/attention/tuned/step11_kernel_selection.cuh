// Step 11: kernel selection. Like a library, it picks a kernel from the shape of the problem.
//
//     ./course bench attention
//
// The fewer tiles of queries there are, the more finely the work must be divided to fill the GPU. The persistent kernel
// takes a microsecond longer to start, and pays only on long texts at head size 128. The limits here were chosen from
// timings on an H100.
#pragma once

#include "step10_sliced_keys.cuh"
#include "step7_conditional_rescaling.cuh"
#include "step9_split_keys.cuh"

namespace tuned {

// Without a mask all blocks take equally long, so they run in waves, and a last wave that is partly empty takes almost
// as long as a full one (wave quantization). This counts the places in all the waves, whether they are used or not.
inline int places_in_waves(int tiles, int blocks_on_multiprocessor) {
    const int wave = blocks_on_multiprocessor * support::multiprocessors();
    return divide_up(tiles, wave) * wave;
}

inline void attend(const Problem& problem) {
    const int multiprocessors = support::multiprocessors();
    const int tiles = problem.tiles(block_queries);
    if (tiles <= multiprocessors / 2) return attend_with_sliced_keys(problem);
    if (tiles <= (problem.causal ? 2 : 1) * multiprocessors && problem.keys > 2 * problem.head_size) {
        return attend_with_split_keys(problem);
    }

    const int places_with_three = places_in_waves(tiles, 3);
    const int places_with_four = places_in_waves(tiles, 4);
    if (problem.head_size == 128) {
        if (problem.keys >= 1024) return attend_with_conditional_rescaling(problem);
        if (!problem.causal && places_with_four < places_with_three) return attend_with_wgmma(problem);
    } else if (problem.head_size == 64) {
        if (!problem.causal && places_with_three < places_with_four && problem.keys >= 512) {
            return launch_wgmma<WarpgroupAttention<64, 128, UnifiedSoftmax>, 3>(problem);
        }
    }
    attend_with_unified_maximum(problem);
}

}  // namespace tuned
