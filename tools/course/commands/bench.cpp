#include <cctype>
#include <thread>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "bench/estimate.hpp"
#include "bench/ladder.hpp"
#include "cli/choices.hpp"
#include "compile/builder.hpp"
#include "device/gpu.hpp"

namespace course {
namespace {

struct Request {
    std::string name;
    std::string only;
    std::string load;
    std::string machine;
    std::string card;
    Strings args;
};

std::string cpu_name() {
    std::string model = "CPU";
    for (const std::string& line : split_lines(read_file("/proc/cpuinfo"))) {
        if (line.starts_with("model name")) model = trim(line.substr(line.find(':') + 1));
    }
    return compose("{} ({})", model, counted(std::thread::hardware_concurrency(), "hardware thread"));
}

// It may have been given the solutions, but never their manifest.
bool is_students_edition(const Assignment& assignment) { return !fs::exists(assignment.solutions / "solution.toml"); }

// The assignment's benchmarks that were asked for. Their ids are their devices.
std::vector<Program> chosen_benchmarks(const Kit& kit, const Assignment& assignment, const std::string& only) {
    std::vector<Program> chosen = assignment.benchmarks;
    if (chosen.empty()) {
        Strings others;
        for (const fs::path& folder : kit.assignment_folders()) {
            if (!read_assignment(kit, folder).benchmarks.empty()) others.push_back(folder.filename());
        }
        throw Error("{} has no benchmark{}{}", assignment.name,
                    is_students_edition(assignment) ? " in this edition" : "",
                    others.empty() ? "" : "; these have one: " + join(others, ", "));
    }
    std::erase_if(chosen, [&](const Program& program) { return !only.empty() && program.id != only; });
    if (chosen.empty()) throw Error("{} has no benchmark for the {}", assignment.name, only);
    return chosen;
}

// Nothing if the benchmark is for the CPU, or if softgpu must stand in for the GPU.
std::optional<Gpu> gpu_for(const Program& benchmark, const Request& request) {
    if (benchmark.id != "gpu" || !request.card.empty()) return std::nullopt;
    const GpuSearch search = search_for_gpu();
    if (!search.gpu) tell(search.problem + ", so softgpu estimates the GPU's times");
    return search.gpu;
}

// Adds to the recipe the optional libraries that can be used, each with a macro such as HAVE_CUDNN. The ladder names
// the others.
void add_optional_libraries(const Program& benchmark, bool on_softgpu, Recipe& recipe, Ladder& ladder) {
    for (const std::string& library : benchmark.optional_libraries) {
        if (on_softgpu || !has_library(library)) {
            ladder.left_out.push_back(compose("the peers from lib{}: the library {}", library,
                                              on_softgpu ? "needs a real GPU" : "is not installed"));
            continue;
        }
        std::string macro = "-DHAVE_";
        for (const unsigned char letter : library)
            macro += std::isalnum(letter) != 0 ? char(std::toupper(letter)) : '_';
        recipe.flags.push_back(macro);
        recipe.libraries.push_back(library);
    }
}

// Adds the benchmark's timings to the ladder. False if the program does not build, or finds a wrong result.
bool build_and_time(const Kit& kit, const Workspace& workspace, const Program& benchmark, Recipe recipe,
                    const Request& request, Ladder& ladder) {
    const std::optional<Gpu> gpu = gpu_for(benchmark, request);
    const bool on_softgpu = benchmark.id == "gpu" && !gpu;
    add_optional_libraries(benchmark, on_softgpu, recipe, ladder);
    show_progress("Building...");
    const Build build = on_softgpu
                            ? Builder(kit).build(workspace, for_softgpu(recipe), {Mode::optimised})
                            : Builder(kit).build(workspace, recipe, {Mode::benchmark, gpu ? gpu->architecture : ""});
    print(build.messages, stderr);
    if (!build.succeeded()) {
        tell(compose("the {} benchmark does not build", benchmark.id));
        return false;
    }

    show_progress(on_softgpu ? "Estimating..." : "Timing...");
    Process process{.command = {build.executable}, .limits = {.memory_mib = 65536}};
    append(process.command, request.args);
    Outcome outcome;
    if (on_softgpu) {
        const EstimatedRun run = estimate_benchmark(kit, workspace.work(), process, request.card);
        outcome = run.outcome;
        ladder.gpu = run.card;
        append(ladder.left_out, run.left_out);
    } else {
        outcome = run_process(process);
        if (gpu) ladder.gpu = gpu->name;
    }
    print(outcome.errors, stderr);
    if (!outcome.succeeded()) {
        tell(
            compose("the {} benchmark {}, so its times do not count", benchmark.id, describe(outcome, process.limits)));
        return false;
    }
    for (const Rung& rung : read_rungs(outcome.output, benchmark.id, on_softgpu)) ladder.rungs.push_back(rung);
    return true;
}

// Adds to the ladder what can be timed here. False if some of that failed.
bool measure(const Kit& kit, const Request& request, const WorkChoice& choice, Ladder& ladder) {
    const Assignment assignment = read_assignment(kit, request.name);
    const std::vector<Program> benchmarks = chosen_benchmarks(kit, assignment, request.only);
    const bool times_best = choice.is_own_work() && !is_students_edition(assignment);
    const Workspace workspace(kit, times_best ? variant_work(kit, assignment, main_variants(assignment).back())
                                              : choice.read(kit, assignment));
    for (const std::string& note : workspace.work().notes) tell(note);
    ladder = {assignment.name, workspace.work().label, "", cpu_name(), toolchain().version, {}};

    bool all_ran = true;
    for (const Program& benchmark : benchmarks) {
        Recipe recipe = recipe_for(kit, assignment, benchmark);
        recipe.include_folders.push_back(assignment.solutions);
        all_ran = build_and_time(kit, workspace, benchmark, recipe, request, ladder) && all_ran;
    }
    return all_ran;
}

Ladder read_saved(const std::string& text, const Request& request) {
    if (std::optional<Ladder> saved = read_ladder(text)) {
        if (!request.name.empty() && request.name != saved->assignment)
            throw Error("it has the times of {}, not of {}", quote(saved->assignment), quote(request.name));
        if (!request.machine.empty()) throw Error("it names its own machine, so leave out --machine");
        if (!request.only.empty()) saved->rungs = saved->rungs_on(request.only);
        if (saved->rungs.empty()) throw Error("it has no timings for the {}", request.only);
        return *saved;
    }
    const std::vector<Rung> rungs = read_rungs(text, request.only.empty() ? "gpu" : request.only);
    if (request.name.empty() || request.machine.empty())
        throw Error("a benchmark program's own lines do not say what ran where: give NAME and --machine");
    return {request.name, "", request.machine, request.machine, "", rungs};
}

Ladder load(const Request& request) {
    const std::string text = read_text(request.load);
    try {
        return read_saved(text, request);
    } catch (const Error& error) {
        throw Error("{}: {}", shown(request.load), error.what());
    }
}

}  // namespace

Status bench_command(CommandLine& line) {
    Request request;
    PlotOptions plot;
    std::string plot_file;
    std::string show = "ratio";
    bool json = false;
    line.optional("NAME", request.name, "the assignment; its best solution is timed, or src/ in the students' edition");
    WorkChoice choice(line);
    line.choice("--only", request.only, {"gpu", "cpu"}, "only this part, where there are two");
    declare_card(line, request.card);
    line.flag("--json", json, "print the timings as JSON");
    line.optional("--plot", plot_file, "where the SVG goes; by default .course/bench/NAME.svg");
    line.choice("--show", show, {"ratio", "throughput"}, "what the plot shows");
    line.repeated("--omit", plot.omitted, "leave out of the plot the sizes and steps whose names contain this", '\0');
    line.optional("--load", request.load, "time nothing: show a saved --json result, or a benchmark program's lines");
    line.optional("--machine", request.machine, "the GPU or CPU that those lines came from");
    request.args = line.take_trailing_words();
    line.parse();
    plot.throughput = show == "throughput";

    const bool loads = !request.load.empty();
    if (!loads && request.name.empty()) throw Error("NAME is required, or else --load FILE");
    if (!loads && !request.machine.empty()) throw Error("--machine goes with --load");
    if (loads && (!choice.is_own_work() || !request.card.empty() || !request.args.empty()))
        throw Error("--load times nothing, so it takes no --variant, --from, --card or arguments");
    if (!plot_file.empty() && fs::path(plot_file).extension() != ".svg")
        throw Error("--plot {}: the name must end in .svg", plot_file);

    const Kit kit = find_kit();
    Ladder ladder = loads ? load(request) : Ladder{};
    const bool all_ran = loads || measure(kit, request, choice, ladder);
    if (ladder.rungs.empty()) return work_has_faults;

    print(json ? render_json(ladder) : render_text(ladder));
    if (plot_file.empty()) plot_file = kit.cache / "bench" / (fs::path(ladder.assignment).filename() += ".svg");
    // By way of JSON, which mends a name that is not UTF-8, so that --load draws the very same plot.
    write_file(plot_file, render_svg(read_ladder(render_json(ladder)).value_or(ladder), plot));
    tell("the plot is " + shown(plot_file));
    return all_ran ? all_is_well : work_has_faults;
}

}  // namespace course
