#include "grade/run.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <set>

#include "base/parallel.hpp"
#include "grade/explanations.hpp"
#include "grade/shared_start.hpp"

namespace course {
namespace {

// Skips cases that have already run.
class Runner {
public:
    Runner(const GradingContext& context, const Work& work, Evidence& evidence)
        : context_(context), work_(work), evidence_(evidence) {}

    void run_without_sanitizers();
    void run_with_sanitizers();

private:
    using Runs = std::vector<CaseRun*>;
    using Filter = std::function<bool(const CaseRun&)>;

    bool has_failed_a_requirement(const Item& item) const;
    void run_those(const Filter& is_wanted);
    Runs waiting(const Filter& is_wanted) const;
    void run_together(const Runs& group);
    void run_alone(CaseRun& run);
    void reuse_clean_checking_runs();
    void finish(CaseRun& run, const Trial& trial);

    const GradingContext& context_;
    const Work& work_;
    Evidence& evidence_;
    std::mutex mutex_;  // for the two sets, while cases run side by side
    std::set<const CaseRun*> finished_;
    std::set<std::pair<std::string, Mode>> hung_;  // suites, and the builds in which they hung
};

void Runner::run_without_sanitizers() {
    run_those([](const CaseRun& run) { return run.mode == Mode::checking || run.needs.totals || run.needs.time; });
    reuse_clean_checking_runs();
    run_those([](const CaseRun& run) { return run.mode == Mode::optimised; });
}

// An item's cases are skipped if it can no longer be earned. The program would only deadlock again, which is slow and
// shows nothing new.
void Runner::run_with_sanitizers() {
    for (const Item& item : context_.assignment.items) {
        if (has_failed_a_requirement(item)) continue;
        run_those([&](const CaseRun& run) { return contains(item.suites, run.ready->spec.suite); });
    }
}

// Counts only failures that no rubric forgives: a hang, or any failure in a required item that builds on no other. An
// illegal instruction may be the fault of the processor.
bool Runner::has_failed_a_requirement(const Item& item) const {
    const Assignment& assignment = context_.assignment;
    return std::ranges::any_of(assignment.items, [&](const Item& other) {
        const bool is_required = contains(item.required_items, other.id);
        if (!is_required && !contains(item.base_items, other.id)) return false;
        const auto loses_it = [&](const CaseRun& run) {
            return run.trial.state == Trial::State::failed && !run.trial.illegal_instruction &&
                   (run.trial.hung || (is_required && other.base_items.empty())) &&
                   std::ranges::count(modes_read(assignment, other, run.ready->spec), run.mode) > 0;
        };
        return std::ranges::any_of(evidence_.runs, loses_it) || has_failed_a_requirement(other);
    });
}

void Runner::run_those(const Filter& is_wanted) {
    const std::vector<Runs> groups = groups_that_share_a_start(waiting(is_wanted));
    parallel_for(groups.size(), [&](std::size_t i) { run_together(groups[i]); });
    const Runs rest = waiting(is_wanted);
    parallel_for(rest.size(), [&](std::size_t i) { run_alone(*rest[i]); });
}

Runner::Runs Runner::waiting(const Filter& is_wanted) const {
    Runs runs;
    for (CaseRun& run : evidence_.runs) {
        if (is_wanted(run) && !finished_.contains(&run)) runs.push_back(&run);
    }
    return runs;
}

void Runner::run_together(const Runs& group) {
    const Subject subject = subject_of(context_, work_, evidence_, *group.front());
    if (group.size() == 1 || !subject.on_softgpu) return;
    std::vector<const ReadyCase*> cases(group.size());
    std::ranges::transform(group, cases.begin(), &CaseRun::ready);
    const std::vector<Trial> trials = run_with_shared_start(subject, cases);
    for (std::size_t i = 0; i < trials.size(); ++i) finish(*group[i], trials[i]);
}

void Runner::run_alone(CaseRun& run) {
    // Once a case has hung, no item that reads its suite in that build can be earned, so the rest need not wait as
    // long.
    std::unique_lock lock(mutex_);
    const bool hurried = hung_.contains({run.ready->spec.suite, run.mode});
    lock.unlock();
    finish(run, run_trial(subject_of(context_, work_, evidence_, run), *run.ready, hurried));
}

// A program that passed in the checking build, with no finding of any kind, does the same when it is optimised. The
// exception is a misaligned vector access, which -G splits and the optimiser keeps whole.
void Runner::reuse_clean_checking_runs() {
    for (CaseRun* run : waiting([](const CaseRun& each) { return each.mode == Mode::optimised; })) {
        if (evidence_.builds.at({run->ready->spec.program, run->mode}).has_vector_accesses) continue;
        for (const CaseRun& other : evidence_.runs) {
            if (other.ready != run->ready || other.mode != Mode::checking) continue;
            const Trial& trial = other.trial;
            if (trial.state == Trial::State::passed && trial.report && trial.report->findings.empty())
                finish(*run, trial);
        }
    }
}

void Runner::finish(CaseRun& run, const Trial& trial) {
    const std::lock_guard lock(mutex_);
    run.trial = trial;
    finished_.insert(&run);
    if (trial.hung) hung_.emplace(run.ready->spec.suite, run.mode);
}

}  // namespace

Subject subject_of(const GradingContext& context, const Work& work, const Evidence& evidence, const CaseRun& run) {
    const Assignment& assignment = context.assignment;
    const Program& program = assignment.program(run.ready->spec.program);
    Peers peers;
    for (const std::string& peer : program.starts) peers[peer] = evidence.builds.at({peer, run.mode}).executable;
    return {.kit = context.kit,
            .work = work,
            .executable = evidence.builds.at({program.id, run.mode}).executable,
            .on_softgpu = recipe_for(context.kit, assignment, program).uses_cuda(),
            .given = {assignment.folder / "driver", assignment.folder / "cases", context.kit.support},
            .sandbox = context.sandbox,
            .peers = peers,
            .sanitized = !sanitizer_of(run.mode).empty(),
            .counts = program.counts,
            // A timed case is large, and checks would make it several times slower.
            .measures = {.checks = !run.needs.time || run.needs.counts,
                         .estimates = run.needs.time,
                         .copies = run.mode == Mode::optimised}};
}

void run_all(const GradingContext& context, const Work& work, Evidence& evidence) {
    Runner runner(context, work, evidence);
    runner.run_without_sanitizers();
    runner.run_with_sanitizers();
    add_explanations(context, work, evidence);
}

}  // namespace course
