// Helpers for the scenarios. A scenario is a function that the scheduler runs under many schedules. It keeps the object
// under test on the heap, because ThreadSanitizer confuses different mutexes that reuse one address on the stack.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "scheduler.hpp"

using scheduler::settle;

// A scenario's own record of events. It does not synchronize memory accesses, so it cannot hide a race.
class Count {
public:
    int get() const {
        const scheduler::Uninterrupted uninterrupted;
        return value_.load(std::memory_order_relaxed);
    }

    void add(int amount = 1) {
        const scheduler::Uninterrupted uninterrupted;
        value_.fetch_add(amount, std::memory_order_relaxed);
        scheduler::note_progress();
    }

    void wait_for(int least, const char* what = "for the driver") const {
        scheduler::wait_until(what, [&] { return get() >= least; });
    }

private:
    std::atomic<int> value_ = 0;
};

// Only the scenario's first thread calls these two.
void start(const std::string& name, const std::function<void()>& body);
void join_all();

inline void expect(bool holds, const char* otherwise) {
    if (!holds) scheduler::fail(otherwise);
}

// For a number of threads or jobs that should have gone on by now. `rule` says how many, without a full stop.
inline void expect_count(int count, int wanted, const std::string& rule, const char* if_too_many = "") {
    const std::string message = rule + ", but the number is " + std::to_string(count) + ".";
    if (count < wanted) scheduler::fail_as_stuck(message);
    if (count > wanted) scheduler::fail(message + " " + if_too_many);
}

void semaphore_in_steps();
void semaphore_in_any_order();
void readers_in_steps();
void readers_in_a_crowd();
void readers_in_any_order();
void writer_among_readers();
void reader_among_writers();
void pool_in_steps();
void pool_shutdown();
void pool_in_any_order();
void bank_in_any_order();
void bank_side_by_side();
void counter_in_any_order();
void counter_with_a_stopped_thread();

inline std::string wrong_result(const std::string& call, const std::string& wanted, const std::string& got) {
    return call + " must return " + wanted + ". Yours returns " + got + ".";
}
