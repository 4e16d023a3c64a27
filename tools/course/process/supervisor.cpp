#include "process/supervisor.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "process/deadlock.hpp"
#include "process/stopwatch.hpp"

namespace course {
namespace {

constexpr int census_interval_ms = 20;

// The entries of a folder in /proc, such as descriptors or threads.
std::vector<int> numbers_in(const std::string& folder) {
    std::vector<int> numbers;
    DIR* listing = opendir(folder.c_str());
    if (listing == nullptr) return numbers;
    while (const dirent* entry = readdir(listing)) {
        if (entry->d_name[0] != '.') numbers.push_back(std::atoi(entry->d_name));
    }
    closedir(listing);
    return numbers;
}

// The fields of a stat file in /proc that follow the program's name, or none if it has gone.
struct Stat {
    explicit Stat(const std::string& folder) {
        std::string line;
        std::getline(std::ifstream(folder + "/stat"), line, '\0');
        const Strings fields = split_words(line.substr(line.rfind(')') + 1));
        if (fields.size() < 22) return;
        running = fields[0] == "R" || fields[0] == "D";
        cpu_seconds = (std::stod(fields[11]) + std::stod(fields[12])) / double(sysconf(_SC_CLK_TCK));
        resident_bytes = std::stoull(fields[21]) * sysconf(_SC_PAGESIZE);
    }

    bool running = false;
    double cpu_seconds = 0;
    std::size_t resident_bytes = 0;
};

std::vector<pid_t> children_of(const std::string& thread_folder) {
    std::vector<pid_t> children;
    std::ifstream list(thread_folder + "/children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
    return children;
}

std::vector<pid_t> own_children() { return children_of("/proc/thread-self"); }

struct Census {
    std::vector<ThreadId> threads;
    std::size_t resident_bytes = 0;
    double cpu_seconds = 0;
    bool running = false;
};

// Stops counting past `most_tasks`, as a program that forks without end has no last process.
Census take_census(std::size_t most_tasks) {
    Census census;
    for (std::vector<pid_t> waiting = own_children(); !waiting.empty() && census.threads.size() <= most_tasks;) {
        const pid_t id = waiting.back();
        const std::string folder = "/proc/" + std::to_string(id);
        waiting.pop_back();
        const Stat process(folder);
        census.resident_bytes += process.resident_bytes;
        census.cpu_seconds += process.cpu_seconds;
        for (const int thread : numbers_in(folder + "/task")) {
            const std::string thread_folder = folder + "/task/" + std::to_string(thread);
            census.threads.push_back({id, thread});
            census.running = census.running || (thread == id ? process.running : Stat(thread_folder).running);
            for (const pid_t child : children_of(thread_folder)) waiting.push_back(child);
        }
    }
    return census;
}

// Other threads of `course` have pipes and locks of their own open, which must not live on in this process.
void close_foreign_descriptors(const Launch& launch) {
    for (int stream = 0; stream < 3; ++stream) dup2(launch.streams[stream], stream);
    for (const int descriptor : numbers_in("/proc/self/fd")) {
        if (std::ranges::count(launch.inherited, descriptor) > 0) {
            fcntl(descriptor, F_SETFD, 0);
        } else if (descriptor > STDERR_FILENO && descriptor != launch.channel) {
            close(descriptor);
        }
    }
}

// Returns the program's id, or sets `verdict.start_error`.
pid_t start_program(const Launch& launch, Verdict& verdict) {
    // The program inherits these. Where fixed addresses are forbidden, most sanitizers start all the same.
    if (launch.process.sanitized) personality(ADDR_NO_RANDOMIZE);
    const rlimit no_core_files{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_files);
    if (!launch.process.folder.empty() && chdir(launch.process.folder.c_str()) != 0) {
        verdict.start_error = errno;
        return -1;
    }

    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&settings, &signals);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) sigaddset(&signals, number);
    posix_spawnattr_setsigdefault(&settings, &signals);
    constexpr short fresh_signals = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    constexpr short own_group_too = fresh_signals | POSIX_SPAWN_SETPGROUP;
    posix_spawnattr_setflags(&settings, launch.process.interactive ? fresh_signals : own_group_too);
    pid_t program = -1;
    verdict.start_error =
        posix_spawnp(&program, launch.arguments[0], nullptr, &settings, launch.arguments, launch.environment);
    return program;
}

// Collects every child that has ended. True if the program is among them.
bool reap(pid_t program, Verdict& verdict) {
    bool ended = false;
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (child != program) continue;
        if (WIFSTOPPED(status)) {
            verdict.paused = true;
            continue;
        }
        ended = true;
        verdict.ending = WIFEXITED(status) ? Ending::exited : Ending::signalled;
        verdict.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    }
    return ended;
}

// Returns when the program ends or passes a limit, or when `course` hangs up.
void watch(const Launch& launch, pid_t program, int child_signals, Stopwatch& stopwatch, Verdict& verdict) {
    const Limits& limits = launch.process.limits;
    double now = 0;  // in seconds from the start, without the pauses
    double since_census = 0;
    double last_cpu_seconds = 0;
    double last_running = 0;
    DeadlockWatch deadlock;
    while (!reap(program, verdict)) {
        std::array<pollfd, 2> events{{{launch.channel, POLLIN, 0}, {child_signals, POLLIN, 0}}};
        poll(events.data(), events.size(), launch.process.interactive ? -1 : census_interval_ms);
        if (events[0].revents != 0) return;
        signalfd_siginfo signal_read{};
        if (events[1].revents != 0 && read(child_signals, &signal_read, sizeof signal_read) < 0) continue;

        since_census += stopwatch.lap();
        if (launch.process.interactive || since_census * 1000 < census_interval_ms) continue;
        const Census census = take_census(limits.tasks);
        // If the program ran during that time, there was no pause: this process was only waiting for a core.
        const double busy = std::max(0.0, census.cpu_seconds - std::exchange(last_cpu_seconds, census.cpu_seconds));
        if (since_census - busy > shortest_pause_seconds) {
            verdict.paused = true;
            since_census = census_interval_ms / 1000.0;
        }
        now += std::exchange(since_census, 0);
        if (census.running) last_running = now;
        if (census.threads.size() > limits.tasks) {
            verdict.ending = Ending::too_many_tasks;
        } else if (census.resident_bytes > limits.memory_mib << 20) {
            verdict.ending = Ending::out_of_memory;
        } else if (launch.process.sanitized && deadlock.is_deadlocked(census.threads, now)) {
            verdict.ending = Ending::deadlocked;
            DeadlockWatch::ask_where_they_wait(census.threads);
            stopwatch.lap();  // On a busy machine the answers take seconds, and that is no pause.
        } else if (now > limits.seconds || now - last_running > limits.seconds_asleep) {
            verdict.ending = Ending::out_of_time;
            verdict.asleep = now <= limits.seconds || last_running < now / 2 || deadlock.is_mostly_asleep();
            verdict.cpu_seconds = census.cpu_seconds;
            verdict.descendants_cpu_seconds = census.cpu_seconds - Stat("/proc/" + std::to_string(program)).cpu_seconds;
            // A run with a very short limit follows one that has already hung, and has been asked.
            if (launch.process.sanitized && !verdict.asleep && limits.seconds >= 1) {
                DeadlockWatch::ask_where_one_runs(census.threads);
                stopwatch.lap();
            }
        } else {
            continue;
        }
        return;
    }
}

// SIGCONT reveals even a very short stop. All signals are blocked here, so it stays pending.
bool was_continued() {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT) == 1;
}

// Ends each child with its process group, unless that is ours. Their orphans become children in turn.
void end_everything() {
    for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
        if (reaped > 0) continue;
        for (const pid_t child : own_children()) {
            const pid_t group = getpgid(child);
            kill(group > 0 && group != getpgrp() ? -group : child, SIGKILL);
        }
        usleep(200);
    }
}

}  // namespace

void supervise(const Launch& launch) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, nullptr);
    signal(SIGCHLD, SIG_DFL);
    close_foreign_descriptors(launch);
    if (!launch.process.interactive) setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    const int child_signals = signalfd(-1, &signals, SFD_CLOEXEC);

    Verdict verdict;
    Stopwatch stopwatch;
    const pid_t program = start_program(launch, verdict);
    if (verdict.start_error == 0) watch(launch, program, child_signals, stopwatch, verdict);
    if (stopwatch.lap() > shortest_pause_seconds || was_continued()) verdict.paused = true;
    verdict.left_behind = own_children().size();
    end_everything();
    send(launch.channel, &verdict, sizeof verdict, MSG_NOSIGNAL);
    _exit(0);
}

}  // namespace course
