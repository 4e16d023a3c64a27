#include "compile/toolchain.hpp"

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "base/error.hpp"
#include "process/process.hpp"

namespace course {
namespace {

constexpr const char* find_nvcc_script =
#include "find-nvcc.sh.inc"
    ;

std::string version_text(const std::string& compiler) {
    const Outcome outcome = run_process({.command = {compiler, "--version"}, .environment = {"LC_ALL=C"}});
    if (!outcome.succeeded()) throw Error("`{} --version` {}", compiler, describe(outcome, {}));
    return outcome.output;
}

// Adds the folders that exist of those in options such as "-I/a b/include" "-isystem" "/c".
void add_folders(std::vector<fs::path>& folders, const std::string& options) {
    std::istringstream words(options);
    for (std::string word; words >> std::quoted(word);) {
        const fs::path folder = word.starts_with("-I") || word.starts_with("-L") ? word.substr(2) : word;
        // The libraries in stubs/ can be linked with, but not run.
        if (folder.is_absolute() && fs::is_directory(folder) && folder.filename() != "stubs")
            folders.push_back(folder.lexically_normal());
    }
}

void add_programs(std::vector<fs::path>& programs, const std::string& search_path) {
    const Strings folders = split(search_path, ':');
    for (const char* name : {"cicc", "cudafe++", "fatbinary", "nvlink", "ptxas", "gcc", "g++"}) {
        const auto has_it = [&](const fs::path& folder) {
            std::error_code closed;
            return folder.is_absolute() && fs::exists(folder / name, closed);
        };
        if (const auto folder = std::ranges::find_if(folders, has_it); folder != folders.end())
            programs.push_back((fs::path(*folder) / name).lexically_normal());
    }
}

void ask_for_folders(Toolchain& found) {
    const Outcome outcome = run_process({.command = {found.nvcc, "--dryrun", "-E", "any.cu"}});
    for (const std::string& step : dry_run_steps(outcome.errors)) {
        const std::string value = step.substr(step.find('=') + 1);
        if (step.starts_with("_HERE_=")) {
            found.root = fs::absolute(value).lexically_normal().parent_path();
            found.parts.push_back(fs::absolute(value).lexically_normal() / "nvcc.profile");
        }
        if (step.starts_with("NVVMIR_LIBRARY_DIR=")) found.parts.push_back(fs::path(value).lexically_normal());
        if (step.starts_with("PATH=") || step.starts_with("CICC_PATH=")) add_programs(found.parts, value);
        if (step.starts_with("INCLUDES=") || step.starts_with("SYSTEM_INCLUDES="))
            add_folders(found.include_folders, value);
        if (step.starts_with("LIBRARIES=")) add_folders(found.library_folders, value);
    }
    if (found.root.empty()) throw Error("{} does not work: {}", found.nvcc.string(), trim(outcome.errors));
}

Toolchain find_toolchain() {
    Toolchain found;
    found.nvcc = trim(run_process({.command = {"/bin/sh", "-c", find_nvcc_script}}).output);
    if (!fs::exists(found.nvcc)) throw Error("nvcc is not on PATH: install the CUDA Toolkit, 12 or 13");
    found.nvcc = fs::absolute(found.nvcc);

    const std::string text = version_text(found.nvcc);
    const std::size_t mark = text.find(", V");
    if (mark != std::string::npos) found.version = text.substr(mark + 3, text.find('\n', mark) - mark - 3);
    if (std::atoi(found.version.c_str()) < 12) {
        throw Error("{} is release '{}', and the course needs 12 or later", found.nvcc.string(), found.version);
    }
    ask_for_folders(found);
    found.identity = fs::canonical(found.root).string() + text + version_text("gcc");
    for (const char* setting :
         {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH"}) {
        found.identity += "\n" + environment(setting);
    }
    return found;
}

}  // namespace

const Toolchain& toolchain() {
    static const Toolchain found = find_toolchain();
    return found;
}

bool has_library(const std::string& name) {
    return std::ranges::any_of(Strings{"lib" + name + ".so", "lib" + name + ".a"}, [](const std::string& file) {
        const auto holds_it = [&](const fs::path& folder) { return fs::exists(folder / file); };
        // gcc prints the whole path if it finds the file, and otherwise only the name.
        return std::ranges::any_of(toolchain().library_folders, holds_it) ||
               contains(run_process({.command = {"gcc", "-print-file-name=" + file}}).output, "/");
    });
}

Strings dry_run_steps(std::string_view printed) {
    Strings steps;
    for (const std::string& line : split_lines(printed)) {
        if (line.starts_with("#$ ")) steps.emplace_back(trim(line.substr(3)));
    }
    return steps;
}

std::string architecture_flag(const Target& target) {
    // softgpu's architecture is a real one, so that ptxas enforces real limits.
    if (target.architecture.empty()) return "-arch=sm_80";
    // From Hopper on, the suffix "a" adds the instructions that later GPUs lack, such as wgmma. The short form
    // -arch=sm_90a would also compile the code without them.
    const int number = std::stoi(target.architecture.substr(std::size("sm_") - 1));
    if (number >= 90) return compose("-gencode=arch=compute_{0}a,code=[sm_{0}a,compute_{0}a]", number);
    return "-arch=" + target.architecture;
}

std::string sanitizer_of(Mode mode) {
    return mode == Mode::thread_sanitizer ? "thread" : mode == Mode::address_sanitizer ? "address" : "";
}

Mode mode_of_sanitizer(const std::string& name) {
    return name == "thread" ? Mode::thread_sanitizer : Mode::address_sanitizer;
}

bool is_cuda(const fs::path& source) { return source.extension() == ".cu"; }

Strings compile_flags(const Target& target, const fs::path& source) {
    if (target.mode == Mode::benchmark) return {"-O3", "-lineinfo", architecture_flag(target)};
    // The optimiser would remove some racing accesses, and hide the student's frames. Findings need only line tables.
    if (const std::string sanitizer = sanitizer_of(target.mode); !sanitizer.empty())
        return {"-O0", "-Xcompiler", "-g1,-fsanitize=" + sanitizer, architecture_flag({})};

    // softgpu finds the line of a CUDA call from its return address, which a sibling call would lose.
    Strings flags = {"-Xcompiler", target.mode == Mode::debugging ? "-g" : "-g1", "-Xcompiler",
                     "-fno-optimize-sibling-calls"};
    if (!is_cuda(source)) {
        // The same flags wherever possible, so that one object serves every build.
        append(flags, {target.mode == Mode::debugging ? "-O0" : "-O2", architecture_flag({})});
        return flags;
    }
    // softgpu needs no machine code, and ptxas has already enforced the real limits on the checking build.
    append(flags,
           {target.reuses_host_code ? "-arch=compute_80" : architecture_flag(target), "-Xfatbin", "-compress=false"});
    append(flags, target.mode == Mode::optimised ? Strings{"-O2", "-lineinfo"} : Strings{"-G"});
    return flags;
}

Strings link_flags(const Target& target, bool with_cuda) {
    const char* runtime = !with_cuda ? "none" : target.architecture.empty() ? "shared" : "static";
    // With new dtags, the library path that softgpu sets comes before the toolkit's folders.
    Strings flags = {architecture_flag(target), "--no-device-link", "-cudart", runtime, "-lpthread", "-Xlinker",
                     "--enable-new-dtags"};
    if (const std::string sanitizer = sanitizer_of(target.mode); !sanitizer.empty()) {
        append(flags, {"-Xcompiler", "-fsanitize=" + sanitizer});
        // The calls that tools/support/probe.cpp watches.
        for (const char* call : {"fork",
                                 "pipe",
                                 "pipe2",
                                 "open",
                                 "dup",
                                 "read",
                                 "write",
                                 "close",
                                 "pthread_create",
                                 "pthread_detach",
                                 "pthread_mutex_lock",
                                 "pthread_mutex_trylock",
                                 "_ZNSt6thread6detachEv",
                                 "exit",
                                 "puts",
                                 "fputs",
                                 "fwrite",
                                 "printf",
                                 "fprintf",
                                 "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
                                 "_ZNSt18condition_variable10notify_oneEv",
                                 "_ZNSt18condition_variable10notify_allEv"})
            append(flags, {"-Xlinker", compose("--wrap={}", call)});
    }
    for (const fs::path& folder : toolchain().library_folders) {
        append(flags, {"-L" + folder.string(), "-Xlinker", "-rpath=" + folder.string()});
    }
    return flags;
}

}  // namespace course
