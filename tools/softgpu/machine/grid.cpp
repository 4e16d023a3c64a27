// Runs the blocks of a launch: one after another, with more made resident only while some wait for them.
#include <algorithm>
#include <cstring>
#include <exception>
#include <list>
#include <thread>
#include <utility>

#include "machine/block.hpp"
#include "machine/machine.hpp"

namespace softgpu {
namespace {

constexpr u64 instructions_without_a_finished_block = 1 << 30;
constexpr double fewest_instructions_for_a_core = 1 << 13;  // They take about as long as starting a thread.
constexpr double assumed_instructions_per_thread = 16;
constexpr u64 instructions_between_reports = 1 << 16;
constexpr u64 reversed_blocks = 4;

u64 bits_of(const LaunchValue& value, const Launch& launch, u64 workspace) {
    switch (value.source) {
        case LaunchValue::Source::argument: {
            u64 bits = 0;
            std::memcpy(&bits, launch.arguments.data() + value.value, value.size);
            return bits;
        }
        case LaunchValue::Source::block_size: return launch.block[value.value];
        case LaunchValue::Source::grid_size: return launch.grid[value.value];
        case LaunchValue::Source::dynamic_shared_bytes: return launch.dynamic_shared_bytes;
        case LaunchValue::Source::grid_workspace: return workspace >> value.value;
        default: return value.value;
    }
}

Pages launch_bank(const Launch& launch, u64 workspace) {
    const auto& values = launch.program->launch_values;
    Pages bank(fixed::slot(Bank::launch, values.size()).offset);
    for (u32 index = 0; index < values.size(); ++index) {
        auto& target = *reinterpret_cast<Register*>(bank.data() + fixed::slot(Bank::launch, index).offset);
        const u64 bits = bits_of(values[index], launch, workspace);
        if (values[index].width == 0) target.predicate = bits != 0 ? all_lanes : 0;
        if (values[index].width == 4) target.row<u32>().fill(bits);
        if (values[index].width == 8) target.row<u64>().fill(bits);
    }
    return bank;
}

Region argument_region(const Launch& launch) {
    Region region;
    region.kind = Region::Kind::parameters;
    region.address = addresses::parameters;
    region.size = launch.arguments.size();
    region.storage = Pages(region.size);
    region.data = region.storage.data();
    std::ranges::copy(launch.arguments, region.data);
    return region;
}

// Hands out the numbers of blocks in runs, so that cores seldom touch the same counter or the same memory.
class BlockQueue {
public:
    BlockQueue(u64 count, unsigned cores) : count_(count), run_(std::max<u64>(1, count / (64 * cores))) {}

    std::pair<u64, u64> take() {
        const u64 first = std::min(next_.fetch_add(run_), count_);
        return {first, std::min(first + run_, count_)};
    }
    void cancel() { cancelled_ = true; }
    bool is_cancelled() const { return cancelled_; }

private:
    u64 count_;
    u64 run_;
    std::atomic<u64> next_ = 0;
    std::atomic<bool> cancelled_ = false;
};

class Scheduler {
public:
    Scheduler(Grid& grid, BlockQueue& queue, Core& core) : grid_(grid), queue_(queue), core_(core) {}

    void run() {
        const u64 most = grid_.machine.most_resident_blocks(grid_.launch.block);
        renew_deadline();
        while (admit() || !resident_.empty()) {
            for (auto block = resident_.begin(); block != resident_.end();) {
                if (!block->run()) {
                    ++block;
                    continue;
                }
                note_finished_block();
                renew_deadline();
                idle_.splice(idle_.begin(), resident_, block++);
            }
            // Whatever is still resident waits, perhaps for a block that has not started. Doubling their number
            // keeps a barrier across the grid from taking quadratic time.
            const u64 wanted = std::min<u64>(2 * resident_.size(), most);
            while (resident_.size() + 1 < wanted && admit()) {
            }
            full_ = resident_.size() >= most;
        }
        if (core_.tracer != nullptr) core_.tracer->on_last_block_end();
    }

private:
    bool admit() {
        if (full_ || queue_.is_cancelled()) return false;
        if (next_ == end_) std::tie(next_, end_) = queue_.take();
        if (next_ == end_) return false;
        if (idle_.empty()) idle_.emplace_back(grid_, core_, resident_.size());
        resident_.splice(resident_.end(), idle_, idle_.begin());
        resident_.back().start(block_in_turn(next_++));
        return true;
    }

    // Only short runs are reversed, so that a block may still wait for an earlier one, as it can on a GPU.
    u64 block_in_turn(u64 turn) const {
        if (!grid_.machine.out_of_order) return turn;
        const u64 first = turn - turn % reversed_blocks;
        const u64 last = std::min(first + reversed_blocks, grid_.launch.grid.volume()) - 1;
        return last - (turn - first);
    }

    // All cores share the count, so each adds to it only now and then.
    void note_finished_block() {
        ++unreported_blocks_;
        if (core_.instructions - reported_at_ < instructions_between_reports) return;
        grid_.machine.finished_blocks += std::exchange(unreported_blocks_, 0);
        reported_at_ = core_.instructions;
    }

    void renew_deadline() {
        const Machine& machine = grid_.machine;
        if (machine.cancelled != nullptr && *machine.cancelled) throw Abort::hang;
        core_.deadline = machine.instruction_limit
                             ? *machine.instruction_limit - std::min(machine.instructions, *machine.instruction_limit)
                             : core_.instructions + instructions_without_a_finished_block;
        core_.last_progress = core_.instructions;
        core_.plan_review();
    }

    Grid& grid_;
    BlockQueue& queue_;
    Core& core_;
    std::list<Block> resident_;
    std::list<Block> idle_;
    u64 next_ = 0;
    u64 end_ = 0;
    bool full_ = false;
    u64 unreported_blocks_ = 0;
    u64 reported_at_ = 0;
};

double threads_of(const Launch& launch) { return double(launch.grid.volume()) * double(launch.block.volume()); }

void add_counts(const Core& core, Machine& machine, Launch& launch) {
    machine.instructions += core.instructions;
    launch.longest_path = std::max(launch.longest_path, core.longest_path);
    for (std::size_t id = 0; id < core.block_counts.size(); ++id) {
        launch.block_counts[id].runs += core.block_counts[id].runs;
        launch.block_counts[id].lanes += core.block_counts[id].lanes;
        launch.block_counts[id].divergent += core.block_counts[id].divergent;
    }
}

}  // namespace

unsigned useful_cores(const Machine& machine, const Launch& launch) {
    if (!launch.program->blocks_are_independent) return 1;
    const auto known = machine.instructions_per_thread.find(launch.program);
    const double per_thread =
        known != machine.instructions_per_thread.end() ? known->second : assumed_instructions_per_thread;
    const double worthwhile = per_thread * threads_of(launch) / fewest_instructions_for_a_core;
    return unsigned(std::clamp<double>(worthwhile, 1, std::min<u64>(machine.cores, launch.grid.volume())));
}

void run_grid(Machine& machine, Launch& launch, const ProbeSource& next_probe) {
    // Cooperative groups keep their barrier across the grid in a few words that the launch provides.
    Region* workspace = launch.cooperative ? &machine.memory.allocate(Region::Kind::variable, 64, no_site) : nullptr;
    Grid grid{machine, launch, launch_bank(launch, workspace != nullptr ? workspace->address : 0),
              argument_region(launch)};
    launch.block_counts.assign(machine.tracer != nullptr ? launch.program->block_count : 0, {});
    launch.longest_path = 0;

    std::vector<Tracer*> tracers = machine.core_tracers;
    if (tracers.empty()) tracers.assign(machine.tracer != nullptr ? 1 : useful_cores(machine, launch), machine.tracer);
    std::vector<Core> cores(tracers.size());
    for (std::size_t number = 0; number < cores.size(); ++number) {
        cores[number].tracer = tracers[number];
        cores[number].probe = next_probe ? next_probe() : nullptr;
        cores[number].shares_launch = cores.size() > 1;
    }

    grid.machine.finished_blocks = 0;
    BlockQueue queue(launch.grid.volume(), cores.size());
    std::vector<std::exception_ptr> failures(cores.size());
    const auto work = [&](std::size_t number) {
        try {
            cores[number].block_counts.resize(launch.block_counts.size());
            Scheduler(grid, queue, cores[number]).run();
        } catch (...) {
            failures[number] = std::current_exception();
            queue.cancel();
        }
    };
    {
        std::vector<std::jthread> threads;
        for (std::size_t number = 1; number < cores.size(); ++number) threads.emplace_back(work, number);
        work(0);
    }
    const u64 instructions_before = machine.instructions;
    for (const Core& core : cores) add_counts(core, machine, launch);
    if (workspace != nullptr) machine.memory.release(*workspace, no_site);
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
    machine.instructions_per_thread[launch.program] =
        double(machine.instructions - instructions_before) / threads_of(launch);
    // Each core has kept to the limit, but together they may have passed it.
    if (!machine.core_tracers.empty() && machine.instructions >= machine.instruction_limit.value_or(~u64{0}))
        throw Abort::hang;
    for (const Core& core : cores) {
        for (const auto& [region, bytes] : core.defined_bytes) region->recount(region->not_defined - bytes);
    }
}

}  // namespace softgpu
