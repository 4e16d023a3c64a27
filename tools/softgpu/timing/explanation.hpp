// Names what limits a launch, in the terms of Nsight Compute and the lectures.
#pragma once

#include "timing/contention.hpp"
#include "timing/estimate.hpp"
#include "timing/multiprocessor.hpp"

namespace softgpu::timing {

// The parts of a launch's time, in cycles. The total is the overhead plus the longest of the other three.
struct Bounds {
    double overhead = 0;
    double average_multiprocessor = 0;
    double slowest_blocks = 0;
    Contention contention;

    double total() const { return overhead + std::max({average_multiprocessor, slowest_blocks, contention.longest()}); }
};

struct Evidence {
    const Launch& launch;
    const Card& card;
    const Bounds& bounds;
    const Simulation& simulation;
    double memory_share = 0;  // Of the time of the warps that are not at a barrier: waiting for global memory.
};

// Sets the estimate's limit and explanation, from its other fields.
void explain(Estimate& estimate, const Evidence& evidence);

// For an estimate that has its explanation, and has since been lengthened by a wait for managed memory.
void explain_migration(Estimate& estimate, double seconds);

}  // namespace softgpu::timing
