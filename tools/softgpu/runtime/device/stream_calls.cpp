// Queueing work, waiting for it, and timing it.
#include <unistd.h>

#include <cmath>
#include <utility>

#include "runtime/device/session.hpp"

namespace softgpu {
namespace {

// The rule of stream capture that an error stands for, and the cure.
std::pair<const char*, const char*> capture_rule(cudaError_t error) {
    switch (error) {
        case cudaErrorStreamCaptureImplicit:
            return {"it uses the default stream, which would have to wait for the stream that is being captured",
                    "Give every launch and copy the captured stream, and use cudaMemcpyAsync and cudaMemsetAsync."};
        case cudaErrorStreamCaptureUnjoined:
            return {"another stream has joined the capture, and its work does not lead back to the first stream",
                    "Record an event at the end of each other stream, and let the first stream wait for it."};
        case cudaErrorStreamCaptureIsolation:
        case cudaErrorStreamCaptureMerge:
            return {"a captured stream waits for an event that is not part of the same capture",
                    "Record the event after cudaStreamBeginCapture, in a stream of this capture."};
        case cudaErrorCapturedEvent:
            return {"its event was recorded during a capture, where it only stands for an edge of the graph",
                    "Record the events that you wait for or time before and after cudaGraphLaunch."};
        case cudaErrorIllegalState:
        case cudaErrorStreamCaptureUnmatched:
        case cudaErrorStreamCaptureWrongThread:
            return {"the beginning and the end of the capture do not match",
                    "Call cudaStreamBeginCapture and cudaStreamEndCapture once each, with one stream and one thread."};
        default:
            return {"a graph cannot hold a wait by the host, an allocation, or the work of the default stream",
                    "Capture a stream from cudaStreamCreate. Allocate before the capture, and synchronize after "
                    "cudaGraphLaunch."};
    }
}

}  // namespace

u32 Session::stream(u64 handle) const {
    const auto found = streams_.find(handle);
    if (!found) throw Refusal{cudaErrorInvalidResourceHandle};
    return *found;
}

u32 Session::stream_for_work(u64 handle, std::string_view kind) {
    if (handle == protocol::check_only) throw Refusal{cudaSuccess};  // The callers have made all their checks by now.
    if (const auto found = streams_.find(handle)) return *found;
    refuse(cudaErrorInvalidResourceHandle, kind, "The call does nothing: its stream does not exist.",
           "Create the stream with cudaStreamCreate, and destroy it only after its last use.");
}

void Session::refuse_capture(cudaError_t error) {
    const auto [rule, cure] = capture_rule(error);
    refuse(error, "invalid-launch", std::string("This call breaks a rule of stream capture: ") + rule + ".", cure);
}

Session::Event& Session::event(u64 handle) {
    const auto found = events_.find(handle);
    if (found == events_.end()) throw Refusal{cudaErrorInvalidResourceHandle};
    return found->second;
}

Ticket Session::enqueue(u32 stream, Streams::Work work) {
    ++jobs_;
    note_host_touches();
    // The host pays for one call, however many nodes a graph has.
    if (!streams_.is_in_graph(stream)) timeline_.spend(run_.card.launch_call_seconds);
    return add_to_stream(stream, [this, job = std::move(work)](const Turn& turn) {
        ++started_jobs_;
        job(turn);
    });
}

Ticket Session::add_to_stream(u32 stream, Streams::Work work) {
    queue_is_independent_ = false;
    if (streams_.waiting() >= longest_queue) streams_.run_oldest();
    return streams_.enqueue(stream, [this, issued_at = timeline_.now(), job = std::move(work)](const Turn& turn) {
        if (is_behind_host_function(turn.after)) finish_host_function();
        timeline_.begin(issued_at, turn.after);
        job(turn);
        timeline_.end(turn.ticket);
    });
}

// Tells the race detector that a job begins.
void Session::start_job(const Turn& turn, Job job) {
    job.stream = turn.ticket.stream;
    job.number = turn.ticket.number;
    if (streams_.is_in_graph(job.stream)) {
        job.cure =
            "The nodes of a graph may run at the same time unless edges lead from one to the other, and so may a graph "
            "and another stream. Add the missing dependency; in a capture, cudaStreamWaitEvent adds one.";
    }
    checks_->races.start_job(std::move(job), turn.after, turn.settled);
}

bool Session::has_ended(const Clock& clock) const { return streams_.has_run(clock) && !is_behind_host_function(clock); }

// Runs one step of the queued work, which does not count as a wait by the host, and never waits long for a host
// function.
void Session::advance() {
    if (host_function_) {
        if (host_.helper().wait(1)) answer_host_function();
    } else if (streams_.waiting() != 0) {
        streams_.run_oldest();
    }
}

// The first query says that queued work is not ready, and the second runs it. So a polling loop ends, but a program
// cannot rely on a single poll.
void Session::wait_for(const Clock& clock, bool only_ask) {
    if (only_ask && !has_ended(clock)) {
        if (!std::exchange(polled_, true)) throw Refusal{cudaErrorNotReady};
        // A host function may be waiting for the thread that asks, so a query must not wait for one.
        if (host_function_ || !host_functions_.empty()) {
            do advance();
            while (!host_function_ && !has_ended(clock));
            if (!has_ended(clock)) throw Refusal{cudaErrorNotReady};
        }
        polled_ = false;
    }
    if (!streams_.has_run(clock)) polled_ = false;
    judge_queue();
    streams_.wait_for(clock);
    if (is_behind_host_function(clock)) finish_host_function();
    timeline_.wait_for(clock);
    pass_on_output();
}

void Session::pass_on_output() {
    host_.print(STDOUT_FILENO, std::exchange(machine_.output, {}));
    host_.print(STDERR_FILENO, std::exchange(machine_.error_output, {}));
}

void Session::record_event(Event& target, u32 in_stream) {
    const auto mark = std::make_shared<Mark>();
    mark->recorded = std::chrono::steady_clock::now();
    mark->jobs = jobs_;
    mark->stream = in_stream;
    add_to_stream(in_stream, [this, mark](const Turn&) {
        --queued_marks_;
        mark->time = timeline_.job_time();
        mark->launches = run_.totals.launches;
    });
    ++queued_marks_;
    mark->clock = streams_.tail_of(in_stream);
    target.mark = mark;
}

Session::Results Session::time_between(const Event& start, const Event& end) {
    if (!start.mark || !end.mark || !start.timed || !end.timed) throw Refusal{cudaErrorInvalidResourceHandle};
    if (!streams_.has_run(start.mark->clock) || !streams_.has_run(end.mark->clock)) {
        run_.findings.add("not-ready", Severity::note,
                          {"cudaEventElapsedTime gives no time, since nothing has waited for the events.",
                           "Call cudaEventSynchronize on the second event first.",
                           {{site_, "here"}}});
        throw Refusal{cudaErrorNotReady};
    }
    run_.totals.timed_launches += end.mark->launches - std::min(start.mark->launches, end.mark->launches);
    // Programs also put events around the host's own code, which is not on the timeline, to compare it with a kernel.
    if (start.mark->jobs == end.mark->jobs && start.mark->stream == end.mark->stream &&
        start.mark->launches == end.mark->launches)
        return {u64(std::chrono::nanoseconds(end.mark->recorded - start.mark->recorded).count())};
    return {u64(std::llround((end.mark->time - start.mark->time) * 1e9))};
}

}  // namespace softgpu
