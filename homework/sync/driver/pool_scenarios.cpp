#include "scenario.hpp"
#include "thread_pool.hpp"

namespace {

constexpr const char* too_many_jobs = "The pool must start exactly as many threads as it is asked for.";

// Jobs that last until the driver lets them end.
struct LongJobs {
    void submit_to(ThreadPool& pool) {
        pool.submit([this, submitter = scheduler::thread_number()] {
            expect(scheduler::thread_number() != submitter, "A job runs in the thread that submitted it.");
            thread_bits.fetch_or(1ULL << scheduler::thread_number() % 64, std::memory_order_relaxed);
            begun.add();
            may_end.wait_for(begun.get());
            ended.add();
        });
        settle();
    }

    int threads() const { return __builtin_popcountll(thread_bits.load(std::memory_order_relaxed)); }

    Count begun;
    Count may_end;
    Count ended;
    std::atomic<unsigned long long> thread_bits = 0;
};

void pool_of_one() {
    LongJobs jobs;
    const auto pool = std::make_unique<ThreadPool>(1);
    settle();
    for (int job = 0; job < 2; ++job) jobs.submit_to(*pool);
    expect_count(jobs.begun.get(), 1, "A pool of 1 is given two long jobs. Exactly one must be running", too_many_jobs);
    jobs.may_end.add(2);
    jobs.ended.wait_for(2, "for both jobs to end");
}

// One worker has a long job, so the other must take all that follow.
void pass_a_long_job(ThreadPool& pool) {
    Count short_jobs;
    pool.submit([&] { short_jobs.wait_for(2, "for two later jobs, which the free worker should have taken"); });
    for (int job = 0; job < 2; ++job) pool.submit([&] { short_jobs.add(); });
    pool.wait_until_idle();
}

}  // namespace

void pool_in_steps() {
    pool_of_one();
    auto pool = std::make_unique<ThreadPool>(2);
    settle();
    LongJobs jobs;
    for (int job = 0; job < 4; ++job) jobs.submit_to(*pool);
    expect_count(jobs.begun.get(), 2, "A pool of 2 is given four long jobs. Exactly two must be running",
                 too_many_jobs);
    for (int ended = 1; ended <= 2; ++ended) {
        jobs.may_end.add();
        settle();
        expect_count(jobs.begun.get() - (1 + ended), 1,
                     "A job has ended, and its worker must begin one more from the queue");
    }

    Count idle;
    start("the waiter", [&] {
        pool->wait_until_idle();
        idle.add();
    });
    for (int running = 2; running > 0; --running) {
        settle();
        expect(idle.get() == 0,
               "wait_until_idle returned while a job was still running. A job is unfinished from its submission until "
               "it returns, so an empty queue is not enough.");
        jobs.may_end.add();
    }
    join_all();
    settle();
    pool.reset();
    expect_count(jobs.ended.get(), 4, "Each of the 4 jobs must run once, which makes 4 runs",
                 "A worker must remove its job from the queue.");
    expect(jobs.threads() == 2, "The jobs must run on the pool's 2 threads, and no others.");
}

void pool_shutdown() {
    auto pool = std::make_unique<ThreadPool>(2);
    settle();
    LongJobs jobs;
    for (int job = 0; job < 5; ++job) jobs.submit_to(*pool);
    start("the owner", [&] {
        pool.reset();
        expect(jobs.ended.get() == 5,
               "The destructor returned before every queued job had run. A worker may end only when the queue is "
               "empty, and the destructor must join every worker.");
    });
    settle();
    jobs.may_end.add(5);
    join_all();
}

void pool_in_any_order() {
    // The pool is destroyed just as its worker is about to wait.
    std::make_unique<ThreadPool>(1).reset();
    scheduler::note_progress();

    auto pool = std::make_unique<ThreadPool>(2);
    ThreadPool& shared = *pool;
    int runs[4] = {};  // plain, so that ThreadSanitizer checks that the pool orders a job before the wait for it
    Count met;
    const auto meet = [&](int job) {
        met.add();
        met.wait_for(2, "for the other job, which a free worker should have taken");
        ++runs[job];
    };
    start("a second caller", [&] {
        shared.wait_until_idle();
        met.wait_for(2);
        shared.submit([&] { ++runs[3]; });
        shared.wait_until_idle();
        expect(runs[3] == 1, "When wait_until_idle returns, each earlier job must have run exactly once.");
    });
    shared.submit([&] { meet(0); });
    shared.submit([&] {
        meet(1);
        shared.submit([&] { ++runs[2]; });
    });
    shared.wait_until_idle();
    expect(
        runs[0] == 1 && runs[1] == 1 && runs[2] == 1,
        "When wait_until_idle returns, each earlier job, and each job that those submit, must have run exactly once.");
    join_all();
    pass_a_long_job(shared);
}
