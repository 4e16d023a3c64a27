#include "timing/multiprocessor.hpp"

#include <deque>
#include <map>
#include <numeric>
#include <queue>

namespace softgpu::timing {
namespace {

// A warp may run this many cycles ahead of the others, which saves most turns through the queue of events.
constexpr double lookahead = 40;
// From a block's end until the next one in its place issues an instruction.
constexpr double block_turnaround = 300;
constexpr double barrier_arrival_cycles = 2;
constexpr double barrier_issue_cycles = 3;  // The card's latency for a barrier includes these.
constexpr double issue_cycles = 1.1;        // For each instruction: conflicts among the banks of registers cost some.
constexpr double access_issue_cycles = 4;   // One warp sends no memory instructions more closely than this.
constexpr double stack_frame_cycles = 165;  // A call that saves its registers, and waits to get them back.
constexpr double store_to_load_cycles = 100;
constexpr double guard_delay = 7;  // From a predicate to the branch that reads it.
constexpr double fence_latency_over_read = 1.5;

class Multiprocessor {
public:
    Multiprocessor(const Card& card, const Workload& workload)
        : card_(card),
          workload_(workload),
          memory_(card, workload.traffic, workload.sharers, workload.occupancy.l1_bytes) {
        result_.operation_cycles.resize(workload.assembly.operations.size());
        result_.operation_waits.resize(workload.assembly.operations.size());
    }

    Simulation run() && {
        start_blocks(0);
        while (!events_.empty()) {
            const auto [time, number] = events_.top();
            events_.pop();
            now_ = time;
            advance(warps_[number]);
        }
        result_.cycles = std::max({result_.cycles, memory_.use.idle_at(), 1.0});
        const double charged = std::accumulate(result_.operation_cycles.begin(), result_.operation_cycles.end(), 1e-9);
        for (double& cycles : result_.operation_cycles) cycles *= result_.cycles / charged;
        for (const Scheduler& scheduler : schedulers_) {
            result_.issue_busy += scheduler.issue.busy / schedulers;
            for (unsigned pipe = 0; pipe < pipe_count; ++pipe)
                result_.pipe_busy[pipe] += scheduler.pipes[pipe].busy / schedulers;
        }
        result_.block_start_busy = block_starts_.busy;
        result_.memory = memory_.use;
        return std::move(result_);
    }

private:
    struct Scheduler {
        Queue issue;
        std::array<Queue, pipe_count> pipes;
    };
    struct Value {
        double ready = 0;
        u32 producer = 0;
    };
    struct ResidentWarp;
    struct Phase {  // Of an mbarrier.
        u32 missing = 0;
        double complete = 0;
        std::vector<ResidentWarp*> waiting;
    };
    struct ResidentBlock {
        u32 number = 0;
        u32 live_warps = 0;
        double barrier_complete = 0;
        std::vector<ResidentWarp*> at_barrier;
        std::map<u32, Phase> phases;  // By their ids.
    };
    struct ResidentWarp {
        u32 number = 0;
        const WarpTrace* trace = nullptr;
        ResidentBlock* block = nullptr;
        Scheduler* scheduler = nullptr;
        std::size_t position = 0;  // In trace->blocks.
        std::span<const Operation> operations;
        std::vector<const MemoryRequest*> requests;  // By Operation::slot.
        std::vector<Value> values;
        std::vector<double> loads_done;  // Of this sequence's loads from global memory, the latest first.
        double started = 0;
        double time = 0;
        double writes_done = 0;
        double spill_stores_owed = 0;
        double spill_loads_owed = 0;
        std::deque<double> copy_groups;  // When each group of asynchronous copies is complete; the last is still open.
    };

    // A block starts once there is room for it. Each warp gives up its own room as soon as it ends.
    void start_blocks(double time) {
        for (; next_block_ < workload_.blocks.size(); ++next_block_) {
            const std::vector<WarpTrace>& traces = workload_.blocks[next_block_]->warps;
            if (resident_blocks_ == workload_.occupancy.most_blocks ||
                resident_warps_ + traces.size() > workload_.occupancy.most_warps)
                return;
            const double interval = std::max(card_.block_start_interval, traces.size() * card_.warp_start_interval);
            double start = block_starts_.enter(time, interval);
            ResidentBlock& block =
                blocks_.emplace_back(ResidentBlock{.number = u32(next_block_), .live_warps = u32(traces.size())});
            ++resident_blocks_;
            for (const WarpTrace& trace : traces) {
                for (const u32 phase_id : trace.arrivals) ++block.phases[phase_id].missing;
            }
            for (const WarpTrace& trace : traces) start_warp(block, trace, start += card_.warp_start_interval);
            // The first warps of the blocks, which often have the most work, do not all get the same scheduler.
            if (traces.size() % schedulers == 0) ++warps_started_;
        }
    }

    void start_warp(ResidentBlock& block, const WarpTrace& trace, double time) {
        if (unused_.empty()) {
            unused_.push_back(&warps_.emplace_back(ResidentWarp{.number = u32(warps_.size())}));
            warps_.back().values.resize(workload_.sequences.registers());
        }
        ResidentWarp& warp = *unused_.back();
        unused_.pop_back();
        warp.trace = &trace;
        warp.block = &block;
        warp.scheduler = &schedulers_[warps_started_++ % schedulers];
        warp.position = 0;
        warp.started = warp.time = time;
        warp.copy_groups = {0};
        ++resident_warps_;
        events_.emplace(time, warp.number);
    }

    void end_warp(ResidentWarp& warp) {
        result_.cycles = std::max(result_.cycles, warp.time);
        result_.warp_cycles += warp.time - warp.started;
        --resident_warps_;
        if (--warp.block->live_warps == 0) --resident_blocks_;
        release_barrier(*warp.block);
        unused_.push_back(&warp);
        start_blocks(warp.time + block_turnaround);
    }

    void release_barrier(ResidentBlock& block) {
        if (block.at_barrier.size() < block.live_warps) return;
        const double time = std::max(block.barrier_complete, now_) + card_.barrier_latency - barrier_issue_cycles;
        for (ResidentWarp* warp : block.at_barrier) {
            result_.barrier_cycles += time - warp->time;
            events_.emplace(warp->time = time, warp->number);
        }
        warps_at_barriers_ -= block.at_barrier.size();
        block.at_barrier.clear();
    }

    void load_next_sequence(ResidentWarp& warp) {
        const WarpTrace& trace = *warp.trace;
        const Sequence& sequence = workload_.sequences.at_start_of(std::span(trace.blocks).subspan(warp.position));
        warp.operations = sequence.operations;
        warp.loads_done.clear();
        warp.requests.assign(sequence.slots, nullptr);
        for (const u32 first_slot : sequence.first_slots) {
            const u32 first = warp.position == 0 ? 0 : trace.request_ends[warp.position - 1];
            for (u32 index = first; index < trace.request_ends[warp.position]; ++index)
                warp.requests[first_slot + trace.requests[index].slot] = &trace.requests[index];
            ++warp.position;
        }
    }

    // Runs the warp until it has to wait for long.
    void advance(ResidentWarp& warp) {
        share_ = 1.0 / (resident_warps_ - warps_at_barriers_);
        while (warp.time <= now_ + lookahead) {
            if (warp.operations.empty()) {
                if (warp.position == warp.trace->blocks.size()) return end_warp(warp);
                load_next_sequence(warp);
                continue;
            }
            const Operation& operation = warp.operations.front();
            Value latest{0, operation.id};
            for (const u32 input : operation.inputs) {
                if (warp.values[input].ready > latest.ready) latest = warp.values[input];
            }
            if (operation.kind != Operation::Kind::folded) {
                wait(warp, latest.ready + (operation.kind == Operation::Kind::branch ? guard_delay : 0),
                     latest.producer);
                wait_for_earlier_loads(warp, operation);
                if (operation.is_mbarrier && !pass_mbarrier(warp, operation)) return;
                if (warp.time > now_ + lookahead) break;
                latest = {issue(warp, operation), operation.id};
            }
            for (const u32 output : operation.outputs) warp.values[output] = latest;
            warp.operations = warp.operations.subspan(1);
            if (operation.kind == Operation::Kind::barrier) return arrive(warp);
        }
        events_.emplace(warp.time, warp.number);
    }

    void wait(ResidentWarp& warp, double until, u32 operation) {
        if (until <= warp.time) return;
        result_.operation_cycles[operation] += (until - warp.time) * share_;
        result_.operation_waits[operation] += until - warp.time;
        warp.time = until;
    }

    // The sequence may start more loads together than the machine code does.
    void wait_for_earlier_loads(ResidentWarp& warp, const Operation& operation) {
        const u32 most = operation.compiled.most_in_flight;
        if (most != 0 && most <= warp.loads_done.size()) wait(warp, warp.loads_done[most - 1], operation.id);
    }

    void arrive(ResidentWarp& warp) {
        ResidentBlock& block = *warp.block;
        block.barrier_complete =
            std::max({block.barrier_complete, warp.time, barriers_.enter(now_, barrier_arrival_cycles)});
        block.at_barrier.push_back(&warp);
        ++warps_at_barriers_;
        release_barrier(block);
    }

    static Phase* phase_of(const ResidentWarp& warp, const Operation& operation) {
        const MemoryRequest* request = warp.requests[operation.slot];
        return request != nullptr && request->phase_id != 0 ? &warp.block->phases[request->phase_id] : nullptr;
    }

    // False if the warp must sleep until the last arrival of its phase.
    bool pass_mbarrier(ResidentWarp& warp, const Operation& operation) {
        Phase* phase = operation.kind == Operation::Kind::load ? phase_of(warp, operation) : nullptr;
        if (phase == nullptr) return true;
        if (phase->missing != 0) {
            phase->waiting.push_back(&warp);
            ++warps_at_barriers_;
            return false;
        }
        wait(warp, phase->complete, operation.id);
        return true;
    }

    void arrive_at_mbarrier(const ResidentWarp& warp, const Operation& operation, double time) {
        Phase* phase = phase_of(warp, operation);
        if (phase == nullptr) return;
        if (operation.opcode() == "cp") time = std::max(time, std::ranges::max(warp.copy_groups));
        phase->complete = std::max(phase->complete, time);
        if (--phase->missing != 0) return;
        warps_at_barriers_ -= phase->waiting.size();
        for (const ResidentWarp* waiting : phase->waiting) events_.emplace(now_, waiting->number);
    }

    // Returns when the result is ready.
    double issue(ResidentWarp& warp, const Operation& operation) {
        const Cost& cost = operation.cost;
        double start = std::max(warp.time, warp.scheduler->issue.enter(now_, issue_cycles * cost.instructions));
        for (const Cost::Use& use : cost.uses) {
            if (use.cycles != 0)
                start = std::max(start, warp.scheduler->pipes[std::size_t(use.pipe)].enter(now_, use.cycles));
        }
        MemorySystem::Reply reply{start + (cost.holds_warp ? cost.latency : 0), start + cost.latency};
        if (operation.kind != Operation::Kind::arithmetic) reply = communicate(warp, operation, start);
        if (workload_.spill_loads + workload_.saved_registers != 0)
            reply.accepted = std::max(reply.accepted, spill(warp, operation));
        wait(warp, std::max(start + cost.instructions, reply.accepted), operation.id);
        return reply.done;
    }

    // ptxas does not say where it spills, so the stores and loads are spread evenly. Returns when the warp can go on.
    double spill(ResidentWarp& warp, const Operation& operation) {
        const double saved =
            operation.opcode() == "call" && operation.cost.instructions != 0 ? workload_.saved_registers : 0;
        double accepted = saved != 0 ? warp.time + stack_frame_cycles : 0;
        const auto pay = [&](double& owed, double rate, bool is_store) {
            for (owed += saved + rate * operation.cost.instructions; owed >= 1; --owed) {
                warp.scheduler->issue.enter(now_, 1);
                accepted = std::max(accepted, memory_.spill(is_store, now_));
            }
        };
        pay(warp.spill_stores_owed, workload_.spill_stores, true);
        pay(warp.spill_loads_owed, workload_.spill_loads, false);
        return accepted;
    }

    MemorySystem::Reply communicate(ResidentWarp& warp, const Operation& operation, double start) {
        using enum Operation::Kind;
        MemorySystem::Reply reply{start, start};
        std::deque<double>& groups = warp.copy_groups;
        if (operation.is_access() && warp.requests[operation.slot] != nullptr) {
            const auto scheduler = u32(warp.scheduler - schedulers_.data());
            reply = memory_.serve(operation, *warp.requests[operation.slot],
                                  {*warp.trace, warp.number, warp.block->number, workload_.occupancy.warps_per_block,
                                   scheduler, now_, start});
            if (operation.kind == async_copy) groups.back() = std::max(groups.back(), reply.done);
            if (operation.kind == atomic && operation.is_mbarrier) arrive_at_mbarrier(warp, operation, reply.done);
            // A volatile load comes after the warp's own stores.
            if (operation.kind == load && operation.is_ordered && !operation.is_mbarrier)
                reply.done = std::max(reply.done, warp.writes_done + store_to_load_cycles);
            if (operation.compiled.most_in_flight != 0) {
                std::vector<double>& done = warp.loads_done;
                done.insert(std::ranges::upper_bound(done, reply.done, std::greater()), reply.done);
            }
            reply.accepted = std::max(reply.accepted, start + access_issue_cycles);
            if (operation.kind == store) warp.writes_done = std::max(warp.writes_done, reply.done);
        } else if (operation.kind == shuffle) {
            reply = memory_.shuffle(now_);
            reply.done = std::max(reply.done, start + card_.shuffle_latency);
        } else if (operation.kind == commit_copies) {
            groups.push_back(0);
        } else if (operation.kind == wait_for_copies) {
            if (operation.offset == 0) groups.push_back(0);
            for (; s64(groups.size()) > operation.offset + 1; groups.pop_front())
                reply.accepted = std::max(reply.accepted, groups.front());
        } else if (operation.kind == fence) {
            reply.accepted = operation.skips_l1
                                 ? std::max(start, warp.writes_done) + fence_latency_over_read * card_.l2_latency
                                 : start + card_.shared_latency;
        }
        return reply;
    }

    const Card& card_;
    const Workload& workload_;
    MemorySystem memory_;
    std::array<Scheduler, schedulers> schedulers_;
    Queue block_starts_;
    Queue barriers_;

    std::deque<ResidentBlock> blocks_;
    std::deque<ResidentWarp> warps_;
    std::vector<ResidentWarp*> unused_;
    using Event = std::pair<double, u32>;  // When a warp goes on, and its number.
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    double now_ = 0;
    double share_ = 1;  // The part of the multiprocessor's time that one warp accounts for.

    std::size_t next_block_ = 0;
    u32 resident_blocks_ = 0;
    u32 resident_warps_ = 0;
    u32 warps_at_barriers_ = 0;
    u32 warps_started_ = 0;
    Simulation result_;
};

}  // namespace

Simulation simulate(const Card& card, const Workload& workload) { return Multiprocessor(card, workload).run(); }

}  // namespace softgpu::timing
