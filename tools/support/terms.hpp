// Explains a wrong number that should be a weighted sum of an input's elements. It runs the work again on inputs that
// are mostly zeros, which shows the weight that each element really has.
//
//     explain_terms({"the sum", {"values"}, Values(count, 1), [](const Values& values) { return add_up(values); }},
//     runs);
#pragma once

#include <functional>

#include "explain.hpp"

namespace support {

struct WeightedSum {
    std::string name;
    ArrayName input;
    Values weights;                            // the right ones
    std::function<double(const Values&)> run;  // the work's sum, for an input of whole numbers from 0 to 255
};

// Finds the weights by halving a range of the input until its sum is 0, or a multiple of the right sum.
class WeightFinder {
public:
    WeightFinder(const WeightedSum& sum, int runs) : sum_(sum), runs_left_(runs) {}

    // Only the first weights if the runs are used up, and none if the work does not behave like a weighted sum.
    [[gnu::cold]] Values find() {
        const int count = static_cast<int>(sum_.weights.size());
        const double all = run_on(0, count);
        if (!(std::abs(all) < 1e12) || run_on(0, 0) != 0) return {};
        resolve(0, count, all, std::abs(all));
        // Other numbers must give the sum that these weights predict.
        ++seed_;
        const int known = static_cast<int>(found_.size());
        const double check = run_on(0, known);
        const bool is_linear = std::abs(check - total(found_, 0, known)) <= 1e-4 * (1 + std::abs(check));
        return is_linear ? found_ : Values{};
    }

private:
    // Irregular, so that errors do not cancel.
    double element(int index) const {
        const unsigned mixed = (static_cast<unsigned>(index) + seed_ * 7919U) * 2654435761U;
        return 128 + (((mixed ^ mixed >> 15) * 2246822519U) >> 25);
    }

    double total(const Values& weights, int first, int end) const {
        double sum = 0;
        for (int index = first; index < end; ++index) sum += weights[index] * element(index);
        return sum;
    }

    double run_on(int first, int end) {
        --runs_left_;
        Values input(sum_.weights.size());
        for (int index = first; index < end; ++index) input[index] = element(index);
        return sum_.run(input);
    }

    // `scale` is the size of the sums from which this one was subtracted, and so bounds its rounding error.
    [[gnu::cold]] bool resolve(int first, int end, double sum, double scale) {
        const double right = total(sum_.weights, first, end);
        const double times = right == 0 ? 0 : std::round(sum / right);
        if (std::abs(sum - times * right) <= std::min(1e-6 * scale, 0.1)) {
            for (int index = first; index < end; ++index) found_.push_back(times * sum_.weights[index]);
            return true;
        }
        if (end - first == 1) {
            found_.push_back(sum / element(first));
            return true;
        }
        if (runs_left_ <= 0) return false;
        const int middle = first + (end - first) / 2;
        const double left = run_on(first, middle);
        return resolve(first, middle, left, std::abs(left)) &&
               resolve(middle, end, sum - left, std::max(scale, std::abs(left)));
    }

    const WeightedSum& sum_;
    int runs_left_;
    unsigned seed_ = 1;
    Values found_;
};

using Indices = std::vector<int>;

// As in "x[0 to 7], x[9] and so on", or "B[0 to 15][3]".
[[gnu::cold]] inline std::string list_elements(const ArrayName& array, const Indices& indices) {
    constexpr int most_ranges = 4;
    const auto range = [](int first, int last) {
        return first == last ? text("%d", first) : text("%d to %d", first, last);
    };
    const int width = array.columns;
    std::string list;
    for (std::size_t first = 0, ranges = 0; first < indices.size(); ++ranges) {
        if (ranges == most_ranges) return list + " and so on";
        const auto follows = [&](std::size_t i, int step) {
            return i < indices.size() && indices[i] == indices[i - 1] + step &&
                   (step == width || width == 0 || indices[i] % width != 0);
        };
        const int step = width > 0 && follows(first + 1, width) ? width : 1;
        std::size_t end = first + 1;
        while (follows(end, step)) ++end;
        const int from = indices[first];
        const int to = indices[end - 1];
        list += text("%s%s[%s]", ranges > 0 ? ", " : "", array.name,
                     (width > 0 ? range(from / width, to / width) : range(from, to)).c_str());
        if (width > 0) list += text("[%s]", range(from % width, to % width).c_str());
        first = end;
    }
    return list;
}

// The usual cause if every group of terms lacks the same ones. `times` says how often each term is added.
[[gnu::cold]] inline std::string cause_of_regular_gaps(const std::vector<int>& times) {
    const int count = static_cast<int>(times.size());
    for (int period = 2; 2 * period <= count + 1; ++period) {
        if (!std::equal(times.begin() + period, times.end(), times.begin())) continue;
        const auto end = times.begin() + period;
        const int kept = static_cast<int>(std::count(times.begin(), end, 1));
        const bool keeps_first = std::is_sorted(times.begin(), end, std::greater{});
        if (keeps_first && 2 * kept == period) {
            return text(
                "Of every %d terms, the second half is missing. In a tree, the step at distance %d is missing: "
                "check where its loop starts and ends. Otherwise, a loop's step is twice too large, or a block "
                "covers only half of its part.",
                period, kept);
        }
        if (keeps_first && kept == 1)
            return text(
                "Only one term in %d counts, which is one thread's share. The partial sums of the other threads "
                "are never added to it, or a loop's step is too large.",
                period);
        if (keeps_first)
            return text(
                "Of every %d terms, only the first %d count. The loop or the tree within a block or tile covers "
                "less than the step from one to the next.",
                period, kept);
        if (!std::is_sorted(times.begin(), end)) return "";
        if (period == 2)
            return "Only the terms at odd indices count, as when a tree's result is read from element 1, and not 0.";
        if (kept == period - 1)
            return text("The first of every %d terms is missing, as when the loop within a block or tile starts at 1.",
                        period);
        return text(
            "Of every %d terms, only the last %d count: a sum is assigned with = in place of +=, or the last lane "
            "stores the "
            "result although only lane 0 has the whole sum.",
            period, kept);
    }
    return "";
}

// The usual cause if only right terms are added, but not once each. It is empty if there are several.
[[gnu::cold]] inline std::string cause_of_counts(const std::vector<int>& times, bool are_all_known) {
    const int count = static_cast<int>(times.size());
    const int missing = static_cast<int>(std::count(times.begin(), times.end(), 0));
    const int most = *std::max_element(times.begin(), times.end());
    const bool never_rises = are_all_known && std::is_sorted(times.begin(), times.end(), std::greater{});
    if (count < 3 || missing == count) return "";
    if (missing == 0 && std::count(times.begin(), times.end(), most) == count)
        return text(
            "The same terms are added %d times: several threads take the same ones, or a step adds a partial "
            "sum to itself, as a shuffle does whose source lane is outside the warp.",
            most);
    if (missing == 0)
        return "The shares of the threads or blocks overlap. Check where each one starts, and that a loop's step is "
               "the number of threads that share the loop, or the size of a tile.";
    if (most > 1 && never_rises && missing == count - 1)
        return "The first term is used in place of the rest: an index does not change with the thread or the loop, or "
               "a shuffle returns the lane's own value because its source lane is outside the warp.";
    if (most > 1 && never_rises)
        return "The first terms are used in place of the rest, as when an index lacks the offset of its block, tile or "
               "step.";
    if (most > 1 && are_all_known && count >= 16 && times[0] == 1 &&
        std::find(times.begin(), times.end(), 0) == times.end() - missing)
        return "The parts of the blocks, tiles or steps overlap, and do not reach the end. The offset from one part to "
               "the next is too small. In a matrix, an offset in rows must be multiplied by the row length.";
    if (most > 1) {
        std::vector<int> is_used = times;
        for (int& each : is_used) each = std::min(each, 1);
        const std::string regular = cause_of_regular_gaps(is_used);
        return !regular.empty()
                   ? regular
                   : "Some partial sums are added twice, and others never. In a tree, check which partner each "
                     "thread adds: its distance must halve at each step.";
    }
    if (never_rises && missing == count - 1)
        return "Only the first term counts. The terms or partial sums of the other threads are never added to it, or "
               "the loop ends after one step.";
    if (never_rises && missing == 1)
        return "Only the last term is missing. A loop's bound or a test is one too small, or the number of blocks or "
               "tiles is rounded down.";
    if (never_rises)
        return "The work stops early. Check the bound of each loop, that the number of blocks or tiles is rounded up, "
               "and that "
               "a tree or a later launch covers all the partial sums.";
    if (!are_all_known || !std::is_sorted(times.begin(), times.end())) return cause_of_regular_gaps(times);
    if (missing == 1)
        return "Only the first term is missing, as when a loop starts at 1, or a test has > in place of >=.";
    return "Only the last terms count, as when a sum is assigned with = in place of +=, or is set to 0 inside its "
           "loop, "
           "or when a loop starts too late.";
}

// The distance between neighbours, if it is the same for all; else 0.
inline int stride_of(const Indices& indices) {
    for (std::size_t i = 2; i < indices.size(); ++i) {
        if (indices[i] - indices[i - 1] != indices[1] - indices[0]) return 0;
    }
    return indices.size() < 2 ? 0 : indices[1] - indices[0];
}

// The usual cause if elements are used that should not be.
[[gnu::cold]] inline std::string cause_of_places(const ArrayName& array, const Indices& right, const Indices& used) {
    const char* const name = array.name;
    const int width = array.columns;
    if (right.empty()) return "";
    const int shift = used.front() - right.front();
    const auto shared = std::mismatch(right.begin(), right.end(), used.begin(), used.end()).first - right.begin();
    if (shared == std::ssize(right) && used.size() == right.size() + 1 &&
        used.back() - right.back() <= std::max(width, 1))
        return "There is one term too many at the end, as when a test has <= in place of <.";
    if (width > 1 && right.size() == 1 && used.size() == 1 && used[0] == right[0] % width * width + right[0] / width)
        return text("The row and the column of %s are swapped.", name);
    const int stride = stride_of(right);
    const int used_stride = stride_of(used);
    if (width > 1 && ((stride == 1 && used_stride == width) || (stride == width && used_stride == 1)))
        return text(
            "%s is read %s, so it is transposed. Its row and column are swapped where it is loaded, or where its "
            "tile or fragment is written or read.",
            name, stride == 1 ? "down a column and not along a row" : "along a row and not down a column");
    if (used.size() != right.size() || used.size() == 1) return "";
    if (stride != 0 && used_stride != 0 && stride != used_stride)
        return text(
            "From one term to the next, the index into %s grows by %d, and should grow by %d. Check the row "
            "length (the leading dimension) in that index.",
            name, used_stride, stride);
    if (std::equal(right.begin(), right.end(), used.begin(),
                   [&](int one, int other) { return other - one == shift; })) {
        const char* const line = width <= 1           ? nullptr
                                 : shift % width == 0 ? "row"
                                 : stride == width    ? "column"
                                                      : nullptr;
        if (line != nullptr) {
            const auto number = [&](int index) { return shift % width == 0 ? index / width : index % width; };
            return text(
                "The wrong %s of %s is used: %d in place of %d. Check each index that picks the %s, in %s itself and "
                "in "
                "any tile, fragment or registers that hold it.",
                line, name, number(used.front()), number(right.front()), line, name);
        }
        return text("Every index into %s is too %s by %d. Check its offset%s.", name, shift > 0 ? "large" : "small",
                    std::abs(shift),
                    width > 0 ? ", and the row length (the leading dimension) of the matrix and of its tile" : "");
    }
    if (shared < 4) return "";
    return text(
        "The first %d terms are right, and the later ones come from the wrong place in %s. Check how its index "
        "moves from one tile or step to the next.",
        static_cast<int>(shared), name);
}

struct TermsReport {
    std::vector<std::string> seen;  // empty if the weights are right, or could not be found
    std::string cause;
    bool uses_the_right_elements = false;
    bool only_lacks_terms = false;
};

[[gnu::cold]] inline TermsReport describe_terms(const WeightedSum& sum, int runs) {
    if (const double offset = sum.run(Values(sum.weights.size())); offset != 0 && std::abs(offset) < 1e9) {
        return {{text("The driver ran your code with only zeros in %s, and %s was %g.", sum.input.name,
                      sum.name.c_str(), offset)},
                "Something that is not in the input is added. Check the value at which each sum starts, and that a "
                "thread past the end contributes 0."};
    }
    const Values found = WeightFinder(sum, runs).find();
    const bool are_all_known = found.size() == sum.weights.size();
    double slack = 0;
    for (const double weight : sum.weights) slack = std::max(slack, 1e-5 * std::abs(weight));

    Indices right, used, missing, extra, repeated, distorted;
    std::vector<int> times;
    for (int index = 0; index < std::ssize(found); ++index) {
        const double wanted = sum.weights[index];
        const bool is_used = std::abs(found[index]) > slack;
        if (is_used) used.push_back(index);
        if (std::abs(wanted) <= slack) {
            if (is_used) extra.push_back(index);
            continue;
        }
        const double ratio = found[index] / wanted;
        right.push_back(index);
        times.push_back(static_cast<int>(std::lround(std::clamp(ratio, 0.0, 1e9))));
        if (!is_used) {
            missing.push_back(index);
        } else if (times.back() == 0 || std::abs(ratio - times.back()) > 1e-2) {
            distorted.push_back(index);
        } else if (times.back() > 1) {
            repeated.push_back(index);
        }
    }

    TermsReport report;
    report.uses_the_right_elements = are_all_known && missing.empty() && extra.empty();
    report.only_lacks_terms = !missing.empty() && extra.empty();
    const auto list = [&](const char* label, const Indices& indices) {
        if (!indices.empty())
            report.seen.push_back(text("  %s: %s.", label, list_elements(sum.input, indices).c_str()));
    };
    list("Left out", missing);
    if (distorted.empty()) list("Added more than once", repeated);
    list("Used, but should not be", extra);
    distorted.resize(std::min<std::size_t>(distorted.size(), 3));
    for (const int index : distorted) {
        report.seen.push_back(text("  %s has the weight %g, and should have %g.", sum.input.element(index).c_str(),
                                   found[index], sum.weights[index]));
    }
    if (report.seen.empty()) return report;
    const std::string part = are_all_known ? "" : text(" (it looked at the first %zu)", found.size());
    report.seen.insert(report.seen.begin(),
                       text("The driver ran your code on other inputs, to see which elements of %s "
                            "go into %s%s.",
                            sum.input.name, sum.name.c_str(), part.c_str()));
    if (extra.empty() && distorted.empty()) report.cause = cause_of_counts(times, are_all_known);
    if (!extra.empty() && are_all_known) report.cause = cause_of_places(sum.input, right, used);
    if (report.cause.empty() && are_all_known && missing.size() == 1 && extra.size() == 1) {
        report.cause = text("One index is wrong: it reads %s in place of %s.", sum.input.element(extra[0]).c_str(),
                            sum.input.element(missing[0]).c_str());
    }
    return report;
}

[[gnu::cold]] inline void say(const TermsReport& report) {
    for (const std::string& line : report.seen) say_seen(line);
    if (!report.cause.empty()) say_guess(report.cause);
    if (report.only_lacks_terms) std::fputs("course-note: lacks-terms\n", stderr);
}

// Returns true if it found a wrong weight.
[[gnu::cold]] inline bool explain_terms(const WeightedSum& sum, int runs) {
    const TermsReport report = describe_terms(sum, runs);
    say(report);
    return !report.seen.empty();
}

// For a wrong sum of `count` terms. `sum` runs the work on other terms.
inline void explain_terms(const std::string& name, int count,
                          const std::function<double(const std::vector<int>&)>& sum) {
    const auto run = [&](const Values& terms) { return sum({terms.begin(), terms.end()}); };
    if (const int runs = runs_allowed(count); runs > 0)
        explain_terms({"the sum", {name.c_str()}, Values(count, 1), run}, runs);
}

}  // namespace support
