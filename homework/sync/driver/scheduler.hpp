// A deterministic scheduler. It runs one thread at a time, and chooses the next one from a seed, so that a run is the
// same on any machine. pthread_hooks.cpp calls it at every lock, wait, notification, sleep and atomic operation. It
// does not synchronize memory accesses, so ThreadSanitizer still sees the races between the threads.
#pragma once

#include <pthread.h>

#include <functional>
#include <string>

namespace scheduler {

struct Settings {
    unsigned long long seed = 1;
    bool spurious_wakeups = false;
    bool trace = false;  // print every step on standard error
};

// Runs `scenario` in the calling thread, under one schedule. Returns whether a waiting thread kept waking up.
bool run(void (*scenario)(), const Settings& settings);

// For scenarios.

// Returns when the other threads have done all that they can.
void settle();

// Waits for the scenario's own condition. `what` completes "waits ...", should the wait never end.
void wait_until(const char* what, const std::function<bool()>& is_ready);

// From now on the caller runs only when nobody else can, and notify_one picks it last.
void be_unlucky();

// Records that the scenario has made visible progress. A thread whose steps make no progress is polling.
void note_progress();

void name_this_thread(const std::string& name);
int thread_number();

// While one exists, the thread's atomic operations are the driver's own, and no other thread runs before them.
struct Uninterrupted {
    Uninterrupted();
    ~Uninterrupted();
};

// Ends the program with this message.
[[noreturn]] void fail(const std::string& message);

// The same, when a thread should have gone on and has not. It also says why each thread still waits.
[[noreturn]] void fail_as_stuck(const std::string& message);

// How often the calling thread has slept on a condition variable.
int sleeps_so_far();

// For the hooks.

bool controls_this_thread();

// Another thread may run first. `action`, if any, is what the caller does next.
void step(const char* action = "");

void before_atomic();

void before_lock(const pthread_mutex_t* mutex);  // returns when no other thread holds it
void note_locked(const pthread_mutex_t* mutex);
void note_unlocked(const pthread_mutex_t* mutex);
void note_going_on();  // the caller unlocks or notifies, so it has not gone straight back to sleep

// For a sleep or a yield: the others run first. It never ends spuriously, because the C++ library yields only a few
// times before it waits in a way that the scheduler cannot see.
void doze();

// Returns true if notified. With `may_time_out`, returns false when nobody else can run: no real time passes.
bool sleep_on(const pthread_cond_t* condition, bool may_time_out);
void wake(const pthread_cond_t* condition, bool everyone);

struct Thread;
Thread* add_thread();                                // in the parent
void note_handle(Thread* thread, pthread_t handle);  // in the parent, once the child exists
void begin_thread(Thread* thread);                   // in the child
void end_thread();                                   // in the child
void before_join(pthread_t handle);                  // returns when that thread has ended

}  // namespace scheduler
