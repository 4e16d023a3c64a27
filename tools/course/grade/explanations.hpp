// Asks the driver why an output is wrong, in further runs that no mark reads.
#pragma once

#include "grade/evidence.hpp"

namespace course {

// Adds the driver's words to the reasons of the public cases that have failed.
void add_explanations(const GradingContext& context, const Work& work, Evidence& evidence);

}  // namespace course
