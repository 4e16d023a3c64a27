#include "stages.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "arrays.hpp"
#include "bins.hpp"
#include "explain_totals.hpp"
#include "wrong_scans.hpp"

namespace {

using support::DeviceBuffer;
using support::fail;
using support::fetch;

using Bins = std::vector<Cities>;

Bins by_bin(const Cities& cities) {
    Bins bins(bin_count);
    for (const City& city : cities) bins[bin_of(city)].push_back(city);
    return bins;
}

// In any order.
bool same_cities(Cities a, Cities b) {
    const auto key = [](const City& city) { return std::tuple(city.x, city.y, city.z, city.population); };
    std::ranges::sort(a, {}, key);
    std::ranges::sort(b, {}, key);
    return std::ranges::equal(a, b, {}, key, key);
}

// Junk may lie anywhere, even where bin_of would overflow.
bool lies_in(City city, int bin) {
    return std::max(city.x, city.y) < bins_across / 2 * bin_width && bin_of(city) == bin;
}

template <class Search, class... Grids>
Totals run_search(Search search, const Cities& cities, Grids... grid) {
    const DeviceBuffer<City> device_cities(cities.data(), cities.size());
    DeviceBuffer<Total> totals(cities.size());
    totals.fill_with_junk();
    search(device_cities.data(), static_cast<int>(cities.size()), grid..., totals.data());
    return fetch(totals);
}

Totals search_in_grid(const Cities& cities, const Bins& bins) {
    Cities sorted;
    std::vector<int> starts{0};
    for (const Cities& bin : bins) {
        sorted.insert(sorted.end(), bin.begin(), bin.end());
        starts.push_back(static_cast<int>(sorted.size()));
    }
    GridMemory memory(static_cast<int>(cities.size()));
    memory.sorted.copy_from(sorted.data());
    memory.starts.copy_from(starts.data());
    return run_search(search_grid, cities, memory.grid());
}

Totals search_in_capped_grid(const Cities& cities, const Bins& bins) {
    CappedMemory memory(static_cast<int>(cities.size()));
    const std::size_t capacity = memory.capacity;
    Cities slots;
    Cities overflow;
    std::vector<int> counts;
    // The unused slots hold copies of real cities, so that a search that reads them is sure to get a wrong total.
    for (Cities bin : bins) {
        counts.push_back(static_cast<int>(bin.size()));
        if (bin.size() > capacity) overflow.insert(overflow.end(), bin.begin() + memory.capacity, bin.end());
        bin.resize(capacity, City{bin.empty() ? cities[0] : bin[0]});
        slots.insert(slots.end(), bin.begin(), bin.end());
    }
    const int overflow_count = static_cast<int>(overflow.size());
    overflow.resize(cities.size(), cities[0]);
    memory.slots.copy_from(slots.data());
    memory.counts.copy_from(counts.data());
    memory.overflow.copy_from(overflow.data());
    memory.overflow_count.copy_from(&overflow_count);
    return run_search(search_capped, cities, memory.grid());
}

// A search that uses the bins misses a city that is stored far from its own bin. A search that looks at every city, or
// at a whole row or column of bins, still finds it. So the first three cities are moved by four bins: across, down, and
// both.
void check_misses_misfiled(Totals (*search)(const Cities&, const Bins&), const Cities& cities) {
    constexpr int far = 4;
    constexpr std::pair<int, int> shifts[] = {{far, 0}, {0, far}, {far, far}};
    const std::size_t misfiled = std::min(std::size(shifts), cities.size());
    Bins bins = by_bin({cities.begin() + static_cast<int>(misfiled), cities.end()});
    for (std::size_t index = 0; index < misfiled; ++index) {
        const City city = cities[index];
        if (city.population == 0) fail("this check needs some people in each of the first three cities");
        const auto [across, down] = shifts[index];
        Cities& bin = bins[(row_of(city) + down) % bins_across * bins_across + (col_of(city) + across) % bins_across];
        bin.insert(bin.begin(), city);  // first, so that it gets a slot
    }
    const Totals with_themselves = search(cities, by_bin(cities));
    const Totals totals = search(cities, bins);
    for (std::size_t index = 0; index < misfiled; ++index) {
        if (totals[index] == with_themselves[index])
            fail("the search found a city that was filed in a far-away bin; look only in the bins nearby");
    }
    std::puts("The search does not look in far-away bins.");
}

Totals explained(const Cities& cities, Layout layout, const Totals& totals) {
    if (support::runs_allowed(0.5 * static_cast<double>(cities.size() * cities.size())) > 0)
        explain_totals(cities, layout, totals);
    return totals;
}

// What a part of an array holds, if it does not hold the cities of its bin.
const char* describe_contents(const Cities& found, int bin, const Cities& cities) {
    const auto is_real = [&](const City& city) {
        return std::ranges::any_of(cities, [&](const City& real) { return same_cities({city}, {real}); });
    };
    if (!std::ranges::all_of(found, is_real))
        return "A place there was never written. A city's place is the start of its bin plus its rank in that bin, "
               "which "
               "is the old value that atomicAdd returns";
    if (!std::ranges::all_of(found, [&](const City& city) { return lies_in(city, bin); }))
        return "A city of another bin is there. A city's place is the start of its own bin plus its rank in that bin";
    return "One city is there twice, and another is missing";
}

}  // namespace

Totals run_all_pairs(const Cities& cities) {
    return explained(cities, Layout::list, run_search(search_all_pairs, cities));
}
Totals run_grid_search(const Cities& cities) {
    return explained(cities, Layout::grid, search_in_grid(cities, by_bin(cities)));
}
Totals run_capped_search(const Cities& cities) {
    return explained(cities, Layout::capped, search_in_capped_grid(cities, by_bin(cities)));
}

void check_grid_misfiled(const Cities& cities) { check_misses_misfiled(search_in_grid, cities); }
void check_capped_misfiled(const Cities& cities) { check_misses_misfiled(search_in_capped_grid, cities); }

void check_grid_build(const Cities& cities) {
    const int count = static_cast<int>(cities.size());
    const DeviceBuffer<City> device_cities(cities.data(), count);
    DeviceBuffer<int> scratch(scratch_size(count));
    GridMemory memory(count);
    scratch.fill_with_junk();
    memory.fill_with_junk();
    build_grid(device_cities.data(), count, scratch.data(), memory.grid());
    const Cities sorted = fetch(memory.sorted);
    const std::vector<int> starts = fetch(memory.starts);

    const Bins bins = by_bin(cities);
    if (support::runs_allowed(count) > 0) {
        support::Values sizes;
        for (const Cities& bin : bins) sizes.push_back(static_cast<double>(bin.size()));
        support::explain_scan_of_counts("starts", sizes, support::to_values(starts));
    }
    int start = 0;
    for (int bin = 0; bin <= bin_count; ++bin) {
        if (starts[bin] != start) fail("starts[%d] is %d, but the bins before it hold %d", bin, starts[bin], start);
        if (bin < bin_count) start += static_cast<int>(bins[bin].size());
    }
    std::size_t fullest = 0;
    for (int bin = 0; bin < bin_count; ++bin) {
        if (const Cities found(sorted.begin() + starts[bin], sorted.begin() + starts[bin + 1]);
            !same_cities(found, bins[bin])) {
            fail("`starts` is right, but sorted[%d] to sorted[%d] are not the cities of bin %d.\n%s", starts[bin],
                 starts[bin + 1] - 1, bin, describe_contents(found, bin, cities));
        }
        fullest = std::max(fullest, bins[bin].size());
    }
    std::printf("The bins are right. The fullest holds %zu.\n", fullest);
}

void check_capped_build(const Cities& cities) {
    const int count = static_cast<int>(cities.size());
    const DeviceBuffer<City> device_cities(cities.data(), count);
    CappedMemory memory(count);
    memory.fill_with_junk();
    build_capped(device_cities.data(), count, memory.grid());
    const Cities slots = fetch(memory.slots);
    const std::vector<int> counts = fetch(memory.counts);
    Cities stored = fetch(memory.overflow);
    const int overflow_count = memory.overflow_count.front();

    const Bins bins = by_bin(cities);
    int excess = 0;
    for (int bin = 0; bin < bin_count; ++bin) {
        const int size = static_cast<int>(bins[bin].size());
        if (counts[bin] != size) fail("counts[%d] is %d, but the bin should count %d", bin, counts[bin], size);
        excess += std::max(size - memory.capacity, 0);
    }
    if (overflow_count != excess)
        fail(
            "*overflow_count is %d, but the bins have no room for %d. It starts at 0, and counts each city whose slot "
            "would be `capacity` or more",
            overflow_count, excess);
    stored.resize(excess);
    for (int bin = 0; bin < bin_count; ++bin) {
        for (int slot = 0; slot < std::min(counts[bin], memory.capacity); ++slot) {
            stored.push_back(slots[bin * memory.capacity + slot]);
            if (!lies_in(stored.back(), bin))
                fail(
                    "the counts are right, but slot %d of bin %d holds no city of that bin. That slot is slots[bin * "
                    "capacity + slot], and a city's slot is the old value that atomicAdd returns",
                    slot, bin);
        }
    }
    if (!same_cities(stored, cities))
        fail(
            "the counts are right, but the slots and the overflow list do not hold each city exactly once. A city that "
            "gets no slot needs its own place on the list: the old value of an atomicAdd on *overflow_count");
    std::printf("The bins are right. The overflow list holds %d.\n", excess);
}
