// Looks for the cause of a wrong matrix, when the grader asks for it. You need not read this file.
#pragma once

#include <functional>

#include "terms.hpp"

using support::text;
using support::Values;

[[gnu::cold]] inline void explain_sum(const Values& a, const Values& b, const Values& c, int cols) {
    const int count = static_cast<int>(a.size());
    const auto each = [&](const std::function<double(int)>& cell) {
        Values cells(count);
        for (int index = 0; index < count; ++index) cells[index] = cell(index);
        return cells;
    };
    const auto transposed = [&](int index) { return index % cols * (count / cols) + index / cols; };
    support::Diagnosis diagnosis({"c", cols}, c, each([&](int i) { return a[i] + b[i]; }), 0);
    diagnosis.consider(each([&](int i) { return 2 * a[i]; }), "a is added to itself, and not to b");
    diagnosis.consider(each([&](int i) { return 2 * b[i]; }), "b is added to itself, and not to a");
    diagnosis.consider(each([&](int i) { return a[i] - b[i]; }), "b is subtracted, and not added");
    diagnosis.consider(each([&](int i) { return a[transposed(i)] + b[i]; }),
                       "a is read with its row and column swapped");
    diagnosis.consider(each([&](int i) { return a[i] + b[transposed(i)]; }),
                       "b is read with its row and column swapped");
    if (!diagnosis.name_formula()) diagnosis.name_misplaced_values();
}

// The loop nest s[i][j] -= s[i - up][j - left], or a wrong form of it.
struct LoopNest {
    int rows;
    int cols;
    int up;
    int left = 1;
    int own_sign = 1;
    int neighbour_sign = -1;
    bool reads_old_values = false;

    bool contains(int i, int j) const { return i >= 0 && i < rows && j >= 0 && j < cols; }

    [[gnu::cold]] Values of(const Values& in) const {
        Values s = in;
        for (int i = 0; i < rows; ++i) {
            for (int j = 0; j < cols; ++j) {
                if (!contains(i - up, j - left)) continue;
                const double neighbour = (reads_old_values ? in : s)[(i - up) * cols + j - left];
                s[i * cols + j] = own_sign * s[i * cols + j] + neighbour_sign * neighbour;
            }
        }
        return s;
    }
};

// For a result in which each cell is either as it was, or is computed rightly from its neighbour.
[[gnu::cold]] inline bool name_skipped_cells(const LoopNest& nest, const Values& in, const Values& out) {
    const int back = nest.up * nest.cols + nest.left;
    support::Indices skipped;
    bool are_firsts = true, are_lasts = true, are_whole_chains = true, are_below = true, are_above = true;
    for (int index = 0; index < std::ssize(in); ++index) {
        const int i = index / nest.cols, j = index % nest.cols;
        const bool has_neighbour = nest.contains(i - nest.up, j - nest.left);
        if (out[index] == in[index] - (has_neighbour ? out[index - back] : 0)) continue;
        if (out[index] != in[index]) return false;
        skipped.push_back(index);
        const bool is_first = !nest.contains(i - 2 * nest.up, j - 2 * nest.left);
        const bool is_last = !nest.contains(i + nest.up, j + nest.left);
        are_firsts &= is_first;
        are_lasts &= is_last;
        are_whole_chains &=
            (is_first || out[index - back] == in[index - back]) && (is_last || out[index + back] == in[index + back]);
        are_below &= nest.up > 0 && i >= j;
        are_above &= nest.up > 0 && i <= j;
    }
    if (skipped.empty()) return false;
    support::say_seen(
        text("These cells are never updated: %s.", support::list_elements({"s", nest.cols}, skipped).c_str()));
    if (are_firsts + are_lasts + are_whole_chains > 1) return true;  // the chains are too short to tell
    if (are_firsts) {
        support::say_guess("Each is the first step of its chain, so the thread's loop starts one step too late.");
    } else if (are_lasts) {
        support::say_guess("Each is the last step of its chain, so the thread's loop ends one step too early.");
    } else if (!are_whole_chains) {
        support::say_guess(
            "The thread's loop covers only a part of its chain. Check its bounds, and that rows and cols are not mixed "
            "up.");
    } else if (nest.up > 0) {
        support::say_guess(
            text("Whole diagonals%s have no thread, or their thread does nothing. There are rows + cols - 1 diagonals: "
                 "check the grid, the guard, and the cell at which each thread starts.",
                 are_below   ? " that start in column 0"
                 : are_above ? " that start in row 0"
                             : ""));
    } else {
        support::say_guess(
            "Whole rows have no thread, or their thread does nothing. The grid and the guard must cover `rows` "
            "threads, rounded up to whole blocks, and not `cols`.");
    }
    return true;
}

[[gnu::cold]] inline void explain_loop_nest(const LoopNest& right, const Values& in, const Values& out) {
    support::Diagnosis diagnosis({"s", right.cols}, out, right.of(in), 0);
    if (diagnosis.wrong().empty() || name_skipped_cells(right, in, out)) return;
    const auto consider = [&](const std::string& mistake, const std::function<void(LoopNest&)>& change) {
        LoopNest wrong = right;
        change(wrong);
        diagnosis.consider(wrong.of(in), mistake);
    };
    consider(
        "each cell subtracts its neighbour's old value. It needs the new one, so one thread must walk the chain "
        "forwards, in order",
        [](LoopNest& nest) { nest.reads_old_values = true; });
    consider("the neighbour is added, and not subtracted", [](LoopNest& nest) { nest.neighbour_sign = 1; });
    consider("the cell is subtracted from its neighbour, and not the neighbour from the cell",
             [](LoopNest& nest) { nest.own_sign = -1, nest.neighbour_sign = 1; });
    consider("the cell is assigned with = in place of -=",
             [](LoopNest& nest) { nest.own_sign = 0, nest.neighbour_sign = 1; });
    consider("rows and cols are swapped", [](LoopNest& nest) { std::swap(nest.rows, nest.cols); });
    diagnosis.consider(right.of(right.of(in)), "each chain is walked twice");
    if (diagnosis.name_formula()) return;

    // The first wrong cell has only right cells before it, so it shows which neighbour was taken.
    const int first = diagnosis.wrong().front();
    const support::ArrayName s{"s", right.cols};
    const int i = first / right.cols, j = first % right.cols;
    const bool should_change = right.contains(i - right.up, j - right.left);
    for (int other = std::max(first - 2 * right.cols, 0); other < std::min<int>(first + 2 * right.cols, in.size());
         ++other) {
        if (in[first] - out[first] != out[other] && in[first] - out[first] != in[other]) continue;
        const std::string wanted =
            should_change ? "subtract " + s.element(first - right.up * right.cols - right.left) : "not change";
        return support::say_guess(
            text("%s subtracts %s, but it should %s. Check %s.", s.element(first).c_str(), s.element(other).c_str(),
                 wanted.c_str(), should_change ? "the index of the neighbour" : "where the loop starts and ends"));
    }
}
