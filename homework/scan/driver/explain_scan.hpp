// Looks for the cause of a wrong scan, when the grader asks for it. You need not read this file.
#pragma once

#include <bit>
#include <utility>

#include "scan.hpp"
#include "terms.hpp"

using support::text;
using support::Values;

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

[[gnu::cold]] inline void consider_wrong_offsets(const Values& values, std::size_t block,
                                                 support::Diagnosis& diagnosis) {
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

[[gnu::cold]] inline void consider_wrong_steps(const Values& values, support::Diagnosis& diagnosis) {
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

[[gnu::cold]] inline void consider_wrong_sweeps(const Values& values, support::Diagnosis& diagnosis) {
    const int size = static_cast<int>(std::bit_ceil(values.size()));
    using Step = void (*)(double& left, double& right);
    const Step right_step = [](double& left, double& right) { right += std::exchange(left, right); };
    const auto consider = [&](const char* mistake, int up_end, int down_first, int down_last, Step step) {
        Values tree = values;
        tree.resize(size);
        for (int stride = 1; stride < up_end; stride *= 2) {
            for (int i = 2 * stride - 1; i < size; i += 2 * stride) tree[i] += tree[i - stride];
        }
        tree.back() = 0;
        for (int stride = down_first; stride >= down_last; stride /= 2) {
            for (int i = 2 * stride - 1; i < size; i += 2 * stride) step(tree[i - stride], tree[i]);
        }
        tree.resize(values.size());
        diagnosis.consider(tree, mistake);
    };
    consider("the up-sweep ends too early", size / 4, size / 2, 1, right_step);
    consider("the down-sweep lacks its last step, at stride 1", size, size / 2, 2, right_step);
    consider("the down-sweep lacks its first step, at half the size", size, size / 4, 1, right_step);
    consider("the down-sweep does not give the left child its parent's value", size, size / 2, 1,
             [](double& left, double& right) { right += left; });

    consider("the down-sweep gives the left child its parent's value after the addition, and not before it", size,
             size / 2, 1, [](double& left, double& right) { right += left, left = right; });
    consider("the down-sweep only swaps the children. The right one must get the sum of both", size, size / 2, 1,
             [](double& left, double& right) { std::swap(left, right); });
}

[[gnu::cold]] inline void explain_sums(const Values& values, const Values& prefixes,
                                       const std::function<Values(const Values&)>& scan, int runs) {
    const int count = static_cast<int>(values.size());
    const Values right = scan_of_blocks(values, values.size());
    support::Diagnosis diagnosis({"prefixes"}, prefixes, right, 0);
    if (diagnosis.wrong().empty()) return;
    const auto consider = [&](const std::string& mistake, const std::function<double(int)>& prefix) {
        Values other(count);
        for (int index = 0; index < count; ++index) other[index] = prefix(index);
        diagnosis.consider(other, mistake);
    };
    consider("the scan is inclusive. An exclusive scan leaves out the value at the result's own index",
             [&](int i) { return right[i] + values[i]; });
    consider("the results are shifted to the right twice", [&](int i) { return i > 0 ? right[i - 1] : 0; });
    consider("values[0] is never added to the others, as when a test has > in place of >=",
             [&](int i) { return i > 0 ? right[i] - values[0] : 0; });
    consider("prefixes[0] is values[0], and not the identity", [&](int i) { return i > 0 ? right[i] : values[0]; });
    consider(
        "the total of all values is added to every result, as when the root of the tree is not cleared before the "
        "down-sweep",
        [&](int i) { return right[i] + right.back() + values.back(); });
    for (int reach = 1; reach < count; reach *= 2) {
        consider(
            text("each result adds only the %d nearest values, so the steps from distance %d on are missing. Check "
                 "the bound of the loop, and that the result is read from the buffer that was written last",
                 reach, reach),
            [&](int i) { return right[i] - right[std::max(i - reach, 0)]; });
    }
    for (std::size_t block = 32; block <= 2 * max_block_size && block < values.size(); block *= 2)
        consider_wrong_offsets(values, block, diagnosis);
    if (count > 2 && std::ranges::count(prefixes, 0) == count) {
        return support::say_guess(
            "Every result is the identity, so the values are lost on the way. Check that they are loaded, and that "
            "no step overwrites an element before it has read it. A down-sweep must save the left child's sum first.");
    }
    if (count <= max_block_size) {
        consider_wrong_steps(values, diagnosis);
        consider_wrong_sweeps(values, diagnosis);
    }
    if (diagnosis.name_formula()) return;

    // The very first wrong result may have too few terms to show a pattern.
    const int index = diagnosis.wrong()[std::min<std::size_t>(diagnosis.wrong().size() - 1, 7)];
    Values weights(count);
    std::fill_n(weights.begin(), index, 1);
    const auto prefix = [&](const Values& input) { return scan(input)[index]; };
    const support::TermsReport report =
        support::describe_terms({text("prefixes[%d]", index), {"values"}, weights, prefix}, runs);
    // The usual causes of a wrong sum are not those of a wrong scan.
    for (const std::string& line : report.seen) support::say_seen(line);
}

[[gnu::cold]] inline void explain_affines(const std::vector<Affine>& values, const std::vector<Affine>& prefixes) {
    const auto numbers = [](const std::vector<Affine>& functions) {
        Values pairs;
        for (const Affine function : functions) pairs.insert(pairs.end(), {1.0 * function.scale, 1.0 * function.shift});
        return pairs;
    };
    const auto scanned = [&](Affine start, bool is_reversed, bool is_inclusive) {
        std::vector<Affine> results;
        Affine sofar = identity_affine();
        for (const Affine value : values) {
            const Affine next = is_reversed ? compose(value, sofar) : compose(sofar, value);
            results.push_back(is_inclusive ? next : results.empty() ? start : sofar);
            sofar = next;
        }
        return numbers(results);
    };
    const Affine identity = identity_affine();
    support::Diagnosis diagnosis({"prefixes", 2}, numbers(prefixes), scanned(identity, false, false), 0);
    diagnosis.consider(scanned(identity, true, false),
                       "the functions are composed in reverse order. Pass the earlier one first");
    diagnosis.consider(scanned(identity, false, true), "the scan is inclusive, and not exclusive");
    diagnosis.consider(scanned({0, 0}, false, false),
                       "the identity is {0, 0}. It must be identity_affine(), which is {1, 0}");
    diagnosis.name_formula();
}
