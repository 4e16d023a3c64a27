// Managed memory moves to the processor that touches it, and a kernel waits while its pages come from the host.
#pragma once

#include <map>

#include "machine/memory.hpp"
#include "timing/estimate.hpp"

namespace softgpu::timing {

// The least that the driver moves to the GPU after a page fault. Every allocation starts at a multiple of it.
inline constexpr u32 managed_page_bytes = 64 << 10;

// Knows which pages are on the device. A new page is not, even if the host has never touched it.
class ManagedPages {
public:
    // These return how many of the bytes were on the other side.
    u64 move_to_device(u64 address, u64 size) { return move(address, size, true); }
    u64 move_to_host(u64 address, u64 size) { return move(address, size, false); }
    void forget(const Region& region);

    // Moves the pages that the launch touches, and adds the wait for them to its estimate.
    void serve_faults(Estimate& estimate, const GlobalMemory& memory);

private:
    struct Page {
        bool is_on_device = false;
        u32 faults = 0;
    };

    u64 move(u64 address, u64 size, bool to_device);

    std::map<u64, Page> pages_;  // By address.
};

// How long the driver takes to move pages, if it is asked before any processor has a page fault on them.
double prefetch_seconds(u64 bytes, double bytes_per_second);

}  // namespace softgpu::timing
