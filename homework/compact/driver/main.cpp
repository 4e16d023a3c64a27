// Reads integers, hands them to one stage of src/compact.cu, and prints the result, a number to a line.
#include <vector>

#include "arrays.hpp"
#include "compact.hpp"
#include "explain_compaction.hpp"

namespace {

using Numbers = std::vector<int>;

void print_sample(const Numbers& numbers, std::size_t step) {
    const Numbers shown = support::sample(numbers, step);
    support::print_rows(shown.data(), shown.size(), 1);
}

void one_block(const int* values, int count, int* /*scratch*/, int* kept, int* kept_count) {
    compact_one_block(values, count, kept, kept_count);
}

template <auto compact>
void run_compaction(const Numbers& numbers, support::DeviceBuffer<int>& values, int* scratch, std::size_t step) {
    const int count = static_cast<int>(values.size());
    support::DeviceBuffer<int> kept(count);
    support::DeviceBuffer<int> kept_count(1);
    kept.fill_with_junk();
    kept_count.fill_with_junk();
    compact(values.data(), count, scratch, kept.data(), kept_count.data());

    Numbers result = support::fetch(kept);
    const int length = kept_count.front();
    if (support::runs_allowed(count) > 0) explain_compaction(numbers, result, length);
    if (length < 0 || length > count) support::fail("*kept_count is %d, but there are only %d values", length, count);
    result.resize(length);
    std::printf("%d kept\n", length);
    print_sample(result, step);
}

void run_bounces(const Numbers& numbers, support::DeviceBuffer<int>& values, int* scratch, std::size_t step) {
    bounce_flagged(values.data(), static_cast<int>(values.size()), scratch);
    const Numbers result = support::fetch(values);
    if (support::runs_allowed(500.0 * static_cast<double>(numbers.size())) > 0) explain_bounces(numbers, result);
    print_sample(result, step);
}

struct Stage {
    const char* name;
    int most_numbers;
    void (*run)(const Numbers& numbers, support::DeviceBuffer<int>& values, int* scratch, std::size_t step);
};

constexpr Stage stages[] = {
    {"one-block", max_block_size, run_compaction<one_block>},
    {"any-length", max_count, run_compaction<compact_any_length>},
    {"votes", max_count, run_compaction<compact_by_votes>},
    {"bounce", max_count, run_bounces},
};

Numbers get_values(const support::CommandLine& command_line, const Stage& stage) {
    Numbers numbers = support::get_integers(command_line, stage.most_numbers, stage.name);
    if (const auto flagged = command_line.option("flagged"); flagged.given()) {
        const auto percent = static_cast<unsigned>(flagged.integer(0, 100));
        for (int& number : numbers)
            number = (number & ~1) | (static_cast<unsigned>(number) / 2 % 100 < percent ? 1 : 0);
        support::note_input("values", numbers.data(), numbers.size(), support::sampling_step(command_line));
    }
    return numbers;
}

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[0];
    const std::size_t step = support::sampling_step(command_line);
    const Numbers numbers = get_values(command_line, stage);
    support::DeviceBuffer<int> values(numbers.data(), numbers.size());
    support::DeviceBuffer<int> scratch(scratch_size(static_cast<int>(numbers.size())));
    scratch.fill_with_junk();
    stage.run(numbers, values, scratch.data(), step);
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "compact",
        "[--stage STAGE] [-d CHAR] [--random COUNT [--seed SEED] [--flagged PERCENT]] [--every STEP]",
        "Prints how many of the 32-bit integers on standard input are odd, and then those. Stage bounce prints them "
        "all, with the odd ones bounced.",
        {{0, "stage", "STAGE", "one-block (the default), any-length, votes or bounce"},
         {'d', "delimiter", "CHAR", "separates the numbers, as white space does"},
         {0, "random", "COUNT", "take this many random integers instead"},
         {0, "seed", "SEED", "which random integers; 1 by default"},
         {0, "flagged", "PERCENT", "make about this share of them odd, and the rest even"},
         {0, "every", "STEP", "print only results 0, STEP, 2 STEP and so on, and the last"}},
    };
    return support::run_main(usage, argc, argv, run);
}
