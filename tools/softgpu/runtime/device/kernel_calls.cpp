// Loading modules and launching kernels.
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/device/nested_launches.hpp"
#include "runtime/device/session.hpp"
#include "runtime/device/texture_calls.hpp"

namespace softgpu {
namespace {

constexpr cudaError_t bad_configuration =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

u64 most_threads(const Program& program) {
    return program.max_threads != 0 ? std::min<u64>(program.max_threads, limits::threads_per_block)
                                    : limits::threads_per_block;
}

Dim3 shape_at(const protocol::Arguments& arguments, std::size_t first) {
    return {{u32(arguments[first]), u32(arguments[first + 1]), u32(arguments[first + 2])}};
}

// Only a kernel that is timed has been given to ptxas. Any other gets the most registers that never limit occupancy.
timing::Resources resources_of(const TimedKernel* timed) {
    timing::Resources modest{.registers = 32};
    try {
        return timed != nullptr ? timed->resources.get() : modest;
    } catch (const Unsupported&) {
        return modest;  // The kernel's launches will report why they have no estimate.
    }
}

// Every address that the kernel is given, and some numbers that merely look like one.
std::vector<u64> addresses_given_to(const Launch& launch) {
    std::vector<u64> addresses = launch.program->globals;
    for (std::size_t offset = 0; offset + sizeof(u64) <= launch.arguments.size(); offset += sizeof(u64)) {
        addresses.push_back(read_as<u64>(&launch.arguments[offset]));
    }
    return addresses;
}

}  // namespace

Session::Results Session::load_module(const std::string& text) {
    try {
        modules_.emplace_back(ptx::parse(text), run_.sources,
                              [&](Region::Kind kind, u64 size) -> Region& { return allocate(kind, size, no_site); });
    } catch (const ptx::SyntaxError& error) {
        throw Unsupported(fmt::format("device code that it cannot read ({})", error.what()));
    }
    return {modules_.size() - 1};
}

Session::Results Session::find_kernel(u64 module, const std::string& name) {
    const Program* program = module < modules_.size() ? modules_[module].kernel(name) : nullptr;
    if (program == nullptr) throw Refusal{cudaErrorInvalidDeviceFunction};
    const u64 fixed = std::min<u64>(program->static_shared_bytes, limits::shared_bytes_per_block);
    kernels_.push_back({program, limits::shared_bytes_per_block - fixed, timer_.prepare(modules_[module], name)});
    return {kernels_.size() - 1, program->arguments.size(), fixed, most_threads(*program)};
}

Session::Results Session::find_variable(u64 module, const std::string& name) {
    const Region* region = module < modules_.size() ? modules_[module].variable(name) : nullptr;
    if (region == nullptr) throw Refusal{cudaErrorInvalidSymbol};
    return {region->address, region->size};
}

Session::Kernel& Session::kernel(u64 handle) {
    if (handle >= kernels_.size()) throw Refusal{cudaErrorInvalidDeviceFunction};
    return kernels_[handle];
}

timing::Occupancy Session::occupancy(const Kernel& target, u32 threads, u32 shared_bytes) {
    const Launch launch{.program = target.timed != nullptr ? &target.timed->program : target.program,
                        .block = {{threads, 1, 1}},
                        .dynamic_shared_bytes = shared_bytes};
    return timing::occupancy_of(launch, resources_of(target.timed), run_.card);
}

Session::Results Session::describe_kernel(const Kernel& target) {
    const timing::Resources resources = resources_of(target.timed);
    const u64 threads_by_registers = u64{occupancy(target, warp_size, 0).most_warps} * warp_size;
    return {resources.registers, resources.stack_bytes, std::min(most_threads(*target.program), threads_by_registers),
            target.dynamic_shared_limit};
}

void Session::allow_shared_bytes(Kernel& target, u64 bytes) {
    const u64 most = u64(run_.card.shared_bytes_per_multiprocessor) - limits::reserved_shared_bytes;
    if (bytes > most - std::min<u64>(most, target.program->static_shared_bytes)) throw Refusal{cudaErrorInvalidValue};
    target.dynamic_shared_limit = bytes;
}

void Session::check_configuration(const Kernel& target, const Launch& launch, u64 shared_bytes) {
    const auto reject = [&](cudaError_t error, const std::string& problem, std::string cure) {
        refuse(error, "invalid-launch",
               fmt::format("{} never runs: the launch {}.", short_name(target.program->name), problem),
               std::move(cure) + " cudaGetLastError() after a launch reports such errors.");
    };
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const char name = "xyz"[axis];
        if (launch.grid[axis] == 0 || launch.block[axis] == 0) {
            reject(bad_configuration,
                   fmt::format("has no {} along {}", launch.grid[axis] == 0 ? "blocks" : "threads", name),
                   "Round the count up, (n + threads - 1) / threads, and launch nothing for an empty input.");
        }
        if (launch.grid[axis] > u32(limits::grid_size[axis])) {
            reject(bad_configuration,
                   fmt::format("has {} blocks along {}, where {} is the most", launch.grid[axis], name,
                               limits::grid_size[axis]),
                   "Put the long dimension along x, or let each block do several parts.");
        }
        if (launch.block[axis] > u32(limits::block_size[axis]) && axis == 2) {
            reject(bad_configuration,
                   fmt::format("has {} threads along z, where {} is the most", launch.block[axis],
                               limits::block_size[axis]),
                   "Put the long dimension along x.");
        }
    }
    const u64 most = most_threads(*target.program);
    if (std::max(launch.block[0], launch.block[1]) > most || launch.block.volume() > most) {
        reject(launch.block.volume() > limits::threads_per_block ? bad_configuration : cudaErrorInvalidValue,
               fmt::format("has {} threads in a block, where {} is the most", launch.block.volume(), most),
               "Use more blocks of fewer threads; the grid comes first in <<<grid, block>>>.");
    }
    if (shared_bytes > target.dynamic_shared_limit) {
        reject(cudaErrorInvalidValue,
               fmt::format("asks for {} bytes of dynamic shared memory, where {} is the most", shared_bytes,
                           target.dynamic_shared_limit),
               "Use smaller tiles, or raise the limit with cudaFuncSetAttribute.");
    }
    if (launch.cooperative && launch.grid.volume() > machine_.most_resident_blocks(launch.block)) {
        reject(cudaErrorCooperativeLaunchTooLarge, "has more blocks than a GPU holds at once",
               "Size a cooperative grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor.");
    }
}

void Session::launch(const Arguments& arguments, const std::string& payload) {
    const Kernel& target = kernel(arguments[0]);
    Launch launch{.program = target.program,
                  .grid = shape_at(arguments, 1),
                  .block = shape_at(arguments, 4),
                  .dynamic_shared_bytes = u32(arguments[7]),
                  .cooperative = arguments[8] != 0,
                  .site = site_,
                  .destroyed_textures = textures_->destroyed_objects()};
    check_configuration(target, launch, arguments[7]);
    if (payload.size() != target.program->argument_bytes) throw Refusal{cudaErrorInvalidValue};
    const auto bytes = std::as_bytes(std::span(payload));
    launch.arguments.assign(bytes.begin(), bytes.end());
    registered_.redirect(launch.arguments);

    const u32 queue = stream_for_work(arguments.back(), "invalid-launch");
    const auto queued = queued_launches_.insert(queued_launches_.end(), {launch, queue});
    const Ticket ticket = enqueue(queue, [this, queued, timed = target.timed](const Turn& turn) {
        Launch due = std::move(queued->launch);
        queued_launches_.erase(queued);
        if (!due.program->calls_runtime) return execute(due, timed, turn);
        NestedLaunches(*this, turn).run(due, timed);
    });
    overlap_.add(streams_, ticket, Overlap::Job::kernel);
    for (const u64 address : checks_ ? addresses_given_to(launch) : std::vector<u64>()) {
        const Region* region = machine_.memory.find(address);
        if (region != nullptr && region->kind == Region::Kind::managed && !region->freed) {
            host_.guard(*region, 0, region->size, false, ticket);
        }
    }
}

// Grading has a limit on instructions, and a profile needs every launch to run.
bool Session::may_replay() const {
    static const bool is_wanted = std::getenv("SOFTGPU_NO_REPLAY") == nullptr;
    return is_wanted && machine_.runtime == nullptr && !machine_.instruction_limit &&
           !registered_.is_used_by_kernels() && !run_.options.profile;
}

// A replay shows the race detector no accesses. Launches in several streams are therefore replayed only if nothing
// else waits, and their recordings rule out a race.
void Session::judge_queue() {
    if (queue_is_independent_ || streams_.is_serial() || queued_launches_.size() < 2 || !may_replay()) return;
    queue_is_independent_ = streams_.waiting() == queued_launches_.size() + queued_marks_ && !host_function_ &&
                            streams_.queue_follows_all_that_ran() &&
                            replay_.are_independent(queued_launches_, started_jobs_);
}

void Session::execute(Launch& launch, TimedKernel* timed, const Turn& turn) {
    if (registered_.is_used_by_kernels()) stop_if_exiting();
    run_.findings.next_launch();
    progress_.note(launch);
    if (checks_) {
        start_job(turn,
                  {.site = launch.site, .name = launch.program->name, .grid = launch.grid, .block = launch.block});
        const auto is_constant = [&](u64 address) {
            const Region* region = machine_.memory.find(address);
            return region != nullptr && region->kind == Region::Kind::constant;
        };
        checks_->watches_constants = !turn.alone && std::ranges::any_of(addresses_given_to(launch), is_constant);
        checks_->start(launch);
    }
    // With only the default stream, the race detector forgets a job when the next one begins.
    const bool is_forgotten = turn.awaited || streams_.waiting() + 1 >= longest_queue;
    const Replay::Occasion occasion{.job = started_jobs_,
                                    .alone = (turn.alone && is_forgotten) || (queue_is_independent_ && turn.awaited),
                                    .awaited = turn.awaited};
    const auto run = [&] { return run_launch(launch, timed, turn); };
    LaunchOutcome outcome = may_replay() ? replay_.run_or_replay(launch, occasion, run) : run();

    const timing::Card& card = run_.card;
    if (auto& estimate = outcome.record.estimate) {
        managed_.serve_faults(*estimate, machine_.memory);
        // A graph's kernels are prepared in advance, so each follows the last without the usual delay.
        const double saved = streams_.is_in_graph(turn.ticket.stream) ? card.empty_kernel_seconds : 0;
        timeline_.use(Timeline::Engine::multiprocessors, estimate->seconds - saved, estimate->share_of_gpu);
    } else {  // Events still need some time to pass: a cycle of one multiprocessor for each instruction.
        const double cycles = outcome.instructions / std::min<double>(launch.grid.volume(), card.multiprocessors);
        timeline_.use(Timeline::Engine::multiprocessors, card.empty_kernel_seconds + cycles / card.clock_hz);
    }
    run_.add_launch(std::move(outcome.record));
}

LaunchOutcome Session::run_launch(Launch& launch, TimedKernel* timed, const Turn& turn) {
    const u64 printed = machine_.output.size();
    const u64 instructions = machine_.instructions;
    std::optional<timing::Estimate> estimate;
    const auto account = [&] {
        LaunchCounts counts = checks_ ? checks_->finish(launch) : Counters().finish(launch);
        if (counts.bytes_to_host != 0) check_results_on_host(launch.site);
        counts.bytes_to_host += machine_.output.size() - std::min<u64>(printed, machine_.output.size());
        return LaunchRecord{std::move(counts), estimate};
    };
    try {
        registered_.read_from_host();
        const auto run = [&] { estimate = timer_.run(launch, timed); };
        const bool may_share = checks_ && turn.settled && !run_.options.profile && !checks_->watches_constants;
        if (!may_share || !parallel_checks_.attempt(*checks_, launch, turn.alone && turn.awaited, run)) run();
        registered_.write_to_host();
    } catch (Abort) {
        run_.add_launch(account());
        throw;
    }
    return {account(), machine_.instructions - instructions,
            checks_ ? std::optional(checks_->counters.footprint()) : std::nullopt};
}

void Session::check_results_on_host(Site site) {
    for (Region& region : machine_.memory.regions()) {
        if (!region.host_visible() || region.not_defined == 0) continue;
        diagnosis_.on_result(region, 0, region.size, machine_.origins, site);
        region.recount(0);  // The host may write it at any time, unseen.
    }
}

}  // namespace softgpu
