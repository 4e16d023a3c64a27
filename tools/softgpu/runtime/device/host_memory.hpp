// How the device process reaches the program's memory: moving bytes, sharing mappings, and guarding those that are in
// use.
//
// Orders go to the thread that is in a CUDA call. Between calls, they go to a helper thread in the program, which also
// runs host functions.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "machine/memory.hpp"
#include "runtime/channel.hpp"
#include "runtime/device/streams.hpp"
#include "runtime/protocol.hpp"

namespace softgpu {

// `height` runs of `width` bytes, each `pitch` after the last.
struct Rows {
    u64 address = 0;
    u64 pitch = 0;
    u64 width = 0;
    u64 height = 0;

    u64 span() const { return (height - 1) * pitch + width; }
};

class HostMemory {
public:
    explicit HostMemory(const Channel& channel) : caller_(channel) {}

    void start_helper();  // During a call, before queueing work that may have to reach the program between calls.
    const Channel& helper() const { return *helper_; }
    void use_helper(bool wanted);
    bool uses_helper() const { return uses_helper_; }
    void flush();  // Waits until the program has carried out all orders.

    // `here` has rows of the same shape, `pitch` apart.
    void read(const Rows& rows, std::byte* here, u64 pitch);
    void write(const Rows& rows, const std::byte* here, u64 pitch);
    void patch(u64 address, const std::byte* before, const std::byte* after, u64 size);  // Writes what has changed.
    void print(int descriptor, std::string_view text);

    // A region that the program sees too, at the same address.
    Region& allocate_shared(GlobalMemory& memory, Region::Kind kind, u64 size, Site site);
    void unmap(const Region& region);
    // During a call: the pieces of managed memory, of this size, that the program has touched since it was last asked.
    std::vector<u64> take_touched(u64 piece_bytes);

    // Until the job is waited for, the program's first touch of those bytes (or first write) is reported as a fault.
    void guard(const Region& region, u64 offset, u64 length, bool may_read, Ticket until);
    void lift_guards(const std::function<bool(Ticket)>& is_over);
    bool lift_guards(const Region& region);  // Whether it had any.
    bool allow_reads(const Region& region);  // Its guards now stop only writes. Whether any stopped reads.

private:
    struct Guard {
        const Region* region;
        u64 begin;
        u64 end;
        bool may_read;
        Ticket until;
    };

    const Channel& channel() const { return uses_helper_ && helper_ ? *helper_ : caller_; }
    void order(protocol::Order::Kind kind, const protocol::Results& values);
    template <class Test>
    bool lift_if(Test test);

    const Channel& caller_;
    std::optional<Channel> helper_;
    bool uses_helper_ = false;
    bool has_open_orders_ = false;  // On the present channel.
    u64 managed_bytes_ = 0;
    std::vector<Guard> guards_;
};

}  // namespace softgpu
