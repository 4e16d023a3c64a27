// Finds the pages of managed memory that host code has read or written.
//
// Protecting the pages would show that too, but then a system call such as read() would fail on them. Instead they are
// dropped from this process's page table. The memory is shared, so it keeps its contents, and the next touch maps a
// page again.
#pragma once

#include <cstdint>
#include <vector>

namespace softgpu::client {

void watch_pages(std::uint64_t address, std::uint64_t size);
void stop_watching_pages(std::uint64_t address);

// The address of each touched piece of this size, since the last call. There are none without /proc/self/pagemap.
std::vector<std::uint64_t> take_touched_pages(std::uint64_t piece_bytes);

}  // namespace softgpu::client
