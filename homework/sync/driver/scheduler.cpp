#include "scheduler.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <deque>
#include <optional>
#include <vector>

#include "observe.hpp"
#include "random.hpp"

// ThreadSanitizer's, and null without it.
extern "C" [[gnu::weak]] void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" [[gnu::weak]] void AnnotateIgnoreWritesEnd(const char* file, int line);

namespace scheduler {
namespace {

// Limits on the steps since the last progress. Threads that sleep properly need a few each.
constexpr int steps_until_fair = 150;     // then every thread gets turns, so that one that spins starves no other
constexpr int steps_until_settled = 400;  // then whoever still runs is polling
constexpr int most_steps = 5000;

constexpr int atomics_per_step = 8;  // toward those limits, since the library's classes make many on the way

constexpr int most_spurious_wakeups = 6;  // an endless supply would make up for lost wake-ups

enum class State { ready, waiting, dozing, settling, ended };

}  // namespace

struct Thread {
    int number = 0;
    std::string name;
    pthread_t handle{};
    pid_t system_id = 0;
    std::atomic<int> has_turn = 0;
    int priority = 0;  // 0 for the unlucky
    State state = State::ready;
    const char* waits_for = "";
    const std::function<bool()>* is_ready = nullptr;  // while it waits or dozes
    const pthread_cond_t* condition = nullptr;        // until it is notified
    std::vector<const pthread_mutex_t*> held;
    int sleeps = 0;
    bool was_passed_over = false;  // in this sleep, by a notify_one that woke another thread
};

namespace {

using Threads = std::vector<Thread*>;

// When threads are stuck, the scenario has failed. The sleeping ones are then woken one at a time, and each runs alone.
// If one goes on, a notification was missing. If all go back to sleep, the fault is in their conditions.
struct Examination {
    bool is_deadlock = false;
    Threads sleepers{};  // those that have not been woken yet
    Thread* woken = nullptr;
    bool one_slept_again = false;
};

// Only the thread whose turn it is touches this.
struct Schedule {
    Settings settings;
    support::Random random;
    int steadiness = 0;  // a thread's priority changes once in about this many of its steps
    std::deque<Thread> threads{};
    std::vector<const pthread_mutex_t*> mutexes{};  // in the order of their first use
    int quiet_steps = 0;
    int atomics = 0;
    int spurious_wakeups = 0;
    bool polled = false;
    std::optional<Examination> examination{};
};

Schedule* schedule = nullptr;
thread_local Thread* self = nullptr;
thread_local int uninterrupted_depth = 0;

// Only one thread runs at a time, which protects the schedule. ThreadSanitizer must not see that as synchronization, so
// we tell it to ignore these accesses.
struct Unwatched : Uninterrupted {
    Unwatched() {
        if (AnnotateIgnoreWritesBegin != nullptr) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    }
    ~Unwatched() {
        if (AnnotateIgnoreWritesEnd != nullptr) AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    }
};

bool one_in(int chances) { return schedule->random.integer(1, chances) == 1; }
int new_priority() { return schedule->random.integer(1, 1'000'000); }
Thread* any_of(const Threads& threads) { return threads[schedule->random.integer(0, int(threads.size()) - 1)]; }

Thread* most_urgent(const Threads& threads) {
    return *std::max_element(threads.begin(), threads.end(),
                             [](const Thread* a, const Thread* b) { return a->priority < b->priority; });
}

template <class Test>
Threads threads_that(Test test) {
    Threads found;
    for (Thread& thread : schedule->threads) {
        if (test(thread)) found.push_back(&thread);
    }
    return found;
}

void trace(const Thread& thread, const char* verb, const char* rest = "") {
    if (schedule->settings.trace) std::fprintf(stderr, "%s %s%s\n", thread.name.c_str(), verb, rest);
}

bool can_run(const Thread& thread) {
    return thread.state == State::ready || (thread.is_ready != nullptr && (*thread.is_ready)());
}

std::string name_of(const pthread_mutex_t* mutex) {
    auto& mutexes = schedule->mutexes;
    const std::size_t index = std::find(mutexes.begin(), mutexes.end(), mutex) - mutexes.begin();
    if (index == mutexes.size()) mutexes.push_back(mutex);
    return std::string("mutex ") + char('A' + index % 26) + (index < 26 ? "" : std::to_string(index / 26));
}

std::string activity_of(const Thread& thread) {
    std::string text = thread.name;
    for (const pthread_mutex_t* mutex : thread.held) text += " holds " + name_of(mutex) + " and";
    if (can_run(thread)) return text + " runs";
    return text + " waits " + thread.waits_for;
}

std::string with_waits(std::string message) {
    const char* separator = "\n";
    for (const Thread& thread : schedule->threads) {
        if (thread.state == State::ended) continue;
        message += separator + activity_of(thread);
        separator = message.size() - message.rfind('\n') > 240 ? ";\n" : "; ";
    }
    return message + ".";
}

void perhaps_wake_spuriously() {
    if (!schedule->settings.spurious_wakeups || schedule->spurious_wakeups == most_spurious_wakeups) return;
    const Threads sleepers = threads_that([](const Thread& thread) { return thread.condition != nullptr; });
    if (sleepers.empty() || !one_in(6)) return;
    Thread* woken = any_of(sleepers);
    woken->condition = nullptr;
    ++schedule->spurious_wakeups;
    trace(*woken, "wakes spuriously");
}

[[noreturn]] void end_examination(const std::string& verdict, const Thread* gone_on = nullptr) {
    for (const Thread& thread : schedule->threads) {
        if (schedule->examination->is_deadlock && thread.state != State::ended && &thread != gone_on)
            support::report_waiting_thread(thread.system_id);
    }
    fail(verdict);
}

void start_examination(const std::string& message, bool is_deadlock) {
    std::fprintf(stderr, "%s\n", message.c_str());
    const auto sleeps = [](const Thread& each) { return each.state == State::waiting && each.condition != nullptr; };
    schedule->examination = {is_deadlock, threads_that(sleeps)};
    schedule->quiet_steps = 0;
    for (const Thread* holder : threads_that([](const Thread& each) { return !each.held.empty(); })) {
        const bool waits_for_mutex = std::string_view(holder->waits_for).starts_with("for mutex");
        if (holder->state != State::waiting || waits_for_mutex) continue;
        end_examination("No other thread can lock " + name_of(holder->held.front()) + ", which " + holder->name +
                        " holds all this time. Unlock a mutex before you run a job, join a thread, or wait for "
                        "anything else.");
    }
}

Thread* examine_next() {
    Examination& examination = *schedule->examination;
    if (examination.woken != nullptr && can_run(*examination.woken) && ++schedule->quiet_steps < most_steps)
        return examination.woken;
    if (examination.sleepers.empty()) {
        end_examination(!examination.one_slept_again
                            ? ""
                            : "The driver woke the sleeping threads itself, and they waited again. So no notification "
                              "is missing. Check the condition of that wait, and that each variable in it is set and "
                              "updated where it should be.");
    }
    examination.woken = examination.sleepers.back();
    examination.sleepers.pop_back();
    examination.woken->condition = nullptr;
    return examination.woken;
}

Thread* choose_next() {
    if (schedule->examination) return examine_next();
    perhaps_wake_spuriously();
    const int quiet_steps = ++schedule->quiet_steps;
    const Threads ready = threads_that(can_run);
    const Threads awake = threads_that([](const Thread& each) { return each.state == State::dozing || can_run(each); });
    Thread& first = schedule->threads.front();
    if (first.state == State::settling && (awake.empty() || quiet_steps > steps_until_settled)) {
        schedule->polled = schedule->polled || !awake.empty();
        return &first;
    }
    if (awake.empty()) {
        start_examination(with_waits("Every thread waits for ever: a deadlock, or a lost wake-up."), true);
        return examine_next();
    }
    if (quiet_steps > most_steps) fail(with_waits("The threads keep running, but get nowhere."));
    return ready.empty() || quiet_steps > steps_until_fair ? any_of(awake) : most_urgent(ready);
}

// Relaxed atomics and bare system calls hide the order from ThreadSanitizer. It ignores fences, which keep the order
// real.
void give_turn(Thread& thread) {
    __sync_synchronize();
    thread.has_turn.store(1, std::memory_order_relaxed);
    syscall(SYS_futex, &thread.has_turn, FUTEX_WAKE_PRIVATE, 1, nullptr);
}

void await_turn() {
    while (self->has_turn.exchange(0, std::memory_order_relaxed) == 0) {
        syscall(SYS_futex, &self->has_turn, FUTEX_WAIT_PRIVATE, 0, nullptr);
    }
    __sync_synchronize();
}

void pause(State state, const char* waits_for = "", const std::function<bool()>* is_ready = nullptr) {
    self->state = state;
    self->waits_for = waits_for;
    self->is_ready = is_ready;
    if (state != State::ready && !can_run(*self)) trace(*self, "waits ", waits_for);
    if (self->priority != 0 && one_in(schedule->steadiness)) self->priority = new_priority();
    if (Thread* next = choose_next(); next != self) {
        give_turn(*next);
        await_turn();
    }
    self->state = State::ready;
    self->is_ready = nullptr;
}

}  // namespace

Uninterrupted::Uninterrupted() { ++uninterrupted_depth; }
Uninterrupted::~Uninterrupted() { --uninterrupted_depth; }

bool run(void (*scenario)(), const Settings& settings) {
    Schedule current{settings, support::Random(settings.seed)};
    current.steadiness = 1 << current.random.integer(0, 3);
    schedule = &current;
    self = add_thread();
    self->system_id = gettid();
    name_this_thread("the driver");
    scenario();

    const Unwatched unwatched;
    if (threads_that([](const Thread& thread) { return thread.state != State::ended; }).size() > 1) {
        fail(with_waits("A thread was not joined."));
    }
    current.threads.clear();
    current.mutexes = std::vector<const pthread_mutex_t*>();  // freed while ThreadSanitizer looks away
    self = nullptr;
    schedule = nullptr;
    return current.polled;
}

void settle() {
    const Unwatched unwatched;
    note_progress();
    pause(State::settling, "for the others to come to rest");
    note_progress();
}

void wait_until(const char* what, const std::function<bool()>& is_ready) {
    const Unwatched unwatched;
    pause(State::waiting, what, &is_ready);
}

void be_unlucky() {
    const Unwatched unwatched;
    self->priority = 0;
}

void note_progress() {
    const Unwatched unwatched;
    schedule->quiet_steps = 0;
}

void name_this_thread(const std::string& name) {
    const Unwatched unwatched;
    self->name = name;
}

int thread_number() {
    const Unwatched unwatched;
    return self->number;
}

// The other threads are in the middle of things, so no destructor may run.
void fail(const std::string& message) {
    const Unwatched unwatched;
    std::fprintf(stderr, "%s%sTo see each step, run it with --seed %llu --schedules 1 --trace.\n", message.c_str(),
                 message.empty() ? "" : "\n", schedule->settings.seed);
    syscall(SYS_exit_group, 1);
    __builtin_unreachable();
}

void fail_as_stuck(const std::string& message) {
    const Unwatched unwatched;
    start_examination(message, false);
    while (true) pause(State::settling);  // another thread ends the program
}

int sleeps_so_far() {
    const Unwatched unwatched;
    return self->sleeps;
}

bool controls_this_thread() { return self != nullptr; }

void step(const char* action) {
    const Unwatched unwatched;
    pause(State::ready);
    if (*action != '\0') trace(*self, action);
}

void before_atomic() {
    if (self == nullptr || uninterrupted_depth > 0) return;
    const Unwatched unwatched;
    if (++schedule->atomics % atomics_per_step != 0) --schedule->quiet_steps;
    step("makes an atomic operation");
}

void before_lock(const pthread_mutex_t* mutex) {
    const Unwatched unwatched;
    const auto holds_it = [mutex, me = self](const Thread& thread) {
        return &thread != me && std::find(thread.held.begin(), thread.held.end(), mutex) != thread.held.end();
    };
    const std::string what = "for " + name_of(mutex);
    wait_until(what.c_str(), [&] { return threads_that(holds_it).empty(); });
}

void note_locked(const pthread_mutex_t* mutex) {
    const Unwatched unwatched;
    self->held.push_back(mutex);
    trace(*self, "locks ", name_of(mutex).c_str());
}

void note_unlocked(const pthread_mutex_t* mutex) {
    const Unwatched unwatched;
    const auto found = std::find(self->held.begin(), self->held.end(), mutex);
    if (found == self->held.end()) fail(self->name + " unlocks a mutex that it does not hold.");
    self->held.erase(found);
    trace(*self, "unlocks ", name_of(mutex).c_str());
}

void note_going_on() {
    const Unwatched unwatched;
    if (!schedule->examination) return;
    end_examination("The driver woke " + (self->number == 0 ? "its own thread" : self->name) +
                        ", which then went on. So it was not notified" +
                        (self->was_passed_over ? ": notify_one chose another thread" : "") +
                        ". After each change that can end a wait, notify that same condition variable. Use notify_all "
                        "if several threads may go on, or if they wait for different things.",
                    self);
}

void doze() {
    const Unwatched unwatched;
    pause(State::dozing, "a while");
}

bool sleep_on(const pthread_cond_t* condition, bool may_time_out) {
    const Unwatched unwatched;
    self->condition = condition;
    self->was_passed_over = false;
    ++self->sleeps;
    if (schedule->examination) schedule->examination->one_slept_again = true;
    const std::function<bool()> is_notified = [condition, me = self] { return me->condition != condition; };
    pause(may_time_out ? State::dozing : State::waiting, may_time_out ? "a while" : "to be notified", &is_notified);
    if (schedule->examination && schedule->examination->is_deadlock) support::report_waiting_thread(self->system_id);
    const bool notified = is_notified();
    self->condition = nullptr;
    return notified;
}

void wake(const pthread_cond_t* condition, bool everyone) {
    const Unwatched unwatched;
    Threads sleepers = threads_that([&](const Thread& thread) { return thread.condition == condition; });
    for (Thread* sleeper : sleepers) sleeper->was_passed_over = true;  // unless it is woken below
    if (!everyone && !sleepers.empty()) sleepers = {most_urgent(sleepers)};
    if (sleepers.empty()) trace(*self, "notifies nobody");
    for (Thread* sleeper : sleepers) {
        sleeper->condition = nullptr;
        trace(*self, "notifies ", sleeper->name.c_str());
    }
}

Thread* add_thread() {
    const Unwatched unwatched;
    Thread& thread = schedule->threads.emplace_back();
    thread.number = int(schedule->threads.size()) - 1;
    thread.name = "thread " + std::to_string(thread.number);
    thread.priority = new_priority();
    return &thread;
}

void note_handle(Thread* thread, pthread_t handle) {
    const Unwatched unwatched;
    thread->handle = handle;
}

void begin_thread(Thread* thread) {
    const Unwatched unwatched;
    self = thread;
    await_turn();
    self->system_id = gettid();
}

void end_thread() {
    const Unwatched unwatched;
    trace(*self, "ends");
    self->state = State::ended;
    self = nullptr;
    note_progress();
    give_turn(*choose_next());
}

void before_join(pthread_t handle) {
    const Unwatched unwatched;
    const auto is_it = [handle](const Thread& each) { return each.handle == handle && each.state != State::ended; };
    wait_until("to join a thread", [&] { return threads_that(is_it).empty(); });
}

}  // namespace scheduler
