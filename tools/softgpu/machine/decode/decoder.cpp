// The decoder's walk through a function, and the instructions that end blocks.
#include "machine/decode/decoder.hpp"

#include <algorithm>
#include <utility>

#include "machine/decode/basic.hpp"
#include "machine/decode/linker.hpp"
#include "machine/decode/opcodes.hpp"

namespace softgpu {

using End = BasicBlock::End;

Decoder::Decoder(Linker& linker, const ptx::Function& source, Function& function)
    : linker_(linker),
      source_(source),
      function_(function),
      register_count_(source.registers.size()),
      carry_(temporary(4)) {}

u32 Decoder::decode() {
    current_ = new_block();
    place_variables();
    for (const ptx::Instruction& statement : source_.body) {
        for (const u32 target : statement.targets) {
            if (!block_at_.contains(target)) block_at_[target] = new_block();
        }
    }
    for (u32 index = 0; index <= source_.body.size(); ++index) {
        if (const auto labelled = block_at_.find(index); labelled != block_at_.end()) {
            end_block(End::jump, {labelled->second});
            current_ = labelled->second;
        }
        if (index == source_.body.size()) break;
        statement_ = &source_.body[index];
        decode_statement();
    }
    decode_return();
    return register_count_;
}

u32 Decoder::new_block() {
    function_.blocks.emplace_back().end = End::exit;
    return function_.blocks.size() - 1;
}

// Whatever is emitted next goes to a new block, which is unreachable unless the caller sees to it.
void Decoder::end_block(End end, std::vector<u32> successors, std::initializer_list<Operand> inputs) {
    block().end = end;
    block().successors = std::move(successors);
    block().control.line = line_;
    block().control.operand_count = inputs.size();
    std::ranges::copy(inputs, block().control.operands.begin());
    current_ = new_block();
}

void Decoder::end_and_continue(End end, std::initializer_list<Operand> inputs) {
    end_block(end, {u32(function_.blocks.size())}, inputs);
}

void Decoder::end_with_collective(Handler run) {
    block().control.run = run;
    end_and_continue(End::collective);
}

bool Decoder::wait_for_whole_warp(Handler run) {
    if (whole_warp_block_ == current_) return false;
    const Statement statement = block().statements.back();
    block().statements.pop_back();
    copy(fixed::members, constant(all_lanes));
    block().needs_whole_warp = true;
    end_with_collective(run);
    block().statements.push_back(statement);
    whole_warp_block_ = current_;
    return true;
}

void Decoder::end_with_barrier(BarrierKind kind, Operand number, Operand threads) {
    kind.is_syncthreads = kind.waits && linker_.value_of(number) == 0U && linker_.value_of(threads) == 0U;
    block().barrier = kind;
    end_and_continue(End::barrier, {number, threads});
}

void Decoder::branch(const ptx::Operand& guard, u32 if_true, u32 if_false) {
    const Operand condition = frame_register(guard);
    if (condition.width != 0) reject();
    if (guard.negated) std::swap(if_true, if_false);
    end_block(End::branch, {if_false, if_true}, {condition});
}

void Decoder::decode_statement() {
    const Site previous = std::exchange(line_, linker_.module.line(statement_->location)).site;
    // Under -G, what is inlined from a library does not say where from: that is the user's latest line.
    if (line_.site == no_site && !linker_.program.optimised) line_.site = previous;
    taken_.assign(statement_->modifiers.size(), false);
    tally_ = {current_, block().tallies.size()};
    block().tallies.push_back({.site = line_.site, .in_cub = line_.in_cub});
    std::optional<u32> after;
    try {
        if (statement_->guard) {
            block().statements.push_back({.source = statement_, .site = line_.site, .is_guard = true});
            after = new_block();
            const bool is_branch = opcode() == "bra" && statement_->targets.size() == 1;
            branch(*statement_->guard, is_branch ? block_at_[statement_->targets[0]] : *after + 1, *after);
            if (is_branch) tally(Tally::Kind::branch);
        }
        block().statements.push_back({.source = statement_, .site = line_.site});
        decode_unguarded();
        if (std::ranges::find(taken_, false) != taken_.end()) reject();
    } catch (const Unsupported& missing) {
        // Only a program that reaches the instruction is stopped.
        emit(basic::unsupported, {}, {}).immediate = linker_.program.missing.size();
        linker_.program.missing.emplace_back(missing.what());
    }
    if (after) {
        end_block(End::jump, {*after});
        current_ = *after;
    }
}

void Decoder::decode_unguarded() {
    if (opcode() == "bra" || opcode() == "brx") {
        take("uni");
        std::vector<u32> targets;
        for (const u32 target : statement_->targets) targets.push_back(block_at_[target]);
        if (take("idx")) return end_block(End::table, targets, {source(0, ptx::u32)});
        end_block(End::jump, {targets.front()});
    } else if (opcode() == "ret") {
        take("uni");
        decode_return();
    } else if (opcode() == "exit") {
        end_block(End::exit, {});
    } else if (opcode() == "call") {
        take("uni");
        decode_call();
    } else if (const Opcode* known = find_opcode(*statement_)) {
        tally(known->counted_as);
        known->decode(*this);
    } else {
        reject();
    }
}

void Decoder::decode_return() {
    block().arguments = pieces_of(source_.results);
    end_block(in_kernel() ? End::exit : End::leave, {});
}

// call (results), target, (arguments), prototype
void Decoder::decode_call() {
    const auto list_at = [&](std::size_t index) {
        return index < operand_count() && operand(index).kind == ptx::Operand::Kind::list ? &operand(index) : nullptr;
    };
    const std::size_t at = list_at(0) != nullptr ? 1 : 0;
    const ptx::Operand& target = operand(at);
    std::vector<Operand> results = pieces_of(list_at(0));
    std::vector<Operand> arguments = pieces_of(list_at(at + 1));

    if (target.kind == ptx::Operand::Kind::reg) {
        linker_.note_indirect_call();
        const Operand pointer = source(target, ptx::u64);
        end_and_continue(End::jump);
        block().results = std::move(results);
        block().arguments = std::move(arguments);
        return end_and_continue(End::call, {pointer});
    }
    const ptx::Function* callee = linker_.module.function(target.name);
    if (callee == nullptr || callee->is_kernel) reject();
    if (!callee->defined) return decode_builtin(*this, target.name, results, arguments);
    block().callee = linker_.function(*callee);
    block().results = std::move(results);
    block().arguments = std::move(arguments);
    end_and_continue(End::call);
}

Instruction& Decoder::emit(Handler run, std::span<const Operand> outputs, std::span<const Operand> inputs) {
    if (outputs.size() + inputs.size() > Instruction{}.operands.size()) reject();
    Instruction& instruction = block().body.emplace_back();
    instruction.run = run;
    instruction.line = line_;
    instruction.output_count = outputs.size();
    instruction.operand_count = outputs.size() + inputs.size();
    std::ranges::copy(inputs, std::ranges::copy(outputs, instruction.operands.begin()).out);
    return instruction;
}

Operand Decoder::compute(Operation operation, std::initializer_list<Operand> inputs) {
    if (operation.run == nullptr) reject();
    const Operand result = temporary(operation.width);
    Instruction& instruction = emit(operation.run, {&result, 1}, inputs);
    instruction.poison_rule = operation.poison_rule;
    instruction.step = operation.step;
    instruction.is_pure = inputs.size() != 0;  // The others read the clock, or ask which lanes are active.
    return result;
}

void Decoder::copy(Operand to, Operand from) {
    if (to.width != from.width) reject();
    emit(basic::move(to.width).run, {&to, 1}, {&from, 1}).is_pure = true;
}

void Decoder::tally(Tally::Kind kind, u16 operations) {
    // Other instructions count even for lanes whose guard is false. A trigger counts only where it fires.
    if (kind == Tally::Kind::trigger) {
        function_.blocks[tally_.first].tallies.pop_back();
        tally_ = {current_, block().tallies.size()};
        block().tallies.emplace_back();
    }
    function_.blocks[tally_.first].tallies[tally_.second] = {line_.site, kind, operations, line_.in_cub};
}

void Decoder::mark_access(Instruction& instruction) {
    block().statements.back().access_index = instruction.access_index = linker_.program.access_count++;
}

s64 Decoder::keep(const MatrixPlaces& places) {
    std::vector<MatrixPlaces>& kept = linker_.program.matrix_places;
    if (std::ranges::find(kept, places) == kept.end()) kept.push_back(places);
    return std::ranges::find(kept, places) - kept.begin();
}

void Decoder::describe_part(std::string_view opcode, std::vector<std::string_view> modifiers,
                            std::vector<ptx::Operand> operands) {
    if (block().statements.back().source == statement_) block().statements.pop_back();
    ptx::Instruction& part = linker_.program.parts.emplace_back();
    part.opcode = opcode;
    part.line = statement_->line;
    part.modifiers = std::move(modifiers);
    part.operands = std::move(operands);
    block().statements.push_back({.source = &part, .site = line_.site});
}

void Decoder::note_cooperation() { linker_.program.blocks_are_independent = false; }

void Decoder::note_runtime_call() {
    note_cooperation();
    linker_.program.calls_runtime = true;
}

}  // namespace softgpu
