#include "process/deadlock.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"

namespace course {
namespace {

constexpr double seconds_of_stillness = 0.25;

// Empty if the thread has gone, or we may not look.
std::string read_proc(const std::string& file) {
    std::string text;
    std::getline(std::ifstream(file), text, '\0');
    return text;
}

// What /proc says of one thread.
class ThreadView {
public:
    explicit ThreadView(ThreadId id)
        : folder_(compose("/proc/{}/task/{}", id.process, id.thread)),
          call_(split_words(read_proc(folder_ + "/syscall"))),
          status_(read_proc(folder_ + "/status")) {}

    bool is_asleep() const { return field("State").starts_with('S'); }
    bool has_ended() const { return field("State").starts_with('Z'); }

    // Changes whenever the thread has run.
    std::string wait() const {
        return join({folder_, join(call_, " "), field("voluntary_ctxt_switches"), field("nonvoluntary_ctxt_switches")},
                    " ");
    }

    // ThreadSanitizer's own thread sleeps in an endless loop, with signals blocked, by a call that the C library no
    // longer uses.
    bool is_sanitizers_own() const { return call() == SYS_nanosleep && has_signal("SigBlk", SIGURG); }

    // It only waits for the program, and shows its calls to none but root.
    bool is_sandboxs_own() const { return status_.starts_with("Name:\tcourse-confine\n"); }

    bool waits_without_limit() const {
        if (!is_asleep()) return false;
        switch (call()) {
            case SYS_wait4:
            case SYS_waitid:
            case SYS_flock:
            case SYS_rt_sigsuspend:
            case SYS_openat: return true;
            case SYS_read:
            case SYS_readv:
            case SYS_write:
            case SYS_writev: return !is_regular_file(argument(0));
            case SYS_futex: return argument(3) == 0;
            case SYS_ppoll:
            case SYS_rt_sigtimedwait: return argument(2) == 0;
            case SYS_pselect6: return argument(4) == 0;
            case SYS_epoll_pwait: return std::int32_t(argument(3)) < 0;
#ifdef SYS_poll  // older calls, which ARM lacks
            case SYS_pause: return true;
            case SYS_poll: return std::int32_t(argument(2)) < 0;
            case SYS_select: return argument(4) == 0;
            case SYS_epoll_wait: return std::int32_t(argument(3)) < 0;
#endif
            default: return false;
        }
    }

    // For tools/support/probe.cpp: the call's number, above 16 bits of its first argument.
    int call_and_descriptor() const { return call() < 0 ? -1 : int(call() << 16 | (argument(0) & 0xFFFF)); }

    // An alarm cannot be seen, but a program that expects one handles its signal or blocks it.
    bool expects_alarm() const { return has_signal("SigCgt", SIGALRM) || has_signal("SigBlk", SIGALRM); }

private:
    std::string field(const std::string& name) const {
        const std::size_t start = status_.find("\n" + name + ":\t");
        if (start == std::string::npos) return "";
        const std::size_t value = start + name.size() + 3;
        return status_.substr(value, status_.find('\n', value) - value);
    }

    bool has_signal(const std::string& set, int signal) const {
        return ((std::strtoull(field(set).c_str(), nullptr, 16) >> (signal - 1)) & 1) != 0;
    }

    bool is_regular_file(std::uint64_t descriptor) const {
        std::error_code gone;
        return fs::is_regular_file(compose("{}/fd/{}", folder_, descriptor), gone);
    }

    long call() const { return call_.size() > 6 ? std::atol(call_[0].c_str()) : -1; }
    std::uint64_t argument(std::size_t index) const { return std::strtoull(call_[index + 1].c_str(), nullptr, 16); }

    std::string folder_;
    Strings call_;  // its number, and its arguments
    std::string status_;
};

bool has_timer(int process) {
    if (!read_proc(compose("/proc/{}/timers", process)).empty()) return true;
    std::error_code gone;
    for (fs::directory_iterator entry(compose("/proc/{}/fd", process), gone); entry != fs::directory_iterator();
         entry.increment(gone)) {
        if (fs::read_symlink(entry->path(), gone) == "anon_inode:[timerfd]") return true;
    }
    return false;
}

// The supervisor shares the program's standard streams. A program that waits for us to read them is not stuck.
bool has_unread_output() {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        if (int bytes = 0; ioctl(stream, FIONREAD, &bytes) == 0 && bytes > 0) return true;
    }
    return false;
}

// The answer is complete once the thread sleeps again.
void ask(ThreadId id, int value) {
    siginfo_t question{};
    question.si_code = SI_QUEUE;
    question.si_value.sival_int = value;
    syscall(SYS_rt_tgsigqueueinfo, id.process, id.thread, SIGURG, &question);
    for (int patience = 0; patience < 1000; ++patience) {
        if (const ThreadView view(id); view.is_asleep() || view.has_ended()) break;
        usleep(2000);
    }
}

}  // namespace

bool DeadlockWatch::is_deadlocked(const std::vector<ThreadId>& threads, double now) {
    bool stuck = !has_unread_output();
    std::string waits;
    ++looks_;
    for (const ThreadId id : threads) {
        const ThreadView view(id);
        if (view.has_ended() || view.is_sanitizers_own() || view.is_sandboxs_own()) continue;
        if (!view.is_asleep()) {
            waits_.clear();
            return false;
        }
        stuck = stuck && view.waits_without_limit() && !view.expects_alarm();
        waits += view.wait() + "\n";
    }
    ++looks_asleep_;
    if (!stuck || waits.empty() || waits != waits_) {
        waits_ = stuck ? waits : "";
        since_ = now;
        return false;
    }
    if (now - since_ < seconds_of_stillness) return false;
    for (const ThreadId id : threads) {
        if (id.thread == id.process && has_timer(id.process)) return false;
    }
    return true;
}

void DeadlockWatch::ask_where_they_wait(const std::vector<ThreadId>& threads) {
    // Each process that answers must read its debugging information, and most wait at the same few lines.
    constexpr std::size_t most_processes = 8;
    constexpr std::size_t most_threads = 32;
    std::set<int> processes;
    std::size_t asked = 0;
    for (const ThreadId id : threads) {
        processes.insert(id.process);
        if (processes.size() > most_processes || ++asked > most_threads) return;
        ask(id, ThreadView(id).call_and_descriptor());
    }
}

void DeadlockWatch::ask_where_one_runs(const std::vector<ThreadId>& threads) {
    constexpr int is_running = -2;  // as tools/support/probe.cpp reads it
    const auto runs = [](ThreadId id) {
        const ThreadView view(id);
        return !view.is_asleep() && !view.has_ended() && !view.is_sanitizers_own();
    };
    if (const auto id = std::ranges::find_if(threads, runs); id != threads.end()) ask(*id, is_running);
}

}  // namespace course
