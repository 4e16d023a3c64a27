// Shuffles, votes and __syncwarp wait until every lane that their mask names has arrived at the same kind of
// instruction with the same mask, or has exited.
#include "machine/block.hpp"
#include "machine/warp.hpp"

namespace softgpu {
namespace {

MaskProblem absence_at(const Path& path) {
    return path.block->needs_whole_warp ? MaskProblem::needs_whole_warp : MaskProblem::never_arrives;
}

}  // namespace

// The lanes of `arrived` whose whole group has arrived.
Mask Warp::complete_groups(Mask arrived) const {
    const Row<u32>& members = (*this)[fixed::members].row<u32>();
    Mask complete = 0;
    while (arrived != 0) {
        const Mask named = members[first_lane(arrived)];
        const Mask group = lanes_equal(members, named) & arrived;
        if ((named & live & ~group) == 0) complete |= group;
        arrived &= ~group;
    }
    return complete;
}

// A mask may name lanes that have returned, but not lanes that went around the instruction and carried on.
void Warp::check_absent_lanes(const Path& path) const {
    const unsigned lane = first_lane(path.lanes);
    const Mask named = (*this)[fixed::members].row<u32>()[lane];
    if (!exits_.empty() && (named & lanes_that_bypassed(path.place_in_kernel())) != 0) {
        machine.faults.on_bad_mask(*this, path.site(), lane, named, absence_at(path));
    }
}

// Runs the collective at once if it can; otherwise parks the path.
bool Warp::meet(const Path& path) {
    const Instruction& collective = path.block->control;
    require_defined((*this)[fixed::members], collective, PoisonUse::branch);
    Row<u32>& members = (*this)[fixed::members].row<u32>();
    const Mask outsiders = path.lanes & lanes_where([&](unsigned lane) { return !has_lane(members[lane], lane); });
    if (outsiders != 0) {
        const unsigned lane = first_lane(outsiders);
        machine.faults.on_bad_mask(*this, path.site(), lane, members[lane], MaskProblem::omits_self);
        for (const unsigned each : EachLane{path.lanes}) members[each] = path.lanes;
    }
    if (complete_groups(path.lanes) == path.lanes) {
        check_absent_lanes(path);
        collective.run(*this, collective);
        return true;
    }
    park({path.block, path.frame, path.lanes, Path::State::at_collective});
    return false;
}

[[gnu::noinline]] bool Warp::run_waiting_collectives() {
    for (const Path& path : paths()) {
        if (path.state != Path::State::at_collective) continue;
        const Instruction& collective = path.block->control;
        Mask arrived = 0;
        for (const Path& other : paths()) {
            if (other.state == path.state && other.block->control.run == collective.run) arrived |= other.lanes;
        }
        const Mask complete = complete_groups(arrived);
        if ((complete & path.lanes) == 0) continue;
        check_absent_lanes(path);
        switch_to(*path.frame, complete);
        collective.run(*this, collective);
        advance(Path::State::at_collective, complete);
        return true;
    }
    return false;
}

bool Warp::force_collective() {
    for (const Path& path : paths()) {
        if (path.state != Path::State::at_collective) continue;
        const unsigned lane = first_lane(path.lanes);
        const Mask named = (*this)[fixed::members].row<u32>()[lane];
        machine.faults.on_bad_mask(*this, path.site(), lane, named, absence_at(path));
        switch_to(*path.frame, path.lanes);
        path.block->control.run(*this, path.block->control);
        advance(Path::State::at_collective, active);
        return true;
    }
    return false;
}

}  // namespace softgpu
