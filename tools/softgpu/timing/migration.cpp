#include "timing/migration.hpp"

#include <algorithm>
#include <utility>

#include "timing/explanation.hpp"

namespace softgpu::timing {
namespace {

// The driver serves page faults on the host, so these depend on the host too. They lie between those of three runs
// with an H100.
constexpr double driver_seconds = 65e-6;
constexpr double faulting_bytes_per_second = 5.5e9;
// If a page keeps going back and forth, the driver now and then holds up the GPU for 0.5 ms. This is the average.
constexpr double thrashing_seconds = 165e-6;
constexpr u32 faults_before_thrashing = 3;

}  // namespace

u64 ManagedPages::move(u64 address, u64 size, bool to_device) {
    u64 moved = 0;
    for (u64 page = address - address % managed_page_bytes; page < address + size; page += managed_page_bytes) {
        if (std::exchange(pages_[page].is_on_device, to_device) != to_device) moved += managed_page_bytes;
    }
    return std::min(moved, size);
}

void ManagedPages::forget(const Region& region) {
    pages_.erase(pages_.lower_bound(region.address), pages_.lower_bound(region.address + region.size));
}

void ManagedPages::serve_faults(Estimate& estimate, const GlobalMemory& memory) {
    u64 bytes = 0;
    bool thrashes = false;
    for (const u64 page : std::exchange(estimate.managed_pages, {})) {
        const Region& region = *memory.find(page);
        const u64 moved = move_to_device(page, std::min<u64>(managed_page_bytes, region.address + region.size - page));
        if (moved != 0 && ++pages_[page].faults > faults_before_thrashing) thrashes = true;
        bytes += moved;
    }
    if (bytes == 0) return;
    const double wait = (thrashes ? thrashing_seconds : driver_seconds) + double(bytes) / faulting_bytes_per_second;
    estimate.seconds += wait;
    for (double Utilization::*unit :
         {&Utilization::dram, &Utilization::l2, &Utilization::l1, &Utilization::constant_cache, &Utilization::texture,
          &Utilization::issue, &Utilization::fp32, &Utilization::fp64, &Utilization::fp16, &Utilization::integer,
          &Utilization::special, &Utilization::tensor, &Utilization::block_starts})
        estimate.utilization.*unit *= 1 - wait / estimate.seconds;
    explain_migration(estimate, wait);
}

double prefetch_seconds(u64 bytes, double bytes_per_second) {
    return driver_seconds + double(bytes) / bytes_per_second;
}

}  // namespace softgpu::timing
