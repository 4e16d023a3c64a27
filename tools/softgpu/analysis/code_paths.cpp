#include "analysis/code_paths.hpp"

#include <algorithm>
#include <vector>

namespace softgpu {
namespace {

using End = BasicBlock::End;

// A block's number, and a place among its instructions.
using Position = std::pair<u32, std::size_t>;

// The line's first access to memory in each block. Without the optimiser, an atomic operation is a call.
std::vector<Position> find_accesses(const Function& function, Site site) {
    std::vector<Position> accesses;
    for (u32 index = 0; index < function.blocks.size(); ++index) {
        const BasicBlock& block = function.blocks[index];
        const auto access = std::ranges::find_if(
            block.code, [&](const Instruction& each) { return each.access_index != 0 && each.line.site == site; });
        if (access != block.code.end() || (block.end == End::call && block.control.line.site == site))
            accesses.emplace_back(index, access - block.code.begin());
    }
    return accesses;
}

// Library functions such as thread_block::sync hold their barrier a few calls down.
bool ends_with_barrier(const BasicBlock& block, int depth = 5) {
    if (block.end == End::barrier) return true;
    return block.end == End::call && block.callee != nullptr && depth > 0 &&
           std::ranges::any_of(block.callee->blocks,
                               [&](const BasicBlock& inner) { return ends_with_barrier(inner, depth - 1); });
}

bool leads_to(const Function& function, u32 from, u32 to) {
    std::vector<bool> reached(function.blocks.size());
    for (std::vector<u32> open{from}; !open.empty();) {
        const BasicBlock& block = function.blocks[open.back()];
        open.pop_back();
        if (ends_with_barrier(block)) continue;
        for (const u32 next : block.successors) {
            if (!reached[next]) open.push_back(next);
            reached[next] = true;
        }
    }
    return reached[to];
}

}  // namespace

Route route_without_barrier(const Program& program, Site from, Site to) {
    for (const Function& function : program.functions) {
        std::vector<Position> starts = find_accesses(function, from);
        std::vector<Position> ends = find_accesses(function, to);
        if (starts.empty() || ends.empty()) continue;
        if (from == to) starts = ends = std::vector{starts.front()};
        // A line may call a function that has a barrier, and access memory after it. So every pair is tried.
        Route route = Route::none;
        for (const Position& start : starts) {
            for (const Position& end : ends) {
                if (start.first == end.first && start < end) return Route::onward;
                if (!leads_to(function, start.first, end.first)) continue;
                if (start < end) return Route::onward;
                route = Route::next_round;
            }
        }
        return route;
    }
    return Route::unknown;
}

bool has_instruction(const Program& program, std::string_view opcode, std::string_view modifier) {
    const auto matches = [&](const ptx::Instruction& each) {
        return each.opcode == opcode && std::ranges::count(each.modifiers, modifier) != 0;
    };
    return std::ranges::any_of(program.functions, [&](const Function& function) {
        return std::ranges::any_of(function.source->body, matches);
    });
}

bool calls_through_pointer(const Function& function, Site site) {
    return std::ranges::any_of(function.blocks, [&](const BasicBlock& block) {
        return block.end == End::call && block.callee == nullptr && block.control.line.site == site;
    });
}

}  // namespace softgpu
