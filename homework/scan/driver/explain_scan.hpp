// Looks for the cause of a wrong scan, when the grader asks for it. You need not read this file.
#pragma once

#include <bit>
#include <utility>

#include "scan.hpp"
#include "terms.hpp"
#include "wrong_scans.hpp"

using support::text;
using support::Values;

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
    const Values right = support::scan_of_blocks(values, values.size());
    support::Diagnosis diagnosis({"prefixes"}, prefixes, right, 0);
    if (diagnosis.wrong().empty()) return;
    support::consider_wrong_scans(values, diagnosis);
    if (count > 2 && std::ranges::count(prefixes, 0) == count) {
        return support::say_guess(
            "Every result is the identity, so the values are lost on the way. Check that they are loaded, and that "
            "no step overwrites an element before it has read it. A down-sweep must save the left child's sum first.");
    }
    if (count <= max_block_size) {
        support::consider_wrong_steps(values, diagnosis);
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
