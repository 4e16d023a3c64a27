#include "timing/ptxas.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/channel.hpp"
#include "timing/machine_code.hpp"

namespace softgpu::timing {
namespace {

std::string contents_of(const Descriptor& file) {
    std::string contents(lseek(file.get(), 0, SEEK_END), '\0');
    contents.resize(std::max<ssize_t>(0, pread(file.get(), contents.data(), contents.size(), 0)));
    return contents;
}

struct Printed {
    std::string output;
    std::string messages;
};

// Files in memory, unlike pipes, cannot fill up and block.
Printed run_command(std::vector<std::string> command, std::string_view input) {
    const Descriptor in(memfd_create("ptx", MFD_CLOEXEC));
    const Descriptor out(memfd_create("cubin", MFD_CLOEXEC));
    const Descriptor messages(memfd_create("messages", MFD_CLOEXEC));
    if (pwrite(in.get(), input.data(), input.size(), 0) != ssize_t(input.size()))
        throw Unsupported("memory has run out");
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages.get(), STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Unsupported(fmt::format("{} cannot be started", command[0]));
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    return {contents_of(out), contents_of(messages)};
}

// These lines are added to ptxas's own, so that the cache need not keep the machine code.
std::string describe(const CompiledLoads& loads) {
    std::string text;
    for (const auto& [line, load] : loads)
        text += fmt::format("load in line {}: {} in flight, ULDC {:d}\n", line, load.most_in_flight, load.is_uldc);
    return text;
}

// ptxas prints "0 bytes stack frame, 8 bytes spill stores, 4 bytes spill loads" and "Used 32 registers" for the kernel,
// and then the first of those lines for each function that it calls.
Resources read_messages(const std::string& messages) {
    Resources resources;
    std::istringstream lines(messages);
    std::string function;
    for (std::string line; std::getline(lines, line);) {
        u32 stack = 0;
        u32 stores = 0;
        u32 loads = 0;
        std::sscanf(line.c_str(), " %u bytes stack frame, %u bytes spill stores, %u", &stack, &stores, &loads);
        resources.stack_bytes += stack;
        if (stack != 0) resources.frame_bytes[function] = stack;
        if (line.find("Function properties for") != std::string::npos) function = line.substr(line.rfind(' ') + 1);
        if (resources.registers == 0) {
            resources.spill_store_bytes += stores;
            resources.spill_load_bytes += loads;
        } else {
            resources.saved_bytes = std::max(resources.saved_bytes, stores);
        }
        std::sscanf(line.c_str(), "ptxas info : Used %u registers", &resources.registers);
        u32 number = 0;
        u32 in_flight = 0;
        u32 is_uldc = 0;
        if (std::sscanf(line.c_str(), "load in line %u: %u in flight, ULDC %u", &number, &in_flight, &is_uldc) == 3)
            resources.loads[number] = {in_flight, is_uldc != 0};
    }
    return resources;
}

}  // namespace

Resources Ptxas::resources_of(std::string_view module, std::string_view kernel, const Card& card, bool is_part) const {
    const std::string architecture = fmt::format("-arch=sm_{}", int(card.compute_capability));
    const std::hash<std::string_view> hash;
    const std::string saved =
        fmt::format("{}/{:016x}{:016x}{}-loads.txt", cache, hash(module) + is_part, hash(kernel), architecture);
    if (const std::ifstream file(saved); !cache.empty() && file)
        return read_messages((std::ostringstream() << file.rdbuf()).str());

    std::vector<std::string> command{program, "-v", "-lineinfo", architecture, "--entry", std::string(kernel)};
    command.insert(command.end(), {"-o", "/proc/self/fd/1", "-"});
    if (is_part) command.emplace_back("--compile-only");
    const Printed printed = run_command(command, module);
    const std::string messages = printed.messages + describe(loads_in(printed.output));
    Resources resources = read_messages(messages);
    if (resources.registers == 0) throw Unsupported("ptxas fails: " + messages.substr(0, messages.find('\n')));
    if (!cache.empty()) {
        // Renamed into place, so that another run never reads half of it. A cache that cannot be written only costs
        // time.
        std::error_code ignored;
        std::filesystem::create_directories(cache, ignored);
        const std::string draft = fmt::format("{}.{}", saved, gettid());
        if (std::ofstream(draft) << messages << std::flush) std::filesystem::rename(draft, saved, ignored);
    }
    return resources;
}

}  // namespace softgpu::timing
