#include "verify/verify.hpp"

#include <algorithm>
#include <mutex>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "bench/estimate.hpp"
#include "grade/grader.hpp"
#include "grade/render.hpp"
#include "grade/speed.hpp"
#include "verify/bar.hpp"
#include "verify/handout.hpp"
#include "verify/pass.hpp"

namespace course {
namespace {

bool has_heading(const fs::path& file, std::string_view heading) {
    for (const std::string& line : split_lines(fs::exists(file) ? read_text(file) : "")) {
        const std::size_t level = std::min(line.find_first_not_of('#'), line.size());
        if (level > 0 && trim(line.substr(level)) == heading) return true;
    }
    return false;
}

bool is_tested_in_public(const Item& item, const Assignment& assignment,
                         const std::function<bool(const Expectation*)>& is_wanted) {
    return std::ranges::any_of(assignment.cases, [&](const Case& spec) {
        return !spec.hidden && std::ranges::any_of(item.tests_on(spec), is_wanted);
    });
}

// A rule that no public case tests would give its points away in the students' edition.
std::string untested_rules(const Item& item, const Assignment& assignment) {
    Strings problems;
    for (const Expectation& test : item.expectations) {
        const auto is_of_same_rule = [&](const Expectation* other) {
            return other->rule == test.rule && (!test.rule.empty() || other->that.text() == test.that.text());
        };
        const std::string problem = compose("In {}, no public case tests {}.\n", item.id,
                                            test.rule.empty() ? test.that.text() : "the rule " + test.rule);
        if (!is_tested_in_public(item, assignment, is_of_same_rule) && !contains(problems, problem))
            problems.push_back(problem);
    }
    const auto watches_copies = [](const Expectation* test) {
        return contains(test->that.names(), "work_bytes_to_host");
    };
    for (const Case& spec : assignment.cases) {
        if (!item.times(spec) || std::ranges::any_of(item.tests_on(spec), watches_copies)) continue;
        problems.push_back(compose("In {}, the 'when' of gpu-does-the-work leaves out case {}.\n", item.id, spec.id));
    }
    return join(problems, "");
}

Claim check_rubric(const Assignment& assignment) {
    Claim claim{"rubric", counted(assignment.items.size(), "item"), ""};
    int total = 0;
    Strings suites_read;
    for (const Item& item : assignment.items) {
        total += item.extra ? 0 : item.points;
        append(suites_read, item.suites);
        if (item.speed) suites_read.push_back(item.speed->suite);
        claim.problems += untested_rules(item, assignment);
        for (const fs::path& folder : {assignment.folder / ".starter", assignment.solutions}) {
            if (item.review && folder != assignment.solutions) continue;
            if (!item.is_manual() || !fs::exists(folder) || has_heading(folder / "answers.md", item.answer)) continue;
            claim.problems += compose("{} has no heading \"{}\".\n", shown(folder / "answers.md"), item.answer);
        }
    }
    const fs::path handout = assignment.folder / "README.md";
    if (const std::string text = read_text(handout); text != with_current_rubric(text, assignment)) {
        claim.problems +=
            compose("The rubric in {} is not the manifest's; --update rewrites it, and the rules.\n", shown(handout));
    }
    claim.summary += compose(", {}", counted(total, "point"));
    if (total == 0) claim.problems += "No item has points, apart from extra credit.\n";
    for (const Case& spec : assignment.cases) {
        if (contains(suites_read, spec.suite)) continue;
        claim.problems += compose("No item reads suite {}.\n", spec.suite);
        suites_read.push_back(spec.suite);
    }
    return claim;
}

// The cases whose golden files the reference must agree with.
std::vector<Case> referenced_cases(const Assignment& assignment) {
    std::vector<Case> cases = assignment.cases;
    const bool has_reference = fs::exists(assignment.solutions / "reference.cpp");
    std::erase_if(cases, [&](const Case& spec) {
        return !has_reference || spec.is_refusal() || !spec.golden || spec.golden->file.empty();
    });
    return cases;
}

// How the golden file of a referenced case differs from `answer`, if it does.
std::optional<std::string> disagreement(const Case& spec, const fs::path& file, const std::string& answer) {
    if (!fs::exists(file)) return "It is missing.";
    return find_difference(read_golden(file, spec.comparison), answer, spec.comparison, shown(file));
}

fs::path golden_file(const Case& spec) { return spec.golden.value_or(Content{}).file; }

Claim check_golden_files(const Kit& kit, const Assignment& assignment) {
    const std::vector<Case> cases = referenced_cases(assignment);
    const StaffTools staff(kit, assignment);
    Claim claim{"golden files", compose("the reference answers {}", counted(cases.size(), "stored case")), ""};
    for (const Case& spec : cases) {
        if (const auto difference = disagreement(spec, golden_file(spec), staff.answer(read_inputs(spec)))) {
            claim.problems +=
                compose("{} is not what the reference prints. {}\n", shown(golden_file(spec)), *difference);
        }
    }
    return claim;
}

// What a variant must come to.
struct Wanted {
    Strings lost;
    Strings either_way;
    Strings sayings;
    bool without_warnings = true;
};

Wanted read_mistake(const Assignment& assignment, const fs::path& patch) {
    Wanted wanted{.lost = {}, .either_way = {}, .sayings = {}, .without_warnings = false};
    const Strings lines = split_lines(read_text(patch));
    for (std::size_t i = 0; i < lines.size() && !lines[i].starts_with("--- "); ++i) {
        if (lines[i].starts_with("Says:")) wanted.sayings.emplace_back(trim(std::string_view(lines[i]).substr(5)));
        const bool is_certain = lines[i].starts_with("Loses:");
        if (!is_certain && !lines[i].starts_with("May lose:")) continue;
        for (const std::string& id : split_words(replace_all(lines[i].substr(lines[i].find(':') + 1), ",", " "))) {
            const Strings ids = ids_of(assignment.items);
            if (!contains(ids, id))
                throw Error("{}:{}: no item is called '{}'{}", shown(patch), i + 1, id, suggestion(id, ids));
            (is_certain ? wanted.lost : wanted.either_way).push_back(id);
        }
    }
    if (wanted.lost.empty()) throw Error("{}:1: a line 'Loses: ITEM...' must come before the patch", shown(patch));
    return wanted;
}

Wanted wanted_of(const Assignment& assignment, const std::string& variant) {
    if (variant.starts_with("mistakes/")) return read_mistake(assignment, assignment.solutions / (variant + ".patch"));
    Wanted wanted;
    for (const Item& item : assignment.items) {
        if (variant == "starter") (item.points > 0 ? wanted.lost : wanted.either_way).push_back(item.id);
        if (variant != "starter" && variant != "solution" && item.extra) wanted.either_way.push_back(item.id);
    }
    return wanted;
}

// The author may see all of a hidden case.
std::string feedback_for_author(const ItemGrade& each) {
    return indent(each.withheld.empty() ? render_feedback(each, {}) : each.withheld, 2);
}

// Hidden cases are there to stop memorised answers. An honest student must see every loss before handing in.
std::string losses_that_students_cannot_see(const Grade& grade) {
    std::string problems;
    for (std::size_t i = 0; i < grade.items.size(); ++i) {
        if (grade.items[i].mark != Mark::lost || grade.public_items[i].mark != Mark::earned) continue;
        problems += compose(
            "Only hidden cases make it lose {}. Add a public case like the one below, or call the "
            "mistake cheat-NAME if it is a cheat.\n{}",
            grade.items[i].item.id, feedback_for_author(grade.items[i]));
    }
    return problems;
}

Claim check_variant(const Kit& kit, const Assignment& assignment, const Grader& grader, const std::string& variant) {
    const Wanted wanted = wanted_of(assignment, variant);
    const Grade grade = grader.grade(variant_work(kit, assignment, variant));
    Claim claim{variant, render_score(grade), ""};
    if (!grade.compiled || (wanted.without_warnings && !grade.compiler_messages.empty())) {
        claim.problems = compose("It {}:\n{}", grade.compiled ? "has warnings" : "does not compile",
                                 indent(grade.compiler_messages, 2));
        return claim;
    }
    std::string feedback;
    bool is_feedback_whole = true;
    for (const ItemGrade& each : grade.items) {
        const std::string& id = each.item.id;
        feedback += render_feedback(each, {});
        if (each.mark == Mark::waiting) {
            claim.summary += compose("; {} is not verified without its GPU", id);
            if (contains(wanted.lost, id)) is_feedback_whole = false;
        }
        const bool either_way = contains(wanted.either_way, id);
        if (each.microseconds) claim.summary += compose("; {} {}", id, microseconds_text(*each.microseconds));
        if (!either_way) claim.problems += lack_of_room(each);
        if (variant == "solution") claim.problems += faults_of_bar(each, assignment);
        if (variant == "starter" && each.part > 0) claim.problems += compose("It earns part of {}.\n", id);
        if (each.mark == Mark::undecided) {
            claim.problems += compose("{} is undecided:\n{}", id, feedback_for_author(each));
        } else if (each.mark == Mark::lost && !either_way && !contains(wanted.lost, id)) {
            claim.problems += compose("It should earn {}:\n{}", id, feedback_for_author(each));
        } else if (each.mark == Mark::earned && contains(wanted.lost, id)) {
            claim.problems += compose("It should lose {}, but earns it.\n", id);
        }
    }
    if (!variant.starts_with("mistakes/cheat-")) claim.problems += losses_that_students_cannot_see(grade);
    for (const std::string& saying : wanted.sayings) {
        if (is_feedback_whole && !contains(feedback, saying))
            claim.problems += compose("The feedback never says {}.\n", quote(saying));
    }
    return claim;
}

// As `course bench` builds it on a machine without a GPU.
Claim check_benchmark(const Kit& kit, const Assignment& assignment, const Program& benchmark) {
    const Workspace workspace(kit, variant_work(kit, assignment, main_variants(assignment).back()));
    Recipe recipe = recipe_for(kit, assignment, benchmark);
    recipe.include_folders.push_back(assignment.solutions);
    const bool is_for_gpu = benchmark.id == "gpu";
    if (is_for_gpu) recipe = for_softgpu(recipe);
    // No grade depends on a peer's library, so a machine without it can still verify and release the course.
    const auto missing = std::ranges::find_if_not(recipe.libraries, has_library);
    if (missing != recipe.libraries.end())
        return {benchmark.id + " benchmark", compose("not compiled, because lib{} is not installed", *missing), ""};
    const Build build = Builder(kit).build(workspace, recipe, {is_for_gpu ? Mode::optimised : Mode::benchmark});
    return {benchmark.id + " benchmark", "compiled with " + workspace.work().label,
            build.succeeded() ? "" : "It does not compile:\n" + indent(build.messages, 2)};
}

// Grading compiles it with the solutions out of sight.
Claim check_measured_benchmark(const Kit& kit, const Assignment& assignment, const Item& item) {
    const Workspace workspace(kit, variant_work(kit, assignment, main_variants(assignment).back()));
    const Recipe recipe = recipe_for(kit, assignment, item.measured.value_or(Measured{}).benchmark);
    const Build build = Builder(kit).build(workspace, for_softgpu(recipe), {Mode::optimised});
    return {"benchmark of " + item.id, "compiled without solutions/",
            build.succeeded() ? "" : "It does not compile:\n" + indent(build.messages, 2)};
}

void check_claims(const Kit& kit, const Assignment& assignment, const std::function<void(const Claim&)>& report) {
    report(check_rubric(assignment));
    if (!referenced_cases(assignment).empty()) report(check_golden_files(kit, assignment));
    const std::optional<Gpu> gpu = assignment.needs_gpu() ? choose_gpu("auto") : std::nullopt;
    const Grader grader(kit, assignment, {.gpu = gpu, .compares_with_gpu = false, .marks_public_cases = true});
    const Strings variants = all_variants(assignment);
    if (fs::exists(kit.root / "solutions") && !contains(variants, "solution")) {
        report({"solution", "missing", compose("There is no {}.\n", shown(assignment.solutions / "textbook"))});
    }
    std::mutex mutex;
    const auto tell_of = [&](const Claim& claim) {
        const std::lock_guard lock(mutex);
        report(claim);
    };
    tell_of(check_variant(kit, assignment, grader, variants.front()));  // alone, so that given code is compiled once
    const auto timed =
        std::ranges::find_if(assignment.items, [](const Item& item) { return item.measured.has_value(); });
    if (timed != assignment.items.end()) tell_of(check_measured_benchmark(kit, assignment, *timed));
    const std::size_t benchmarks = assignment.benchmarks.size();
    parallel_for(benchmarks + variants.size() - 1, [&](std::size_t i) {
        tell_of(i < benchmarks ? check_benchmark(kit, assignment, assignment.benchmarks[i])
                               : check_variant(kit, assignment, grader, variants[i - benchmarks + 1]));
    });
}

}  // namespace

void verify_assignment(const Kit& kit, const Assignment& assignment, const std::function<void(const Claim&)>& report) {
    const fs::path pass = record_of_pass(kit, assignment);
    bool all_hold = true;
    check_claims(kit, assignment, [&](const Claim& claim) {
        all_hold = all_hold && claim.problems.empty();
        report(claim);
    });
    if (!all_hold) {
        fs::remove(pass);
    } else if (pass == record_of_pass(kit, assignment)) {  // no file was saved meanwhile
        write_file(pass, "");
    }
}

Strings edited_files(const Assignment& assignment) {
    Strings names;
    const fs::path src = assignment.folder / "src";
    const fs::path starter = assignment.folder / ".starter";
    for (const fs::path& folder : {src, starter}) {
        for (const fs::path& file : files_under(folder)) {
            const std::string name = file.lexically_relative(folder);
            const bool same = fs::exists(src / name) && fs::exists(starter / name) &&
                              read_file(src / name) == read_file(starter / name);
            if (!same && !contains(names, name)) names.push_back(name);
        }
    }
    return names;
}

Strings update_assignment(const Kit& kit, const Assignment& assignment) {
    Strings changed;
    for (const std::string& name : edited_files(assignment)) {
        const fs::path original = assignment.folder / "src" / name;
        const fs::path copy = assignment.folder / ".starter" / name;
        if (fs::exists(original)) {
            write_file(copy, read_file(original));
        } else {
            fs::remove(copy);
        }
        changed.push_back(shown(copy));
    }
    const fs::path handout = assignment.folder / "README.md";
    if (const std::string text = read_text(handout); text != with_current_rubric(text, assignment)) {
        write_file(handout, with_current_rubric(text, assignment));
        changed.push_back(shown(handout));
    }
    const StaffTools staff(kit, assignment);
    for (const Case& spec : referenced_cases(assignment)) {
        if (golden_file(spec) == spec.input.file) continue;
        const std::string answer = staff.answer(read_inputs(spec));
        if (!disagreement(spec, golden_file(spec), answer)) continue;
        write_file(golden_file(spec), answer);
        changed.push_back(shown(golden_file(spec)));
    }
    return changed;
}

}  // namespace course
