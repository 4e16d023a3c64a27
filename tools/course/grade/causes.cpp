#include "grade/causes.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "compare/explanation.hpp"
#include "device/sanitizers.hpp"

namespace course {
namespace {

// These do not change a program's output.
bool is_leftover(const Finding& finding) {
    return contains({"leak", "zombie", "leaked-descriptor", "leftover-fifo"}, finding.kind);
}

// What the program said on standard error is indented, and the comparator's own guesses are not.
bool has_guess_of_driver(const CaseRun& run) {
    return run.trial.is_explained || contains(run.trial.reason, compose("\n  {}", guess_mark));
}

// How well a run explains a failure, from worst to best.
enum class Insight { none, symptom, guess, guess_and_symptom, cause };

Insight insight_of(const CaseRun& run) {
    std::vector<Finding> errors = errors_of(run, {});
    std::erase_if(errors, is_leftover);
    if (errors.empty()) return has_guess_of_driver(run) ? Insight::guess : Insight::none;
    if (!may_be_symptom(errors.front())) return Insight::cause;
    return has_guess_of_driver(run) ? Insight::guess_and_symptom : Insight::symptom;
}

// Keeps the first difference and the lists under it, and leaves out all that interprets them.
std::string first_difference(const std::string& reason) {
    Strings lines = split_lines(reason);
    const auto is_sentence = [](const std::string& line) { return !line.starts_with(" "); };
    if (!lines.empty()) lines.erase(std::find_if(lines.begin() + 1, lines.end(), is_sentence), lines.end());
    return join(lines, "\n");
}

}  // namespace

std::string describe_failure(const Case& spec, const std::string& reason) {
    return compose("On {}case {}/{}{}:\n{}", spec.hidden ? "hidden " : "", spec.suite, spec.id,
                   spec.machine.out_of_order
                       ? ", in which later blocks and warps go first, and so do the later lanes of an atomic operation"
                       : "",
                   reason);
}

Cause on_case(const CaseRun& run, const std::string& summary, const std::string& detail) {
    return {describe_failure(run.ready->spec, summary + detail), describe_failure(run.ready->spec, summary), &run};
}

Cause failure_of(const CaseRun& run, const std::string& opening) {
    const Case& spec = run.ready->spec;
    return {opening + describe_failure(spec, run.trial.reason), opening + describe_failure(spec, run.trial.summary),
            &run};
}

std::vector<Finding> errors_of(const CaseRun& run, const Strings& kinds) {
    constexpr std::size_t most_findings = 3;
    std::vector<Finding> errors;
    if (!run.trial.report) return errors;
    for (const Finding& finding : run.trial.report->findings) {
        if (!finding.is_error || (!kinds.empty() && !contains(kinds, finding.kind))) continue;
        // The optimiser makes loads that look like these faults, and are not.
        if (run.mode == Mode::optimised && contains({"shared-race", "global-race", "uninitialized-read"}, finding.kind))
            continue;
        if (errors.size() < most_findings) errors.push_back(finding);
    }
    return errors;
}

std::vector<Finding> findings_to_show(const CaseRun& run, const Strings& kinds) {
    std::vector<Finding> findings = errors_of(run, kinds);
    if (!run.trial.report) return findings;
    // softgpu lists a cause before its consequences, and the cure for a consequence would mislead.
    bool has_cause = false;
    for (Finding& finding : findings) {
        if (is_leftover(finding) || !sanitizer_of(run.mode).empty()) continue;
        if (std::exchange(has_cause, true)) finding.cure = "First repair the error above: this one may follow from it.";
    }
    const auto helps = [](const Finding& finding) { return is_clue(finding.kind) && !finding.locations.empty(); };
    if (run.trial.state == Trial::State::failed)
        std::ranges::copy_if(run.trial.report->findings, std::back_inserter(findings), helps);
    return findings;
}

const CaseRun& run_that_explains(const CaseRun& failed, const std::set<const ReadyCase*>& others,
                                 const Evidence& evidence) {
    if (failed.trial.hung) return failed;
    const CaseRun* best = &failed;
    for (const CaseRun& run : evidence.runs) {
        // The checking build's lines are exact, so it wins a tie.
        const bool ties =
            run.mode == Mode::checking && insight_of(run) == insight_of(*best) && insight_of(run) != Insight::none;
        if (run.ready == failed.ready && (insight_of(run) > insight_of(*best) || ties)) best = &run;
    }
    for (const CaseRun& run : evidence.runs) {
        const bool is_candidate = others.contains(run.ready) && !run.ready->spec.hidden;
        if (!is_candidate || run.trial.state != Trial::State::failed || insight_of(run) <= insight_of(*best)) continue;
        // A wrong index also causes races, and the smallest case shows it most plainly.
        if (insight_of(*best) == Insight::none || insight_of(run) != Insight::cause) best = &run;
    }
    return *best;
}

Cause explained_failure(const CaseRun& shown, const CaseRun& explaining, const std::string& opening) {
    Cause cause = failure_of(shown, opening);
    const Insight insight = insight_of(explaining);
    if (insight == Insight::none) return cause;
    std::string reason = shown.trial.reason;
    // A race or a launch that never ran spoils the output in ways that look like other mistakes. After a bad index, it
    // still helps to know which elements were missed.
    const bool is_spoilt = insight == Insight::cause && errors_of(explaining, {}).front().kind != "out-of-bounds";
    if (is_spoilt && shown.trial.has_wrong_output && !shown.trial.is_explained && sanitizer_of(shown.mode).empty()) {
        reason = first_difference(reason);
    } else if (insight == Insight::cause || !has_guess_of_driver(shown)) {
        reason = without_guesses(reason);
    }
    cause.reason = opening + describe_failure(shown.ready->spec, reason);
    return cause;
}

std::string summary_of(const Finding& finding) {
    if (finding.kind == "leak") return "Memory is not freed.";
    if (is_leftover(finding)) return "The output is right, but the program does not clean up before it ends.";
    return "The output was right in this run, but the program has an error that can make it wrong.";
}

Cause unmet(const Expectation& test, const Numbers& values, const CaseRun& run) {
    if (!test.rule.empty())
        return on_case(run, test.otherwise, test.seen.empty() ? "" : "\n" + with_values(test.seen, values));
    Strings seen;
    for (const std::string& name : test.that.names()) seen.push_back(compose("{} = {:.15g}", name, values.at(name)));
    const std::string wanted =
        describe_failure(run.ready->spec, compose("{}\nWanted {}", test.otherwise, test.that.text()));
    return {compose("{}, but {}.", wanted, join(seen, ", ")), wanted + ".", &run};
}

}  // namespace course
