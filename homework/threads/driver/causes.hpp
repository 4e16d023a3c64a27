// Says what a wrong list of jobs has in common, which points at the mistake.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "job.hpp"

// As in "0, 2, 4, ...", in rising order.
inline std::string list_jobs(const std::vector<int>& ids) {
    constexpr std::size_t most_shown = 10;
    std::string text = ids.empty() ? "none" : "";
    for (std::size_t index = 0; index < std::min(ids.size(), most_shown); ++index)
        text += (index > 0 ? ", " : "") + std::to_string(ids[index]);
    return ids.size() > most_shown ? text + ", ..., " + std::to_string(ids.back()) : text;
}

// `ids` are sorted. `computed` is the number of calls of compute, which is 0 unless the pool is tested.
inline const char* guess_cause(const std::vector<int>& ids, int job_count, int thread_count, int computed) {
    const int size = static_cast<int>(ids.size());
    const auto are = [&](int count, auto id_at) {
        bool holds = size == count;
        for (int index = 0; holds && index < size; ++index) holds = ids[index] == id_at(index);
        return holds;
    };
    const auto itself = [](int index) { return index; };
    const auto next = [](int index) { return index + 1; };
    if (are(job_count + 1, itself)) return "The test for the end lets one job too many through: compare < with <=.";
    if (are(job_count, next)) return "The counter is increased before the job's number is taken from it.";
    if (size > 0 && (ids.front() < -1 || ids.front() > job_count + 1))
        return "No number is even near the right ones. The counter must be given 0 as its first value, and the first "
               "member of a Result is the job's number.";
    if (computed >= job_count && size < computed)
        return "Results are computed, but do not reach the list that is returned. Add each one to a list that all "
               "threads share, and read it only after every thread is joined.";
    if (size > 1 && ids.front() == ids.back() && ids.front() >= 0 && ids.front() < job_count && size > job_count)
        return "The same job is handed out again and again: the counter of the queue is not advanced.";
    if (thread_count > 1 && job_count > 1 && are(job_count * thread_count, [&](int i) { return i / thread_count; }))
        return "Each thread does every job, as if it had a queue of its own. All threads must share one.";
    if (job_count < 4) return nullptr;  // too few to tell the other mistakes apart
    if (are(job_count - 1, itself)) return "The last job is left out: the test for the end stops one job too early.";
    if (are(job_count - 1, next)) return "The first job is left out: the numbers must start at 0.";
    if (are((job_count + 1) / 2, [](int i) { return 2 * i; }) || are(job_count / 2, [](int i) { return 2 * i + 1; }))
        return "Every second job is lost: take is called twice for one job, or its counter is increased twice.";
    if (computed > 0 && thread_count < job_count && are(thread_count, itself))
        return "Each thread does one job and ends. It must take jobs in a loop, until the queue has none left.";
    return nullptr;
}

// Lines that follow the first fault of the results.
inline std::string explain_results(const std::vector<Result>& results, int job_count, int thread_count, int computed) {
    std::vector<int> ids;
    ids.reserve(results.size());
    for (const Result& result : results) ids.push_back(result.id);
    std::ranges::sort(ids);
    std::string text =
        job_count == 0 ? ".\nThere are no jobs." : ".\nThe jobs are 0 to " + std::to_string(job_count - 1) + ".";
    text += " The numbers that came back: " + list_jobs(ids) + ".";
    if (computed > 0) text += " Calls of compute: " + std::to_string(computed) + ".";
    const char* cause = guess_cause(ids, job_count, thread_count, computed);
    return cause != nullptr ? text + "\nLikely cause: " + cause : text;
}
