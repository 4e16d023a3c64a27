// Most blocks of a launch make exactly the same accesses to shared memory. This trie holds sequences of accesses, each
// from one barrier on, that have been checked and had no race. A block that follows one needs no second check.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "analysis/history.hpp"

namespace softgpu {

class AccessTrie {
public:
    void go_to_root() { current_ = root; }

    // Moves to the next node, if this access has been seen before at this point of the sequence.
    bool follow(unsigned warp, const Instruction& instruction, const Access& access) {
        for (u32 child = nodes_[current_].first_child; child != none; child = nodes_[child].next_sibling) {
            Node& node = nodes_[child];
            if (node.instruction == &instruction && node.warp == warp && node.region == access.region &&
                node.kind == access.kind &&
                (access.halves ? node.halves == access.halves : node.offsets.matches(access, rows_))) {
                node.uncounted += access.repeated ? 0 : 1;
                current_ = child;
                return true;
            }
        }
        return false;
    }

    // Adds an access that has been checked, and takes that step. False if there is no room.
    bool extend(unsigned warp, const Instruction& instruction, const Access& access) {
        if (nodes_.size() == most_nodes || nodes_[current_].children == most_children) return false;
        Node node{.instruction = &instruction,
                  .region = access.region,
                  .halves = access.halves,
                  .warp = u8(warp),
                  .kind = access.kind,
                  .parent = current_};
        node.offsets.pack(access, rows_);
        ++nodes_[current_].children;
        node.next_sibling = std::exchange(nodes_[current_].first_child, nodes_.size());
        current_ = nodes_.size();
        nodes_.push_back(node);
        return true;
    }

    // Calls visit(warp, instruction, access) for each step since the root, in order.
    template <class Visit>
    void for_each_step(Visit visit) const {
        std::vector<u32> path;
        for (u32 index = current_; index != root; index = nodes_[index].parent) path.push_back(index);
        for (; !path.empty(); path.pop_back()) {
            const Node& node = nodes_[path.back()];
            visit(node.warp, *node.instruction, access_of(node));
        }
    }

    // Calls visit(instruction, access, times) for the accesses that follow() has let pass.
    template <class Visit>
    void for_each_uncounted(Visit visit) const {
        for (const Node& node : nodes_) {
            if (node.uncounted != 0) visit(*node.instruction, access_of(node), node.uncounted);
        }
    }

private:
    // The limits keep the cost low for kernels whose addresses depend on the data, and so never repeat.
    static constexpr std::size_t most_nodes = 1 << 14;
    static constexpr u8 most_children = 16;
    static constexpr u32 root = 0;
    static constexpr u32 none = 0;  // The root is nobody's child.

    struct Node {
        const Instruction* instruction = nullptr;
        Region* region = nullptr;
        PackedOffsets offsets;
        std::optional<HalfWarps> halves;  // Quicker to compare.
        u8 warp = 0;
        AccessKind kind = AccessKind::read;
        u8 children = 0;
        u32 parent = root;
        u32 first_child = none;
        u32 next_sibling = none;
        u64 uncounted = 0;
    };

    Access access_of(const Node& node) const {
        Access access{.region = node.region, .kind = node.kind};
        node.offsets.unpack(access, rows_);
        return access;
    }

    std::vector<Node> nodes_{Node{}};
    std::vector<Row<u32>> rows_;
    u32 current_ = root;
};

}  // namespace softgpu
