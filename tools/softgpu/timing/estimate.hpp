// How long a launch would take on a GPU, and why.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "machine/source_map.hpp"
#include "timing/occupancy.hpp"

namespace softgpu::timing {

// The part of the launch's time for which a unit is busy. A multiprocessor's units are those of one that has work.
struct Utilization {
    double dram = 0;
    double l2 = 0;
    double l1 = 0;
    double constant_cache = 0;
    double texture = 0;
    double issue = 0;
    double fp32 = 0;
    double fp64 = 0;
    double fp16 = 0;
    double integer = 0;
    double special = 0;
    double tensor = 0;
    double block_starts = 0;
};

struct Estimate {
    double seconds = 0;
    std::string_view limit;   // One of those in docs/timing.md.
    std::string explanation;  // A sentence or two, with the figures behind the limit.

    Resources resources;
    double occupancy = 0;  // Resident warps over the most that a multiprocessor holds: as far as resources allow,
    double achieved_occupancy = 0;  // and on average.
    std::string_view occupancy_limit;
    double waves = 0;
    Utilization utilization;
    double dram_bytes = 0;
    double l1_hit_rate = 0;
    double active_lanes = 0;
    double share_of_gpu = 1;  // How much of the GPU it keeps from kernels in other streams.
    std::map<Site, double> line_seconds;
    std::vector<u64> managed_pages;  // Their addresses, until ManagedPages has added the time to fetch them.
};

}  // namespace softgpu::timing
