#include "grade/explanations.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "compare/explanation.hpp"
#include "grade/causes.hpp"
#include "grade/run.hpp"

namespace course {
namespace {

using WrongRuns = std::vector<CaseRun*>;

// These keep a check quick, however much is wrong.
constexpr std::size_t most_items_explained = 3;
constexpr std::size_t most_cases_asked = 5;
constexpr double seconds_to_explain = 5;

// The failed public runs of each of the first items that the driver can explain, smallest case first. No run is in two
// groups.
std::vector<WrongRuns> wrong_outputs(const Assignment& assignment, Evidence& evidence) {
    std::vector<WrongRuns> groups;
    std::set<const CaseRun*> taken;
    for (const Item& item : assignment.items) {
        WrongRuns group;
        for (CaseRun& run : evidence.runs) {
            const Case& spec = run.ready->spec;
            const bool is_wrong = run.trial.state == Trial::State::failed && !spec.hidden;
            if (is_wrong && !modes_read(assignment, item, spec).empty() && taken.insert(&run).second)
                group.push_back(&run);
        }
        const auto is_explainable = [](const CaseRun* run) { return run->trial.runs_to_explain > 0; };
        if (std::ranges::any_of(group, is_explainable) && groups.size() < most_items_explained) groups.push_back(group);
    }
    return groups;
}

// A wrong index is still a wrong formula, even if it makes two threads write one element. After another race or a
// missing barrier, the values mean nothing.
bool has_meaningless_values(const Evidence& evidence, const ReadyCase* ready) {
    const auto spoils_values = [](const Finding& finding) {
        return !contains(Strings{"out-of-bounds", "uninitialized-read", "leak"}, finding.kind);
    };
    return std::ranges::any_of(evidence.runs, [&](const CaseRun& run) {
        if (run.ready != ready) return false;
        const std::vector<Finding> errors = errors_of(run, {});
        return std::ranges::any_of(errors, spoils_values) && !may_be_symptom(errors.front());
    });
}

// One run of each case.
WrongRuns worth_asking_about(const Evidence& evidence, const WrongRuns& group) {
    WrongRuns runs;
    for (CaseRun* run : group) {
        if (has_meaningless_values(evidence, run->ready)) return {};
        if (run->trial.runs_to_explain > 0 && std::ranges::find(runs, run->ready, &CaseRun::ready) == runs.end())
            runs.push_back(run);
    }
    // On a tiny case a wrong formula can fit by chance, and on a large one the driver has few runs. So the largest that
    // leaves it enough runs comes first.
    constexpr int enough_runs = 60;
    std::ranges::stable_sort(runs, {}, [](const CaseRun* run) {
        const int allowed = run->trial.runs_to_explain;
        return std::pair(allowed < enough_runs, std::abs(allowed - enough_runs));
    });
    // Some mistakes need a large case to show their pattern.
    if (runs.size() > most_cases_asked) runs.erase(runs.begin() + most_cases_asked - 1, runs.end() - 1);
    return runs;
}

bool has_errors(const CaseRun& run) { return run.trial.report && run.trial.report->has_errors(); }

bool reads_out_of_bounds(const CaseRun& run) {
    return std::ranges::any_of(errors_of(run, {"out-of-bounds"}),
                               [](const Finding& finding) { return contains(finding.message, " reads "); });
}

DriverNotes ask_driver(const GradingContext& context, const Work& work, const Evidence& evidence, CaseRun run) {
    const Case& spec = run.ready->spec;
    const auto faster = evidence.builds.find({spec.program, Mode::optimised});
    if (faster != evidence.builds.end() && faster->second.succeeded()) run.mode = Mode::optimised;
    Subject subject = subject_of(context, work, evidence, run);
    subject.measures = {.checks = has_errors(run)};  // without the checks, an invalid access may end the run
    try {
        const Limits limits{.seconds = seconds_to_explain, .memory_mib = spec.memory_mib};
        Outcome outcome = observe_case(subject, *run.ready, limits, spec.machine, {explanation_setting}).outcome;
        return take_notes(outcome.errors);
    } catch (const Error&) {
        return {};  // the grade is complete without an explanation
    }
}

// Not every case can tell two causes apart, so this goes on until a case names one.
void explain(const GradingContext& context, const Work& work, const Evidence& evidence, const WrongRuns& group) {
    DriverNotes best;
    const ReadyCase* explained = nullptr;
    for (const CaseRun* run : worth_asking_about(evidence, group)) {
        const DriverNotes notes = ask_driver(context, work, evidence, *run);
        // Such a read gives 0, so its term seems to be left out although the loop reaches it.
        if (notes.lacks_terms && reads_out_of_bounds(*run)) continue;
        if (notes.names_a_cause || (!explained && !notes.explanation.empty() && !has_errors(*run))) {
            best = notes;
            explained = run->ready;
        }
        if (best.names_a_cause) break;
    }
    if (!explained) return;
    for (CaseRun* run : group) {
        std::string& reason = run->trial.reason;
        run->trial.is_explained = best.names_a_cause;
        if (best.names_a_cause) reason = without_guesses(reason);
        if (run->ready != explained)
            reason += compose("\nOn case {}/{}, which also fails:", explained->spec.suite, explained->spec.id);
        reason += "\n" + join(best.explanation, "\n");
    }
}

}  // namespace

void add_explanations(const GradingContext& context, const Work& work, Evidence& evidence) {
    const std::vector<WrongRuns> groups = wrong_outputs(context.assignment, evidence);
    parallel_for(groups.size(), [&](std::size_t i) { explain(context, work, evidence, groups[i]); });
}

}  // namespace course
