#include "device/report.hpp"

#include <algorithm>

namespace course {

bool may_be_symptom(const Finding& finding) {
    const auto writes = [](const Location& place) { return place.role == "write"; };
    const auto is_given_array = [](const Location& place) { return place.role == "allocated" && !place.in_work; };
    if (finding.kind == "out-of-bounds") return std::ranges::any_of(finding.locations, is_given_array);
    if (finding.kind == "crash") return std::ranges::none_of(finding.locations, &Location::in_work);
    return finding.kind.ends_with("-race") && std::ranges::count_if(finding.locations, writes) == 2;
}

bool Report::has(std::string_view kind) const { return std::ranges::count(findings, kind, &Finding::kind) > 0; }

bool Report::has_errors() const { return std::ranges::any_of(findings, &Finding::is_error); }

Location with_source(Location location, const Work& work, const std::vector<fs::path>& quotable) {
    Strings lines;
    if (const WorkFile* file = work.find(location.file)) {
        location.file = file->origin;
        location.in_work = true;
        lines = split_lines(file->contents);
    }
    for (const fs::path& folder : quotable) {
        if (lines.empty() && lies_under(location.file, folder) && fs::is_regular_file(location.file)) {
            lines = split_lines(read_file(location.file));
        }
    }
    if (location.line > 0 && std::size_t(location.line) <= lines.size())
        location.source = trim(lines[location.line - 1]);
    return location;
}

std::string render_finding(const Finding& finding, const Style& style) {
    const std::string heading = compose("{} [{}]", finding.is_error ? "error" : "note", finding.kind);
    std::string text = finding.is_error ? style.red(heading) : style.yellow(heading);
    text += finding.message.empty() ? "\n" : ": " + printable(finding.message) + "\n";
    for (const Location& place : finding.locations) {
        const std::string role = place.role.empty() ? "" : " (" + place.role + ")";
        text += compose("  {}{}\n", style.bold(printable(compose("{}:{}", shown(place.file), place.line))), role);
        if (!place.source.empty()) text += compose("      {}\n", printable(place.source.substr(0, 200)));
    }
    if (!finding.cure.empty()) text += compose("  Cure: {}\n", finding.cure);
    return text;
}

}  // namespace course
