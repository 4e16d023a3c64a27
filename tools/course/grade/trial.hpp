// One run of one program on one case, and whether its output was right.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "device/softgpu.hpp"
#include "grade/cases.hpp"

namespace course {

// Executables, by the names of their programs.
using Peers = std::map<std::string, fs::path>;

// A command that tells `command` where the programs that it starts are.
Strings with_peers(const Strings& command, const Peers& peers);

// The program under test, and how it is run.
struct Subject {
    const Kit& kit;
    const Work& work;
    fs::path executable;
    bool on_softgpu = true;
    std::vector<fs::path> given{};  // folders of given code and data, which it may read and findings may quote
    Sandbox sandbox{};
    Peers peers{};
    bool sanitized = false;
    Strings counts{};                  // those that a sanitized run has, even if nothing adds to them
    SoftgpuOptions measures{};         // whether to check, to estimate times, and to record which code made each copy
    std::vector<fs::path> readable{};  // besides `given`; findings never quote these
    std::string card{};                // the real GPU that it runs on, if any
};

struct Trial {
    enum class State {
        passed,
        failed,
        undecided,  // nothing was proved either way, and a person must look
        abandoned,  // it had a shortened time limit, and ran out of time
    };

    State state = State::undecided;
    std::string reason{};  // may quote the case's data and the program's words
    bool hung = false;
    std::optional<Report> report{};
    bool illegal_instruction = false;
    std::string summary{};          // the reason in the grader's own words alone
    int runs_to_explain = 0;        // above 0 if the output is wrong, and the driver can look for the cause
    bool is_explained = false;      // the driver has named it, at the end of the reason
    bool has_wrong_output = false;  // though the program ended well
};

// A `hurried` run has a short time limit. It is used after a hang has already decided the marks that depend on this
// run.
Trial run_trial(const Subject& subject, const ReadyCase& ready, bool hurried = false);

// The steps of a trial.
Strings command_for(const Subject& subject, const Case& spec);
Strings environment_for(const Case& spec);
Observation observe(const Subject& subject, Process process, SoftgpuOptions options);  // confined, in an empty folder
Observation observe_case(Subject subject, const ReadyCase& ready, const Limits& limits, const MachineSettings& machine,
                         const Strings& settings = {});
Trial judge(const Subject& subject, const ReadyCase& ready, const Limits& limits, const Observation& seen);

}  // namespace course
