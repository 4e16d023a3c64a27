#include "compare/notes.hpp"

#include <algorithm>
#include <sstream>

#include "base/text.hpp"

namespace course {
namespace {

constexpr std::size_t most_explanation_lines = 8;

bool read_sample(std::istream& words, Sample& sample) {
    return words >> sample.count >> sample.step >> sample.columns && sample.count > 0 && sample.step > 0;
}

void read_note(const std::string& line, DriverNotes& notes) {
    std::istringstream words(line);
    std::string kind;
    words >> kind;
    if (kind == "junk") notes.has_junk = true;
    if (kind == "explainable") words >> notes.runs_to_explain;
    if (kind == "lacks-terms") notes.lacks_terms = true;
    if (kind == "cause") notes.names_a_cause = true;
    if ((kind == "cause" || kind == "seen") && notes.explanation.size() < most_explanation_lines)
        notes.explanation.push_back(printable(line.substr(0, line.find('\n')).substr(kind.size(), 600).erase(0, 1)));
    if (Sample sample; kind == "sample" && read_sample(words, sample)) notes.samples.push_back(sample);
    if (NotedInput input; kind == "input" && words >> input.name && read_sample(words, input.sample)) {
        for (double value = 0; words >> value;) input.values.push_back(value);
        std::erase_if(notes.inputs, [&](const NotedInput& earlier) { return earlier.name == input.name; });
        if (input.values.size() == input.sample.size()) notes.inputs.push_back(input);
    }
}

std::string show_values(const NotedInput& input) {
    const std::size_t columns = input.sample.columns;
    std::string text = printable(input.name.substr(0, 32)) + ":";
    for (std::size_t i = 0; i < input.values.size(); ++i)
        text += compose("{}{}", i > 0 && columns > 0 && i % columns == 0 ? " / " : " ", input.values[i]);
    return text;
}

}  // namespace

std::size_t Sample::size() const { return count < 2 ? count : (count - 2) / step + 2; }

std::size_t Sample::index_of(std::size_t position) const { return std::min(position * step, count - 1); }

DriverNotes take_notes(std::string& errors) {
    constexpr std::string_view mark = "course-note: ";
    DriverNotes notes;
    std::string rest;
    std::size_t from = 0;
    for (std::size_t start = 0; (start = errors.find(mark, from)) != std::string::npos;) {
        rest.append(errors, from, start - from);
        from = std::min(errors.find('\n', start), errors.size() - 1) + 1;
        read_note(errors.substr(start + mark.size(), from - start - mark.size()), notes);
    }
    errors = rest + errors.substr(from);
    return notes;
}

std::string show_small_input(const DriverNotes& notes, const std::string& standard_input) {
    constexpr std::size_t most_values = 24;
    constexpr std::size_t most_lines = 8;
    constexpr std::size_t most_bytes = 160;
    Strings lines;
    for (const NotedInput& input : notes.inputs) {
        if (input.sample.count > most_values || input.sample.step > 1) return "";
        lines.push_back(show_values(input));
    }
    if (notes.inputs.empty() && standard_input.size() <= most_bytes)
        lines = split_lines(trim(printable(with_plain_newlines(standard_input))));
    if (lines.empty() || lines.size() > most_lines) return "";
    return "The input:\n" + indent(join(lines, "\n"), 2);
}

}  // namespace course
