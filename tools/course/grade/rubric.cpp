#include "grade/rubric.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.hpp"
#include "device/vector_code.hpp"
#include "grade/build_faults.hpp"
#include "grade/speed.hpp"

namespace course {
namespace {

using State = Trial::State;
using Runs = std::vector<const CaseRun*>;

// The mark that `other` passes on to `item`, if the item requires it or builds on it.
std::optional<Mark> mark_passed_on(const Marking& other, const Item& item) {
    if (contains(item.required_items, other.grade.item.id)) return other.grade.mark;
    if (contains(item.base_items, other.grade.item.id)) return other.as_base;
    return std::nullopt;
}

bool outweighs(Mark mark, Mark other) {
    constexpr std::array order = {Mark::earned, Mark::waiting, Mark::undecided, Mark::lost};
    return std::ranges::find(order, mark) > std::ranges::find(order, other);
}

std::string name_of(const Case& spec) { return spec.suite + "/" + spec.id; }

bool asks_for_vectors(const Assignment& assignment) {
    return std::ranges::any_of(assignment.items, [](const Item& item) { return !item.vectorized.empty(); });
}

std::string what_a_person_reads(const Item& item) {
    if (!item.review) return compose("A person marks \"{}\" in answers.md.", item.answer);
    return compose("A person reads {}.", item.review->empty() ? "the code" : join(*item.review, ", "));
}

// Marks one item. Each kind of evidence is a method that may lose the item or leave it undecided.
class Marker {
public:
    Marker(const Assignment& assignment, const Evidence& evidence, const Item& item)
        : assignment_(assignment), evidence_(evidence), item_(item) {
        for (const CaseRun& run : evidence.runs) {
            const std::vector<Mode> modes = modes_read(assignment, item, run.ready->spec);
            if (std::find(modes.begin(), modes.end(), run.mode) != modes.end()) runs_.push_back(&run);
        }
        for (const CaseRun& run : evidence.gpu_runs) {
            if (!item.reads(run.ready->spec)) continue;
            lacks_gpu_ = evidence.gpu.empty();
            if (!lacks_gpu_) runs_.push_back(&run);
        }
        for (const CaseRun* run : runs_) tests_on_[run] = item.tests_on(run->ready->spec);
    }

    // `earlier` are the markings of the items before this one.
    Marking mark(const std::vector<Marking>& earlier) {
        if (item_.is_manual()) return {{item_, Mark::manual, what_a_person_reads(item_)}};
        check_builds();
        check_requirements(earlier);
        check_includes();
        check_races();
        check_outputs();
        check_findings();
        check_expectations();
        check_vector_code();
        check_enough_is_right();
        if (lacks_gpu_) lower_to(Mark::waiting, {"Its cases run only on a real GPU."});
        check_time();
        marking_.as_base = as_base_;
        marking_.forgiven_cases = wrong_cases_;
        return marking_;
    }

private:
    // Lowers the items that build on this one too.
    bool lower_to(Mark mark, const Cause& cause) {
        if (outweighs(mark, as_base_)) as_base_ = mark;
        return lower_alone_to(mark, cause);
    }

    // The first reason for losing the item is kept, and it replaces "undecided". True if this cause is the one that is
    // kept.
    bool lower_alone_to(Mark mark, const Cause& cause) {
        if (!outweighs(mark, grade_.mark)) return false;
        marking_ = {{item_, mark, cause.reason}, cause.summary, cause.run};
        return true;
    }

    void show_findings(const CaseRun& run, const Strings& kinds) {
        grade_.findings = findings_to_show(run, kinds);
        marking_.findings_from = &run;
    }

    void check_builds() {
        std::set<std::string> programs;
        for (const Case& spec : assignment_.cases) {
            if (!item_.reads(spec)) continue;
            programs.insert(spec.program);
            for (const std::string& peer : assignment_.program(spec.program).starts) programs.insert(peer);
        }
        for (const auto& [key, build] : evidence_.builds) {
            const bool needed = programs.empty() || programs.contains(key.first);
            if (!needed || build.succeeded()) continue;
            if (asks_for_vectors(assignment_) && wants_other_processor(build.messages)) {
                lower_to(Mark::undecided, {"The code is for another kind of processor, and must be graded on one."});
            } else {
                lower_to(Mark::lost, {"The code does not compile."});
            }
        }
    }

    void check_requirements(const std::vector<Marking>& earlier) {
        for (const Marking& other : earlier) {
            const std::optional<Mark> mark = mark_passed_on(other, item_);
            if (mark == Mark::earned) {
                append(paid_for_, other.forgiven_cases);
            } else if (mark) {
                lower_to(*mark, {compose("This item depends on [{}], which {}.", other.grade.item.id,
                                         mark == Mark::lost ? "must pass first" : "is not decided yet")});
            }
        }
    }

    void check_includes() {
        if (const auto cause = banned_include(assignment_, item_, evidence_)) lower_to(Mark::lost, *cause);
    }

    // On a CPU, what a race does to the output differs from run to run. The race itself is the steadier reason.
    void check_races() {
        if (!item_.no_findings || !(item_.finding_kinds.empty() || contains(item_.finding_kinds, "data-race"))) return;
        for (const CaseRun* run : runs_) {
            if (errors_of(*run, {"data-race"}).empty()) continue;
            if (lower_to(Mark::lost,
                         on_case(*run, "The threads have a data race, so the output can differ from run to run.")))
                show_findings(*run, {"unjoined-thread", "data-race"});
        }
    }

    void check_outputs() {
        std::set<const ReadyCase*> all;
        std::set<const ReadyCase*> failed;
        for (const CaseRun* run : runs_) {
            all.insert(run->ready);
            if (run->trial.state == State::failed) failed.insert(run->ready);
        }
        for (const CaseRun* run : runs_) {
            const Case& spec = run->ready->spec;
            if (run->trial.illegal_instruction && !item_.vectorized.empty()) {
                const char* reason =
                    "The program stopped at an illegal instruction. If this processor lacks its vector instructions, "
                    "it must "
                    "be graded on one that has them.";
                lower_to(Mark::undecided, on_case(*run, reason));
            } else if (run->trial.state == State::failed) {
                wrong_cases_.push_back(name_of(spec));
                // A hang cuts the later runs short, so what they would show is unknown.
                if (run->trial.hung) as_base_ = Mark::lost;
                if (contains(paid_for_, name_of(spec)) && !item_.times(spec) && !run->trial.hung) continue;
                lose_for_wrong_output(*run, failed, all.size());
            } else if (run->trial.state != State::passed) {
                lower_to(Mark::undecided, failure_of(*run));
            }
        }
    }

    void lose_for_wrong_output(const CaseRun& run, std::set<const ReadyCase*> failed, std::size_t cases) {
        const std::string tally = compose("Fails {} of {}. ", failed.size(), counted(cases, "case"));
        std::erase_if(failed, [&](const ReadyCase* ready) { return contains(paid_for_, name_of(ready->spec)); });
        const CaseRun& explaining = run_that_explains(run, failed, evidence_);
        const CaseRun& shown = explaining.trial.state == State::failed ? explaining : run;
        if (lower_alone_to(Mark::lost, explained_failure(shown, explaining, tally))) show_findings(explaining, {});
    }

    void check_findings() {
        if (!item_.no_findings) return;
        for (const CaseRun* run : observed(Mode::checking)) {
            const std::vector<Finding> errors = errors_of(*run, item_.finding_kinds);
            if (errors.empty() || !item_.forbids_findings_in(run->ready->spec)) continue;
            const bool is_right = run->trial.state == State::passed;
            const Cause cause = on_case(*run, is_right ? summary_of(errors.front()) : "The run has errors.");
            // After an earlier fault, most of a sanitizer's reports are only consequences of it.
            if (!lower_alone_to(Mark::lost, cause) && !sanitizer_of(run->mode).empty()) return;
            // Show the findings even if the item was already lost, because the student should know about a race.
            if (grade_.findings.empty()) show_findings(*run, item_.finding_kinds);
            return;
        }
    }

    // In the manifest's order, since the first test that fails gives the feedback.
    void check_expectations() {
        for (const Expectation& test : item_.expectations) check_test(test);
        if (!item_.speed) return;
        for (const Expectation& test : item_.speed->guards) check_test(test);
    }

    bool applies(const Expectation& test, const CaseRun& run) const {
        return std::ranges::count(tests_on_.at(&run), &test) > 0;
    }

    // Counts of a run that gave a wrong output show nothing.
    void check_test(const Expectation& test) {
        for (const CaseRun* run : observed(Mode::optimised)) {
            const Case& spec = run->ready->spec;
            if (run->trial.state != State::passed || !applies(test, *run)) continue;
            Numbers values = spec.numbers;
            values.insert(run->trial.report->totals.begin(), run->trial.report->totals.end());
            if (test.needs(spec).time && !values.contains("estimated_seconds")) continue;  // check_time reports this
            if ((test.when && !test.when->holds(values)) || test.that.holds(values)) continue;
            lower_to(Mark::lost, unmet(test, values, *run));
        }
    }

    // Wrong outputs are forgiven only while the right ones still show that the work is done: some public case must be
    // right for each test, or half of them if there is no test. Work that is wrong on hidden cases alone may have
    // memorised the others.
    void check_enough_is_right() {
        if (wrong_cases_.empty()) return;
        const auto is_wrong = [&](const CaseRun* run) { return contains(wrong_cases_, name_of(run->ready->spec)); };
        Runs in_public = runs_;
        std::erase_if(in_public, [](const CaseRun* run) { return run->ready->spec.hidden; });
        const std::ptrdiff_t wrong = std::ranges::count_if(in_public, is_wrong);
        // If an item that this one builds on has wrong cases, that item has already passed this test.
        const bool needs_half = item_.expectations.empty() && paid_for_.empty();
        bool is_enough =
            wrong > 0 && wrong < std::ssize(in_public) && (!needs_half || 2 * wrong <= std::ssize(in_public));
        for (const Expectation& test : item_.expectations) {
            Runs tested = in_public;
            std::erase_if(tested, [&](const CaseRun* run) { return !applies(test, *run); });
            is_enough = is_enough && (tested.empty() || !std::ranges::all_of(tested, is_wrong));
        }
        if (is_enough) return;
        lower_to(Mark::lost, failure_of(**std::ranges::find_if(runs_, is_wrong),
                                        "Too many cases have a wrong output for this item to be judged. "));
    }

    // Only work that has earned all the rest of the item is marked for its time.
    void check_time() {
        if (grade_.mark != Mark::earned || (!item_.speed && !item_.measured)) return;
        const Runs runs = item_.speed ? observed(Mode::optimised) : Runs{};
        if (grade_.mark != Mark::earned) return;
        const TimeMark time = item_.speed ? mark_estimated_time(item_, *item_.speed, runs)
                                          : mark_measured_time(item_, *item_.measured, evidence_);
        if (time.lowers_later_items) lower_to(time.mark, time.cause);
        lower_alone_to(time.mark, time.cause);
        grade_.reason = time.cause.reason;
        grade_.microseconds = time.microseconds;
        grade_.kernels = time.kernels;
        grade_.part = time.part;
    }

    void check_vector_code() {
        if (const auto cause = scalar_function(assignment_, item_, evidence_)) lower_to(Mark::lost, *cause);
    }

    // The runs in `mode` that have a report; a sanitizer's run serves for any mode. One that passed without a report
    // proves nothing.
    Runs observed(Mode mode) {
        Runs runs;
        for (const CaseRun* run : runs_) {
            if (run->mode != mode && sanitizer_of(run->mode).empty()) continue;
            if (run->trial.report) runs.push_back(run);
            if (!run->trial.report && run->trial.state == State::passed) {
                lower_to(Mark::undecided,
                         {describe_failure(run->ready->spec, "The grader has no report of this run.")});
            }
        }
        return runs;
    }

    const Assignment& assignment_;
    const Evidence& evidence_;
    const Item& item_;
    Runs runs_;
    std::map<const CaseRun*, std::vector<const Expectation*>> tests_on_;
    bool lacks_gpu_ = false;
    Marking marking_{{item_, Mark::earned}};
    ItemGrade& grade_ = marking_.grade;
    Mark as_base_ = Mark::earned;
    Strings wrong_cases_;
    Strings paid_for_;  // wrong cases that have already cost an item that this one builds on
};

}  // namespace

std::vector<Marking> mark_items(const Assignment& assignment, const Evidence& evidence) {
    std::vector<Marking> markings;
    for (const Item& item : assignment.items) markings.push_back(Marker(assignment, evidence, item).mark(markings));
    return markings;
}

}  // namespace course
