// Looks for the cause of a wrong softmax or layer normalization, when the grader asks for it. You need not read this
// file.
#pragma once

#include <functional>
#include <numeric>

#include "attention.hpp"
#include "terms.hpp"

using support::text;
using support::Values;

// Whether element `other` of a row goes into the sum or maximum that the thread of element `own` uses.
using Sees = bool (*)(int own, int other, int cols);

struct WrongReduction {
    Sees sees;
    const char* mistake;  // follows "the sum" or "the maximum"
};

constexpr Sees whole_row = [](int, int, int) { return true; };

constexpr WrongReduction wrong_reductions[] = {
    {[](int own, int other, int) { return own % 32 == other % 32; },
     "covers only the thread's own elements. The threads of a row must combine theirs"},
    {[](int own, int other, int) { return own / 32 == other / 32; },
     "is combined within each warp, but not between the warps of a row"},
    {[](int, int other, int) { return other % 32 == 0; }, "covers only the elements of the first thread"},
    {[](int, int other, int) { return other < 32; }, "covers only the first 32 elements of a row"},
    {[](int, int other, int cols) { return other + 32 >= cols; },
     "keeps only each thread's last element, as with = in place of +="},
    {[](int, int other, int cols) { return other < cols - 1; }, "leaves out the last element of a row"},
    {[](int, int other, int) { return other > 0; }, "leaves out the first element of a row"},
    {[](int own, int other, int) { return (own ^ other) % 2 == 0; },
     "lacks the shuffle at distance 1. Check the bound of its loop"},
    {[](int own, int other, int) { return ((own ^ other) & 16) == 0; },
     "lacks the shuffle at distance 16. Check where its loop starts"},
};

// Applies a formula to each element, given its row.
using RowFormula = std::function<double(const double* row, int own)>;

[[gnu::cold]] inline Values apply_to_rows(const Values& in, int cols, const RowFormula& formula) {
    Values out(in.size());
    for (int index = 0; index < std::ssize(in); ++index) out[index] = formula(&in[index - index % cols], index % cols);
    return out;
}

// Returns true if the threads of a row disagree, and only the first one is right.
[[gnu::cold]] inline bool name_missing_broadcast(const support::Diagnosis& diagnosis, int count, int cols) {
    const auto is_in_lane_0 = [&](int index) { return index % cols % 32 == 0; };
    if (std::ranges::any_of(diagnosis.wrong(), is_in_lane_0) || 3 * std::ssize(diagnosis.wrong()) < count || count < 4)
        return false;
    support::say_seen("In each row, only the elements of the first thread (column 0, 32 and so on) are all right.");
    support::say_guess(
        "Only that thread has the row's sum or maximum, as after __shfl_down_sync. Every thread needs it: use "
        "__shfl_xor_sync, or send it from lane 0 to the others.");
    return true;
}

// The softmax, or a wrong form of it.
struct Softmax {
    int cols;
    Sees in_sum = whole_row;
    Sees in_maximum = whole_row;
    bool shifts_numerator = true;  // by the maximum
    bool shifts_sum = true;
    double padding = 0;  // how many zeros past the end of the row go into the sum
    double log_base = 1;

    [[gnu::cold]] double operator()(const double* x, int own) const {
        const auto maximum_for = [&](int thread) {
            double largest = -INFINITY;
            for (int i = 0; i < cols; ++i) largest = in_maximum(thread, i, cols) ? std::max(largest, x[i]) : largest;
            return largest;
        };
        // In floats, so that it overflows where a kernel does.
        const auto power = [&](double exponent) { return std::exp(static_cast<float>(log_base * exponent)); };
        const double largest = maximum_for(own);
        float sum = padding > 0 ? padding * power(-largest) : 0;
        for (int i = 0; i < cols; ++i) {
            if (in_sum(own, i, cols))
                sum += power(x[i] - (!shifts_sum ? 0 : in_maximum == whole_row ? largest : maximum_for(i)));
        }
        return power(x[own] - (shifts_numerator ? largest : 0)) / sum;
    }
};

[[gnu::cold]] inline void explain_softmax(const Values& in, const Values& out, int cols) {
    const Softmax right{cols};
    const Values wanted = apply_to_rows(in, cols, right);
    support::Diagnosis diagnosis({"matrix", cols}, out, wanted, 1e-5);
    if (diagnosis.wrong().empty() || cols == 1) return;
    const auto consider = [&](const std::string& mistake, const RowFormula& formula) {
        diagnosis.consider(apply_to_rows(in, cols, formula), mistake);
    };
    consider("the row's maximum is not subtracted before expf, which then overflows or gives 0",
             Softmax{.cols = cols, .shifts_numerator = false, .shifts_sum = false});
    consider("the maximum is subtracted in the sum, but not in the numerator",
             Softmax{.cols = cols, .shifts_numerator = false});
    consider("the maximum is subtracted in the numerator, but not in the sum",
             Softmax{.cols = cols, .shifts_sum = false});
    // The two give the same result on very negative rows, and only there does the second matter.
    if (std::ranges::max(in) < 0) {
        if (!std::isfinite(out[diagnosis.wrong().front()]))
            return support::say_guess(
                "Every expf gives 0, so the sum is 0. The row's maximum must be subtracted first, and its search must "
                "start at -INFINITY, and not at 0 or FLT_MIN. So must threads past the end of the row.");
    }
    consider("the threads past the end of a row add a value of 0 to the softmax. They must add nothing",
             Softmax{.cols = cols, .padding = (32.0 - cols % 32) * (cols % 32 > 0)});
    consider("the powers have the base 2, and not e", Softmax{.cols = cols, .log_base = std::log(2.0)});
    consider("the powers are never divided by their sum",
             [&](const double* x, int own) { return std::exp(x[own] - *std::max_element(x, x + cols)); });
    consider("the value itself is divided by the sum, and not its power", [&](const double* x, int own) {
        return right(x, own) * x[own] / std::exp(x[own] - *std::max_element(x, x + cols));
    });
    for (const WrongReduction& wrong : wrong_reductions)
        consider(text("the sum %s", wrong.mistake), Softmax{.cols = cols, .in_sum = wrong.sees});
    if (cols <= 64)
        consider(text("the maximum %s", wrong_reductions[0].mistake),
                 Softmax{.cols = cols, .in_maximum = wrong_reductions[0].sees});
    if (diagnosis.name_formula() || name_missing_broadcast(diagnosis, in.size(), cols) ||
        diagnosis.name_misplaced_values())
        return;

    const int first = diagnosis.wrong().front() / cols * cols;
    const double total = std::accumulate(&out[first], &out[first] + cols, 0.0);
    bool is_scaled = std::isfinite(total) && total > 0;
    for (int index = first; index < first + cols; ++index)
        is_scaled &= std::abs(out[index] / total - wanted[index]) < 1e-5;
    if (is_scaled) {
        support::say_guess(
            text("In row %d the powers are right, but the sum that divides them is %g times the right one. Check how "
                 "that sum starts, what goes into it, and how the threads combine it.",
                 first / cols, 1 / total));
    } else if (!std::isfinite(total) && std::ranges::max(in) > 88) {
        support::say_guess("expf overflows above 88. Subtract the largest value of the whole row first.");
    }
}

// The layer normalization, or a wrong form of it.
struct LayerNorm {
    int cols;
    const double* gain;
    const double* bias;
    Sees in_mean = whole_row;
    Sees in_variance = whole_row;
    double mean_divisor = cols;
    double variance_divisor = cols;
    bool centres_squares = true;
    bool centres_result = true;
    double (*deviation)(double variance) = [](double variance) { return std::sqrt(variance + epsilon); };

    [[gnu::cold]] double mean_for(const double* x, int own) const {
        double sum = 0;
        for (int i = 0; i < cols; ++i) sum += in_mean(own, i, cols) ? x[i] : 0;
        return sum / mean_divisor;
    }

    [[gnu::cold]] double operator()(const double* x, int own) const {
        const double mean = mean_for(x, own);
        double squares = 0;
        for (int i = 0; i < cols; ++i) {
            const double difference = x[i] - (!centres_squares ? 0 : in_mean == whole_row ? mean : mean_for(x, i));
            if (in_variance(own, i, cols)) squares += difference * difference;
        }
        return (x[own] - (centres_result ? mean : 0)) / deviation(squares / variance_divisor) * gain[own] + bias[own];
    }
};

// `normalize` runs the work on the same input, with another gain and bias.
[[gnu::cold]] inline void explain_layer_norm(const Values& in, const Values& gain, const Values& bias,
                                             const Values& out,
                                             const std::function<Values(const Values&, const Values&)>& normalize,
                                             int runs) {
    const int cols = static_cast<int>(gain.size());
    const Values ones(cols, 1), zeros(cols);
    const LayerNorm right{cols, gain.data(), bias.data()};
    const LayerNorm bare{cols, ones.data(), zeros.data()};
    if (std::abs(right.mean_for(in.data(), 0)) > 500) {
        return support::say_guess(
            "These values are large and close together. If the variance is the mean of the squares minus the square "
            "of the mean, rounding ruins it. Subtract the mean first, and then square.");
    }
    support::Diagnosis diagnosis({"out", cols}, out, apply_to_rows(in, cols, right), 1e-4);
    if (diagnosis.wrong().empty() || cols == 1) return;
    const auto consider = [&](const std::string& mistake, const std::function<void(LayerNorm&)>& change) {
        LayerNorm wrong = right;
        change(wrong);
        diagnosis.consider(apply_to_rows(in, cols, wrong), mistake);
    };
    consider("the variance is divided by cols - 1, and not by cols", [](LayerNorm& n) { n.variance_divisor -= 1; });
    consider("the sum of the squares is not divided by cols", [](LayerNorm& n) { n.variance_divisor = 1; });
    consider("the sum for the mean is not divided by cols", [](LayerNorm& n) { n.mean_divisor = 1; });
    consider("the mean is not subtracted before squaring", [](LayerNorm& n) { n.centres_squares = false; });
    consider("the mean is not subtracted from x[i] in the result", [](LayerNorm& n) { n.centres_result = false; });
    consider("epsilon is left out", [](LayerNorm& n) { n.deviation = [](double v) { return std::sqrt(v); }; });
    consider("epsilon is added after the square root, and not before it",
             [](LayerNorm& n) { n.deviation = [](double v) { return std::sqrt(v) + epsilon; }; });
    consider("the square root of the variance is not taken",
             [](LayerNorm& n) { n.deviation = [](double v) { return v + epsilon; }; });
    consider("x[i] - mean is multiplied by the square root, and not divided by it. Note that rsqrtf is 1 / sqrtf",
             [](LayerNorm& n) { n.deviation = [](double v) { return 1 / std::sqrt(v + epsilon); }; });
    consider("the gain is left out", [&](LayerNorm& n) { n.gain = ones.data(); });
    consider("the bias is left out", [&](LayerNorm& n) { n.bias = zeros.data(); });
    consider("the gain and the bias are swapped", [](LayerNorm& n) { std::swap(n.gain, n.bias); });
    for (const WrongReduction& wrong : wrong_reductions) {
        consider(text("the sum of the squares %s", wrong.mistake), [&](LayerNorm& n) { n.in_variance = wrong.sees; });
        if (cols <= 64)
            consider(text("the sum for the mean %s", wrong.mistake), [&](LayerNorm& n) { n.in_mean = wrong.sees; });
    }
    if (diagnosis.name_formula() || name_missing_broadcast(diagnosis, in.size(), cols) ||
        diagnosis.name_misplaced_values())
        return;

    const int index = diagnosis.wrong().front();
    const int first = index - index % cols;
    const Values plain = normalize(ones, zeros);
    if (support::Diagnosis({"out"}, plain, apply_to_rows(in, cols, bare), 1e-4).wrong().empty()) {
        const std::string name = support::ArrayName{"out", cols}.element(index);
        Values weights(cols);
        weights[index % cols] = 1;
        if (support::explain_terms(
                {name, {"bias"}, weights, [&](const Values& other) { return normalize(zeros, other)[index]; }}, runs))
            return;
        weights[index % cols] = plain[index];
        if (support::explain_terms(
                {name, {"gain"}, weights, [&](const Values& other) { return normalize(other, zeros)[index]; }}, runs))
            return;
        return support::say_guess(
            "With a gain of 1 and a bias of 0 the result is right. Multiply by gain[i] first, and then add bias[i].");
    }
    // Two elements show which mean and variance were used.
    const double factor = (plain[first + 1] - plain[first]) / (in[first + 1] - in[first]);
    const double right_factor = (bare(&in[first], 1) - bare(&in[first], 0)) / (in[first + 1] - in[first]);
    const double mean = in[first] - plain[first] / factor;
    if (!(std::abs((in[first + cols - 1] - mean) * factor - plain[first + cols - 1]) < 1e-3) ||
        !std::isfinite(right_factor))
        return;
    const double right_mean = right.mean_for(&in[first], 0);
    const bool is_mean_right = std::abs(mean - right_mean) < 1e-3;
    support::say_seen(text(
        "For row %d, your code uses the mean %.4g and the variance %.4g. They should be %.4g and %.4g.", first / cols,
        mean, 1 / (factor * factor) - epsilon, right_mean, 1 / (right_factor * right_factor) - epsilon));
    support::say_guess(
        text("The %s is wrong. Check how its sum starts, what goes into it, and that it is divided by cols.",
             is_mean_right ? "variance" : "mean"));
}
