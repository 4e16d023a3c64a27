// Reads integers, hands them to one stage of src/histogram.cu, and prints each bin that is not empty.
#include <algorithm>
#include <string_view>
#include <vector>

#include "arrays.hpp"
#include "explain_counts.hpp"
#include "histogram.hpp"

namespace {

struct Problem {
    std::vector<int> values;
    int bin_count;
    int offset;  // of the first value from the start of its allocation
};

bool is_junk(unsigned count) { return count >> 24 == 0x7f; }

// Empty bins are not printed, so the grader cannot see this pattern in the output.
void explain_partly_cleared(const std::vector<unsigned>& counts) {
    const auto rest = counts.begin() + std::ssize(counts) / 4;
    if (rest == counts.begin() || std::any_of(counts.begin(), rest, is_junk)) return;
    if (std::all_of(rest, counts.end(), is_junk))
        std::fputs("Only the first quarter of the bins was cleared. cudaMemset takes a size in bytes.\n", stderr);
}

template <class Value, class Count>
std::vector<unsigned> count_on_device(const Problem& problem, Count count) {
    std::vector<Value> narrow(problem.offset);
    narrow.insert(narrow.end(), problem.values.begin(), problem.values.end());
    const support::DeviceBuffer<Value> values(narrow.data(), narrow.size());
    support::DeviceBuffer<unsigned> bins(problem.bin_count);
    bins.fill_with_junk();
    count(values.data() + problem.offset, static_cast<int>(problem.values.size()), bins.data());
    std::vector<unsigned> counts = support::fetch(bins);
    explain_partly_cleared(counts);
    if (support::runs_allowed(problem.values.size()) > 0) explain_counts(problem.values, support::to_values(counts));
    return counts;
}

template <auto stage>
std::vector<unsigned> run_on_bytes(const Problem& problem) {
    return count_on_device<Byte>(problem, stage);
}

std::vector<unsigned> run_on_samples(const Problem& problem) {
    return count_on_device<Sample>(problem, [&](const Sample* values, int count, unsigned* bins) {
        count_in_any_bins(values, count, problem.bin_count, bins);
    });
}

struct Stage {
    const char* name;
    std::vector<unsigned> (*run)(const Problem&);
};

constexpr Stage stages[] = {
    {"global", run_on_bytes<count_in_global_memory>},
    {"private", run_on_bytes<count_in_private_bins>},
    {"any-bins", run_on_samples},
    {"wide", run_on_bytes<count_with_wide_loads>},
};

std::vector<int> get_values(const support::CommandLine& command_line, const Stage& stage, int bin_count) {
    if (const auto count = command_line.option("random"); count.given()) {
        return support::seeded_random(command_line).integers(count.integer(0, max_count), 0, bin_count - 1);
    }
    std::vector<int> values = support::get_integers(command_line, max_count, stage.name);
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (values[index] >= 0 && values[index] < bin_count) continue;
        support::fail("number %zu of the input is %d, but the bins are 0 to %d", index + 1, values[index],
                      bin_count - 1);
    }
    return values;
}

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const auto bins = command_line.option("bins");
    const auto offset = command_line.option("offset");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[1];
    if (bins.given() && std::string_view(stage.name) != "any-bins") bins.refuse("needs --stage any-bins");
    if (offset.given() && std::string_view(stage.name) != "wide") offset.refuse("needs --stage wide");

    const int bin_count = bins.given() ? static_cast<int>(bins.integer(1, max_bins)) : byte_bins;
    const Problem problem{get_values(command_line, stage, bin_count), bin_count,
                          offset.given() ? static_cast<int>(offset.integer(0, 255)) : 0};
    support::discard_standard_input();
    const std::vector<unsigned> counts = stage.run(problem);
    for (int bin = 0; bin < bin_count; ++bin) {
        if (counts[bin] != 0) std::printf("%d %u\n", bin, counts[bin]);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "histogram",
        "[--stage STAGE] [--bins BINS] [--offset BYTES] [-d CHAR] [--random COUNT [--seed SEED]]",
        "Counts the integers on standard input. Prints each value that occurs, and how often.",
        {{0, "stage", "STAGE", "global, private (the default), any-bins or wide"},
         {0, "bins", "BINS", "for any-bins: the values are less than this; 256 by default"},
         {0, "offset", "BYTES", "for wide: the values start this far past an aligned address"},
         {'d', "delimiter", "CHAR", "separates the numbers, as white space does"},
         {0, "random", "COUNT", "count this many random values instead"},
         {0, "seed", "SEED", "which random values; 1 by default"}},
    };
    return support::run_main(usage, argc, argv, run);
}
