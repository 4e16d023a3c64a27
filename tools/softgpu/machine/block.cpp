#include "machine/block.hpp"

#include <algorithm>
#include <cstring>

namespace softgpu {
namespace {

// A block whose warps keep spinning gives way to other blocks after this many rounds, even if it also does work.
constexpr unsigned longest_turn = 1024;

}  // namespace

Block::Block(Grid& owner, Core& on_core, unsigned slot_number)
    : grid(owner), core(on_core), slot(slot_number), registers(fixed::block_bank_bytes) {
    const Launch& launch = grid.launch;
    const auto& arrays = launch.program->shared_arrays;
    shared_storage_ = Pages(arrays.front().offset + launch.dynamic_shared_bytes);
    for (const SharedArray& array : arrays) {
        const u32 window = shared_.size();
        Region& region = shared_.emplace_back();
        region.kind = Region::Kind::shared;
        region.name = array.name;
        region.address = addresses::shared + addresses::shared_array(window);
        region.data = shared_storage_.data() + array.offset;
        region.size = window == 0 ? launch.dynamic_shared_bytes : array.size;
    }
    for (unsigned warp = 0; warp * warp_size < launch.block.volume(); ++warp) {
        warps_.push_back(std::make_unique<Warp>(*this, warp));
    }
}

// This and run_warps() are flattened, since a warp often has less to do than the calls would cost.
[[gnu::flatten]] void Block::start_warps() {
    for (const auto& warp : warps_) warp->start();
}

void Block::start(u64 number) {
    index = number;
    const Dim3 position = grid.launch.grid.position_of(number);
    for (u32 axis = 0; axis < 3; ++axis) (*warps_[0])[fixed::block_index(axis)].row<u32>().fill(position[axis]);
    // Zeroed so that even a faulty program prints the same whichever block ran here before.
    std::memset(shared_storage_.data(), 0, shared_storage_.size());
    start_warps();
    warps_with_exits_ = 0;
    missed_barrier = no_site;
    if (!phase_barriers.empty()) phase_barriers.clear();
    phase_ids = 0;
    live_warps = runnable_warps_ = lowest_lanes(warps_.size());
    if (Tracer* tracer = core.tracer) {
        for (Region& array : shared_) {
            if (array.size != 0 && array.name != reserved_array_name) array.mark_unwritten();
        }
        tracer->on_block_start(*this);
    }
    if (core.probe != nullptr) core.probe->on_block_start(*this);
}

// Gives each runnable warp a turn, and returns those that spin.
[[gnu::flatten]] Mask Block::run_warps() {
    const bool last_goes_first = grid.machine.out_of_order;
    Mask spinning = 0;
    for (Mask left = runnable_warps_; left != 0;) {
        const unsigned number = last_goes_first ? last_lane(left) : first_lane(left);
        left &= ~lane_bit(number);
        const Warp::Pause pause = warps_[number]->run();
        if (pause == Warp::Pause::spinning) spinning |= lane_bit(number);
        if (pause == Warp::Pause::finished || pause == Warp::Pause::waiting) runnable_warps_ &= ~lane_bit(number);
    }
    return spinning;
}

bool Block::run() {
    for (unsigned spinning_rounds = 0; live_warps != 0;) {
        if (runnable_warps_ == 0) break_deadlock();
        const u64 changes = core.changes;
        const Mask spinning = run_warps();
        const bool stuck = spinning == runnable_warps_ && changes == core.changes;
        if (spinning != 0 && (stuck || ++spinning_rounds == longest_turn)) return false;
    }
    if (core.tracer != nullptr) {
        for (const auto& warp : warps_) core.longest_path = std::max(core.longest_path, warp->steps);
    }
    if (core.probe != nullptr) core.probe->on_block_end(*this);
    return true;
}

std::optional<Site> Block::copy_in_flight_to(u32 address) const {
    for (const auto& warp : warps_) {
        for (const PendingCopy& copy : warp->pending_copies) {
            const auto covers = [&](unsigned lane) { return address - copy.destination[lane] < copy.size; };
            if ((copy.lanes & lanes_where(covers)) != 0) return copy.site;
        }
    }
    return std::nullopt;
}

void Block::check_same_place(Barrier& barrier, const Warp& warp, const Path& path) {
    // The optimiser may copy a barrier into several branches, so in its code only different lines count as different.
    const u64 place =
        grid.launch.program->optimised ? path.site() : path.frame->chain + reinterpret_cast<u64>(path.block);
    const unsigned thread = warp.thread(first_lane(path.lanes));
    if (barrier.arrived == 0) {
        barrier.kind = path.block->barrier;
        const bool is_plain = barrier.threads == 0 && barrier.kind.result == BarrierKind::Result::none;
        barrier.plain_code = is_plain && path.frame->depth == 0 ? path.block : nullptr;
        barrier.first_place = place;
        barrier.place_in_kernel = path.place_in_kernel();
        barrier.first_site = path.site();
        barrier.first_thread = thread;
    } else if (place != barrier.first_place && barrier.threads == 0 && barrier.kind.aligned) {
        grid.machine.faults.on_barrier_mismatch(*this, barrier.first_site, barrier.first_thread, path.site(), thread);
    }
}

[[gnu::noinline]] void Block::arrive(Warp& warp, const Path& path, u32 threads) {
    Barrier& barrier = barriers_[path.barrier];
    barriers_in_use_ |= lane_bit(path.barrier);
    barrier.threads = threads;
    check_same_place(barrier, warp, path);
    barrier.lanes[warp.index] |= path.lanes;
    barrier.arrived += count_lanes(path.lanes);
    if (path.block->barrier.result != BarrierKind::Result::none) {
        const Register& vote = warp[fixed::offered_predicate];
        barrier.votes += count_lanes(vote.predicate & path.lanes);
        if ((vote.poison.lanes & path.lanes) != 0) {
            barrier.poison = {all_lanes, warp.origin_of(vote.poison, path.block->control)};
        }
    }
    update(path.barrier, warp);
}

void Block::note_exit(const Warp& warp) {
    warps_with_exits_ |= lane_bit(warp.index);
    if (warp.live == 0) live_warps &= ~lane_bit(warp.index);
    for (const unsigned number : EachLane{barriers_in_use_}) update(number, warp);
}

void Block::check_absent_threads(const Barrier& barrier) const {
    for (const unsigned number : EachLane{barrier.threads == 0 ? warps_with_exits_ : 0}) {
        const Warp& warp = *warps_[number];
        const Mask lanes = warp.lanes_that_bypassed(barrier.place_in_kernel);
        if (lanes != 0) return grid.machine.faults.on_barrier_bypassed(warp, barrier.first_site, first_lane(lanes));
    }
}

// Threads that have exited count as having arrived.
void Block::update(unsigned number, const Warp& warp) {
    Barrier& barrier = barriers_[number];
    const Mask arrived = barrier.lanes[warp.index];
    if (arrived != 0 && (warp.live & ~arrived) == 0) barrier.complete_warps |= lane_bit(warp.index);
    const bool complete = barrier.threads == 0 ? (live_warps & ~barrier.complete_warps) == 0
                                               : count_lanes(barrier.complete_warps) * warp_size >= barrier.threads;
    if (complete) release(number);
}

// A barrier makes the longest path of its warps that of each. Only observers ask for it.
void Block::wait_for_slowest(Mask warps) {
    u64 slowest = 0;
    for (const unsigned each : EachLane{warps}) slowest = std::max(slowest, warps_[each]->steps);
    for (const unsigned each : EachLane{warps}) warps_[each]->steps = slowest;
}

void Block::deliver_votes(const Barrier& barrier) {
    const bool all = barrier.kind.result == BarrierKind::Result::all;
    const bool holds = all ? barrier.votes == barrier.arrived : barrier.votes != 0;
    for (const unsigned each : EachLane{barrier.complete_warps}) {
        const Warp& warp = *warps_[each];
        warp[fixed::received].row<u32>().fill(barrier.votes);
        warp[fixed::received_predicate].predicate = holds ? all_lanes : 0;
        warp[fixed::received].poison = warp[fixed::received_predicate].poison = barrier.poison;
    }
}

[[gnu::noinline]] void Block::release(unsigned number) {
    Barrier& barrier = barriers_[number];
    check_absent_threads(barrier);
    if (warps_with_exits_ != 0 && missed_barrier == no_site) missed_barrier = barrier.first_site;
    const Mask warps = barrier.complete_warps;
    if (core.tracer != nullptr || core.probe != nullptr) wait_for_slowest(warps);
    if (barrier.kind.result != BarrierKind::Result::none) deliver_votes(barrier);
    for (const unsigned each : EachLane{warps}) {
        warps_[each]->leave_barrier(number);
        barrier.lanes[each] = 0;
    }
    runnable_warps_ |= warps & live_warps;
    barrier.complete_warps = barrier.arrived = barrier.votes = 0;
    barrier.poison = {};
    barrier.plain_code = nullptr;
    barriers_in_use_ &= ~lane_bit(number);
    if (Tracer* tracer = core.tracer) tracer->on_barrier(*this, warps);
}

void Block::break_deadlock() {
    for (const unsigned number : EachLane{live_warps}) {
        if (warps_[number]->force_collective()) runnable_warps_ |= lane_bit(number);
    }
    if (runnable_warps_ != 0) return;
    const Warp& warp = *warps_[first_lane(live_warps)];
    const Path& path = warp.paths().front();
    grid.machine.faults.on_deadlock(warp, path.site(), first_lane(path.lanes));
    throw Abort::hang;
}

}  // namespace softgpu
