// Looks for the cause of a wrong smoothing, when the grader asks for it. You need not read this file.
#pragma once

#include <array>

#include "explain_filter.hpp"

using support::Edge;
using support::text;
using support::Values;

// A stage's formula, or a wrong form of it.
struct Smoothing {
    int width;
    int height;
    int row_passes;
    int column_passes;
    Edge edge = Edge::clamped;
    std::array<double, 3> weights = {0.25, 0.5, 0.25};
    int margin = 0;           // the edge is copied this far out once, and the copies are then smoothed too
    bool keeps_ends = false;  // the first and last elements never change

    [[gnu::cold]] void pass(Values& line) const {
        const Values old = line;
        const int length = static_cast<int>(line.size());
        for (int i = keeps_ends; i < length - keeps_ends; ++i) {
            line[i] = 0;
            for (int tap = 0; tap < 3; ++tap) {
                const int from = support::coordinate_for(i + tap - 1, length, edge);
                if (from >= 0) line[i] += weights[tap] * old[from];
            }
        }
    }

    [[gnu::cold]] void smooth_line(double* first, int length, int stride, int passes) const {
        Values line;
        for (int i = -margin; i < length + margin; ++i) line.push_back(first[std::clamp(i, 0, length - 1) * stride]);
        for (int done = 0; done < passes; ++done) pass(line);
        for (int i = 0; i < length; ++i) first[i * stride] = line[i + margin];
    }

    // Passes along the rows and down the columns give the same result in any order.
    [[gnu::cold]] Values of(Values cells) const {
        for (int y = 0; y < height; ++y) smooth_line(&cells[y * width], width, 1, row_passes);
        for (int x = 0; x < width && column_passes > 0; ++x) smooth_line(&cells[x], height, width, column_passes);
        return cells;
    }
};

[[gnu::cold]] inline void consider_wrong_smoothings(const Smoothing& right, const Values& in,
                                                    support::Diagnosis& diagnosis) {
    const auto consider = [&](const std::string& mistake, const std::function<void(Smoothing&)>& change) {
        Smoothing wrong = right;
        change(wrong);
        diagnosis.consider(wrong.of(in), mistake);
    };
    const int passes = right.row_passes;
    const bool is_blur = right.column_passes > 0;
    for (int made = 0; made <= std::max(2 * passes, 2); ++made) {
        consider(
            text("the number of %s is %d, and not %d. Check the bound of the loop, that each pass reads the result of "
                 "the one before it, and that the last result is the one that is stored",
                 is_blur ? "rounds" : "passes", made, passes),
            [&](Smoothing& s) { s.row_passes = made, s.column_passes = is_blur ? made : 0; });
    }
    for (int along = 0; is_blur && along <= 2 * passes; ++along) {
        for (const int down : {0, 1, passes - 1, passes, 2 * passes}) {
            if (along == down) continue;
            consider(text("there are %d passes along the rows and %d down the columns, and not %d of each. Check which "
                          "neighbours and which array each pass reads",
                          along, down, passes),
                     [&](Smoothing& s) { s.row_passes = along, s.column_passes = down; });
        }
    }
    consider("the neighbour before an element is read twice, and the one after it never", [](Smoothing& s) {
        s.weights = {0.5, 0.5, 0};
    });
    consider("the neighbour after an element is read twice, and the one before it never", [](Smoothing& s) {
        s.weights = {0, 0.5, 0.5};
    });
    if (is_blur) consider("the width and the height are swapped", [](Smoothing& s) { std::swap(s.width, s.height); });
    for (const support::WrongEdge& wrong : support::wrong_edges)
        consider(wrong.mistake, [&](Smoothing& s) { s.edge = wrong.edge; });
    consider("the first and last elements are copied, and not smoothed", [](Smoothing& s) { s.keeps_ends = true; });
    consider(
        "indices past the edge are clamped only when the tile is loaded. They must be clamped in every pass, because "
        "the element at the edge changes",
        [&](Smoothing& s) { s.margin = passes; });
}

[[gnu::cold]] inline void explain_smoothing(const Smoothing& right, const Values& in, const Values& out,
                                            const std::function<Values(const Values&)>& smooth, int runs) {
    const int columns = right.height > 1 ? right.width : 0;
    support::Diagnosis diagnosis({"out", columns}, out, right.of(in), 1e-6);
    if (diagnosis.wrong().empty()) return;
    consider_wrong_smoothings(right, in, diagnosis);
    if (diagnosis.name_formula()) return;
    if (support::name_wrong_halo(diagnosis, right.width, right.height, right.row_passes)) return;
    if (diagnosis.name_misplaced_values() || in.size() < 5) return;

    // The formula is symmetric, so the weights of a result are the formula's output for a single 1 in its place.
    const int index = diagnosis.wrong()[diagnosis.wrong().size() / 2];
    Values spot(in.size());
    spot[index] = 1;
    support::TermsReport report = support::describe_terms({support::ArrayName{"out", columns}.element(index),
                                                           {"in", columns},
                                                           right.of(spot),
                                                           [&](const Values& input) { return smooth(input)[index]; }},
                                                          runs);
    if (report.uses_the_right_elements && !report.seen.empty())
        report.cause =
            "The right neighbours are used, with wrong weights. Check the factors 1/4, 1/2 and 1/4, and that a pass "
            "reads all three values from the same array.";
    support::say(report);
}
