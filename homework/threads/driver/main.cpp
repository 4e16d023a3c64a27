// Runs one stage of src/job_pool.cpp, checks that each job was done once, and prints the results.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <climits>
#include <future>
#include <optional>
#include <string>
#include <utility>

#include "bridge.hpp"
#include "causes.hpp"
#include "command_line.hpp"
#include "driver.hpp"
#include "observe.hpp"
#include "rendezvous.hpp"
#include "turns.hpp"

namespace {

using Results = std::vector<Result>;
using support::Rendezvous;

unsigned long long seed = 1;

// How compute() holds jobs back, if it is asked to.
std::optional<Rendezvous> all_at_work;
std::optional<Rendezvous> slow_job_may_end;
std::atomic<int> quick_jobs_left = 0;
std::atomic<int> jobs_computed = 0;

long long value_of(int id) {
    unsigned long long state = seed + id;
    for (int step = 0; step < 20'000; ++step) state = state * 6364136223846793005 + (state >> 33) + 1;
    return static_cast<long long>(state >> 44);
}

// Calls body(0), body(1), ... on threads of their own. All start together.
template <class Body>
void on_threads(int count, Body body) {
    Rendezvous start(count);
    std::vector<std::future<void>> threads(count);
    for (int index = 0; index < count; ++index) {
        threads[index] = std::async(std::launch::async, [&, index] {
            start.arrive_and_wait();
            body(index);
        });
    }
    for (std::future<void>& thread : threads) thread.get();
}

Results test_queue(int thread_count, int job_count) {
    TestedQueue queue(job_count);
    std::vector<std::vector<int>> taken(thread_count);
    // Each thread takes one job before any takes a second. Otherwise one thread could empty the queue alone, which
    // would hide the races.
    Rendezvous all_took_one(thread_count);
    const std::optional<Job> first = queue.take();  // here, so that a TODO is reported before any thread waits
    on_threads(thread_count, [&](int thread) {
        std::optional<Job> job = queue.take();
        all_took_one.arrive_and_wait();
        for (; job && std::ssize(taken[thread]) <= job_count; job = queue.take()) taken[thread].push_back(job->id);
    });

    if (first) taken.push_back({first->id});
    Results results;
    for (const std::vector<int>& ids : taken) {
        for (const int id : ids) results.push_back({id, value_of(id)});
    }
    return results;
}

Results test_results(int thread_count, int job_count) {
    TestedList list;
    if (!list.all().empty()) support::fail("a new list is not empty");
    TestedList().add({0, 0});  // here, so that a TODO is reported before any thread waits
    const bool with_reader = thread_count > 1;
    Rendezvous all_began(thread_count + with_reader);
    on_threads(thread_count + with_reader, [&](int thread) {
        if (thread == thread_count) list.all();
        if (thread < std::min(thread_count, job_count)) list.add({thread, value_of(thread)});
        all_began.arrive_and_wait();
        if (thread == thread_count) return;
        for (int id = thread + thread_count; id < job_count; id += thread_count) list.add({id, value_of(id)});
    });
    return list.all();
}

// The first fault of the results, or nothing if they hold each job once.
std::string find_fault(const Results& results, int job_count) {
    const auto job = [](int id) { return "job " + std::to_string(id); };
    std::vector<int> times(job_count);
    for (const Result& result : results) {
        if (result.id < 0 || result.id >= job_count) return job(result.id) + " is recorded, but there is no such job";
        if (++times[result.id] > 1) return job(result.id) + " is recorded twice";
    }
    for (int id = 0; id < job_count; ++id) {
        if (times[id] == 0) return job(id) + " is missing from the results";
    }
    return "";
}

constexpr const char* in_turns =
    ".\nTwo threads took turns. Between any two locks or atomic operations, the other can change what you just read.\n"
    "Test and change in one step: under one lock, or with one atomic operation whose result you then test.";

void require_each_once(const Results& results, int job_count) {
    if (const std::string fault = find_fault(results, job_count); !fault.empty())
        support::fail("%s%s", fault.c_str(), in_turns);
}

// Two threads ask for two jobs each.
Results queue_in_turns(int /*thread_count*/, int job_count) {
    Results results;
    for_each_schedule([&](Schedule& schedule) {
        TestedQueue queue(job_count);
        std::optional<Job> jobs[4];
        const auto take_two = [&](int first) {
            for (int index = first; index < first + 2; ++index) jobs[index] = queue.take();
        };
        schedule.run({[&] { take_two(0); }, [&] { take_two(2); }});
        results.clear();
        for (const std::optional<Job>& job : jobs) {
            if (job) results.push_back({job->id, 0});
        }
        if (const int due = std::min(job_count, 4); std::ssize(results) != due)
            support::fail("four calls of take() on a queue of %d got %zu jobs%s", job_count, results.size(), in_turns);
        for (std::optional<Job> job; std::ssize(results) <= job_count && (job = queue.take());)
            results.push_back({job->id, 0});
        require_each_once(results, job_count);
    });
    for (Result& result : results) result.value = value_of(result.id);
    return results;
}

// Two threads add every other result, and each then looks at the list.
Results results_in_turns(int /*thread_count*/, int job_count) {
    Results results;
    for (int id = 0; id < job_count; ++id) results.push_back({id, value_of(id)});
    for_each_schedule([&](Schedule& schedule) {
        TestedList list;
        const auto add_and_look = [&](int first) {
            for (int id = first; id < job_count; id += 2) list.add(results[id]);
            for (const Result& seen : list.all()) {
                if (seen.id < 0 || seen.id >= job_count || seen.value != results[seen.id].value)
                    support::fail("all() returned a result that nobody added%s", in_turns);
            }
        };
        schedule.run({[&] { add_and_look(0); }, [&] { add_and_look(1); }});
        require_each_once(list.all(), job_count);
    });
    return results;
}

Results pool_in_turns(int thread_count, int job_count) {
    Results results;
    for_each_schedule([&](Schedule& schedule) {
        schedule.run({[&] { results = run_tested_pool(thread_count, job_count); }});
        require_each_once(results, job_count);
    });
    return results;
}

// A bar for each number of threads, to paste into answers.md.
Results plot_speed_up(int most_threads, int job_count) {
    Results results;
    double serial_seconds = 0;
    std::printf("threads  seconds  speed-up\n");
    for (int threads = 1; threads <= most_threads; ++threads) {
        double best = 1e9;
        for (int attempt = 0; attempt < 3; ++attempt) {
            const auto start = std::chrono::steady_clock::now();
            results = run_tested_pool(threads, job_count);
            best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
        if (threads == 1) serial_seconds = best;
        const double speed_up = serial_seconds / best;
        const std::string bar(std::min(static_cast<int>(5 * speed_up), 100), '#');
        std::printf("%7d  %7.3f  %8.2f  %s\n", threads, best, speed_up, bar.c_str());
    }
    return results;
}

struct Stage {
    const char* name;
    Results (*run)(int thread_count, int job_count);
};

constexpr Stage stages[] = {{"queue", test_queue},
                            {"results", test_results},
                            {"pool", run_tested_pool},
                            {"speed-up", plot_speed_up},
                            {"pthreads", run_jobs_with_pthreads},
                            {"queue-turns", queue_in_turns},
                            {"results-turns", results_in_turns},
                            {"pool-turns", pool_in_turns}};

void hold_jobs(const support::CommandLine& command_line, int thread_count, int job_count) {
    if (const int busy = std::min(thread_count, job_count); command_line.option("together").given() && busy > 1) {
        std::fprintf(stderr,
                     "No job will end until %d are running at once. If this deadlocks, check that all "
                     "threads are started before any is joined, and that no lock is held during compute.\n",
                     busy);
        all_at_work.emplace(busy);
    }
    if (command_line.option("slow-job").given() && thread_count > 1 && job_count > 1) {
        std::fprintf(stderr, "The first job to start will not end until all the others are done.\n");
        slow_job_may_end.emplace(2);
        quick_jobs_left = job_count - 1;
    }
}

void run(const support::CommandLine& command_line) {
    const int thread_count = static_cast<int>(command_line.operand(0, "MAX_THREADS").integer(1, 256));
    const int job_count = static_cast<int>(command_line.operand(1, "MAX_JOBS").integer(0, 10'000'000));
    const bool verbose = command_line.operand(2, "VERBOSE").integer(0, 1) == 1;
    if (const auto given = command_line.option("seed"); given.given()) seed = given.integer(0, LLONG_MAX);
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[2];

    hold_jobs(command_line, thread_count, job_count);
    const Results results = stage.run(thread_count, job_count);
    if (const std::string fault = find_fault(results, job_count); !fault.empty())
        support::fail("%s%s", fault.c_str(), explain_results(results, job_count, thread_count, jobs_computed).c_str());
    support::add_to_count("jobs_computed", jobs_computed);
    for (const Result& result : results) {
        if (verbose) std::printf("Job %d has a value of %lld.\n", result.id, result.value);
    }
}

}  // namespace

long long compute(Job job) {
    thread_local bool has_worked = false;
    if (!std::exchange(has_worked, true)) support::add_to_count("working_threads", 1);
    const bool is_first = jobs_computed.fetch_add(1, std::memory_order_relaxed) == 0;
    if (all_at_work) all_at_work->arrive_and_wait();
    if (slow_job_may_end && (is_first || quick_jobs_left.fetch_sub(1, std::memory_order_relaxed) == 1)) {
        slow_job_may_end->arrive_and_wait();
    }
    return value_of(job.id);
}

int main(int argc, char** argv) {
    const support::Usage usage{
        "synchron",
        "MAX_THREADS MAX_JOBS VERBOSE [--stage STAGE] [--seed SEED] [--together] [--slow-job]",
        "Shares MAX_JOBS jobs among MAX_THREADS threads. If VERBOSE is 1, prints each job's value.",
        {{0, "stage", "STAGE", "queue, results, pool (the default), each also with -turns; speed-up or pthreads"},
         {0, "seed", "SEED", "which values the jobs have; 1 by default"},
         {0, "together", nullptr, "hold the first jobs until every thread has one"},
         {0, "slow-job", nullptr, "hold the first job until all the others are done"}},
        3,
    };
    return support::run_main(usage, argc, argv, run);
}
