// Says which numbers of an output are wrong, and what they have in common.
#pragma once

#include "compare/comparator.hpp"
#include "compare/numbers.hpp"

namespace course {

// Nothing if all are right.
std::optional<std::string> explain_numbers(const NumberList& golden, const std::vector<Number>& actual,
                                           const Comparison& comparison, const DriverNotes& notes);

inline constexpr std::string_view guess_mark = "Likely cause: ";

// Removes the lines that start with `guess_mark`. They are guessed from the output alone, by the comparator or by a
// driver, and would mislead beside a fault that was really seen.
std::string without_guesses(const std::string& feedback);

}  // namespace course
