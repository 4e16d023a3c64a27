// std::mutex, std::condition_variable and std::thread call these functions. Ours replace the C library's
// (interposition), and wait in the scheduler. They still lock the real mutexes, once those are free, so that
// ThreadSanitizer sees them.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <ctime>
#include <memory>

#include "atomic_hooks.hpp"
#include "scheduler.hpp"

namespace {

using scheduler::controls_this_thread;

// Every clock stands still until a time limit runs out, and then jumps to it. So real time decides nothing.
std::atomic<time_t> seconds_now = 0;

void pass_time_until(time_t seconds) {
    const scheduler::Uninterrupted uninterrupted;
    const time_t now = seconds_now.load(std::memory_order_relaxed);
    seconds_now.store(std::max(now, seconds) + 1, std::memory_order_relaxed);
}

int unlock(pthread_mutex_t* mutex) {
    scheduler::note_unlocked(mutex);
    return LIBRARY(pthread_mutex_unlock)(mutex);
}

int wait_on(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* limit) {
    scheduler::step();  // A change made without the mutex can fall between the test and the sleep.
    unlock(mutex);
    const bool notified = scheduler::sleep_on(condition, limit != nullptr);
    if (!notified && limit != nullptr) pass_time_until(limit->tv_sec);
    pthread_mutex_lock(mutex);
    return notified ? 0 : ETIMEDOUT;
}

int notify(pthread_cond_t* condition, bool everyone) {
    scheduler::note_going_on();
    scheduler::step();
    scheduler::wake(condition, everyone);
    return 0;
}

int doze() {
    if (controls_this_thread()) scheduler::doze();
    pass_time_until(0);
    return 0;
}

struct Start {
    void* (*function)(void*);
    void* argument;
    scheduler::Thread* thread;
};

void* run_in_turns(void* pointer) {
    const Start start = *static_cast<Start*>(pointer);
    delete static_cast<Start*>(pointer);
    scheduler::begin_thread(start.thread);
    void* result = start.function(start.argument);
    scheduler::end_thread();
    return result;
}

}  // namespace

void before_atomic_operation() { scheduler::before_atomic(); }

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
    if (!controls_this_thread()) return LIBRARY(pthread_mutex_lock)(mutex);
    scheduler::before_lock(mutex);
    scheduler::note_locked(mutex);
    return LIBRARY(pthread_mutex_lock)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
    if (!controls_this_thread()) return LIBRARY(pthread_mutex_trylock)(mutex);
    scheduler::step();
    const int error = LIBRARY(pthread_mutex_trylock)(mutex);
    if (error == 0) scheduler::note_locked(mutex);
    return error;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
    if (!controls_this_thread()) return LIBRARY(pthread_mutex_unlock)(mutex);
    scheduler::note_going_on();
    const int error = unlock(mutex);
    scheduler::step();
    return error;
}

// Outside a scenario there is only one thread, so nobody waits on a condition, and there is nobody to notify.

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) { return wait_on(condition, mutex, nullptr); }

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* limit) {
    return wait_on(condition, mutex, limit);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t /*clock*/,
                           const timespec* limit) {
    return wait_on(condition, mutex, limit);
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
    return controls_this_thread() ? notify(condition, false) : 0;
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
    return controls_this_thread() ? notify(condition, true) : 0;
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
    if (!controls_this_thread()) return LIBRARY(clock_gettime)(clock, time);
    const scheduler::Uninterrupted uninterrupted;
    *time = {seconds_now.load(std::memory_order_relaxed), 0};
    return 0;
}

int sched_yield() noexcept { return doze(); }
int nanosleep(const timespec* /*time*/, timespec* /*left*/) { return doze(); }
int usleep(useconds_t /*time*/) { return doze(); }

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*function)(void*),
                   void* argument) noexcept {
    if (!controls_this_thread()) return LIBRARY(pthread_create)(handle, attributes, function, argument);
    scheduler::Thread* thread = scheduler::add_thread();
    auto start = std::make_unique<Start>(Start{function, argument, thread});
    if (LIBRARY(pthread_create)(handle, attributes, run_in_turns, start.release()) != 0) {
        scheduler::fail("The system cannot start another thread.");
    }
    scheduler::note_handle(thread, *handle);
    scheduler::step();
    return 0;
}

int pthread_join(pthread_t handle, void** result) {
    if (controls_this_thread()) scheduler::before_join(handle);
    return LIBRARY(pthread_join)(handle, result);
}
