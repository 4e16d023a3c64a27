#include "analysis/counters.hpp"

namespace softgpu {
namespace {

void add_tally(Counts& counts, const Tally& tally, const BlockCount& block) {
    counts.warp_instructions += block.runs;
    counts.thread_instructions += block.lanes;
    if (tally.in_cub) counts.library_instructions += block.runs;
    switch (tally.kind) {
        case Tally::Kind::integer: counts.integer_operations += block.lanes; break;
        case Tally::Kind::real: counts.float_operations += block.lanes * tally.operations; break;
        case Tally::Kind::real_tensor: counts.float_operations += block.lanes * tally.operations; [[fallthrough]];
        case Tally::Kind::integer_tensor: counts.tensor_operations += block.lanes * tally.operations; break;
        case Tally::Kind::barrier: counts.barriers += block.runs; break;
        case Tally::Kind::shuffle:
            counts.shuffles += block.runs;
            if (tally.in_cub) counts.library_shuffles += block.runs;
            break;
        case Tally::Kind::vote: counts.votes += block.runs; break;
        case Tally::Kind::active_mask: counts.active_masks += block.runs; break;
        case Tally::Kind::texture_fetch: counts.texture_fetches += block.lanes; break;
        case Tally::Kind::trigger: counts.profiler_triggers += block.lanes; break;
        case Tally::Kind::branch:
            counts.branches += block.runs;
            counts.divergent_branches += block.divergent;
            break;
        case Tally::Kind::other: break;
    }
}

}  // namespace

void Counters::start(const Launch& launch) {
    instructions_.assign(launch.program->access_count, {});
    bytes_to_host_ = 0;
    footprint_.clear();
}

[[gnu::always_inline]] inline Wavefronts Counters::cost_of(MemoryInstruction& instruction, const Access& access,
                                                           bool in_shared) {
    if (access.halves && !in_shared) return {count_sectors(*access.halves), 0};
    if (access.offsets.consecutive && in_shared && access.size <= 4) return {1, 1};
    return cost_of_pattern(instruction, access, in_shared);
}

[[gnu::noinline]] Wavefronts Counters::cost_of_pattern(MemoryInstruction& instruction, const Access& access,
                                                       bool in_shared) {
    const Offsets& offsets = access.offsets;
    const u32 origin = offsets.of_lane[first_lane(offsets.lanes)] & (in_shared ? ~3U : ~31U);
    const Mask moved =
        lanes_where([&](unsigned lane) { return offsets.of_lane[lane] - origin != instruction.pattern[lane]; });
    if (offsets.lanes != instruction.lanes || (moved & offsets.lanes) != 0 || in_shared != instruction.in_shared) {
        fill_row(instruction.pattern, [&](unsigned lane) { return offsets.of_lane[lane] - origin; });
        instruction.lanes = offsets.lanes;
        instruction.in_shared = in_shared;
        instruction.cost = in_shared ? count_wavefronts(offsets, access.size, access.kind == AccessKind::read)
                                     : Wavefronts{count_sectors(offsets, access.size), 0};
    }
    return instruction.cost;
}

[[gnu::noinline]] void Counters::add_to_footprint(MemoryInstruction& instruction, const Access& access) {
    instruction.latest_region = access.region;
    instruction.latest_kind = access.kind;
    footprint_[access.region->address].add({access.kind != AccessKind::write, access.kind != AccessKind::read});
}

void Counters::access(const Instruction& instruction, const Access& access, u64 times) {
    MemoryInstruction& entry = instructions_[instruction.access_index];
    entry.site = instruction.line.site;
    Counts& counts = entry.counts;
    const bool in_shared = access.region->kind == Region::Kind::shared;
    if (!in_shared && (entry.latest_region != access.region || entry.latest_kind != access.kind))
        add_to_footprint(entry, access);
    const u64 lanes = times * count_lanes(access.offsets.lanes);
    if (access.region->kind == Region::Kind::constant) {
        counts.constant_load_requests += times;
        counts.constant_load_bytes += lanes * access.size;
        return;
    }
    if (access.kind != AccessKind::read && access.region->host_visible()) bytes_to_host_ += lanes * access.size;
    if (access.kind == AccessKind::update) {
        (in_shared ? counts.shared_atomics : counts.global_atomics) += lanes;
        return;
    }
    Traffic& traffic = access.kind == AccessKind::read ? (in_shared ? counts.shared_load : counts.global_load)
                                                       : (in_shared ? counts.shared_store : counts.global_store);
    const Wavefronts cost = cost_of(entry, access, in_shared);
    traffic.requests += times;
    traffic.transfers += times * cost.needed;
    traffic.bytes += lanes * access.size;
    if (in_shared) counts.shared_bank_conflicts += times * (cost.needed - cost.ideal);
}

void Counters::add(const Counters& other) {
    bytes_to_host_ += other.bytes_to_host_;
    for (const auto& [address, touch] : other.footprint_) footprint_[address].add(touch);
    for (std::size_t index = 0; index < instructions_.size(); ++index) {
        const MemoryInstruction& theirs = other.instructions_[index];
        if (theirs.site != no_site) instructions_[index].site = theirs.site;
        instructions_[index].counts += theirs.counts;
    }
}

LaunchCounts Counters::finish(const Launch& launch) const {
    const Program& program = *launch.program;
    LaunchCounts result{.kernel = program.name,
                        .grid = launch.grid,
                        .block = launch.block,
                        .static_shared_bytes = program.static_shared_bytes,
                        .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                        .longest_path = launch.longest_path,
                        .bytes_to_host = bytes_to_host_};
    for (const MemoryInstruction& instruction : instructions_) result.lines[instruction.site] += instruction.counts;
    for (const Function& function : program.functions) {
        for (const BasicBlock& block : function.blocks) {
            if (launch.block_counts.empty() || launch.block_counts[block.id].runs == 0) continue;
            for (const Tally& tally : block.tallies)
                add_tally(result.lines[tally.site], tally, launch.block_counts[block.id]);
        }
    }
    for (const auto& [site, counts] : result.lines) result.all += counts;
    result.lines.erase(no_site);
    return result;
}

}  // namespace softgpu
