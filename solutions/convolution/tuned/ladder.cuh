// The steps that driver/bench.cu times. They are listed here, as students get that file before the solution.
#pragma once

#include <vector>

#include "bench_problem.cuh"
#include "benchmark.cuh"
#include "step6_warp_shuffles.cuh"

// In a namespace, because the work in src/ defines the same functions.
namespace textbook {
#include "../textbook/filter.cu"  // NOLINT(bugprone-suspicious-include)
}

static std::vector<support::Contestant> ladder_steps(Problem& problem) {
    const tuned::Picture picture{problem.in.data(), problem.out.data(), problem.width, problem.height};
    const float* const host_weights = problem.host_weights.data();
    const int radius = problem.radius;
    const auto stage = [&](auto filter, const float* weights) {
        return [=] { filter(picture.in, picture.out, picture.width, picture.height, weights, radius); };
    };
    const auto step = [&](auto filter) { return [=] { filter(picture, host_weights, radius); }; };
    return {{"textbook plain", "step", stage(textbook::filter_plain, problem.device_weights.data())},
            {"textbook tiled", "step", stage(textbook::filter_tiled, host_weights)},
            {"1 unrolling", "step", step(tuned::filter_unrolled)},
            {"2 register tiling", "step", step(tuned::filter_in_registers)},
            {"3 kernel parameter", "step", step(tuned::filter_with_parameter)},
            {"4 small tiles", "step", step(tuned::filter_with_fitting_tiles)},
            {"5 vector loads", "step", step(tuned::filter_with_vectors)},
            {"6 warp shuffles", "step", step(tuned::filter_with_shuffles)}};
}
