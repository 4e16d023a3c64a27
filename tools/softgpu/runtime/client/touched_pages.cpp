#include "runtime/client/touched_pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>

#include "runtime/channel.hpp"

namespace softgpu::client {
namespace {

// Sizes by address. Never destroyed, since destructors of the program's may still call CUDA.
std::map<std::uint64_t, std::uint64_t>& watched_ranges() {
    static auto* const ranges = new std::map<std::uint64_t, std::uint64_t>;
    return *ranges;
}

}  // namespace

void watch_pages(std::uint64_t address, std::uint64_t size) { watched_ranges()[address] = size; }

void stop_watching_pages(std::uint64_t address) { watched_ranges().erase(address); }

std::vector<std::uint64_t> take_touched_pages(std::uint64_t piece_bytes) {
    constexpr std::uint64_t is_mapped = std::uint64_t{3} << 62;  // The page is present, or Linux is moving it.
    const std::uint64_t page_bytes = getpagesize();
    const Descriptor page_table(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
    std::vector<std::uint64_t> touched;
    for (const auto& [address, size] : watched_ranges()) {
        std::vector<std::uint64_t> entries((size + page_bytes - 1) / page_bytes);
        const auto position = off_t(address / page_bytes * sizeof entries[0]);
        if (pread(page_table.get(), entries.data(), entries.size() * sizeof entries[0], position) < 0) continue;
        const std::size_t earlier = touched.size();
        for (std::uint64_t page = 0; page < entries.size(); ++page) {
            const std::uint64_t piece = address + page * page_bytes / piece_bytes * piece_bytes;
            if ((entries[page] & is_mapped) != 0 && (touched.empty() || touched.back() != piece))
                touched.push_back(piece);
        }
        if (touched.size() != earlier) madvise(reinterpret_cast<void*>(address), size, MADV_DONTNEED);
    }
    return touched;
}

}  // namespace softgpu::client
