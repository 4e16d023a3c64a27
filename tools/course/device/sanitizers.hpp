// Running a CPU program that was built with a sanitizer, and reading what that and tools/support/probe.cpp wrote.
#pragma once

#include "device/report.hpp"
#include "process/process.hpp"

namespace course {

// Whether findings of this kind are no fault, but may explain why a run has failed.
bool is_clue(std::string_view kind);

// The program cannot go on after a finding of this kind.
bool is_fatal_on_cpu(const Finding& finding);

// A command that runs `command` with the sanitizers' settings, whatever the user's are. Its logs go to `folder`.
Strings with_sanitizer_settings(const Strings& command, const fs::path& folder);

// From the logs and the leftovers in `folder`. If the sanitizer failed, the report's `unsupported` says how. Findings
// quote the work, and files under `quotable`.
Report read_sanitizer_report(const fs::path& folder, const Outcome& outcome, const Work& work,
                             const std::vector<fs::path>& quotable);

}  // namespace course
