// What a driver says about its output, through tools/support/notes.hpp. The work could forge it, so only the wording of
// feedback may depend on it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace course {

inline constexpr const char* notes_setting = "COURSE_NOTES=1";
inline constexpr const char* explanation_setting = "COURSE_EXPLAIN=1";  // see tools/support/explain.hpp

// Elements 0, step, 2 * step and so on of an array, and the last.
struct Sample {
    std::size_t count = 0;
    std::size_t step = 1;
    std::size_t columns = 0;  // of a matrix

    std::size_t size() const;
    std::size_t index_of(std::size_t position) const;
};

struct NotedInput {
    std::string name;
    Sample sample;
    std::vector<double> values;
};

struct DriverNotes {
    bool has_junk = false;
    std::vector<Sample> samples{};
    std::vector<NotedInput> inputs{};
    int runs_to_explain = 0;                 // how many the driver allows itself; none if it cannot explain this case
    std::vector<std::string> explanation{};  // its lines, in a run with `explanation_setting`
    bool names_a_cause = false;
    bool lacks_terms = false;  // the explanation is about terms that are missing from a sum
};

// Removes the notes from what a program printed on standard error.
DriverNotes take_notes(std::string& errors);

// A few lines that show the input, or nothing if it is large. Without notes, that is the standard input.
std::string show_small_input(const DriverNotes& notes, const std::string& standard_input);

}  // namespace course
