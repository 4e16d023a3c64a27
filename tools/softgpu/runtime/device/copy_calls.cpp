// cudaMemcpy and cudaMemset, in all their forms.
#include <fmt/core.h>

#include <cstring>

#include "runtime/device/session.hpp"

namespace softgpu {
namespace {

// No memory is this large, and below it the size of a copy cannot overflow.
bool is_absurd(const Rows& rows) {
    constexpr u64 limit = 1ULL << 40;
    return rows.pitch > limit || rows.height > limit / rows.pitch;
}

void repeat_value(std::byte* row, u64 width, u64 value, u64 value_size) {
    if (value_size == 1) {
        std::memset(row, u8(value), width);
        return;
    }
    for (u64 offset = 0; offset < width; offset += value_size) std::memcpy(row + offset, &value, value_size);
}

}  // namespace

Session::End Session::locate(const Rows& rows, std::string_view side) {
    const auto reject = [&](std::string_view kind, const std::string& problem, std::string cure, Mention also = {}) {
        refuse(cudaErrorInvalidValue, kind, fmt::format("The call does nothing: its {} {}.", side, problem),
               std::move(cure), also);
    };
    if (rows.address == 0) reject("invalid-copy", "is a null pointer", "Check that the memory was allocated.");
    if (is_absurd(rows))
        reject("invalid-copy", fmt::format("cannot hold {} bytes", rows.width),
               "Check the size: a negative one becomes huge.");
    if (const Registration* range = registered_.find(rows.address, rows.span()))
        return {{range->on_host(rows.address), rows.pitch, rows.width, rows.height}, nullptr, range};
    if (!addresses::on_device(rows.address)) return {rows};

    Region* region = machine_.memory.find(rows.address);
    if (region == nullptr) reject("invalid-copy", "is far from any allocation", "Check the pointer arithmetic.");
    if (region->freed) {
        reject("use-after-free", fmt::format("is {} that has been freed", region->description()),
               "Free memory only after its last use.", {region->freed_at, "freed"});
    }
    if (!region->holds(rows.address, rows.span())) {
        reject("invalid-copy",
               fmt::format("is {} bytes from byte {} of {}", rows.span(), s64(rows.address - region->address),
                           region->description()),
               "Give the size in bytes, and no more than was allocated.", {region->allocated_at, "allocated"});
    }
    return {rows, region};
}

// For a job that is about to run: its memory may have been freed since the call.
bool Session::still_exists(const End& end, Site site) {
    if (end.region == nullptr || end.region->holds(end.rows.address, end.rows.span())) return true;
    run_.findings.add("use-after-free", Severity::error,
                      {fmt::format("When this call's turn comes in its stream, {} has already been freed.",
                                   end.region->description()),
                       "Free memory once, and order that after its last use in every stream.",
                       {{site, "here"}, {end.region->freed_at, "freed"}}});
    return false;
}

void Session::guard(const End& end, bool may_read, Ticket until) {
    if (checks_ && end.region != nullptr && end.on_host())
        host_.guard(*end.region, end.offset(), end.rows.span(), may_read, until);
}

Overlap::Job Session::classify_copy(const End& to, const End& from) {
    if (to.on_host() == from.on_host()) return Overlap::Job::other_copy;
    const End& on_host = to.on_host() ? to : from;
    if (on_host.is_ordinary()) return Overlap::Job::pageable_copy;
    if (on_host.region != nullptr && on_host.region->kind != Region::Kind::pinned) return Overlap::Job::other_copy;
    return to.on_host() ? Overlap::Job::pinned_download : Overlap::Job::pinned_upload;
}

void Session::check_direction(const End& to, const End& from, u64 kind) {
    const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    const bool wrong_destination = to_device && to.is_ordinary();
    if (!wrong_destination && !(from_device && from.is_ordinary())) return;
    refuse(cudaErrorInvalidValue, "invalid-copy",
           fmt::format("The copy does nothing: its direction says that the {} is on the device, but it is host memory.",
                       wrong_destination ? "destination" : "source"),
           "The destination comes first: cudaMemcpy(to, from, bytes, direction). For a __constant__ or __device__ "
           "variable, use cudaMemcpyToSymbol or cudaMemcpyFromSymbol: on the host, its name is not a device address.");
}

// Within the device, a copy is a kernel that runs at the speed of DRAM.
void Session::time_device_copy(u64 bytes) {
    timeline_.use(Timeline::Engine::multiprocessors,
                  run_.card.empty_kernel_seconds + bytes / run_.card.dram_write_bytes_per_second);
}

void Session::time_copy(const End& to, const End& from) {
    const timing::Card& card = run_.card;
    const double bytes = to.rows.width * to.rows.height;
    // The device copies managed memory, so it first fetches the pages.
    migrate(to, true);
    migrate(from, true);
    if (to.is_host_memory() == from.is_host_memory()) return time_device_copy(2 * bytes);
    const bool is_pageable = to.is_ordinary() || from.is_ordinary();
    const double upload = is_pageable ? card.pageable_upload_bytes_per_second : card.pinned_upload_bytes_per_second;
    const double download =
        is_pageable ? card.pageable_download_bytes_per_second : card.pinned_download_bytes_per_second;
    timeline_.use(to.is_host_memory() ? Timeline::Engine::download : Timeline::Engine::upload,
                  card.empty_kernel_seconds + bytes / (to.is_host_memory() ? download : upload));
}

// Tells the race detector of a copy, unless nothing could race with it.
void Session::trace(const Turn& turn, const char* name, Site site, const End* written, const End* read) {
    if (!checks_ || turn.alone) return;
    start_job(turn, {.site = site, .name = name});
    if (read != nullptr) trace_rows(*read, AccessKind::read);
    trace_rows(*written, AccessKind::write);
}

void Session::trace_rows(const End& end, AccessKind kind) {
    if (end.is_ordinary()) return;
    Region& region = end.region != nullptr ? *end.region : *end.registered->mirror;
    const u64 start =
        end.region != nullptr ? end.offset() : end.registered->in_mirror(end.rows.address) - region.address;
    for (u64 row = 0; row < end.rows.height; ++row)
        checks_->races.access_range(region, start + row * end.rows.pitch, end.rows.width, kind);
}

// For a job that moves no bytes, but must be ordered with every access to them, as a write must.
void Session::trace_write(const Turn& turn, Job job, const End& written) {
    if (!checks_ || written.region->freed || turn.alone) return;
    start_job(turn, std::move(job));
    trace_rows(written, AccessKind::write);
}

// `staged` holds the source's rows, without gaps, if they were taken from the host earlier.
void Session::transfer(const End& to, const End& from, const std::byte* staged, Site site) {
    const u64 width = to.rows.width;
    const std::byte* source = from.region != nullptr ? from.data() : staged;
    const u64 source_pitch = from.region != nullptr ? from.rows.pitch : width;
    copy_in_progress_ = site;
    Pages in_transit;
    if (source == nullptr && to.region == nullptr) {
        in_transit = Pages(width * to.rows.height);
        host_.read(from.rows, in_transit.data(), width);
        source = in_transit.data();
    }
    if (source == nullptr) host_.read(from.rows, to.data(), to.rows.pitch);
    if (to.region == nullptr) host_.write(to.rows, source, source_pitch);
    copy_in_progress_ = no_site;
    if (to.region != nullptr) to.region->latest_fill = {site, to.offset(), width, to.rows.pitch, to.rows.height};

    for (u64 row = 0; row < to.rows.height; ++row) {
        if (source != nullptr && to.region != nullptr)
            std::memmove(to.data() + row * to.rows.pitch, source + row * source_pitch, width);
        if (to.on_host()) {
            if (from.region != nullptr)
                diagnosis_.on_result(*from.region, from.offset() + row * source_pitch, width, machine_.origins, site);
        } else if (from.region != nullptr) {
            to.region->copy_state(to.offset() + row * to.rows.pitch, *from.region, from.offset() + row * source_pitch,
                                  width);
        } else {
            to.region->set_state(to.offset() + row * to.rows.pitch, width, defined);
        }
    }
    if (to.on_host() == from.on_host()) return;
    const u64 bytes = width * to.rows.height;
    (to.on_host() ? run_.totals.bytes_to_host : run_.totals.bytes_to_device) += bytes;
    if (run_.options.copies) (to.on_host() ? run_.copies[site].to_host : run_.copies[site].to_device) += bytes;
}

void Session::copy(const Arguments& arguments) {
    const auto [to_address, to_pitch, from_address, from_pitch, width, height, kind, unused, is_plain_call, handle] =
        arguments;
    if (kind > cudaMemcpyDefault) {
        refuse(cudaErrorInvalidMemcpyDirection, "invalid-copy", "The copy does nothing: its direction is unknown.",
               "Use one of the cudaMemcpyKind constants.");
    }
    if (width == 0 || height == 0) return;
    if (width > std::min(to_pitch, from_pitch)) {
        refuse(cudaErrorInvalidPitchValue, "invalid-copy", "The copy does nothing: its rows are wider than a pitch.",
               "Give the width and both pitches in bytes.");
    }
    const End to = locate({to_address, to_pitch, width, height}, "destination");
    const End from = locate({from_address, from_pitch, width, height}, "source");
    check_direction(to, from, kind);
    const u32 queue = stream_for_work(handle, "invalid-copy");

    // The host waits for a copy to its ordinary memory or within its memory, and in the plain call for all that
    // involves it. A graph reads and writes even ordinary memory only when the copy's turn comes.
    const bool in_graph = streams_.is_in_graph(queue);
    const bool waits = !in_graph && (to.is_ordinary() || (to.is_host_memory() && from.is_host_memory()) ||
                                     (is_plain_call != 0 && (to.on_host() || from.on_host())));
    const bool is_staged = !in_graph && !waits && from.is_ordinary();
    Pages staged;
    if (is_staged) {
        staged = Pages(width * height);
        copy_in_progress_ = site_;
        host_.read(from.rows, staged.data(), width);
        copy_in_progress_ = no_site;
    }
    const Ticket ticket = enqueue(queue, [=, this, site = site_](const Turn& turn) {
        if (!is_staged && (to.region == nullptr || from.region == nullptr)) stop_if_exiting();
        if (!still_exists(to, site) || !still_exists(from, site)) return;
        trace(turn, "a copy", site, &to, &from);
        replay_.note_job(started_jobs_, to.region);
        transfer(to, from, staged.data(), site);
        time_copy(to, from);
    });
    // The host itself moves pageable memory to a pinned buffer, so even an asynchronous call takes the copy's time.
    if (is_staged) timeline_.spend(width * height / run_.card.pageable_upload_bytes_per_second);
    overlap_.add(streams_, ticket, classify_copy(to, from), width * height);
    if (!waits) {
        guard(from, true, ticket);
        return guard(to, false, ticket);
    }
    wait_for(streams_.tail_of(queue));
    if (!from.is_ordinary() || to.on_host()) return;
    // This call returns once the bytes are in the driver's buffer. Their last step is still in the stream.
    add_to_stream(queue, [this, to, site = site_](const Turn& turn) {
        trace_write(turn,
                    {.site = site,
                     .name = "a copy",
                     .cure = "cudaMemcpy from pageable memory may return before the data is on the device, and this "
                             "stream does not wait for it. Call cudaDeviceSynchronize after the copy, or use "
                             "cudaMemcpyAsync in the stream that needs the data."},
                    to);
    });
}

void Session::refuse_symbol() {
    refuse(cudaErrorInvalidSymbol, "invalid-copy",
           "The copy does nothing: its symbol is not a __device__ or __constant__ variable.",
           "Name the variable itself, without & or quotes. For memory from cudaMalloc, use cudaMemcpy.");
}

void Session::fill(const Arguments& arguments) {
    const auto [address, pitch, value, width, height, value_size, unused, also_unused, is_plain_call, handle] =
        arguments;
    if (width == 0 || height == 0) return;
    if ((value_size != 1 && value_size != 2 && value_size != 4) || width % value_size != 0)
        throw Refusal{cudaErrorInvalidValue};
    if (width > pitch) {
        refuse(cudaErrorInvalidValue, "invalid-copy", "cudaMemset2D does nothing: its rows are wider than the pitch.",
               "Give the pitch first and the width after the value, both in bytes.");
    }
    const End to = locate({address, pitch, width, height}, "destination");
    if (to.is_ordinary()) {
        refuse(cudaErrorInvalidValue, "invalid-copy", "cudaMemset does nothing: it is given a pointer to host memory.",
               "Pass the device pointer itself, not its address; for host memory, use memset.");
    }
    const u32 queue = stream_for_work(handle, "invalid-copy");
    const bool waits = is_plain_call != 0 && to.on_host() && !streams_.is_in_graph(queue);
    const Ticket ticket = enqueue(queue, [this, to, bits = value, size = value_size, site = site_](const Turn& turn) {
        if (!still_exists(to, site)) return;
        trace(turn, "cudaMemset", site, &to, nullptr);
        replay_.note_job(started_jobs_, to.region);
        migrate(to, true);
        time_device_copy(to.rows.width * to.rows.height);
        if (to.region == nullptr) {
            stop_if_exiting();
            const Pages row(to.rows.width);
            repeat_value(row.data(), to.rows.width, bits, size);
            return host_.write(to.rows, row.data(), 0);
        }
        to.region->latest_fill = {site, to.offset(), to.rows.width, to.rows.pitch, to.rows.height};
        for (u64 row = 0; row < to.rows.height; ++row) {
            repeat_value(to.data() + row * to.rows.pitch, to.rows.width, bits, size);
            to.region->set_state(to.offset() + row * to.rows.pitch, to.rows.width, defined);
        }
    });
    if (waits) return wait_for(streams_.tail_of(queue));
    guard(to, false, ticket);
}

}  // namespace softgpu
