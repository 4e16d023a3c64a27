#include "timing/estimator.hpp"

#include <fmt/core.h>

#include <cmath>
#include <queue>

#include "timing/contention.hpp"
#include "timing/explanation.hpp"
#include "timing/scaling.hpp"

namespace softgpu::timing {
namespace {

constexpr double reachable_utilization = 0.87;
// Nsight Compute empties the caches, so the arguments and then each instruction must come from DRAM once.
constexpr double cold_start_cycles = 1750;
constexpr double cold_instruction_cycles = 2;

class LaunchModel {
public:
    LaunchModel(const Recording& recording, const Resources& resources, const Card& card, Sequences& sequences)
        : recording_(recording),
          assembly_(recording.assembly),
          card_(card),
          resources_(resources),
          sequences_(sequences),
          occupancy_(occupancy_of(recording.launch, resources, card)),
          blocks_(recording.launch.grid.volume()),
          multiprocessors_(card.multiprocessors),
          wave_(multiprocessors_ * occupancy_.blocks),
          sharers_(blocks_ / std::ceil(blocks_ / card.multiprocessors)) {
        if (wave_ == 0) {
            throw Unsupported(
                fmt::format("its {} threads need {} registers each, which is more than a multiprocessor has",
                            recording.launch.block.volume(), resources.registers));
        }
        const double threads = double(std::min(wave_, blocks_)) * recording.launch.block.volume();
        traffic_ = find_dram_traffic(recording.totals, card, wave_, threads * resources.stack_bytes);
    }

    Estimate estimate() {
        std::vector<const BlockTrace*> sample;
        for (const u64 block : recording_.sample) sample.push_back(&recording_.traces.at(block));
        const Workload workload = workload_of(sample, sharers_);
        const Simulation simulation = simulate(card_, workload);
        const Scaled scaled = scale(simulation, workload, recording_.totals, recording_.totals.runs, 1 / sharers_);

        Bounds bounds{
            .overhead = card_.empty_kernel_seconds * card_.clock_hz + cold_start_cycles,
            .average_multiprocessor = std::max(scaled.cycles, traffic_.cycles),
            .contention = contention_in(recording_.totals, card_, double(wave_) * recording_.launch.block.volume())};
        for (std::size_t code = 0; code < recording_.totals.runs.size(); ++code) {
            if (recording_.totals.runs[code] != 0)
                bounds.overhead += cold_instruction_cycles * assembly_.blocks[code].instructions;
        }
        bounds.slowest_blocks = std::max(scaled.slowest_warp, slowest_blocks(simulation, scaled.cycles));

        Estimate estimate = describe(simulation, scaled.cycles / simulation.cycles, bounds.total());
        const double memory_share = divide_among_lines(estimate, scaled, bounds);
        explain(estimate, {recording_.launch, card_, bounds, simulation, memory_share});
        for (const auto& [array, use] : recording_.totals.arrays)
            estimate.managed_pages.insert(estimate.managed_pages.end(), use.managed_pages.begin(),
                                          use.managed_pages.end());
        return estimate;
    }

private:
    Workload workload_of(std::span<const BlockTrace* const> blocks, double sharers) const {
        double instructions = 1;
        for (const AssembledBlock& block : assembly_.blocks) instructions += block.instructions;
        return {blocks,
                assembly_,
                sequences_,
                occupancy_,
                traffic_,
                sharers,
                resources_.spill_store_bytes / 4.0 / instructions,
                resources_.spill_load_bytes / 4.0 / instructions,
                resources_.saved_bytes / 4.0};
    }

    const BlockWork& work_of(u64 block) const { return recording_.work[block / recording_.work_stride]; }

    // A block goes wherever there is room, so one multiprocessor may get many of the long ones. Returns its
    // instructions.
    double fullest_share() const {
        using Place = std::pair<double, u64>;  // When it is free, and its number.
        std::priority_queue<Place, std::vector<Place>, std::greater<>> places;
        for (u64 place = 0; place < std::min(wave_, blocks_); ++place) places.emplace(0, place);
        std::vector<double> shares(multiprocessors_);
        for (const BlockWork& block : recording_.work) {
            const auto [time, place] = places.top();
            places.pop();
            shares[place % multiprocessors_] += block.instructions;
            places.emplace(time + block.instructions + 1, place);
        }
        return std::ranges::max(shares);
    }

    // When the last block ends, if blocks differ. `average` is the time of a multiprocessor with an average share.
    double slowest_blocks(const Simulation& simulation, double average) const {
        const std::vector<BlockWork>& work = recording_.work;
        double instructions = 0;
        double paths = 0;
        for (const BlockWork& block : work) {
            instructions += block.instructions;
            paths += block.longest_path;
        }
        const double longest = std::ranges::max(work, {}, &BlockWork::longest_path).longest_path;
        if (longest < 1.2 * paths / work.size()) return 0;

        const double busiest =
            std::max({simulation.issue_busy, std::ranges::max(simulation.pipe_busy), simulation.memory.l1.busy});
        const double overload = fullest_share() * sharers_ / instructions;
        double end = average * std::min(1.0, busiest / reachable_utilization / simulation.cycles) * overload;

        // No block is quicker than it would be with the GPU to itself.
        const auto& [heaviest, trace] = *std::ranges::max_element(
            recording_.traces, {}, [&](const auto& entry) { return work_of(entry.first).longest_path; });
        const std::array alone{&trace};
        const Workload workload = workload_of(alone, 1);
        const double recorded = std::max(1.0F, work_of(heaviest).longest_path);
        const Scaled scaled = scale(simulate(card_, workload), workload, recording_.totals, trace.runs, 1);
        double cycles_per_step = std::max(scaled.cycles, scaled.slowest_warp) / recorded;
        // The longest block may spend its time in code that this one never reached.
        const UnseenCode unseen = code_not_run_by(trace, recording_, card_);
        if (longest > 8 * recorded && unseen.steps > longest / 2) cycles_per_step = unseen.cycles / unseen.steps;
        const std::size_t ahead = wave_ / recording_.work_stride;
        double finished = 0;  // A block starts when all but a wave of those before it have ended.
        for (std::size_t block = 0; block < work.size(); ++block) {
            if (block >= ahead) finished += work[block - ahead].instructions;
            end = std::max(end, average * finished / instructions + cycles_per_step * work[block].longest_path);
        }
        return end;
    }

    Estimate describe(const Simulation& simulation, double stretch, double cycles) const {
        const auto share = [&](double busy) { return std::min(1.0, busy * stretch / cycles); };
        const auto pipe = [&](Pipe which) { return share(simulation.pipe_busy[std::size_t(which)]); };
        const MemoryUse& memory = simulation.memory;
        const double most_warps = card_.threads_per_multiprocessor / warp_size;
        double warp_instructions = 0;
        double thread_instructions = 0;
        for (std::size_t code = 0; code < assembly_.blocks.size(); ++code) {
            warp_instructions += recording_.totals.runs[code] * assembly_.blocks[code].operations.size();
            thread_instructions += recording_.totals.lanes[code] * assembly_.blocks[code].operations.size();
        }

        Estimate estimate{
            .seconds = cycles / card_.clock_hz,
            .resources = resources_,
            .occupancy = occupancy_.blocks * occupancy_.warps_per_block / most_warps,
            .achieved_occupancy = simulation.warp_cycles / simulation.cycles / most_warps,
            .occupancy_limit = occupancy_.limited_by,
            .waves = double(blocks_) / wave_,
            .utilization = {.dram = std::min(
                                1.0, (traffic_.cycles + stretch * memory.local_dram_cycles * sharers_) / cycles),
                            .l2 = share(std::max({memory.l2.busy, memory.read_port.busy * sharers_ / multiprocessors_,
                                                  memory.write_port.busy * sharers_ / multiprocessors_})),
                            .l1 = share(memory.l1.busy),
                            .constant_cache = share(memory.constant.busy),
                            .texture = share(memory.texture.busy),
                            .issue = share(simulation.issue_busy),
                            .fp32 = pipe(Pipe::fp32),
                            .fp64 = pipe(Pipe::fp64),
                            .fp16 = pipe(Pipe::fp16),
                            .integer = std::max(pipe(Pipe::integer), pipe(Pipe::multiply)),
                            .special = pipe(Pipe::special),
                            .tensor = pipe(Pipe::tensor),
                            .block_starts = share(simulation.block_start_busy)},
            .dram_bytes = traffic_.bytes_read + traffic_.bytes_written,
            .l1_hit_rate = memory.sectors_read == 0 ? 0 : 1 - memory.sectors_missed / memory.sectors_read,
            .active_lanes = thread_instructions / std::max(1.0, warp_instructions)};
        const Utilization& use = estimate.utilization;
        const double of_multiprocessors =
            std::max({use.l1, use.issue, use.fp64, use.special, use.tensor, use.texture}) * sharers_ / multiprocessors_;
        estimate.share_of_gpu = std::min(1.0, std::max({estimate.waves, use.dram, use.l2, of_multiprocessors}));
        return estimate;
    }

    // Time that is lost to contention goes to the accesses that contend. Returns the share of the rest that global
    // memory has.
    double divide_among_lines(Estimate& estimate, const Scaled& scaled, const Bounds& bounds) const {
        const auto is_global = [](const Operation& operation) {
            return operation.is_access() && operation.space != ptx::Space::shared &&
                   operation.space != ptx::Space::constant;
        };
        const auto contending_runs = [&](const Operation* operation) -> double {
            const bool contends =
                bounds.contention.atomics != bounds.contention.longest() || operation->kind == Operation::Kind::atomic;
            return is_global(*operation) && contends ? recording_.totals.runs[operation->block] : 0;
        };
        double all_contending_runs = 0;
        for (const Operation* operation : assembly_.operations) all_contending_runs += contending_runs(operation);
        const double working = bounds.total() - bounds.overhead;
        const double contention = working - std::max(bounds.average_multiprocessor, bounds.slowest_blocks);
        double in_memory = 0;
        for (const Operation* operation : assembly_.operations) {
            const double share = scaled.operation_cycles[operation->id] / std::max(1e-9, scaled.cycles);
            const double cycles = share * (working - contention) +
                                  contention * contending_runs(operation) / std::max(1.0, all_contending_runs);
            if (cycles != 0) estimate.line_seconds[operation->statement.site] += cycles / card_.clock_hz;
            if (is_global(*operation)) in_memory += share;
        }
        return in_memory;
    }

    const Recording& recording_;
    const Assembly& assembly_;
    const Card& card_;
    const Resources& resources_;
    Sequences& sequences_;
    const Occupancy occupancy_;
    const u64 blocks_;
    const u64 multiprocessors_;
    const u64 wave_;
    const double sharers_;  // The grid has as many blocks as so many multiprocessors with the fullest share.
    DramTraffic traffic_;
};

}  // namespace

Estimate Estimator::estimate(Recording& recording, const Resources& resources) {
    recording.finish();
    if (!sequences_) sequences_.emplace(assembly, card_, resources);
    return LaunchModel(recording, resources, card_, *sequences_).estimate();
}

}  // namespace softgpu::timing
