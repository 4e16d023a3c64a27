#include "timing/sequence.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace softgpu::timing {
namespace {

constexpr u32 unroll_factor = 4;
constexpr std::size_t scheduling_window = 512;  // Instructions move no further than this.
// Beyond those that a sequence reads: the stack pointer, and values that only later code needs.
constexpr int registers_for_other_values = 3;
constexpr int fewest_free_registers = 6;

// A register that is written several times gets a spare one for all values but the last, so that the copies of an
// unrolled loop can overlap.
void rename_registers(std::vector<Operation>& operations, u32 first_spare, u32 spares) {
    std::map<u32, u32> writes_left;
    for (const Operation& operation : operations) {
        for (const u32 output : operation.outputs) ++writes_left[output];
    }
    std::map<u32, u32> names;
    u32 used = 0;
    for (Operation& operation : operations) {
        for (u32& input : operation.inputs) input = names.try_emplace(input, input).first->second;
        for (u32& output : operation.outputs) {
            const u32 original = output;
            if (--writes_left[original] != 0 && used < spares) output = first_spare + used++;
            names[original] = output;
        }
    }
}

// Whether the assembler must keep `later` after `earlier`, since they may touch the same memory.
bool may_conflict(const Operation& earlier, const Operation& later) {
    using enum Operation::Kind;
    if (!earlier.is_access() || !later.is_access()) return true;
    if (earlier.is_constant || later.is_constant) return false;
    const auto generic = ptx::Space::generic;
    if (earlier.space != later.space && earlier.space != generic && later.space != generic) return false;
    if (earlier.is_ordered && later.is_ordered) return true;
    if (earlier.kind == load && later.kind == load) return false;
    const bool same_base = earlier.has_base && later.has_base && earlier.inputs.numbers[0] == later.inputs.numbers[0];
    return !same_base || (earlier.offset < later.offset + later.bytes && later.offset < earlier.offset + earlier.bytes);
}

// List scheduling: of the operations whose inputs are ready, takes the one with the longest chain behind it. An
// operation moves ahead of the source's order only while there are registers for its result.
class ListScheduler {
public:
    ListScheduler(std::span<Operation> operations, const Card& card, int registers)
        : operations_(operations), nodes_(operations.size()), free_registers_(registers) {
        for (std::size_t index = 0; index < nodes_.size(); ++index) {
            const Operation& operation = operations[index];
            const bool is_near = operation.space == ptx::Space::shared || operation.space == ptx::Space::constant;
            nodes_[index].latency = operation.kind == Operation::Kind::shuffle ? card.shuffle_latency
                                    : !operation.is_access()                   ? operation.cost.latency
                                    : is_near                                  ? card.shared_latency
                                                                               : card.l2_latency;
        }
        find_dependences();
        find_values();
        for (std::size_t index = nodes_.size(); index-- > 0;) {
            for (const Edge edge : nodes_[index].followers)
                nodes_[index].height = std::max(nodes_[index].height, edge.delay + nodes_[edge.to].height);
        }
    }

    void reorder() {
        std::vector<u32> candidates;
        for (u32 index = 0; index < nodes_.size(); ++index) {
            if (nodes_[index].waits_for == 0) candidates.push_back(index);
        }
        std::vector<Operation> ordered;
        while (!candidates.empty()) {
            const auto best = std::ranges::min_element(candidates, {}, [&](u32 index) { return rank(index); });
            const u32 chosen = *best;
            candidates.erase(best);
            ordered.push_back(operations_[chosen]);
            issue(chosen, candidates);
        }
        std::ranges::copy(ordered, operations_.begin());
    }

private:
    struct Edge {
        u32 to;
        float delay;
    };
    struct Node {
        std::vector<Edge> followers;
        std::vector<u32> values_read;
        int registers_written = 0;
        u32 waits_for = 0;
        float latency = 0;
        float height = 0;
        float ready = 0;
        bool is_issued = false;
    };
    struct Value {
        int registers = 0;  // That become free after its last read.
        u32 reads_left = 0;
    };

    void link(u32 from, u32 to, float delay) {
        nodes_[from].followers.push_back({to, delay});
        ++nodes_[to].waits_for;
    }

    void find_dependences() {
        std::map<u32, u32> writers;
        std::map<u32, std::vector<u32>> users;  // Since the latest write.
        std::vector<u32> with_effects;
        std::optional<u32> boundary;  // Nothing moves across a branch, a barrier or a call.
        for (u32 index = 0; index < nodes_.size(); ++index) {
            const Operation& operation = operations_[index];
            for (const u32 input : operation.inputs) {
                users[input].push_back(index);
                const auto writer = writers.find(input);
                if (writer != writers.end()) link(writer->second, index, nodes_[writer->second].latency);
            }
            for (const u32 output : operation.outputs) {
                for (const u32 user : users[output]) {
                    if (user != index) link(user, index, 0);
                }
                users[output] = {writers[output] = index};
            }
            if (boundary) link(*boundary, index, 0);
            if (operation.cost.holds_warp || operation.kind >= Operation::Kind::barrier) {
                for (u32 earlier = boundary.value_or(0); earlier < index; ++earlier) link(earlier, index, 0);
                boundary = index;
                with_effects.clear();
            } else if (operation.kind >= Operation::Kind::load) {
                for (const u32 earlier : with_effects) {
                    if (may_conflict(operations_[earlier], operation)) link(earlier, index, 0);
                }
                with_effects.push_back(index);
            }
        }
    }

    // Values from earlier code hold their registers throughout, unless the sequence gives them a new value.
    void find_values() {
        std::map<u32, u32> value_in;  // By register.
        std::set<u32> written;
        for (const Operation& operation : operations_)
            written.insert(operation.outputs.begin(), operation.outputs.end());
        int taken = 0;
        for (u32 index = 0; index < nodes_.size(); ++index) {
            const Operation& operation = operations_[index];
            for (const u32 input : operation.inputs) {
                const auto [entry, is_earlier] = value_in.try_emplace(input, values_.size());
                if (is_earlier) {
                    values_.push_back({written.contains(input) ? 1 : 0});
                    ++taken;
                }
                ++values_[entry->second].reads_left;
                nodes_[index].values_read.push_back(entry->second);
            }
            const int each = operation.output_words;
            for (const u32 output : operation.outputs) {
                value_in[output] = values_.size();
                values_.push_back({each});
                nodes_[index].registers_written += each;
            }
        }
        free_registers_ = std::max(fewest_free_registers, free_registers_ - taken);
    }

    int registers_needed(const Node& node) const {
        int needed = node.registers_written;
        for (const u32 value : node.values_read)
            needed -= values_[value].reads_left == 1 ? values_[value].registers : 0;
        return needed;
    }

    // The least goes first.
    std::tuple<bool, float, float, u32> rank(u32 index) const {
        const Node& node = nodes_[index];
        const bool is_folded = operations_[index].kind == Operation::Kind::folded;
        if (index != next_in_source_ && registers_needed(node) > std::max(0, free_registers_))
            return {true, 0, 0, index};
        return {false, is_folded ? -1 : std::max(node.ready, time_), -node.height, index};
    }

    void issue(u32 index, std::vector<u32>& candidates) {
        Node& node = nodes_[index];
        float start = node.ready;
        if (operations_[index].kind != Operation::Kind::folded) {
            start = std::max(start, time_);
            time_ = start + operations_[index].cost.instructions;
        }
        for (const u32 value : node.values_read) {
            if (--values_[value].reads_left == 0) free_registers_ += values_[value].registers;
        }
        free_registers_ -= node.registers_written;
        for (const Edge edge : node.followers) {
            Node& follower = nodes_[edge.to];
            follower.ready = std::max(follower.ready, start + edge.delay);
            if (--follower.waits_for == 0) candidates.push_back(edge.to);
        }
        node.is_issued = true;
        while (next_in_source_ < nodes_.size() && nodes_[next_in_source_].is_issued) ++next_in_source_;
    }

    std::span<Operation> operations_;
    std::vector<Node> nodes_;
    std::vector<Value> values_;
    int free_registers_;
    u32 next_in_source_ = 0;
    float time_ = 0;
};

// What an unrolled loop needs only in its last copy: the test, and the steps of its counter and pointers.
void drop_loop_control(std::span<Operation> copy) {
    const u32 predicate = copy.back().inputs.numbers[0];
    for (Operation& operation : copy) {
        const bool is_test = operation.outputs.count != 0 && operation.outputs.numbers[0] == predicate;
        if (is_test || operation.kind == Operation::Kind::branch || adds_constant(operation)) operation.fold();
    }
}

}  // namespace

Sequences::Sequences(const Assembly& assembly, const Card& card, const Resources& resources)
    : assembly_(assembly), card_(card), resources_(resources) {}

const Sequence& Sequences::at_start_of(std::span<const u32> blocks) {
    u64 hash = blocks[0] + 1;
    std::size_t length = 1;
    for (u32 copies = 1; length < blocks.size(); ++length) {
        const AssembledBlock& block = assembly_.blocks[blocks[length - 1]];
        const bool repeats = block.unrolls_to == blocks[length] && copies++ < unroll_factor;
        if (!repeats && !(block.runs_on && blocks[length] > blocks[length - 1])) break;
        hash = hash * 0x9E3779B97F4A7C15 + blocks[length];
    }
    const auto [entry, is_new] = known_.try_emplace(hash);
    if (is_new) entry->second = join(blocks.first(length));
    return entry->second;
}

Sequence Sequences::join(std::span<const u32> blocks) const {
    Sequence sequence;
    std::vector<Operation>& operations = sequence.operations;
    const auto spend = [&](float instructions, float cycles) {
        if (operations.empty() || instructions + cycles == 0) return;
        Operation filler{.kind = Operation::Kind::arithmetic,
                         .cost = {.instructions = instructions, .latency = cycles, .holds_warp = cycles != 0},
                         .id = operations.back().id,
                         .block = operations.back().block,
                         .statement = operations.back().statement};
        operations.push_back(filler);
    };
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        const AssembledBlock& block = assembly_.blocks[blocks[index]];
        const std::size_t start = operations.size();
        sequence.first_slots.push_back(sequence.slots);
        for (const Operation& operation : block.operations) operations.emplace_back(operation).slot += sequence.slots;
        sequence.slots += block.accesses;
        if (index + 1 == blocks.size()) {
            spend(0, block.jumps ? taken_branch_cycles : 0);
        } else if (blocks[index + 1] <= blocks[index]) {
            drop_loop_control(std::span(operations).subspan(start));
        } else {
            float skipped = 0;
            for (u32 other = blocks[index] + 1; other < blocks[index + 1]; ++other)
                skipped += assembly_.blocks[other].is_guarded ? assembly_.blocks[other].instructions : 0;
            spend(skipped, 0);
        }
    }
    for (Operation& operation : operations) {
        if (operation.kind != Operation::Kind::load) continue;
        const auto compiled = resources_.loads.find(operation.statement.source->line);
        if (compiled != resources_.loads.end()) operation.compiled = compiled->second;
    }
    rename_registers(operations, assembly_.registers, spare_registers);
    for (std::size_t start = 0; start < operations.size(); start += scheduling_window) {
        const std::size_t count = std::min(scheduling_window, operations.size() - start);
        ListScheduler(std::span(operations).subspan(start, count), card_,
                      int(resources_.registers) - registers_for_other_values)
            .reorder();
    }
    std::erase_if(operations, [](const Operation& operation) {
        return operation.kind == Operation::Kind::folded && operation.outputs.count == 0;
    });
    return sequence;
}

}  // namespace softgpu::timing
