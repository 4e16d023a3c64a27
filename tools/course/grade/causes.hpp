// Why an item is not earned, in words. rubric.cpp decides which of these causes counts.
#pragma once

#include <set>
#include <vector>

#include "grade/evidence.hpp"

namespace course {

// The fields are as in a Marking.
struct Cause {
    std::string reason;
    std::string summary = reason;
    const CaseRun* run = nullptr;
};

// The case's name, and how it failed.
std::string describe_failure(const Case& spec, const std::string& reason);

// `detail` follows the summary, and is not shown for a hidden case.
Cause on_case(const CaseRun& run, const std::string& summary, const std::string& detail = "");

Cause failure_of(const CaseRun& run, const std::string& opening = "");
Cause unmet(const Expectation& test, const Numbers& values, const CaseRun& run);

// The first errors of a run that are of `kinds`, or of any kind if that is empty.
std::vector<Finding> errors_of(const CaseRun& run, const Strings& kinds);

// Those errors as the student sees them, and after them any note that may explain a failed run.
std::vector<Finding> findings_to_show(const CaseRun& run, const Strings& kinds);

// The run that best explains why `failed` failed. The optimised build cannot show races or reads of unwritten memory,
// and a driver sees no pattern in a tiny output. So that may be another build's run of the same case, or a failed run
// of one of the public `others`.
const CaseRun& run_that_explains(const CaseRun& failed, const std::set<const ReadyCase*>& others,
                                 const Evidence& evidence);

// The failure of `shown`. If a finding of `explaining` is its cause, all guesses are left out. If the finding may be
// only a symptom of a wrong index, the driver's guess stays.
Cause explained_failure(const CaseRun& shown, const CaseRun& explaining, const std::string& opening);

// For a run whose output was right.
std::string summary_of(const Finding& finding);

}  // namespace course
