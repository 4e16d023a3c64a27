// Looks for the cause of wrong totals or bins, when the grader asks for it. You need not read this file.
#pragma once

#include <functional>

#include "explain.hpp"
#include "stages.hpp"

// How a search gets its cities.
enum class Layout { list, grid, capped };

// What a search knows when it tests a city that is within reach.
struct Neighbour {
    int index;
    double population;
    int across;  // from the searching city's bin to its own
    int down;
    int rank;  // among the cities of its bin
    int bin_size;
};

[[gnu::cold]] inline std::vector<std::vector<Neighbour>> find_neighbours(const Cities& cities) {
    std::vector<int> sizes(bin_count);
    std::vector<int> ranks;
    for (const City& city : cities) ranks.push_back(sizes[bin_of(city)]++);
    std::vector<std::vector<Neighbour>> neighbours;
    for (const City& city : cities) {
        std::vector<Neighbour>& near = neighbours.emplace_back();
        for (int index = 0; index < std::ssize(cities); ++index) {
            const City& other = cities[index];
            if (std::hypot(1.0 * city.x - other.x, 1.0 * city.y - other.y, 1.0 * city.z - other.z) > reach) continue;
            near.push_back({index, 1.0 * other.population, col_of(other) - col_of(city), row_of(other) - row_of(city),
                            ranks[index], sizes[bin_of(other)]});
        }
    }
    return neighbours;
}

[[gnu::cold]] inline void explain_totals(const Cities& cities, Layout layout, const Totals& totals) {
    using support::text;
    const int count = static_cast<int>(cities.size());
    const auto neighbours = find_neighbours(cities);
    const auto add_up = [&](const std::function<double(int own, const Neighbour&)>& term) {
        support::Values sums(count);
        for (int own = 0; own < count; ++own) {
            for (const Neighbour& other : neighbours[own]) sums[own] += term(own, other);
        }
        return sums;
    };
    const support::Values right = add_up([](int, const Neighbour& other) { return other.population; });
    support::Diagnosis diagnosis({"totals"}, support::to_values(totals), right, 0);
    if (diagnosis.wrong().empty()) return;
    const auto if_times = [&](const std::string& mistake, const std::function<int(int, const Neighbour&)>& times) {
        diagnosis.consider(
            add_up([&](int own, const Neighbour& other) { return times(own, other) * other.population; }), mistake);
    };
    diagnosis.consider(add_up([](int, const Neighbour&) { return 1; }),
                       "the cities are counted, in place of their people");
    diagnosis.consider(add_up([&](int own, const Neighbour&) { return cities[own].population; }),
                       "a city adds its own population for each neighbour, and not the neighbour's");
    if_times("a city leaves itself out. It is within reach of itself",
             [](int own, const Neighbour& other) { return other.index != own; });
    if_times("a city counts itself twice", [](int own, const Neighbour& other) { return other.index == own ? 2 : 1; });
    if_times("only the last city that is found counts, as with = in place of +=",
             [&](int own, const Neighbour& other) { return &other == &neighbours[own].back(); });
    if (layout == Layout::list) {
        if_times("the loop leaves out the first city", [](int, const Neighbour& other) { return other.index > 0; });
        if_times("the loop leaves out the last city",
                 [&](int, const Neighbour& other) { return other.index + 1 < count; });
        if_times("the loop starts at the thread's own city. It must test all of them",
                 [](int own, const Neighbour& other) { return other.index >= own; });
        if_times("the loop starts after the thread's own city. It must test all of them",
                 [](int own, const Neighbour& other) { return other.index > own; });
    } else {
        const auto if_bins = [&](const char* mistake, bool (*is_searched)(int across, int down)) {
            if_times(mistake, [&](int, const Neighbour& other) { return is_searched(other.across, other.down); });
        };
        if_bins("only the city's own bin is searched, and not the eight around it",
                [](int x, int y) { return x == 0 && y == 0; });
        if_bins("the city's own bin is not searched", [](int x, int y) { return x != 0 || y != 0; });
        if_bins("the four diagonal bins are not searched", [](int x, int y) { return x == 0 || y == 0; });
        if_bins("the bins of the next column (col + 1) are not searched. Check the loop's bound",
                [](int x, int) { return x < 1; });
        if_bins("the bins of the previous column (col - 1) are not searched. Check the loop's start",
                [](int x, int) { return x > -1; });
        if_bins("the bins of the next row (row + 1) are not searched. Check the loop's bound",
                [](int, int y) { return y < 1; });
        if_bins("the bins of the previous row (row - 1) are not searched. Check the loop's start",
                [](int, int y) { return y > -1; });
        if_bins("the bins of the next row and the next column are not searched. Check the loops' bounds",
                [](int x, int y) { return x < 1 && y < 1; });
        if_times("the first city of each bin is left out", [](int, const Neighbour& other) { return other.rank > 0; });
        if_times("the last city of each bin is left out",
                 [](int, const Neighbour& other) { return other.rank + 1 < other.bin_size; });
        if_times("only the last bin counts, as when the total is assigned with = in place of +=",
                 [](int, const Neighbour& other) { return other.across == 1 && other.down == 1; });
        if_times("a bin's row and column are swapped. Its number is row * bins_across + col",
                 [&](int own, const Neighbour& other) {
                     return std::abs(row_of(cities[other.index]) - col_of(cities[own])) <= 1 &&
                            std::abs(col_of(cities[other.index]) - row_of(cities[own])) <= 1;
                 });
    }
    if (layout == Layout::capped) {
        const int capacity = capacity_for(count);
        const auto if_overflow = [&](const char* mistake, int times) {
            if_times(mistake, [&](int, const Neighbour& other) { return other.rank < capacity ? 1 : times; });
        };
        if_overflow("the cities on the overflow list are left out", 0);
        if_overflow(
            "each city on the overflow list is added 32 times. The lanes must divide the list, and only one may add "
            "the warp's sum",
            32);
        if_times("the sum over the overflow list replaces the sum over the slots, and is not added to it",
                 [&](int, const Neighbour& other) { return other.rank >= capacity; });
    }
    if (diagnosis.name_formula()) return;

    const auto all_wrong = [&](auto test) { return std::ranges::all_of(diagnosis.wrong(), test); };
    const auto is_near_overflow = [&](int own) {
        return std::ranges::any_of(neighbours[own],
                                   [&](const Neighbour& other) { return other.rank >= capacity_for(count); });
    };
    if (all_wrong([&](int own) { return static_cast<double>(totals[own]) < right[own]; })) {
        support::say_seen("Every wrong total is too small, so some cities within reach are left out.");
    } else if (all_wrong([&](int own) { return static_cast<double>(totals[own]) > right[own]; })) {
        support::say_seen(layout == Layout::capped
                              ? "Every wrong total is too large, so some cities are added twice. A bin's slots hold "
                                "only min(count, capacity) cities, and the overflow list only *overflow_count."
                              : "Every wrong total is too large, so some cities are added twice, or are added without "
                                "being within reach.");
    }
    if (layout == Layout::capped && all_wrong(is_near_overflow))
        support::say_seen("Only the cities that have a neighbour on the overflow list have a wrong total.");
}
