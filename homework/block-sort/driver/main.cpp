// Reads integers, hands them to one stage of src/block_sort.cu, and prints its result, a number to a line.
#include <vector>

#include "arrays.hpp"
#include "block_sort.hpp"
#include "explain_order.hpp"
#include "wrong_scans.hpp"

namespace {

void explain_count(const support::Keys& keys, int bit, const support::Keys& zeros_before) {
    const auto flags = [&](int tested, bool wanted) {
        support::Values list;
        for (const int key : keys) list.push_back(support::has_bit(key, tested) == wanted ? 1 : 0);
        return list;
    };
    const support::Values result = support::to_values(zeros_before);
    const auto counts = [&](int tested, bool wanted) {
        return result == support::scan_of_blocks(flags(tested, wanted), keys.size());
    };
    if (std::ssize(keys) < support::least_telling_keys || counts(bit, false)) return;
    if (counts(bit, true)) return support::say_cause("The keys with a 1 are counted, in place of those with a 0.");
    for (int other = 0; other <= sign_bit; ++other) {
        if (std::ssize(keys) > sign_bit && counts(other, false) && result.back() + 1 < std::ssize(keys) &&
            result.back() > 0)
            return support::say_cause(support::text("The zeros of bit %d are counted, and not of bit %d.", other, bit));
    }
    if (result == support::scan_of_blocks(support::Values(keys.size(), 1), keys.size()))
        return support::say_guess(
            "Every key is counted, so the predicate is always true. The bit is (key >> bit) & 1; "
            "key & (1 << bit) is 0 or a power of two, and not 1.");
    support::explain_scan_of_counts("zeros_before", flags(bit, false), result);
}

struct Stage {
    const char* name;
    void (*run)(const int* keys, int count, int bit_or_bits, int* result);
    void (*explain)(const support::Keys& keys, int bit_or_bits, const support::Keys& result);
};

constexpr Stage stages[] = {{"count", count_zeros_before, explain_count},
                            {"split", split_by_bit, support::explain_split},
                            {"sort", sort_block, support::explain_sort}};

// A sort takes --bits, and the other stages --bit.
int get_bit_or_bits(const support::CommandLine& command_line, const Stage& stage) {
    const auto bit = command_line.option("bit");
    const auto bits = command_line.option("bits");
    if (stage.run == sort_block) {
        if (bit.given()) bit.refuse("is for stages count and split; sort takes --bits");
        return bits.given() ? bits.integer(1, sign_bit + 1) : sign_bit + 1;
    }
    if (bits.given()) bits.refuse("is for stage sort; the others take --bit");
    return bit.given() ? bit.integer(0, sign_bit - 1) : 0;
}

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[2];
    const int bit_or_bits = get_bit_or_bits(command_line, stage);
    const std::vector<int> keys = support::get_integers(command_line, max_block_size, stage.name);

    const support::DeviceBuffer<int> device_keys(keys.data(), keys.size());
    support::DeviceBuffer<int> result(keys.size());
    result.fill_with_junk();
    stage.run(device_keys.data(), static_cast<int>(keys.size()), bit_or_bits, result.data());
    const std::vector<int> results = support::fetch(result);
    if (support::runs_allowed(keys.size()) > 0) stage.explain(keys, bit_or_bits, results);
    support::print_rows(results.data(), keys.size(), 1);
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "block_sort",
        "[--stage STAGE] [--bit BIT | --bits BITS] [-d CHAR] [--random COUNT [--seed SEED]]",
        "Sorts up to 1,024 32-bit integers from standard input, or runs one step of that sort.",
        {{0, "stage", "STAGE", "count, split or sort (the default)"},
         {0, "bit", "BIT", "which bit count and split look at, from 0 (the default) to 30"},
         {0, "bits", "BITS", "sort by this many of the lowest bits; 32 by default"},
         {'d', "delimiter", "CHAR", "separates the keys, as white space does"},
         {0, "random", "COUNT", "take this many random keys instead"},
         {0, "seed", "SEED", "which random keys; 1 by default"}},
    };
    return support::run_main(usage, argc, argv, run);
}
