#include "timing/explanation.hpp"

#include <fmt/core.h>

namespace softgpu::timing {
namespace {

// Nsight Compute takes a unit that is less busy than this as a sign that latency is the problem.
constexpr double saturated = 0.6;
// Bank conflicts are worth naming above this share of the cycles of shared memory.
constexpr double many_conflicts = 0.35;

struct Verdict {
    std::string_view limit;
    std::string explanation;
};

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string counted(u64 count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class Explainer {
public:
    Explainer(const Estimate& estimate, const Evidence& evidence)
        : estimate_(estimate), evidence_(evidence), bounds_(evidence.bounds), memory_(evidence.simulation.memory) {}

    Verdict verdict() const {
        const double total = bounds_.total();
        const double working = total - bounds_.overhead;
        if (bounds_.overhead > working) {
            return {"launch overhead",
                    fmt::format("Starting and ending the kernel takes {} of its time, since it has little work.",
                                percent(bounds_.overhead / total))};
        }
        const double contention = bounds_.contention.longest();
        const bool contends = contention > std::max(bounds_.average_multiprocessor, bounds_.slowest_blocks);
        if (contends && contention == bounds_.contention.chain)
            return {"chained blocks",
                    "Each block waits for a value from another before it passes on its own, so the blocks finish one "
                    "after another."};
        if (contends && contention == bounds_.contention.pcie)
            return {"PCIe bandwidth", "The kernel works on pinned host memory, so its data must cross the PCIe bus."};
        if (contends && contention == bounds_.contention.stores)
            return {"L2 bandwidth",
                    "Many threads store to the same few cache lines, so only a small part of L2 can work on them."};
        if (contends)
            return {"atomic contention",
                    "Many atomic operations go to the same few addresses, and L2 performs those one after another."};
        const u64 blocks = evidence_.launch.grid.volume();
        const bool has_few_blocks = 2 * blocks <= evidence_.card.multiprocessors;
        if (!has_few_blocks && bounds_.slowest_blocks > 1.5 * bounds_.average_multiprocessor) {
            return {"load imbalance",
                    fmt::format("A few blocks have much more work than the others. Spread evenly, the work would take "
                                "{} of the time.",
                                percent((bounds_.overhead + bounds_.average_multiprocessor) / total))};
        }
        auto [busy, unit] = busiest_unit();
        const bool is_saturated = busy * total >= saturated * working;
        const bool is_shared_by_all = busy == estimate_.utilization.dram || busy == estimate_.utilization.l2;
        if (is_shared_by_all && memory_.local_l2_cycles > memory_.l2.busy / 2)
            unit = {"local memory",
                    "Most of the traffic to L2 and DRAM is for arrays or spilled registers in local memory."};
        if (has_few_blocks && !(is_saturated && is_shared_by_all)) {
            return {"too few blocks",
                    fmt::format("The grid has {} of {}, so it uses {} of the {} multiprocessors.",
                                counted(blocks, "block"), counted(evidence_.launch.block.volume(), "thread"), blocks,
                                evidence_.card.multiprocessors)};
        }
        return is_saturated ? std::move(unit) : latency();
    }

private:
    std::pair<double, Verdict> busiest_unit() const {
        const Utilization& use = estimate_.utilization;
        const auto unit = [](double busy, std::string_view limit, std::string_view subject, const std::string& more) {
            return std::pair(busy,
                             Verdict{limit, fmt::format("{} busy {} of the time.{}", subject, percent(busy), more)});
        };
        const std::string lanes = note_on_lanes();
        const std::array units{
            unit(use.dram, "DRAM bandwidth",
                 fmt::format("The kernel moves {:.1f} MB, which keeps DRAM", estimate_.dram_bytes / 1e6),
                 note_on_coalescing()),
            unit(use.l2, "L2 bandwidth", "The L2 cache, or the path to it, is", note_on_coalescing()),
            std::pair(use.l1, l1()),
            std::pair(use.constant_cache, constant_cache()),
            unit(use.texture, "texture unit", "The texture unit, which serves four lanes in a cycle, is", ""),
            unit(use.fp32 * 1.25, "FP32 pipe", "", ""),
            unit(use.issue, "instruction issue", "The warp schedulers are", lanes),
            unit(use.fp64, "FP64 pipe", "The double-precision units are", lanes),
            unit(use.fp16, "FP16 pipe", "The half-precision units are", lanes),
            unit(use.integer, "integer pipe", "The integer units are", lanes),
            unit(use.special, "special function pipe",
                 "The units for division, roots, exponentials and conversions are", lanes),
            unit(use.tensor, "tensor pipe", "The tensor cores are", ""),
            unit(use.block_starts, "block launch rate", "The blocks are so short that the unit that starts them is",
                 "")};
        auto busiest = std::ranges::max(units, {}, [](const auto& each) { return each.first; });
        // Single precision can take every issue slot, so its units never are busier than the schedulers.
        if (busiest.second.limit == "FP32 pipe")
            return {use.issue, unit(use.fp32, "FP32 pipe", "The single-precision units are", lanes).second};
        return busiest;
    }

    Verdict constant_cache() const {
        const std::string busy = percent(estimate_.utilization.constant_cache);
        if (memory_.uldc_miss_cycles > memory_.constant.busy / 2)
            return {"constant cache misses",
                    fmt::format("A loop reads constant memory through a cache of only 256 bytes, and its values are "
                                "spread over more than that. Serving the misses takes {} of the time.",
                                busy)};
        return {"constant cache",
                fmt::format("The constant cache, which serves one address at a time, is busy {} of the time.", busy)};
    }

    // L1 and shared memory are one unit.
    Verdict l1() const {
        const std::string busy = percent(estimate_.utilization.l1);
        const auto share = [&](double cycles) { return cycles / std::max(1.0, memory_.l1.busy); };
        if (share(memory_.shared_atomic_cycles) > 0.5)
            return {"shared atomics",
                    fmt::format("Shared memory is busy {} of the time, mostly with atomic operations. It serves the "
                                "lanes that share a bank one after another.",
                                busy)};
        if (share(memory_.conflict_cycles) > many_conflicts)
            return {"bank conflicts",
                    fmt::format("Shared memory is busy {} of the time, and bank conflicts cause {} of that.", busy,
                                percent(share(memory_.conflict_cycles)))};
        if (share(memory_.shared_cycles) > 0.5)
            return {"shared memory bandwidth",
                    fmt::format("Shared memory, which also does the shuffles, is busy {} of the time.", busy)};
        if (share(memory_.local_cycles) > 0.5)
            return {"local memory",
                    fmt::format(
                        "The L1 cache is busy {} of the time, mostly with arrays or spilled registers in local memory.",
                        busy)};
        return {"L1 bandwidth", fmt::format("The L1 cache is busy {} of the time.{}", busy, note_on_coalescing())};
    }

    Verdict latency() const {
        const Simulation& simulation = evidence_.simulation;
        const double at_barriers = simulation.barrier_cycles / std::max(1.0, simulation.warp_cycles);
        const bool waits_for_memory = evidence_.memory_share > 0.5;
        const char* cause = waits_for_memory ? "global memory" : "the results of earlier instructions";
        // A kernel that gives each thread much work has few warps on purpose, and then gains by shorter waits.
        const std::string wasted_accesses = note_on_coalescing() + note_on_conflicts();
        if (estimate_.waves < 1 && estimate_.waves * estimate_.occupancy < 0.3) {
            return {"too few threads",
                    fmt::format("The grid has {}, which fill {} of the GPU. So few warps cannot hide the wait for {}.",
                                counted(evidence_.launch.grid.volume() * evidence_.launch.block.volume(), "thread"),
                                percent(estimate_.waves * estimate_.occupancy), cause) +
                        wasted_accesses};
        }
        if (estimate_.occupancy < 0.4) {
            return {"low occupancy",
                    fmt::format("The limit on {} keeps occupancy at {}. So few warps cannot hide the wait for {}.",
                                estimate_.occupancy_limit, percent(estimate_.occupancy), cause) +
                        wasted_accesses};
        }
        if (at_barriers > 0.4)
            return {"barriers",
                    fmt::format("Warps spend {} of their time at barriers, waiting for the rest of their block.",
                                percent(at_barriers))};
        if (waits_for_memory)
            return {"memory latency",
                    "Warps mostly wait for global memory, with too few loads in flight to use its bandwidth." +
                        note_on_coalescing()};
        return {
            "instruction latency",
            "Warps mostly wait for the results of earlier instructions, and no unit is kept busy." + note_on_lanes()};
    }

    std::string note_on_coalescing() const {
        const double used = memory_.bytes_wanted / std::max(1.0, memory_.bytes_in_sectors);
        if (memory_.bytes_in_sectors == 0 || used > 0.55) return "";
        return fmt::format(" Warps use only {} of the bytes in the sectors that they ask for.", percent(used));
    }

    std::string note_on_conflicts() const {
        const double share = memory_.conflict_cycles / std::max(1.0, memory_.shared_cycles);
        if (share <= many_conflicts || memory_.shared_cycles < memory_.l1.busy / 2) return "";
        return fmt::format(" Bank conflicts cause {} of the work of shared memory.", percent(share));
    }

    std::string note_on_lanes() const {
        if (estimate_.active_lanes > 0.75 * warp_size) return "";
        return fmt::format(" On average, only {:.0f} of a warp's 32 lanes are active.", estimate_.active_lanes);
    }

    const Estimate& estimate_;
    const Evidence& evidence_;
    const Bounds& bounds_;
    const MemoryUse& memory_;
};

}  // namespace

void explain(Estimate& estimate, const Evidence& evidence) {
    Verdict verdict = Explainer(estimate, evidence).verdict();
    estimate.limit = verdict.limit;
    estimate.explanation = std::move(verdict.explanation);
}

void explain_migration(Estimate& estimate, double seconds) {
    const double share = seconds / estimate.seconds;
    const std::string wait = fmt::format(
        "The kernel waits {} of its time for pages of managed memory to move to the GPU. They move at their first use, "
        "and again whenever host code has read or written them.",
        percent(share));
    if (share < 0.5) {
        estimate.explanation = wait + " In the rest of its time: " + estimate.explanation;
    } else {
        estimate.limit = "page migration";
        estimate.explanation = wait;
    }
}

}  // namespace softgpu::timing
