// For a driver that plays one end of a protocol: starting the other end, and knowing when it has reacted.
#pragma once

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "failure.hpp"
#include "observe.hpp"
#include "settle.hpp"

namespace support {

// Another of the assignment's programs: where the grader says, or else beside this one.
inline std::string program_path(const std::string& name) {
    if (const char* given = std::getenv(("COURSE_PROGRAM_" + name).c_str())) return given;
    char own[4096] = "";
    if (readlink("/proc/self/exe", own, sizeof own - 1) < 0) fail("cannot find the program %s", name.c_str());
    return std::string(own, std::strrchr(own, '/') + 1) + name;
}

// A child process, which does not outlive this object.
class Peer {
public:
    template <class Body>
    Peer(const char* name, Body body) : name_(name) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0 || (pid_ = fork()) < 0)
            fail("cannot start the %s: %s", name, std::strerror(errno));
        if (pid_ == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            dup2(ends[1], STDOUT_FILENO);
            std::signal(SIGPIPE, SIG_DFL);
            body();
            _exit(0);
        }
        close(ends[1]);
        output_ = ends[0];
    }

    // Output that nobody reads must be discarded: once it fills the pipe, the peer is stuck. The pipe behind
    // output() is then the program's descriptor 3.
    enum class Output { piped, discarded };

    // One of the programs that assignment.toml says this one `starts`.
    static Peer program(const char* name, std::vector<const char*> arguments, Output output = Output::piped) {
        const std::string path = program_path(name);
        arguments.insert(arguments.begin(), name);
        arguments.push_back(nullptr);
        return {name, [&] {
                    if (output == Output::discarded && dup2(STDOUT_FILENO, 3) >= 0)
                        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
                    execv(path.c_str(), const_cast<char* const*>(arguments.data()));
                    cannot_observe("a program could not be started");
                    _exit(127);
                }};
    }

    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    ~Peer() {
        send_signal(SIGKILL);
        wait();
        close(output_);
    }

    pid_t pid() const { return pid_; }

    // Its standard output, which also tells poll() when it has ended.
    int output() const { return output_; }

    void send_signal(int signal) const {
        if (!reaped_) kill(pid_, signal);
    }

    // Waits for it to end, and fails unless it exits with this status.
    void expect_exit(int wanted) {
        wait();
        if (WIFSIGNALED(status_) && WTERMSIG(status_) == SIGPIPE) {
            fail(
                "the %s was killed by SIGPIPE (Broken pipe): it wrote to a pipe that has no reader. With that signal "
                "ignored, the "
                "write fails instead",
                name_);
        }
        if (WIFSIGNALED(status_) && (WTERMSIG(status_) == SIGINT || WTERMSIG(status_) == SIGTERM)) {
            fail("the %s was killed by %s, which it neither handles nor blocks in every thread", name_,
                 WTERMSIG(status_) == SIGINT ? "SIGINT" : "SIGTERM");
        }
        if (WIFSIGNALED(status_))
            fail("the %s was killed by signal %d (%s)", name_, WTERMSIG(status_), strsignal(WTERMSIG(status_)));
        if (WEXITSTATUS(status_) != wanted)
            fail("the %s exited with status %d, not %d", name_, WEXITSTATUS(status_), wanted);
    }

    // Call this when the peer has closed its connection. If the peer has exited, this reports that.
    void expect_alive() {
        settle();
        reaped_ = reaped_ || waitpid(pid_, &status_, WNOHANG) == pid_;
        if (!reaped_) return;
        expect_exit(0);
        fail("the %s ended too soon", name_);
    }

    // Returns when all of the peer's threads are asleep.
    void settle() const { support::settle(pid_); }

    // How many of its threads have each read this many bytes.
    int threads_that_read(long long bytes) const {
        const std::vector<std::string> accounts = thread_files(pid_, "io");
        if (accounts.empty()) cannot_observe("this kernel does not count what each thread reads");
        int threads = 0;
        for (const std::string& account : accounts)
            threads += std::atoll(account.c_str() + std::strlen("rchar:")) >= bytes;
        return threads;
    }

private:
    void wait() {
        if (!reaped_) waitpid(pid_, &status_, 0);
        reaped_ = true;
    }

    const char* name_;
    pid_t pid_ = -1;
    int output_ = -1;
    int status_ = 0;
    bool reaped_ = false;
};

}  // namespace support
