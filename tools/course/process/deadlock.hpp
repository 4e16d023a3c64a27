// Detects a deadlock from the states of a program's threads. A busy machine cannot cause a false report, because a
// thread that is waiting for a core is runnable, not asleep.
#pragma once

#include <string>
#include <vector>

namespace course {

struct ThreadId {
    int process;
    int thread;
};

class DeadlockWatch {
public:
    // Call this often, with every thread of every process of the program. True once all of them have stayed in the same
    // waits for a while, and only another of them could end those waits.
    bool is_deadlocked(const std::vector<ThreadId>& threads, double now);

    // Whether no thread was runnable in most of the samples so far.
    bool is_mostly_asleep() const { return 4 * looks_asleep_ > 3 * looks_; }

    // tools/support/probe.cpp answers this signal by noting where the thread waits. Other programs ignore it.
    static void ask_where_they_wait(const std::vector<ThreadId>& threads);

    // The same for a program that has run out of time, of one thread that is not asleep.
    static void ask_where_one_runs(const std::vector<ThreadId>& threads);

private:
    std::string waits_;
    double since_ = 0;
    int looks_ = 0;
    int looks_asleep_ = 0;
};

}  // namespace course
