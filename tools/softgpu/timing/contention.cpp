#include "timing/contention.hpp"

#include <cmath>
#include <numeric>

#include "timing/memory_system.hpp"

namespace softgpu::timing {
namespace {

// The share of the rival threads that try again after a success: about a quarter if each leaves once it has had its
// own, and most if few of them ever succeed, as in a maximum.
constexpr double retrying_if_all_succeed = 0.27;
constexpr double retrying_if_few_succeed = 0.8;
constexpr double round_trips_for_a_lock = 4;
constexpr double round_trips_for_a_link = 2.4;
// Kernels write over PCIe in smaller packets than the copy engines do.
constexpr double pcie_write_efficiency = 0.4;
// An atomic operation on the host's memory must return before the next one on that data can start.
constexpr double pcie_round_trip_seconds = 1.16e-6;

// A loop of compare-and-swap has one success for each round trip to L2, where its attempt waits behind those that are
// bound to fail. softgpu runs the threads one after another, so it sees the successes but not the failures.
double swap_cycles(const GridTotals& totals, const Card& card, double resident_threads, double operation_cycles) {
    std::map<u64, double> successes_by_chunk;
    double successes = 0;
    for (const auto& [address, swaps] : totals.atomics.swaps) {
        if (swaps.successes == 1) continue;
        successes_by_chunk[address / AtomicCounts::chunk_bytes] += swaps.successes;
        successes += swaps.successes;
    }
    double cycles = 0;
    for (const auto& [address, swaps] : totals.atomics.swaps) {
        if (swaps.successes == 1) continue;
        // A thread reads the old value before it tries, so the reads tell how many would try.
        const double threads = std::max<double>(successes, totals.arrays.at(swaps.array).lanes_reading);
        const double rivals =
            std::min(threads, resident_threads) * successes_by_chunk[address / AtomicCounts::chunk_bytes] / successes;
        const double retrying = threads > 100 * successes ? retrying_if_few_succeed : retrying_if_all_succeed;
        const double round_trip = std::max(2 * card.l2_latency, retrying * rivals * operation_cycles);
        cycles = std::max(cycles, swaps.successes * round_trip * (swaps.is_lock ? round_trips_for_a_lock : 1));
    }
    return cycles;
}

}  // namespace

Contention contention_in(const GridTotals& totals, const Card& card, double resident_threads) {
    const double float_addition = card.cycles_at(card.same_address_atomics_per_second);
    const double operation = float_addition / cost_of_float_atomic;
    // softgpu runs the blocks in order, so none of them has to wait there. On a GPU, each passes its result on through
    // L2.
    Contention contention{.chain = totals.chained_blocks * round_trips_for_a_link * card.l2_latency};
    for (const auto& [number, period] : totals.atomics.periods) {
        // Where a few chunks are in demand, some of them share a slice of L2.
        const double hottest = operation * std::ranges::max(period.by_chunk);
        const double spread = card.cycles_at(card.scattered_atomics_per_second) *
                              std::accumulate(period.by_chunk.begin(), period.by_chunk.end(), 0.0);
        contention.atomics += std::max(hottest + std::min(spread, 4 * hottest),
                                       float_addition * std::ranges::max(period.float_additions_by_sector));
    }
    contention.atomics = std::max(contention.atomics, swap_cycles(totals, card, resident_threads, operation));

    u64 round_trips = 0;
    for (const auto& [array, use] : totals.arrays) {
        // More lines give L2 more slices to work with, but give L1 fewer stores to merge. Measured on an H100, the
        // speed grows as the square root of their number.
        const double lines = 1 + double(use.last_stored - use.first_stored) / line_bytes;
        if (use.stores_are_close())
            contention.stores = std::max(contention.stores, operation * use.lines_stored / std::sqrt(lines));
        const double rate = use.lanes_writing > use.lanes_reading
                                ? pcie_write_efficiency * card.pinned_download_bytes_per_second
                                : card.pinned_upload_bytes_per_second;
        // What is read again comes from the caches.
        contention.pcie += card.cycles_at(rate) *
                           (use.lanes_writing != 0 ? use.bytes_over_pcie : std::min(use.bytes_over_pcie, use.size));
        for (const auto& [start, trips] : use.round_trips_over_pcie) round_trips = std::max(round_trips, trips);
    }
    contention.pcie = std::max(contention.pcie, round_trips * pcie_round_trip_seconds * card.clock_hz);
    return contention;
}

}  // namespace softgpu::timing
