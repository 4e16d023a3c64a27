#include "runtime/device/host_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace softgpu {

using Kind = protocol::Order::Kind;

void HostMemory::order(Kind kind, const protocol::Results& values) {
    channel().send(protocol::Order{kind, 0, values});
    has_open_orders_ = true;
}

void HostMemory::start_helper() {
    if (helper_) return;
    auto [ours, theirs] = Channel::socket_pair();
    order(Kind::start_helper, {});
    channel().send_descriptor(theirs.get());
    helper_.emplace(std::move(ours));
}

void HostMemory::use_helper(bool wanted) {
    uses_helper_ = wanted;
    has_open_orders_ = false;
}

void HostMemory::flush() {
    if (!has_open_orders_) return;
    order(Kind::acknowledge, {});
    channel().receive<char>();
    has_open_orders_ = false;
}

void HostMemory::read(const Rows& rows, std::byte* here, u64 pitch) {
    order(Kind::send_rows, {rows.address, rows.pitch, rows.width, rows.height});
    for (u64 row = 0; row < rows.height; ++row) channel().receive(here + row * pitch, rows.width);
}

void HostMemory::write(const Rows& rows, const std::byte* here, u64 pitch) {
    order(Kind::receive_rows, {rows.address, rows.pitch, rows.width, rows.height});
    for (u64 row = 0; row < rows.height; ++row) channel().send(here + row * pitch, rows.width);
}

void HostMemory::patch(u64 address, const std::byte* before, const std::byte* after, u64 size) {
    constexpr u64 longest_piece = 64 << 10;
    for (u64 start = 0; start < size; start += longest_piece) {
        const u64 length = std::min(longest_piece, size - start);
        if (std::memcmp(before + start, after + start, length) == 0) continue;
        order(Kind::patch, {address + start, length});
        channel().send(before + start, length);
        channel().send(after + start, length);
    }
}

void HostMemory::print(int descriptor, std::string_view text) {
    if (text.empty()) return;
    order(Kind::print, {u64(descriptor), text.size()});
    channel().send(text.data(), text.size());
}

Region& HostMemory::allocate_shared(GlobalMemory& memory, Region::Kind kind, u64 size, Site site) {
    // Sealed, so that the program cannot shrink the file under the device.
    const Descriptor file(memfd_create("softgpu", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!memory.has_room_for(size) || ftruncate(file.get(), off_t(size)) != 0 ||
        fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
        throw std::bad_alloc();
    }
    Region& region = memory.allocate(kind, size, site, Pages(size, file.get()));
    const bool is_managed = kind == Region::Kind::managed;
    if (is_managed) managed_bytes_ += size;
    order(Kind::map, {region.address, size, u64{is_managed}});
    channel().send_descriptor(file.get());
    return region;
}

void HostMemory::unmap(const Region& region) {
    lift_guards(region);
    if (region.kind == Region::Kind::managed) managed_bytes_ -= region.size;
    order(Kind::unmap, {region.address, region.size});
}

std::vector<u64> HostMemory::take_touched(u64 piece_bytes) {
    if (managed_bytes_ == 0) return {};
    order(Kind::send_touched, {piece_bytes});
    const auto count = channel().receive<u64>();
    if (count > managed_bytes_) throw ChannelClosed("too many pages are said to be touched");
    std::vector<u64> touched(count);
    channel().receive(touched.data(), count * sizeof(u64));
    return touched;
}

// Only pages that lie wholly within the range are guarded, since the rest is the program's to use.
void HostMemory::guard(const Region& region, u64 offset, u64 length, bool may_read, Ticket until) {
    const u64 page = getpagesize();
    const u64 begin = (offset + page - 1) / page * page;
    const u64 end = (offset + length + (offset + length == region.size ? page - 1 : 0)) / page * page;
    if (begin >= end) return;
    for (Guard& old : guards_) {
        if (old.region != &region || old.begin != begin || old.end != end || old.may_read != may_read) continue;
        old.until = until;
        return;
    }
    guards_.push_back({&region, begin, end, may_read, until});
    order(Kind::protect, {region.address + begin, end - begin, u64(may_read ? PROT_READ : PROT_NONE)});
}

template <class Test>
bool HostMemory::lift_if(Test test) {
    const auto lift = [&](const Guard& guard) {
        if (!test(guard)) return false;
        order(Kind::protect, {guard.region->address + guard.begin, guard.end - guard.begin, PROT_READ | PROT_WRITE});
        return true;
    };
    return std::erase_if(guards_, lift) != 0;
}

void HostMemory::lift_guards(const std::function<bool(Ticket)>& is_over) {
    lift_if([&](const Guard& guard) { return is_over(guard.until); });
}

bool HostMemory::lift_guards(const Region& region) {
    return lift_if([&](const Guard& guard) { return guard.region == &region; });
}

bool HostMemory::allow_reads(const Region& region) {
    bool has_changed = false;
    for (Guard& guard : guards_) {
        if (guard.region != &region || guard.may_read) continue;
        guard.may_read = has_changed = true;
        order(Kind::protect, {region.address + guard.begin, guard.end - guard.begin, PROT_READ});
    }
    return has_changed;
}

}  // namespace softgpu
