#include "compare/explanation.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "compare/junk.hpp"

namespace course {
namespace {

// The printed numbers of one array, and where in that array each belongs.
struct Printed {
    std::vector<Number> expected;
    std::vector<Number> actual;
    std::size_t columns = 0;
    Sample sample{};        // its step is 1 if every element is printed
    std::size_t width = 1;  // how many numbers make one element of the sample
    std::string label{};    // if the output has other arrays too

    bool is_sampled() const { return sample.step > 1; }
    std::size_t count() const { return sample.count * width; }
    std::size_t index_of(std::size_t position) const {
        return sample.index_of(position / width) * width + position % width;
    }
};

// A sample is either the lines of the output, or the numbers on one line.
Printed find_array(const NumberList& golden, const std::vector<Number>& actual, std::size_t columns,
                   const DriverNotes& notes, std::size_t first_wrong) {
    const std::vector<Number>& expected = golden.numbers;
    const std::size_t width = std::max<std::size_t>(golden.columns(), 1);
    const std::size_t lines = expected.back().line - expected.front().line + 1;
    const std::span line(std::ranges::lower_bound(expected, expected[first_wrong].line, {}, &Number::line),
                         std::ranges::upper_bound(expected, expected[first_wrong].line, {}, &Number::line));
    for (const Sample& sample : notes.samples) {
        if (sample.size() == lines && lines * width == expected.size())
            return {expected, actual, width > 1 ? width : sample.columns, sample, width};
    }
    for (const Sample& sample : notes.samples) {
        if (sample.size() != line.size() || actual.size() != expected.size()) continue;
        const auto start = actual.begin() + (line.data() - expected.data());
        return {{line.begin(), line.end()},
                {start, start + std::ssize(line)},
                sample.columns,
                sample,
                1,
                lines > 1 ? compose(" of line {}", line.front().line) : ""};
    }
    return {expected, actual, columns, {expected.size()}};
}

std::vector<std::size_t> find_wrong(const std::vector<Number>& expected, const std::vector<Number>& actual,
                                    double tolerance) {
    std::vector<std::size_t> wrong;
    for (std::size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
        if (!matches(expected[i], actual[i], tolerance)) wrong.push_back(i);
    }
    return wrong;
}

std::string describe_value(const Printed& array, std::size_t position) {
    const std::string values =
        compose("{}, got {}.", array.expected[position].text.substr(0, 64), array.actual[position].text.substr(0, 64));
    if (array.expected.size() == 1) return "Expected " + values;
    const std::size_t index = array.index_of(position);
    const std::size_t columns = array.columns;
    const std::string cell = columns > 0 ? compose(" (row {}, column {})", index / columns, index % columns) : "";
    return compose("{} at index {}{}{}: expected {}", array.is_sampled() ? "Wrong" : "First wrong", index, array.label,
                   cell, values);
}

// Rows are separated by slashes.
std::string show_all(const std::vector<Number>& numbers, std::size_t columns) {
    std::string text;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        text += i > 0 && columns > 0 && i % columns == 0 ? " / " : " ";
        text += is_junk(numbers[i]) ? "junk" : numbers[i].text.substr(0, 24);
    }
    return text;
}

// Most patterns cannot be seen in a sample, so this gives the bounds of the wrong values.
std::string locate_in_sample(const Printed& array, const std::vector<std::size_t>& wrong) {
    const std::size_t first = array.index_of(wrong.front());
    const std::size_t last = array.index_of(wrong.back());
    const std::string sample =
        compose("Only one {} in {} is printed", array.width > 1 ? "row" : "element", array.sample.step);
    if (array.expected.size() == 1) return sample + ".";
    if (wrong.size() == 1)
        return compose("{}, and the other {} printed values are right.", sample, array.expected.size() - 1);
    std::string text = compose("{}, and {} of those {} values are wrong", sample, wrong.size(), array.expected.size());
    if (array.columns == 0) {
        std::size_t divisor = 0;
        for (const std::size_t position : wrong) divisor = std::gcd(divisor, array.index_of(position));
        text += compose(", from index {} to {} of {}.", first, last, array.count());
        const bool is_regular = wrong.size() > 2 && divisor > array.sample.step;
        return is_regular ? compose("{} Each such index is a multiple of {}.", text, divisor) : text;
    }
    std::vector<std::size_t> columns;
    columns.reserve(wrong.size());
    for (const std::size_t position : wrong) columns.push_back(array.index_of(position) % array.columns);
    return compose("{}. They lie in rows {} to {} of {}, and in columns {} to {} of {}.", text, first / array.columns,
                   last / array.columns, array.count() / array.columns, std::ranges::min(columns),
                   std::ranges::max(columns), array.columns);
}

std::optional<std::string> compare_with_inputs(const Printed& array, const std::vector<std::size_t>& wrong,
                                               const DriverNotes& notes) {
    // A single 0 or 1 often equals the input by chance.
    if (wrong.size() < 3 && std::abs(array.actual[wrong.front()].value) <= 1) return std::nullopt;
    for (const NotedInput& input : notes.inputs) {
        if (input.sample.count != array.count() || input.values.size() != array.expected.size()) continue;
        const auto is_inclusive = [&](std::size_t i) {
            return array.actual[i].value == array.expected[i].value + input.values[i];
        };
        if (notes.has_junk && array.expected.front().value == 0 && std::ranges::all_of(wrong, is_inclusive)) {
            return "Each wrong value is the right one plus the input at the same index, as in an inclusive scan. An "
                   "exclusive scan leaves that element out.";
        }
        const auto is_unchanged = [&](std::size_t i) { return array.actual[i].value == input.values[i]; };
        if ((wrong.size() > 2 || !notes.has_junk) && std::ranges::all_of(wrong, is_unchanged))
            return "Each wrong value is still the input's value at that index, as if nothing had changed it.";
    }
    return std::nullopt;
}

// Whether each of these elements still holds junk, or each still holds the input.
bool are_untouched(const Printed& array, const std::vector<std::size_t>& positions, const DriverNotes& notes) {
    const auto is_unchanged_from = [&](const NotedInput& input) {
        const auto is_unchanged = [&](std::size_t i) { return array.actual[i].value == input.values[i]; };
        return input.values.size() == array.expected.size() && std::ranges::all_of(positions, is_unchanged);
    };
    return std::ranges::all_of(positions, [&](std::size_t i) { return is_junk(array.actual[i]); }) ||
           std::ranges::any_of(notes.inputs, is_unchanged_from);
}

// The array starts right, and no thread or iteration seems to have reached its wrong elements.
std::optional<std::string> guess_why_untouched(const Printed& array, const std::vector<std::size_t>& wrong,
                                               const DriverNotes& notes) {
    if (wrong.size() < 3 || wrong.front() == 0 || !are_untouched(array, wrong, notes)) return std::nullopt;
    std::vector<std::size_t> rest(array.expected.size() - wrong.front());
    std::iota(rest.begin(), rest.end(), wrong.front());
    if (are_untouched(array, rest, notes)) {
        return "The work does not reach the end of the array. Check that the grid or the loop covers every element, "
               "and that the index can reach the last one.";
    }
    return "The work skips some elements and goes on after them. Check that the grid or the loop covers every row and "
           "column, and that each step of the index (from one block, row or iteration to the next) is only as large "
           "as the part that was done.";
}

// Where the wrong values come from, if they were not computed at all or were computed from junk.
std::optional<std::string> find_source(const Printed& array, const std::vector<std::size_t>& wrong,
                                       const DriverNotes& notes) {
    const auto junk = std::ranges::find_if(wrong, [&](std::size_t i) { return is_junk(array.actual[i]); });
    const Number& expected = array.expected[wrong.front()];
    const Number& actual = array.actual[wrong.front()];
    if (junk == wrong.begin()) return explain_junk_in(actual.text, expected.value == 0);
    if (auto trace = notes.has_junk ? find_trace_of_junk(expected, actual) : std::nullopt) return trace;
    if (junk != wrong.end()) {
        return compose("At index {}, {}", array.index_of(*junk),
                       explain_junk_in(array.actual[*junk].text).value_or("there is junk."));
    }
    if (auto relation = compare_with_inputs(array, wrong, notes)) return relation;
    if (auto slip = find_arithmetic_slip(array.expected, array.actual, wrong)) return slip;
    if (array.columns > 1) return std::nullopt;  // in a matrix, a wrong row length gives such groups too
    const auto guess = find_missing_totals(array.expected, array.actual, wrong);
    return guess ? std::optional(compose("{}{}", guess_mark, *guess)) : std::nullopt;
}

}  // namespace

std::optional<std::string> explain_numbers(const NumberList& golden, const std::vector<Number>& actual,
                                           const Comparison& comparison, const DriverNotes& notes) {
    constexpr std::size_t most_shown = 12;
    const std::vector<Number>& expected = golden.numbers;
    const std::vector<std::size_t> all_wrong = find_wrong(expected, actual, comparison.tolerance);
    const bool same_size = expected.size() == actual.size();
    if (same_size && all_wrong.empty()) return std::nullopt;

    Strings sentences;
    if (!same_size)
        sentences.push_back(compose("Expected {}, got {}.", counted(expected.size(), "number"), actual.size()));
    if (all_wrong.empty()) {
        if (!expected.empty()) {
            sentences.emplace_back(actual.size() < expected.size()
                                       ? "Those that were printed are right."
                                       : "The first ones are right, and the rest should not be there.");
        }
        return join(sentences, "\n");
    }

    const std::size_t columns = comparison.columns > 0 ? comparison.columns : golden.columns();
    const Printed array = find_array(golden, actual, columns, notes, all_wrong.front());
    const std::vector<std::size_t> wrong = find_wrong(array.expected, array.actual, comparison.tolerance);
    sentences.push_back(describe_value(array, wrong.front()));
    if (!same_size) return join(sentences, "\n");

    const std::optional<std::string> source = find_source(array, wrong, notes);
    if (source) sentences.push_back(*source);
    if (const auto guess = guess_why_untouched(array, wrong, notes))
        sentences.push_back(compose("{}{}", guess_mark, *guess));
    if (array.is_sampled() && array.expected.size() > 1) {
        sentences.push_back(locate_in_sample(array, wrong));
    } else if (expected.size() > 1) {
        const std::string tally =
            compose("{} of {} {} wrong.", wrong.size(), expected.size(), wrong.size() == 1 ? "is" : "are");
        const auto find = source ? find_region : find_pattern;
        sentences.push_back(find(expected, actual, comparison.tolerance, columns).value_or(tally));
        if (expected.size() <= most_shown)
            sentences.push_back(
                compose("  expected{}\n  got     {}", show_all(expected, columns), show_all(actual, columns)));
    }
    return join(sentences, "\n");
}

std::string without_guesses(const std::string& feedback) {
    Strings lines = split_lines(feedback);
    std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with(guess_mark); });
    return join(lines, "\n");
}

}  // namespace course
