// Streams and events. Work is queued and runs only when the host waits for it, and then only the work that the wait
// covers: a program that forgets to synchronize sees old data, as it may on a GPU.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "machine/lanes.hpp"
#include "runtime/protocol.hpp"

namespace softgpu {

// A vector clock: for each stream, how many of its jobs are ordered before this point. Stream 0 stands for the host's
// own accesses.
using Clock = std::vector<u64>;

struct Ticket {
    u32 stream = 0;
    u64 number = 0;

    bool is_in(const Clock& clock) const { return stream < clock.size() && number <= clock[stream]; }
};

// A job's place among the others, as it is about to run.
struct Turn {
    Ticket ticket;
    const Clock& after;
    bool settled = false;  // All jobs that have run are ordered before this one and every later one.
    bool alone = false;    // And every later job is ordered after this one, so nothing can race with it.
    bool awaited = false;  // It runs because the host waits for it.
};

class Streams {
public:
    using Work = std::function<void(const Turn&)>;
    static constexpr u32 host = 0;
    static constexpr u32 default_stream = 1;

    Streams();

    u64 create(protocol::StreamKind kind, int priority);  // Returns the program's handle.
    protocol::Results describe(u32 stream) const;
    bool is_in_graph(u32 stream) const { return streams_[stream].kind == protocol::StreamKind::graph_branch; }
    void destroy(u32 stream) { streams_[stream].exists = false; }
    std::optional<u32> find(u64 handle) const;

    Ticket enqueue(u32 stream, Work work);
    void run_on_host(const Work& work);
    void order_after(u32 stream, const Clock& clock);

    // What must have happened for the stream, or the whole device, to be idle.
    Clock tail_of(u32 stream) const;
    Clock tail() const;

    // These run work, and pass on its exceptions.
    void wait_for(const Clock& clock);
    void run_oldest();  // This does not count as a wait by the host.

    // Whether the running job is ordered, one way or the other, with that job.
    bool is_ordered_with(const Turn& turn, Ticket other) const;

    void tell_host(const Clock& clock);  // The host may know, without waiting, that these jobs have ended.
    bool has_run(const Clock& clock) const;
    bool host_knows(Ticket ticket) const { return ticket.is_in(host_); }
    bool queue_follows_all_that_ran() const;
    bool is_serial() const { return only_default_; }
    std::size_t waiting() const { return queue_.size(); }
    void abandon();  // Drops all work that waits.

private:
    struct Stream {
        Clock clock;
        protocol::StreamKind kind = protocol::StreamKind::blocking;
        int priority = 0;
        u64 id = 0;
        bool exists = true;

        bool is_blocking() const { return kind == protocol::StreamKind::blocking; }
    };
    struct Queued {
        Ticket ticket;
        Clock after;
        Clock host_knew;
        Work work;
    };

    bool is_ordered_with_all(const Queued& job) const;
    void run(const Queued& job, bool oldest, bool awaited);

    std::vector<Stream> streams_;
    std::deque<Queued> queue_;
    Clock host_;
    Clock ran_;
    u64 created_ = 0;
    bool only_default_ = true;  // No other stream has been made, nor has the host touched memory that is in use.
};

}  // namespace softgpu
