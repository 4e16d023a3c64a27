// Allocating and freeing, and the host's own touches of device memory.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/device/session.hpp"
#include "runtime/device/texture_calls.hpp"

namespace softgpu {

using Kind = Region::Kind;
using protocol::Memory;

Region& Session::allocate(Kind kind, u64 size, Site site) {
    try {
        const bool is_shared = kind == Kind::managed || kind == Kind::pinned;
        return is_shared ? host_.allocate_shared(machine_.memory, kind, size, site)
                         : machine_.memory.allocate(kind, size, site);
    } catch (const std::bad_alloc&) {
        run_.findings.add("out-of-memory", Severity::note,
                          {fmt::format("An allocation of {} bytes fails: {} of softgpu's {} MiB are free.", size,
                                       machine_.memory.available() >> 20, machine_.memory.capacity() >> 20),
                           "Use a smaller problem, and check what cudaMalloc returns.",
                           {{site_, "here"}}});
        throw Refusal{cudaErrorMemoryAllocation};
    }
}

Session::Results Session::allocate(Memory memory, u64 size) {
    if (size == 0) return {};
    const Kind kind = memory == Memory::managed  ? Kind::managed
                      : memory == Memory::pinned ? Kind::pinned
                                                 : Kind::device;
    Region& region = allocate(kind, size, site_);
    if (checks_ && kind == Kind::device) region.mark_unwritten();
    ++run_.totals.allocations;
    run_.totals.bytes_allocated += size;
    return {region.address};
}

void Session::release(Region& region, Site site) {
    if (region.host_visible()) host_.unmap(region);
    managed_.forget(region);
    pooled_.erase(&region);
    replay_.note_release(region);
    machine_.memory.release(region, site);
}

// The memory exists at once, but a use that is not ordered after the allocation races with it.
Session::Results Session::allocate_in_stream(u64 size, u32 queue) {
    const Results results = allocate(Memory::device, size);
    if (size == 0) return results;
    Region* region = machine_.memory.find(results[0]);
    pooled_.insert(region);
    add_to_stream(queue, [this, region, site = site_](const Turn& turn) {
        trace_write(turn,
                    {.site = site,
                     .name = "cudaMallocAsync",
                     .cure = "Memory from cudaMallocAsync exists only once its stream has reached the call. Record an "
                             "event after the call, and let other streams wait for it."},
                    {{region->address, region->size, region->size, 1}, region});
    });
    return results;
}

Region& Session::allocation_to_free(u64 address, bool as_pinned, std::string_view function) {
    Region* region = machine_.memory.find(address);
    if (region != nullptr && region->freed) {
        refuse(cudaErrorInvalidValue, "use-after-free",
               fmt::format("{} is given {} that is already free.", function, region->description()),
               "Free each allocation once.", {region->freed_at, "freed"});
    }
    const bool is_allocation = region != nullptr && region->address == address && region->name.empty() &&
                               region->kind != Kind::heap && registered_.find(address, 1) == nullptr;
    if (!is_allocation || (region->kind == Kind::pinned) != as_pinned) {
        refuse(cudaErrorInvalidValue, "host-pointer",
               fmt::format("{} is given a pointer that {} did not return.", function,
                           as_pinned ? "cudaMallocHost" : "cudaMalloc"),
               "Pair cudaMalloc with cudaFree, cudaMallocHost with cudaFreeHost, cudaMallocArray with cudaFreeArray, "
               "and malloc with free.");
    }
    return *region;
}

void Session::free(u64 address, bool as_pinned) {
    if (address == 0) return;
    // cudaFree does not wait for the users of memory from cudaMallocAsync.
    if (!pooled_.contains(machine_.memory.find(address))) wait_for(streams_.tail());
    release(allocation_to_free(address, as_pinned, as_pinned ? "cudaFreeHost" : "cudaFree"), site_);
}

// An unordered use races with the job if it runs first, and finds freed memory if it runs later.
void Session::free_in_stream(u64 address, u32 queue) {
    if (address == 0) return;
    Region* region = &allocation_to_free(address, false, "cudaFreeAsync");
    if (region->host_visible()) return free(address, false);
    enqueue(queue, [this, region, site = site_](const Turn& turn) {
        const End whole{{region->address, region->size, region->size, 1}, region};
        if (!still_exists(whole, site)) return;
        trace_write(turn,
                    {.site = site,
                     .name = "cudaFreeAsync",
                     .cure = "cudaFreeAsync waits only for its own stream. Free the memory in the stream that uses it "
                             "last, or first let this stream wait for an event after that use."},
                    whole);
        release(*region, site);
    });
}

void Session::register_host(u64 address, u64 size) {
    if (address == 0 || address + size <= address || addresses::on_device(address))
        throw Refusal{cudaErrorInvalidValue};
    if (registered_.overlaps(address, size)) throw Refusal{cudaErrorHostMemoryAlreadyRegistered};
    try {
        registered_.add(address, size, machine_.memory, site_);
    } catch (const std::bad_alloc&) {
        throw Refusal{cudaErrorMemoryAllocation};
    }
}

void Session::unregister_host(u64 address) {
    const Registration* range = registered_.find(address, 1);
    if (range == nullptr || range->address != address) throw Refusal{cudaErrorHostMemoryNotRegistered};
    wait_for(streams_.tail());
    release(*range->mirror, site_);
    registered_.remove(address);
}

Session::Results Session::describe_pointer(u64 address, bool for_kernels) {
    if (Registration* range = registered_.find(address, 1)) {
        range->is_used_by_kernels |= for_kernels;
        return {cudaMemoryTypeHost, range->in_mirror(address), range->on_host(address)};
    }
    const Region* region = machine_.memory.find(address);
    if (region == nullptr || !region->holds(address, 1)) return {cudaMemoryTypeUnregistered, 0, address};
    if (!region->host_visible()) return {cudaMemoryTypeDevice, address, 0};
    return {region->kind == Kind::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged, address, address};
}

Session::Results Session::host_fault(u64 address, bool is_write, const HostFunction* function) {
    if (registered_.find(address, 1) != nullptr)
        throw Unsupported("the host's use of the device pointer of memory from cudaHostRegister");
    Region* region = machine_.memory.find(address);
    const AccessKind kind = is_write ? AccessKind::write : AccessKind::read;
    if (region != nullptr && region->host_visible() && region->holds(address, 1)) {
        // The memory is in use by queued work. Whether that touches this very byte shows when it runs.
        // The first write counts even after a read: `x += 1` is one instruction on x86-64, but two on aarch64.
        if (is_write || !host_.allow_reads(*region)) host_.lift_guards(*region);
        const auto touch = [&](const Turn& turn) {
            if (!checks_) return;
            start_job(turn, {.site = site_, .name = function != nullptr ? "a host function" : "the host"});
            checks_->races.access_range(*region, address - region->address, 1, kind);
        };
        if (function == nullptr) streams_.run_on_host(touch);
        if (function != nullptr && function->turn != nullptr) touch(*function->turn);
        return {1};
    }
    const std::string act = fmt::format("Host code {} {}", is_write ? "writes" : "reads",
                                        region != nullptr ? region->description() : "device memory");
    if (region == nullptr || !region->host_visible()) {
        refuse(cudaErrorInvalidValue, "host-pointer", act + " directly, and crashes.",
               "The host cannot follow a device pointer: copy the data with cudaMemcpy.");
    }
    if (region->freed) {
        refuse(cudaErrorInvalidValue, "use-after-free", act + " after it was freed.",
               "Free memory only after its last use.", {region->freed_at, "freed"});
    }
    refuse(cudaErrorInvalidValue, "out-of-bounds", fmt::format("{} at byte {}.", act, s64(address - region->address)),
           "Check the index, and that the size was given in bytes.", {region->allocated_at, "allocated"});
}

// Unless the program has a race, the jobs that are still queued do not use these pages. So they can move at once.
void Session::note_host_touches() {
    if (run_.options.no_estimates) return;
    for (const u64 page : host_.take_touched(timing::managed_page_bytes)) managed_.move_to_host(page, 1);
}

void Session::prefetch(const Arguments& arguments) {
    const u64 address = arguments[0];
    const u64 size = arguments[1];
    Region* region = machine_.memory.find(address);
    if (region == nullptr || region->kind != Kind::managed || !region->holds(address, 1) || size == 0) return;
    const u64 length = std::min(size, region->address + region->size - address);
    const End range{{address, length, length, 1}, region};
    enqueue(stream(arguments.back()),
            [this, range, to_device = arguments[2] != 0](const Turn&) { migrate(range, to_device); });
}

// For a prefetch, a copy or a cudaMemset, whose job is running.
void Session::migrate(const End& end, bool to_device) {
    if (end.region == nullptr || end.region->kind != Kind::managed) return;
    const u64 bytes = to_device ? managed_.move_to_device(end.rows.address, end.rows.span())
                                : managed_.move_to_host(end.rows.address, end.rows.span());
    if (bytes == 0) return;
    const timing::Card& card = run_.card;
    timeline_.use(to_device ? Timeline::Engine::upload : Timeline::Engine::download,
                  timing::prefetch_seconds(bytes, to_device ? card.pinned_upload_bytes_per_second
                                                            : card.pageable_download_bytes_per_second));
}

void Session::report_leaks() {
    struct Leak {
        const Region* example;
        u64 count;
    };
    std::map<Site, Leak> leaks;
    for (const Region& region : machine_.memory.regions()) {
        if (region.freed || !region.name.empty() || region.kind == Kind::variable) continue;
        if (registered_.find(region.address + region.size - 1, 1) != nullptr) continue;
        ++leaks.try_emplace(region.allocated_at, Leak{&region, 0}).first->second.count;
    }
    for (const auto& [site, leak] : leaks) {
        const Kind kind = leak.example->kind;
        const std::string others =
            leak.count > 1 ? fmt::format(", nor {} more from the same place", leak.count - 1) : "";
        run_.findings.add(
            "leak", Severity::error,
            {fmt::format("The program never frees {}{}.", leak.example->description(), others),
             fmt::format("Call {} once the memory has been used.", kind == Kind::pinned  ? "cudaFreeHost"
                                                                   : kind == Kind::array ? "cudaFreeArray"
                                                                   : kind == Kind::heap  ? "free in a kernel"
                                                                                         : "cudaFree"),
             {{site, "allocated"}}});
    }
}

void Session::reset() {
    if (sticky_error_ == cudaSuccess) wait_for(streams_.tail());
    for (Region& region : machine_.memory.regions()) {
        if (!region.freed) release(region, site_);
    }
    machine_.heap_used = 0;
    machine_.launch_buffer = 0;
    error_texts_.clear();
    textures_->reset();
    kernels_.clear();
    timer_.forget_kernels();
    replay_.forget();
    modules_.clear();
    events_.clear();
    registered_.clear();
}

}  // namespace softgpu
