#include "runtime/device/streams.hpp"

#include <algorithm>

namespace softgpu {
namespace {

// Handles 0 and 1 are the runtime's names for the default stream.
constexpr u64 last_default_handle = 1;
constexpr u64 first_handle = 0x1000;

void join(Clock& clock, const Clock& other) {
    clock.resize(std::max(clock.size(), other.size()));
    for (std::size_t stream = 0; stream < other.size(); ++stream)
        clock[stream] = std::max(clock[stream], other[stream]);
}

void advance(Clock& clock, Ticket ticket) {
    clock.resize(std::max<std::size_t>(clock.size(), ticket.stream + 1));
    clock[ticket.stream] = ticket.number;
}

bool covers(const Clock& clock, const Clock& other) {
    for (u32 stream = 0; stream < other.size(); ++stream) {
        if (other[stream] != 0 && !Ticket{stream, other[stream]}.is_in(clock)) return false;
    }
    return true;
}

}  // namespace

Streams::Streams() : streams_(2), host_(2) {}

// A destroyed stream's place is used again once the host has seen its work end, which keeps clocks short.
u64 Streams::create(protocol::StreamKind kind, int priority) {
    auto stream =
        std::ranges::find_if(streams_, [&](const Stream& old) { return !old.exists && covers(host_, old.clock); });
    if (stream == streams_.end()) stream = streams_.emplace(stream);
    stream->kind = kind;
    stream->priority = priority;
    stream->id = ++created_;
    stream->exists = true;
    only_default_ = false;
    return first_handle + (stream - streams_.begin());
}

protocol::Results Streams::describe(u32 stream) const {
    return {u64(streams_[stream].kind), u64(streams_[stream].priority), streams_[stream].id};
}

std::optional<u32> Streams::find(u64 handle) const {
    if (handle <= last_default_handle) return default_stream;
    const u64 stream = handle - first_handle;
    return stream > default_stream && stream < streams_.size() && streams_[stream].exists ? std::optional<u32>(stream)
                                                                                          : std::nullopt;
}

Clock Streams::tail_of(u32 stream) const {
    Clock clock = streams_[stream].clock;
    if (stream != default_stream) return clock;
    for (const Stream& other : streams_) {
        if (other.is_blocking()) join(clock, other.clock);
    }
    return clock;
}

Clock Streams::tail() const {
    Clock clock;
    for (const Stream& stream : streams_) join(clock, stream.clock);
    return clock;
}

Ticket Streams::enqueue(u32 stream, Work work) {
    Clock after = tail_of(stream);
    if (streams_[stream].is_blocking()) join(after, streams_[default_stream].clock);
    join(after, host_);
    const Ticket ticket{stream, (stream < after.size() ? after[stream] : 0) + 1};
    advance(streams_[stream].clock = after, ticket);
    queue_.push_back({ticket, std::move(after), host_, std::move(work)});
    return ticket;
}

void Streams::run_on_host(const Work& work) {
    const Queued job{{host, host_[host] + 1}, host_, host_, work};
    only_default_ = false;
    advance(host_, job.ticket);
    run(job, queue_.empty(), true);
}

void Streams::order_after(u32 stream, const Clock& clock) { join(streams_[stream].clock, clock); }

void Streams::run(const Queued& job, bool oldest, bool awaited) {
    // If the host waits for the job, then all that it issues later follows the job too.
    const bool alone = only_default_ || (awaited && is_ordered_with_all(job));
    // Later jobs were issued later, so they are ordered after at least what the host knew when it issued this one.
    const bool settled = alone || (oldest && covers(job.host_knew, ran_));
    advance(ran_, job.ticket);
    job.work({job.ticket, job.after, settled, alone, awaited});
}

void Streams::wait_for(const Clock& clock) {
    for (std::size_t position = 0; position < queue_.size();) {
        if (!queue_[position].ticket.is_in(clock)) {
            ++position;
            continue;
        }
        const Queued job = std::move(queue_[position]);
        queue_.erase(queue_.begin() + std::ptrdiff_t(position));
        run(job, position == 0, true);
    }
    join(host_, clock);
}

void Streams::run_oldest() {
    const Queued job = std::move(queue_.front());
    queue_.pop_front();
    run(job, true, false);
}

bool Streams::is_ordered_with(const Turn& turn, Ticket other) const {
    const auto is_that_job_and_follows = [&](const Queued& job) {
        return job.ticket.stream == other.stream && job.ticket.number == other.number && turn.ticket.is_in(job.after);
    };
    return other.is_in(turn.after) || std::ranges::any_of(queue_, is_that_job_and_follows);
}

bool Streams::is_ordered_with_all(const Queued& job) const {
    return covers(job.after, ran_) &&
           std::ranges::all_of(queue_, [&](const Queued& other) { return job.ticket.is_in(other.after); });
}

bool Streams::queue_follows_all_that_ran() const {
    return std::ranges::all_of(queue_, [&](const Queued& job) { return covers(job.after, ran_); });
}

void Streams::tell_host(const Clock& clock) { join(host_, clock); }

bool Streams::has_run(const Clock& clock) const { return covers(ran_, clock); }

void Streams::abandon() {
    queue_.clear();
    join(host_, tail());
    ran_ = host_;
}

}  // namespace softgpu
