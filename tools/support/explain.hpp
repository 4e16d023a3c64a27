// Explains a wrong result. The grader asks for this in a run of its own, which no mark reads, on a public case that has
// failed. So a driver may run the work again as often as `runs_allowed` says, on any input.
//
//     if (runs_allowed(count) == 0) return;
//     Diagnosis diagnosis({"out"}, to_values(out), smooth(in, 8), 1e-6);
//     diagnosis.consider(smooth(in, 7), "there are only 7 passes");
//     if (!diagnosis.name_formula()) diagnosis.name_misplaced_values();
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "notes.hpp"

namespace support {

using Values = std::vector<double>;

template <class T>
Values to_values(const std::vector<T>& elements) {
    return {elements.begin(), elements.end()};
}

// How often the work may run again, if one run takes about this many operations. It is 0 if the grader has not asked
// for an explanation, or if the case is too large. The grader asks only about cases in which this was called.
inline int runs_allowed(double operations) {
    constexpr double budget = 1.5e6;
    constexpr double launch = 1e4;
    const int runs = static_cast<int>(budget / (operations + launch));
    if (runs > 0 && notes_are_wanted()) std::fprintf(stderr, "course-note: explainable %d\n", runs);
    return std::getenv("COURSE_EXPLAIN") != nullptr ? runs : 0;
}

// Formats as printf does.
[[gnu::cold, gnu::format(printf, 1, 2)]] inline std::string text(const char* format, ...) {
    char line[1024];
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return line;
}

// One line of feedback: something that was seen, a cause that is certain, or one that is only likely.
inline void say_seen(const std::string& line) { std::fprintf(stderr, "course-note: seen %s\n", line.c_str()); }
inline void say_cause(const std::string& line) { std::fprintf(stderr, "course-note: cause %s\n", line.c_str()); }
inline void say_guess(const std::string& line) { say_cause(text("Likely cause: %s", line.c_str())); }

// An array as the handout names it. A matrix is row-major.
struct ArrayName {
    const char* name;
    int columns = 0;  // 0 if it is no matrix

    std::string element(int index) const {
        return columns > 0 ? text("%s[%d][%d]", name, index / columns, index % columns) : text("%s[%d]", name, index);
    }
};

// A result, the right result, and the wrong formulas that give the same result as the work.
class Diagnosis {
public:
    // As in a manifest, the tolerance is multiplied by the larger of 1 and the size of the right value.
    [[gnu::cold]] Diagnosis(ArrayName array, const Values& result, const Values& right, double tolerance)
        : array_(array), result_(result), right_(right), tolerance_(tolerance) {
        for (int index = 0; index < std::ssize(right); ++index) {
            if (!is_close(result[index], right[index])) wrong_.push_back(index);
        }
    }

    const std::vector<int>& wrong() const { return wrong_; }

    // `other` is the result of a wrong formula. `mistake` ends the sentence "This is the result if ...".
    [[gnu::cold]] void consider(const Values& other, const std::string& mistake) {
        if (wrong_.empty()) return;
        for (const int index : wrong_) {
            if (!is_close(result_[index], other[index])) return;
        }
        bool fits_all = true;
        for (std::size_t index = 0; index < other.size(); ++index) fits_all &= is_close(result_[index], other[index]);
        std::vector<std::string>& fitting = fits_all ? fit_all_ : fit_wrong_;
        if (std::find(fitting.begin(), fitting.end(), mistake) == fitting.end()) fitting.push_back(mistake);
    }

    // Names the formula that fits, or else the rows or columns that are never written. Returns true if there is no more
    // to say, as when several formulas fit, which another case may tell apart.
    [[gnu::cold]] bool name_formula() const {
        if (wrong_.empty() || fit_all_.size() > 1) return true;
        if (!can_be_recognised()) return is_junk(result_[wrong_.front()]);
        if (fit_all_.empty() && std::any_of(result_.begin(), result_.end(), is_junk)) {
            name_unwritten_part();
            return true;
        }
        if (fit_all_.size() == 1) {
            say_cause(text("Your result is what one gets if %s.", fit_all_.front().c_str()));
        } else if (fit_wrong_.size() == 1) {
            say_cause(text("%s is wrong. Each wrong value is what one gets if %s.",
                           array_.element(wrong_.front()).c_str(), fit_wrong_.front().c_str()));
        }
        return fit_all_.size() == 1 || fit_wrong_.size() == 1;
    }

    // Returns true if the first wrong elements each hold the right value of another element.
    [[gnu::cold]] bool name_misplaced_values() const {
        constexpr std::size_t most_examined = 16;
        const std::size_t examined = std::min(wrong_.size(), most_examined);
        std::vector<std::string> examples;
        bool are_repeats = true;
        for (std::size_t i = 0; i < examined; ++i) {
            // The first ones show the pattern best. The others are spread out, to rule out chance.
            const int index = wrong_[i < 3 ? i : (wrong_.size() - 1) * i / (examined - 1)];
            if (result_[index] == 0) continue;
            // With a wide tolerance, almost any number is close to some right value.
            const auto is_it = [&](double value) {
                return std::abs(result_[index] - value) <= 5e-6 * std::max(1.0, std::abs(value));
            };
            const auto source = std::find_if(right_.begin(), right_.end(), is_it);
            if (source == right_.end()) return false;
            if (std::count_if(source, right_.end(), is_it) > 1) continue;
            const int place = static_cast<int>(source - right_.begin());
            are_repeats &= is_close(result_[place], *source);
            examples.push_back(
                text("%s holds the value of %s", array_.element(index).c_str(), array_.element(place).c_str()));
        }
        if (examples.size() < 3) return false;
        say_seen(text("Right values are in wrong places: %s, %s, and %s.", examples[0].c_str(), examples[1].c_str(),
                      examples[2].c_str()));
        say_guess(
            are_repeats
                ? "These elements repeat the results of others. So an index, in a load or in the choice of the sum "
                  "that "
                  "is stored, lacks the offset of the thread, the warp, the block or the loop."
                : "The position that is computed is not the position that is stored to. Compare the row, the column "
                  "and the offsets in the loads with those in the store.");
        return true;
    }

private:
    // What fill_with_junk writes, as an int, a float or a double.
    static bool is_junk(double value) { return value == 0x7f7f7f7f || (std::isfinite(value) && value > 3e38); }

    [[gnu::cold]] void name_unwritten_part() const {
        const int columns = array_.columns > 0 ? array_.columns : static_cast<int>(result_.size());
        std::vector<int> in_row(result_.size() / columns);
        std::vector<int> in_column(columns);
        for (std::size_t index = 0; index < result_.size(); ++index) {
            if (!is_junk(result_[index])) in_row[index / columns] = in_column[index % columns] = 1;
        }
        if (!name_unwritten_lines(in_row, "rows", columns, "columns"))
            name_unwritten_lines(in_column, array_.columns > 0 ? "columns" : "elements",
                                 static_cast<int>(in_row.size()), "rows");
    }

    // `is_written` is 1 for each row, or each column, in which anything is written.
    [[gnu::cold]] bool name_unwritten_lines(const std::vector<int>& is_written, const char* lines, int others,
                                            const char* other_lines) const {
        const int count = static_cast<int>(is_written.size());
        const int done = static_cast<int>(std::find(is_written.begin(), is_written.end(), 0) - is_written.begin());
        const int next =
            static_cast<int>(std::find(is_written.begin() + done, is_written.end(), 1) - is_written.begin());
        if (done == count) return false;
        say_seen(text("Of the %d %s of %s, nothing is written in those from %d to %d.", count, lines, array_.name, done,
                      next - 1));
        const int tile = std::min(done & -done, 128);  // the largest that divides it
        const bool fits_other_side = array_.columns > 0 && done >= others && done - others < tile;
        const bool lacks_one_tile = count - done < tile;
        if (done == 0) {
            say_guess(
                "The first ones are skipped. Check the guard, and the offset of the index, such as a halo that must be "
                "subtracted.");
        } else if (next < count) {
            say_guess(
                text("Each block writes only %d of its %d %s. Check that its threads and their loops cover the "
                     "whole tile, and the offset from one block to the next.",
                     done, next, lines));
        } else if (fits_other_side && !lacks_one_tile) {
            say_guess(text(
                "What is written would just cover the %d %s. So the two sides seem to be swapped, in the size of the "
                "grid or in a guard.",
                others, other_lines));
        } else if (lacks_one_tile && !fits_other_side && done >= 16) {
            say_guess("Only a last, partial tile is missing. Round the number of blocks up, and check the guard.");
        } else if (!lacks_one_tile) {
            say_guess(
                "The blocks do not reach the end. The number of blocks, and each block's offset, must both be computed "
                "from the "
                "size of the part that one block writes.");
        }
        return true;
    }

    // A formula gives NaN for an element that it does not write.
    bool is_close(double value, double wanted) const {
        if (!std::isfinite(wanted)) return !std::isfinite(value) || is_junk(value);
        return std::abs(value - wanted) <= tolerance_ * std::max(1.0, std::abs(wanted));
    }

    // Many mistakes give nothing but zeros, or the same one or two numbers by chance.
    bool can_be_recognised() const {
        const auto is_telling = [](double value) { return value != 0 && !is_junk(value); };
        return std::count_if(result_.begin(), result_.end(), is_telling) > 1;
    }

    ArrayName array_;
    Values result_;
    Values right_;
    double tolerance_;
    std::vector<int> wrong_;
    std::vector<std::string> fit_all_;
    std::vector<std::string> fit_wrong_;  // only the wrong elements, as when one edge or one warp is wrong
};

}  // namespace support
