// What was found and counted in one run, by softgpu or by a sanitizer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/terminal.hpp"
#include "compile/work.hpp"
#include "device/estimates.hpp"

namespace course {

struct Location {
    fs::path file;
    int line = 0;
    std::string role;
    std::string source;  // the line's text, if it may be shown
    bool in_work = false;
};

struct Finding {
    std::string kind;
    bool is_error = true;
    std::string message;
    std::string cure;
    std::vector<Location> locations;
};

// A wrong index, such as one from a faulty scan, shows as a fault on a line that may itself be right.
bool may_be_symptom(const Finding& finding);

struct Report {
    std::string unsupported;  // what softgpu lacked, or why a sanitizer failed; the run then proves nothing
    std::vector<Finding> findings;
    Numbers totals;
    std::string json;  // the whole report, if it was asked for
    Estimates estimates{};
    Strings first_launches{};  // such as "scan<<<4, 256>>>"

    bool has(std::string_view kind) const;
    bool has_errors() const;
};

// With the file named as the user knows it, and the line's text if the file is the work's or lies under `quotable`.
Location with_source(Location location, const Work& work, const std::vector<fs::path>& quotable);

std::string render_finding(const Finding& finding, const Style& style);

}  // namespace course
