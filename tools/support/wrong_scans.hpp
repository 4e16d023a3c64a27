// The results that the usual mistakes in an exclusive scan give. See explain.hpp.
#pragma once

#include <functional>

#include "explain.hpp"

namespace support {

// Scans each block of values alone.
[[gnu::cold]] inline Values scan_of_blocks(const Values& values, std::size_t block, Values* totals = nullptr) {
    Values prefixes(values.size());
    for (std::size_t first = 0; first < values.size(); first += block) {
        double sum = 0;
        for (std::size_t index = first; index < std::min(first + block, values.size()); ++index) {
            prefixes[index] = sum;
            sum += values[index];
        }
        if (totals != nullptr) totals->push_back(sum);
    }
    return prefixes;
}

[[gnu::cold]] inline void consider_wrong_offsets(const Values& values, std::size_t block, Diagnosis& diagnosis) {
    Values totals;
    const Values local = scan_of_blocks(values, block, &totals);
    const Values offsets = scan_of_blocks(totals, totals.size());
    const auto consider = [&](const char* mistake, const std::function<double(std::size_t)>& offset_of_block) {
        Values prefixes = local;
        for (std::size_t index = 0; index < local.size(); ++index) prefixes[index] += offset_of_block(index / block);
        diagnosis.consider(prefixes, text("each block of %zu values %s", block, mistake));
    };
    consider("is scanned alone, and the total of the blocks before it is never added", [](std::size_t) { return 0.0; });
    consider("adds its own total. The totals must be scanned before they are added",
             [&](std::size_t b) { return totals[b]; });
    consider("adds the total of only one block before it, and not of all of them",
             [&](std::size_t b) { return b > 0 ? totals[b - 1] : 0; });
    consider("adds an offset that includes its own total. The scan of the totals must be exclusive",
             [&](std::size_t b) { return offsets[b] + totals[b]; });
    consider("adds the offset of the block before it. The scan of the totals is already exclusive",
             [&](std::size_t b) { return b > 0 ? offsets[b - 1] : 0; });
    Values replaced(local.size());
    for (std::size_t index = 0; index < local.size(); ++index) replaced[index] = offsets[index / block];
    diagnosis.consider(replaced, "each block's offset is assigned to its results with = in place of +=");
    Values last_prefixes;
    for (std::size_t end = block; end <= local.size(); end += block) last_prefixes.push_back(local[end - 1]);
    last_prefixes.push_back(0);
    const Values short_offsets = scan_of_blocks(last_prefixes, last_prefixes.size());
    consider("stores a total that lacks its last value. The last exclusive result is not the block's total",
             [&](std::size_t b) { return short_offsets[b]; });
}

[[gnu::cold]] inline void consider_wrong_steps(const Values& values, Diagnosis& diagnosis) {
    const int count = static_cast<int>(values.size());
    enum class Idle { copies, clears, skips };  // what a thread does that has no partner
    const auto consider = [&](const char* mistake, int distance, int factor, int increment, Idle idle) {
        Values from = values;
        Values to(count);
        for (; distance < count; distance = distance * factor + increment, from.swap(to)) {
            for (int i = 0; i < count; ++i)
                to[i] = i >= distance          ? from[i - distance] + from[i]
                        : idle == Idle::copies ? from[i]
                        : idle == Idle::skips  ? to[i]
                                               : 0;
        }
        from.insert(from.begin(), 0);
        from.pop_back();
        diagnosis.consider(from, mistake);
    };
    consider("the distance grows by 1 at each step. It must double", 1, 1, 1, Idle::copies);
    consider("the distance grows by 2 at each step. It must double", 1, 1, 2, Idle::copies);
    consider("the step at distance 1 is missing", 2, 2, 0, Idle::copies);
    consider("a thread whose index is below the distance stores 0. It must keep its own value", 1, 2, 0, Idle::clears);
    consider("a thread whose index is below the distance does not copy its value to the other buffer", 1, 2, 0,
             Idle::skips);
}

[[gnu::cold]] inline void consider_wrong_scans(const Values& values, Diagnosis& diagnosis) {
    const int count = static_cast<int>(values.size());
    const Values right = scan_of_blocks(values, values.size());
    const auto consider = [&](const std::string& mistake, const std::function<double(int)>& prefix) {
        Values other(count);
        for (int index = 0; index < count; ++index) other[index] = prefix(index);
        diagnosis.consider(other, mistake);
    };
    consider("the scan is inclusive. An exclusive scan leaves out the value at the result's own index",
             [&](int i) { return right[i] + values[i]; });
    consider("the results are shifted to the right twice", [&](int i) { return i > 0 ? right[i - 1] : 0; });
    consider("the first value is never added to the others, as when a test has > in place of >=",
             [&](int i) { return i > 0 ? right[i] - values[0] : 0; });
    consider("the first result is the first value, and not the identity",
             [&](int i) { return i > 0 ? right[i] : values[0]; });
    consider(
        "the total of all values is added to every result, as when the root of the tree is not cleared before the "
        "down-sweep",
        [&](int i) { return right[i] + right.back() + values.back(); });
    for (int reach = 1; reach < count; reach *= 2) {
        const std::string mistake = text(
            "the steps from distance %d on are missing. Check the bound of the loop, and that the result is read from "
            "the buffer that was written last",
            reach);
        // An inclusive scan is made exclusive by a shift, or by subtracting each value.
        consider(mistake, [&](int i) { return right[i] - right[std::max(i - reach, 0)]; });
        consider(mistake, [&](int i) { return right[i] - right[std::max(i + 1 - reach, 0)]; });
    }
    for (std::size_t block = 32; block <= 2048 && block < values.size(); block *= 2)
        consider_wrong_offsets(values, block, diagnosis);
}

// For a scan of counts, which is one step of a larger algorithm. `prefixes` may end with the total of all the counts.
[[gnu::cold]] inline void explain_scan_of_counts(const char* name, Values counts, const Values& prefixes) {
    const bool has_total = prefixes.size() > counts.size();
    counts.resize(prefixes.size());
    const Values right = scan_of_blocks(counts, counts.size());
    Diagnosis diagnosis({name}, prefixes, right, 0);
    if (diagnosis.wrong().empty() || counts.size() < 4) return;
    if (has_total && diagnosis.wrong().front() + 1 == std::ssize(counts))
        return say_cause(
            "Only the last element is wrong. It comes after those of the scan, and must hold the total of all the "
            "counts.");
    consider_wrong_scans(counts, diagnosis);
    if (counts.size() <= 1025) consider_wrong_steps(counts, diagnosis);  // as one block would scan them
    diagnosis.consider(counts, "the counts are stored as they are, and not the results of their scan");
    if (diagnosis.name_formula()) return;
    const auto is_too_large = [&](int index) {
        return prefixes[index] > right.back() + counts.back() && prefixes[index] < 0x7f000000;
    };
    if (std::ranges::any_of(diagnosis.wrong(), is_too_large))
        say_seen(
            "Some results are larger than the total of all the counts, so a count is too large, or is added more than "
            "once.");
}

}  // namespace support
