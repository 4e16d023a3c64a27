#include "grade/second_look.hpp"

#include <algorithm>

#include "compare/explanation.hpp"
#include "compare/junk.hpp"
#include "compare/numbers.hpp"

namespace course {
namespace {

double total_of(const Report& report, const char* name) {
    return report.totals.contains(name) ? report.totals.at(name) : 0;
}

// At most one byte came back for each result, though far more went in.
bool copies_back_too_little(const Report& report, const ReadyCase& ready) {
    const double bytes = total_of(report, "bytes_to_host");
    const std::string golden = with_plain_newlines(ready.golden.value_or(""));
    const auto results = double(parse_numbers(golden, ready.spec.comparison.delimiter).numbers.size());
    return results > 0 && bytes <= results && total_of(report, "bytes_to_device") >= 4 * std::max(bytes, 1.0);
}

// Atomic operations never race, so softgpu finds nothing in a program that relies on their order.
bool depends_on_order(const Subject& subject, const ReadyCase& ready, const Limits& limits, const Observation& seen) {
    const Case& spec = ready.spec;
    // These may allow any order.
    if (!ready.checker.empty() || spec.comparison.kind == Comparison::Kind::lines) return false;
    if (total_of(*seen.report, "global_atomics") + total_of(*seen.report, "shared_atomics") == 0) return false;
    MachineSettings machine = spec.machine;
    machine.out_of_order = !machine.out_of_order;
    const Outcome other = observe_case(subject, ready, limits, machine).outcome;
    const auto difference = [&](const Outcome& outcome) {
        return find_difference(ready.golden.value_or(""), outcome.written.value_or(outcome.output), spec.comparison,
                               spec.id);
    };
    return other.succeeded() && difference(other) != difference(seen.outcome);
}

std::optional<std::string> find_cause(const Subject& subject, const ReadyCase& ready, const Limits& limits,
                                      const Observation& seen) {
    // Without the checks, what kernels write to managed memory is not counted.
    if (subject.measures.checks && copies_back_too_little(*seen.report, ready)) {
        const double bytes = total_of(*seen.report, "bytes_to_host");
        if (bytes == 0) return "Nothing was copied back from the device to the host.";
        return compose(
            "Only {} came back from the device. The size of a copy is in bytes: the count times the size "
            "of an element.",
            counted(std::size_t(bytes), "byte"));
    }
    if (total_of(*seen.report, "global_atomics") > 0 && explain_junk_in(seen.outcome.output)) {
        return "Likely cause: Your kernels use atomic operations on global memory. An atomic operation only updates "
               "the "
               "value that is already there, so each value that it updates must be set before the launch.";
    }
    if (depends_on_order(subject, ready, limits, seen)) {
        return "The output changes when the blocks and warps run in another order. Atomic operations do not "
               "race, but they do not decide which thread comes first.";
    }
    return std::nullopt;
}

std::string describe_launches(const Report& report) {
    Strings launches;
    for (const std::string& launch : report.first_launches) {
        if (!contains(launches, launch)) launches.push_back(launch);
    }
    if (launches.empty()) return "";
    const auto seems_swapped = [](const std::string& launch) {
        return launch.ends_with(", 1>>>") && !launch.ends_with("<<<1, 1>>>");
    };
    return compose("\nThe {}: {}.{}", launches.size() == 1 ? "launch was" : "first launches were", join(launches, ", "),
                   std::ranges::any_of(launches, seems_swapped)
                       ? "\nThe order is <<<blocks, threads>>>. In blocks of one thread, threadIdx.x is always 0."
                       : "");
}

}  // namespace

std::string take_second_look(const Subject& subject, const ReadyCase& ready, const Limits& limits,
                             const Observation& seen, const std::string& reason) {
    if (!subject.on_softgpu || !seen.report || seen.report->has_errors()) return reason;
    if (const auto cause = find_cause(subject, ready, limits, seen)) return without_guesses(reason) + "\n" + *cause;
    return reason + describe_launches(*seen.report);
}

}  // namespace course
