#include "grade/trial.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "device/sanitizers.hpp"
#include "grade/last_words.hpp"
#include "grade/second_look.hpp"

namespace course {
namespace {

using State = Trial::State;

// The fields are as in a Trial.
struct Fault {
    std::string summary;
    std::string reason = summary;
};

constexpr double hurried_seconds = 0.5;
constexpr int most_paused_runs = 5;

// Running out of time is the program's fault if it slept, or if its own code used much of the time. Otherwise a busy
// machine or a slow softgpu may be to blame.
bool hung(const Subject& subject, const Outcome& outcome, const Case& spec) {
    const double own_seconds = subject.on_softgpu ? outcome.descendants_cpu_seconds : outcome.cpu_seconds;
    return outcome.asleep || own_seconds >= spec.seconds / 2;
}

// Before Linux 5.14, all sandboxes share one limit on processes, so a fork bomb in one would make a fork in another
// fail. There, the programs on one machine take turns.
Descriptor wait_for_turn(const Subject& subject) {
    utsname machine{};
    if (!subject.sandbox || uname(&machine) != 0 || strverscmp(machine.release, "5.14") >= 0) return Descriptor();
    return lock_file(subject.kit.cache / compose("turn-on-{}.lock", machine.nodename));
}

Trial undecided(const Fault& fault) {
    return {.state = State::undecided, .reason = fault.reason, .summary = fault.summary};
}

Trial failed(const Fault& fault, const std::optional<Report>& report, bool has_hung = false) {
    return {
        .state = State::failed, .reason = fault.reason, .hung = has_hung, .report = report, .summary = fault.summary};
}

Fault unsupported(const Subject& subject, const Outcome& outcome, const Report& report) {
    const std::string cause = printable(report.unsupported);
    if (subject.sanitized) {
        return {"The grader could not watch this run.",
                compose("The grader could not watch this run: {}.{}", cause, last_words(outcome.errors))};
    }
    return {"softgpu does not implement something that the program uses here.",
            compose("softgpu does not implement {}.", cause)};
}

// The driver's notes and a second look take time, which is wasted on a case whose reason will not be shown.
bool is_worth_explaining(const Case& spec) { return !spec.hidden; }

std::optional<std::string> ask_checker(const Kit& kit, const ReadyCase& ready, const std::string& output) {
    const ScratchFolder folder(kit.scratch());
    write_file(folder.path() / "input", ready.input);
    write_file(folder.path() / "golden", ready.golden.value_or(""));
    write_file(folder.path() / "output", without_ignored_lines(output, ready.spec.comparison));
    ready.write_files(folder.path());
    Process process{.command = {ready.checker, "input", "golden", "output"}, .folder = folder.path()};
    append(process.command, ready.spec.args);
    const Outcome outcome = run_process(process);
    if (outcome.succeeded()) return std::nullopt;
    if (outcome.ending == Ending::exited && outcome.code == 1) return printable(outcome.output.substr(0, 2000));
    throw Error("the checker {} {}", shown(ready.spec.checker), describe(outcome, process.limits));
}

std::optional<Fault> fault_in_ending(const Outcome& outcome, const Case& spec, const Limits& limits) {
    if (outcome.ending != Ending::exited) return Fault{compose("The program {}.", describe(outcome, limits))};
    if (spec.exit_status ? outcome.code == *spec.exit_status : outcome.code != 0) return std::nullopt;
    if (outcome.code == 0)
        return Fault{"The program should refuse this input with an error, but it exited with status 0."};
    return Fault{"The program exited with the wrong status.",
                 compose("The program exited with status {}{}.", outcome.code,
                         spec.is_refusal() ? compose(", not {}", spec.exit_status.value_or(0)) : "")};
}

std::optional<Fault> fault_in_output(const Kit& kit, const Outcome& outcome, const ReadyCase& ready,
                                     const DriverNotes& notes) {
    const Case& spec = ready.spec;
    for (const std::string& text : spec.stderr_texts) {
        if (contains(outcome.errors, text)) continue;
        return Fault{"The program's error message leaves out something that it must mention.",
                     compose("Standard error should mention {}.", quote(text))};
    }
    if (!ready.golden) return std::nullopt;
    const std::string& file = spec.output_file;
    if (!file.empty() && !outcome.written) return Fault{compose("The program did not write the file {}.", file)};
    const std::string& output = outcome.written ? *outcome.written : outcome.output;
    const std::optional<std::string> difference =
        ready.checker.empty()
            ? find_difference(*ready.golden, output, spec.comparison, "the answer to case " + spec.id, notes)
            : ask_checker(kit, ready, output);
    if (!difference) return std::nullopt;
    if (file.empty()) return Fault{"The output is wrong.", *difference};
    const std::string summary = compose("The file {} is wrong.", file);
    return Fault{summary, compose("{} {}", summary, output.empty() ? "It is empty." : *difference)};
}

}  // namespace

Strings with_peers(const Strings& command, const Peers& peers) {
    if (peers.empty()) return command;
    Strings whole = {"env"};
    for (const auto& [name, executable] : peers)
        whole.push_back(compose("COURSE_PROGRAM_{}={}", name, executable.string()));
    append(whole, command);
    return whole;
}

Strings command_for(const Subject& subject, const Case& spec) {
    Strings command = {subject.executable};
    append(command, spec.args);
    return with_peers(command, subject.peers);
}

Strings environment_for(const Case& spec) { return is_worth_explaining(spec) ? Strings{notes_setting} : Strings{}; }

Observation observe(const Subject& subject, Process process, SoftgpuOptions options) {
    const Descriptor turn = wait_for_turn(subject);
    const ScratchFolder folder(subject.kit.scratch());
    if (subject.sanitized) process.command = with_sanitizer_settings(process.command, folder.path());
    Access access{.readable = subject.given, .writable = folder.path(), .uses_gpu = !subject.card.empty()};
    if (access.uses_gpu) process.environment.push_back("CUDA_VISIBLE_DEVICES=" + subject.card);
    for (const auto& [name, executable] : subject.peers) access.readable.push_back(executable);
    access.readable.push_back(subject.executable);
    access.readable.insert(access.readable.end(), subject.readable.begin(), subject.readable.end());
    process.command = confine(subject.sandbox, process.command, access);
    process.folder = folder.path();
    process.environment.emplace_back("LC_ALL=C");
    process.sanitized = subject.sanitized;
    if (subject.sanitized) {
        const Outcome outcome = run_process(process);
        Report report = read_sanitizer_report(folder.path(), outcome, subject.work, subject.given);
        for (const std::string& name : subject.counts) report.totals.emplace(name, 0);
        return {outcome, report};
    }
    if (!subject.on_softgpu) return {run_process(process), std::nullopt};
    options.quotable = subject.given;
    options.checks = subject.measures.checks;
    // Cases run side by side, and their limits on time and memory must mean the same on every machine.
    process.environment.emplace_back("SOFTGPU_ONE_CORE=1");
    options.estimates = subject.measures.estimates;
    options.copies = subject.measures.copies;
    return run_on_softgpu(subject.kit, process, subject.work, options);
}

Observation observe_case(Subject subject, const ReadyCase& ready, const Limits& limits, const MachineSettings& machine,
                         const Strings& settings) {
    Process process{.command = command_for(subject, ready.spec),
                    .environment = environment_for(ready.spec),
                    .input = ready.input,
                    .output_file = ready.spec.output_file,
                    .limits = limits};
    append(process.environment, settings);
    if (ready.files.empty()) return observe(subject, process, {.machine = machine});

    // In a sandbox the program's folder exists only while it runs, so the files are copied in from there. A failure to
    // copy is not the program's, and SIGKILL leaves the case undecided.
    const ScratchFolder inputs(subject.kit.scratch());
    ready.write_files(inputs.path());
    fs::permissions(inputs.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
    subject.readable.push_back(inputs.path());
    process.command.insert(process.command.begin(),
                           {"/bin/sh", "-c", R"(cp -- "$0"/* . || kill -KILL $$; exec "$@")", inputs.path()});
    return observe(subject, process, {.machine = machine});
}

Trial judge(const Subject& subject, const ReadyCase& ready, const Limits& limits, const Observation& seen) {
    Outcome outcome = seen.outcome;
    const DriverNotes notes = take_notes(outcome.errors);
    const std::optional<Report>& report = seen.report;
    const Case& spec = ready.spec;
    if (report && !report->unsupported.empty()) return undecided(unsupported(subject, outcome, *report));
    // When the supervisor kills a program, it reports another ending. So this SIGKILL is probably from Linux's
    // out-of-memory killer.
    if (outcome.was_signalled(SIGKILL))
        return undecided(
            {"The program was ended by SIGKILL. Unless it sent that itself, the machine ran out of memory."});
    if (outcome.ending == Ending::out_of_memory && spec.memory_was_lowered)
        return undecided(
            {compose("The program {}, which is all that this machine can give.", describe(outcome, limits))});
    if (subject.sanitized && report && std::ranges::any_of(report->findings, is_fatal_on_cpu))
        return failed({"The program makes a bad access to memory."}, report);
    // Exceeding a limit ends softgpu along with the program. In any other case, a missing report is unexpected.
    if (subject.on_softgpu && !report && !outcome.hit_limit()) {
        return undecided({"softgpu left no report.", compose("softgpu {} and left no report.{}",
                                                             describe(outcome, limits), last_words(outcome.errors))});
    }
    if (report && report->has("hang")) {
        // A timed case is large, so slow work can reach the limit on instructions without any endless loop.
        const char* or_slow = subject.measures.estimates ? ", or does far too much work to be timed" : "";
        return failed({compose("A kernel never finished{}.", or_slow)}, report, true);
    }

    std::optional<Fault> fault = fault_in_ending(outcome, spec, limits);
    const bool has_ended_well = !fault;
    if (has_ended_well) fault = fault_in_output(subject.kit, outcome, ready, notes);
    if (!fault) return {.state = State::passed, .report = report};
    std::string& reason = fault->reason;
    if (is_worth_explaining(spec) && !spec.is_refusal()) {
        if (has_ended_well) reason = take_second_look(subject, ready, limits, seen, reason);
        if (outcome.ending != Ending::exited || has_ended_well)
            reason = std::string(trim(reason + "\n" + show_small_input(notes, ready.input)));
    }
    reason = std::string(trim(reason + last_words(outcome.errors)));
    Trial trial = failed(*fault, report, outcome.ending == Ending::out_of_time);
    trial.has_wrong_output = has_ended_well;
    if (outcome.ending == Ending::exited && is_worth_explaining(spec)) trial.runs_to_explain = notes.runs_to_explain;
    trial.illegal_instruction = outcome.was_signalled(SIGILL);
    return trial;
}

Trial run_trial(const Subject& subject, const ReadyCase& ready, bool hurried) {
    const Case& spec = ready.spec;
    Limits limits{.seconds = hurried ? std::min(hurried_seconds, spec.seconds) : spec.seconds,
                  .memory_mib = spec.memory_mib,
                  .output_bytes = (1 << 20) + 4 * ready.golden.value_or("").size()};
    // Any timeout may run out in a pause, whether a driver's or the work's own, so a paused run is made again.
    const auto run = [&] {
        for (int runs = 1;; ++runs) {
            Observation seen = observe_case(subject, ready, limits, spec.machine);
            if (!seen.outcome.paused || runs == most_paused_runs) return seen;
        }
    };
    try {
        Observation seen = run();
        const auto unexplained = [&] {
            return seen.outcome.ending == Ending::out_of_time && !hung(subject, seen.outcome, spec);
        };
        if (hurried && seen.outcome.ending == Ending::out_of_time) return {.state = State::abandoned};
        if (unexplained()) {
            limits.seconds *= 3;
            seen = run();
        }
        if (unexplained()) {
            Trial trial = undecided({compose("The program {}, on its second try. The machine may be too busy.",
                                             describe(seen.outcome, limits))});
            trial.hung = true;
            return trial;
        }
        Trial trial = judge(subject, ready, limits, seen);
        const bool is_faultless = trial.state == State::passed && !(trial.report && trial.report->has_errors());
        if (!seen.outcome.paused || is_faultless) return trial;
        return undecided({compose("The program or the machine was paused in each of {} runs.", most_paused_runs)});
    } catch (const Error& error) {
        return undecided({"The grader failed.", compose("The grader failed: {}.", error.what())});
    }
}

}  // namespace course
