#include "analysis/cures.hpp"

#include <algorithm>

#include "analysis/code_paths.hpp"

namespace softgpu {
namespace {

using enum AccessKind;

constexpr const char* lost_update_cure =
    "Several threads read this element and write it back, so some updates are lost. If they are meant to share it, use "
    "an atomic operation, such as atomicAdd. If each should have its own, check the index and its bounds.";
constexpr const char* lost_update_between_blocks_cure =
    "Several blocks read this element and write it back. If each thread should have its own element, the index must "
    "depend on blockIdx too. If their values are to be combined, use an atomic operation, such as atomicAdd.";
constexpr const char* missing_barrier_cure =
    "Put __syncthreads() between the two accesses; in a loop, also between one round and the next.";
constexpr const char* indirect_race_cure =
    "Put __syncthreads() between the two accesses. If their function is called more than once, one call and the next "
    "need a barrier between them too.";

Route route(const RaceContext& context, const Record& from, const Record& to) {
    return context.program != nullptr ? route_without_barrier(*context.program, from.site, to.site) : Route::unknown;
}

bool is_signal_or_atomic(const Record& record) { return record.semantics.is_atomic || record.semantics.is_volatile; }

Remedy between_blocks(const Record& one, const Record& other, const RaceContext& context) {
    if (is_signal_or_atomic(one) && is_signal_or_atomic(other)) {
        return {"atomic",
                "An operation such as atomicAdd_block is atomic only among the threads of one block. Between blocks, "
                "leave out _block, or use cuda::thread_scope_device."};
    }
    if (context.block_has_signalled) {
        return {"barrier",
                "A fence and an atomic operation signal only what came before them. Let every thread write and call "
                "__threadfence(), then __syncthreads(), and only then let one thread signal. The other block must see "
                "that signal before it goes on."};
    }
    if (one.kind == update || other.kind == update) {
        return {"launch", one.kind == write || other.kind == write
                              ? "Blocks run in any order, so one block cannot set a value before the others update it. "
                                "Set it before the launch, with cudaMemset or an earlier kernel."
                              : "Blocks run in any order, so others may still be updating this value. Read it in a "
                                "later launch, or use the value that the atomic operation returns."};
    }
    if (one.kind == write && other.kind == write) {
        return {"launch",
                "Two blocks write the same element. If each should have its own, the index is wrong. It must depend "
                "on blockIdx; if it uses counts or offsets from an earlier kernel, check that kernel too. If the "
                "values are to be combined, use an atomic operation or a second launch."};
    }
    return {"launch",
            "Blocks run in any order, and __syncthreads() does not reach another block. If the reader needs the old "
            "value, read from one array and write to another. If it needs the new value, read it in a later launch, "
            "or let one thread do both steps."};
}

// One line reads an element and writes another.
Remedy within_a_line(const Record& one, const Record& other, const RaceContext& context, bool in_shared) {
    const bool in_one_round = one.kind == read && one.moment.warp == other.moment.warp;
    if (!in_one_round && route(context, one, other) == Route::next_round) {
        return {"barrier",
                "Each round of this loop reads what other threads wrote in the round before. Put __syncthreads() "
                "between the rounds, where every thread reaches it."};
    }
    if (in_shared) {
        return {"barrier",
                "This line reads an element while another thread replaces it. Read into a variable, call "
                "__syncthreads(), and then write; or read from one array and write to another."};
    }
    return {"barrier",
            "This line reads an element while another thread replaces it. If it needs the new value, the iterations "
            "depend on each other (a loop-carried dependence), and one thread must do them in order. If it needs the "
            "old value, read from one array and write to another."};
}

Remedy within_a_block(const Record& one, const Record& other, const RaceContext& context, bool in_shared) {
    const auto uses = [&](std::string_view opcode, std::string_view modifier) {
        return context.program != nullptr && has_instruction(*context.program, opcode, modifier);
    };
    if (uses("mbarrier", "init")) return {"barrier", phase_barrier_cure};
    if (one.semantics.is_asynchronous || other.semantics.is_asynchronous) return {"barrier", asynchronous_copy_cure};
    const Route there = route(context, one, other);
    const Route back = route(context, other, one);
    const bool are_alternatives = one.site == other.site || (there == Route::none && back == Route::none);
    if (one.kind != read && other.kind != read && are_alternatives) {
        return {"atomic",
                "Two threads computed the same index. If each should have its own element, check the index, and any "
                "scan or count that it comes from. Only values that are to be combined need an atomic operation."};
    }
    if (one.semantics.is_volatile && other.semantics.is_volatile && one.moment.warp == other.moment.warp) {
        return {"syncwarp",
                "The lanes of a warp do not always run in lockstep, even with volatile. Call __syncwarp() after the "
                "read and again after the write, or use shuffles."};
    }
    if (context.warp_has_synchronised && uses("bar", "warp") && one.moment.warp != other.moment.warp) {
        return {"barrier",
                "These threads are in different warps, and __syncwarp() orders only the lanes of one warp. Use "
                "__syncthreads()."};
    }
    if (one.site == other.site) return within_a_line(one, other, context, in_shared);
    if ((there == Route::none && back == Route::next_round) || (there == Route::next_round && back == Route::none)) {
        return {"barrier",
                "A barrier separates the two accesses within one round of the loop, but a fast thread can start the "
                "next round too soon. Put another __syncthreads() at the end of the loop's body."};
    }
    return {"barrier", there == Route::none && back == Route::none ? indirect_race_cure : missing_barrier_cure};
}

Remedy between_nested_grids(const Record& earlier, const RaceContext& context) {
    if (!context.by_ancestor) {
        return {"event",
                "These two were launched from the device into different streams, so they may run at the same time. "
                "Each block has its own default stream. Give each its own data, or launch both into one stream, or "
                "launch the second into cudaStreamTailLaunch."};
    }
    if (earlier.kind == read) {
        return {"launch",
                "A parent cannot wait for its child. To use the child's results, move that code to a kernel that is "
                "launched into cudaStreamTailLaunch. If the parent needs the old value, read it before the launch, "
                "with __syncthreads() between them if another thread launches."};
    }
    return {"launch",
            "A child sees only what was written before its launch, by the launching thread or by threads that it has "
            "synchronized with. Write first, call __syncthreads(), and then launch. If other blocks write the data, "
            "launch into cudaStreamTailLaunch."};
}

}  // namespace

Remedy remedy_for(const Party& earlier, const Party& later, const RaceContext& context, bool in_shared) {
    if (earlier.job.shares_tree_with(later.job)) return between_nested_grids(earlier.record, context);
    if (&earlier.job != &later.job && (earlier.job.stream == 0 || later.job.stream == 0)) {
        return {"synchronize",
                "Launches and asynchronous copies return at once. Call cudaStreamSynchronize or cudaDeviceSynchronize "
                "before the host touches their memory."};
    }
    if (&earlier.job != &later.job) {
        if (!earlier.job.cure.empty()) return {"event", earlier.job.cure};
        if (!later.job.cure.empty()) return {"event", later.job.cure};
        return {"event",
                "Work in different streams is unordered. Give each stream its own buffer, or put work that shares one "
                "in the same stream, or order it with cudaStreamWaitEvent."};
    }
    if (earlier.record.semantics.through_texture_cache || later.record.semantics.through_texture_cache) {
        return {"launch",
                "The texture cache does not see the writes of the running kernel, not even after a barrier. Read from "
                "one array and write to another, and swap the two between launches."};
    }
    return earlier.record.moment.block != later.record.moment.block
               ? between_blocks(earlier.record, later.record, context)
               : within_a_block(earlier.record, later.record, context, in_shared);
}

bool reads_and_then_writes(const Party& one, const Party& other, const RaceContext& context) {
    const Record& reading = one.record.kind == read ? one.record : other.record;
    const Record& writing = one.record.kind == read ? other.record : one.record;
    return &one.job == &other.job && reading.kind == read && writing.kind == write &&
           !reading.semantics.through_texture_cache &&
           (reading.site == writing.site || route(context, reading, writing) == Route::onward);
}

void settle_cures(Findings& findings) {
    std::vector<Site> racing_reads;
    for (Finding& finding : findings.list()) {
        std::optional<Race>& race = finding.wording.race;
        if (!race || finding.severity != Severity::error) continue;
        for (const Race::Side& side : race->sides) {
            if (side.kind == read) racing_reads.push_back(side.site);
            if (side.kind != write || !race->reads_and_then_writes || !findings.has_rival_writers(side.site)) continue;
            race->missing = "atomic";
            finding.wording.cure = race->in_one_block ? lost_update_cure : lost_update_between_blocks_cure;
        }
    }
    const bool has_bad_barrier =
        std::ranges::count(findings.list(), std::string_view("barrier-divergence"), &Finding::kind) != 0;
    const auto has_bad_index = [&](const Race::Side& side) {
        return std::ranges::any_of(findings.list(), [&](const Finding& other) {
            const std::vector<Mention>& lines = other.wording.locations;
            return other.kind == "out-of-bounds" && !lines.empty() && lines.front().site == side.site;
        });
    };
    for (Finding& finding : findings.list()) {
        const auto defer = [&](const char* cure) {
            finding.wording.cure = cure;
            finding.is_consequence = true;
        };
        if (finding.wording.race && std::ranges::any_of(finding.wording.race->sides, has_bad_index))
            defer("First repair the index that is out of bounds: this race may follow from it.");
        if (has_bad_barrier && finding.wording.race && finding.wording.race->in_one_block)
            defer("First repair the barrier that not all threads reach: this race may follow from it.");
        const bool follows_race = finding.kind == "uninitialized-read" &&
                                  std::ranges::count(racing_reads, finding.wording.locations.front().site) != 0;
        if (follows_race) defer("Repair the race on this line first: the read may just come too early.");
    }
    std::vector<Finding>& list = findings.list();
    // A barrier that is missing in a caller also lets two calls of a function overlap. The caller's lines show it best.
    const auto cure_of = [](const Finding& finding) -> std::string_view { return finding.wording.cure; };
    const auto indirect = std::ranges::find(list, indirect_race_cure, cure_of);
    const auto direct = std::ranges::find(indirect, list.end(), missing_barrier_cure, cure_of);
    if (direct != list.end()) std::rotate(indirect, direct, direct + 1);
    std::stable_partition(list.begin(), list.end(), [](const Finding& finding) { return !finding.is_consequence; });
}

}  // namespace softgpu
