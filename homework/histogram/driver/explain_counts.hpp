// Looks for the cause of a wrong histogram, when the grader asks for it. You need not read this file.
#pragma once

#include <functional>
#include <numeric>

#include "explain.hpp"

using support::text;
using support::Values;

// Whether the difference between the counts is that of leaving out, or repeating, the values at one end.
[[gnu::cold]] inline bool explain_ends(const std::vector<int>& values, const Values& right, const Values& counts) {
    const double excess = std::reduce(counts.begin(), counts.end()) - static_cast<double>(values.size());
    const auto length = static_cast<std::size_t>(std::abs(excess));
    if (length == 0 || length >= values.size()) return false;
    const auto fits = [&](std::size_t first) {
        Values other = right;
        for (std::size_t index = first; index < first + length; ++index) other[values[index]] += excess > 0 ? 1 : -1;
        return other == counts;
    };
    const bool at_start = fits(0);
    if (at_start == fits(values.size() - length)) return false;
    const std::string which = text("The %s %zu of the %zu values", at_start ? "first" : "last", length, values.size());
    if (excess > 0) {
        support::say_cause(which +
                           " are counted twice. Check where each thread's loop starts, and that it steps by the "
                           "number of threads in the whole grid.");
    } else if (at_start) {
        support::say_cause(which +
                           " are not counted. Check where each thread's index starts, and that no block "
                           "overwrites or clears the counts of another.");
    } else {
        support::say_cause(which +
                           " are not counted. Check that the grid, or each thread's loop, reaches the end, and "
                           "that every block adds its counts to the bins.");
    }
    return true;
}

[[gnu::cold]] inline void explain_counts(const std::vector<int>& values, const Values& counts) {
    const int bin_count = static_cast<int>(counts.size());
    const auto histogram = [&](const std::function<int(int value)>& bin_of,
                               const std::function<int(int index)>& times) {
        Values bins(bin_count);
        for (int index = 0; index < std::ssize(values); ++index) {
            if (const int bin = bin_of(values[index]); bin >= 0 && bin < bin_count) bins[bin] += times(index);
        }
        return bins;
    };
    const auto once = [](int) { return 1; };
    const Values right = histogram(std::identity{}, once);
    support::Diagnosis diagnosis({"bins"}, counts, right, 0);
    const double total = std::reduce(counts.begin(), counts.end());
    const auto count = static_cast<double>(values.size());
    if (diagnosis.wrong().empty() || std::ranges::max(counts) >= 0x7f000000) return;  // the grader explains junk
    support::say_seen(text("The counts add up to %.0f, and there are %.0f values.", total, count));
    if (count < 8) return;
    if (total == 0) return support::say_guess("Nothing reaches the bins, or they are cleared after the counting.");

    const auto if_bin = [&](const std::string& mistake, const std::function<int(int)>& bin_of) {
        diagnosis.consider(histogram(bin_of, once), mistake);
    };
    const auto if_times = [&](const std::string& mistake, const std::function<int(int)>& times) {
        diagnosis.consider(histogram(std::identity{}, times), mistake);
    };
    if_bin("each value is counted in the bin after its own", [](int value) { return value + 1; });
    if_bin("each value is counted in the bin before its own", [](int value) { return value - 1; });
    if_bin("each value is cut to one byte before it chooses a bin", [](int value) { return value % 256; });
    if_bin("the last bin is left out, when it is counted in or when it is merged",
           [&](int value) { return value + 1 < bin_count ? value : -1; });
    if_bin("bin 0 is left out, when it is counted in or when it is merged",
           [](int value) { return value > 0 ? value : -1; });
    for (int merged = 16; merged < bin_count; merged *= 2) {
        if_bin(
            "only the first bins get their counts. There may be more bins than threads: each thread must loop over the "
            "bins, and the private array must have room for them all",
            [&](int value) { return value < merged ? value : -1; });
    }
    Values by_index(bin_count);
    std::fill_n(by_index.begin(), std::min<std::size_t>(bin_count, values.size()), 1);
    diagnosis.consider(by_index, "the bin is chosen by the index, and not by the value at that index");
    Values weighted = right;
    for (int bin = 0; bin < bin_count; ++bin) weighted[bin] *= bin;
    diagnosis.consider(weighted, "the value itself is added to its bin, and not 1");
    if (const int times = static_cast<int>(total / count); times > 1) {
        if_times(text("every value is counted %d times. Each value belongs to one thread of the whole grid, and each "
                      "private bin is merged once",
                      times),
                 [&](int) { return times; });
    }
    for (int block = 32; block <= 1024; block *= 2) {
        for (const int blocks :
             {static_cast<int>(std::lround(total / count)), static_cast<int>(total / count) + 1, 1 << 20}) {
            if_times(
                "each thread's loop steps by the size of a block. It must step by the number of threads in the grid",
                [&](int index) { return std::min(index / block + 1, blocks); });
        }
    }
    if (diagnosis.name_formula() || explain_ends(values, right, counts)) return;
    if (diagnosis.wrong() == std::vector{0} && total > count)
        return support::say_guess("Only bin 0 is too large, as when a thread that has no value counts a 0.");
    if (total == count) return support::say_seen("Every value is counted once, but some in the wrong bin.");
    const bool none_is_larger = std::ranges::equal(counts, right, std::less_equal{});
    const bool none_is_smaller = std::ranges::equal(counts, right, std::greater_equal{});
    if (none_is_larger)
        support::say_seen("No bin is too large, so some values are skipped, or some counts are not merged.");
    if (none_is_smaller)
        support::say_seen("No bin is too small, so some values are counted, or some bins are merged, more than once.");
}
