// Reads integers, hands them to one stage of src/scan.cu, and prints their exclusive scan, a result to a line.
#include <string>
#include <vector>

#include "arrays.hpp"
#include "explain_scan.hpp"
#include "scan.hpp"

namespace {

using Numbers = std::vector<int>;

template <class Value>
std::vector<Value> scan_on_device(const std::vector<Value>& values, void (*scan)(const Value*, int, Value*)) {
    const support::DeviceBuffer<Value> device_values(values.data(), values.size());
    support::DeviceBuffer<Value> prefixes(values.size());
    prefixes.fill_with_junk();
    scan(device_values.data(), static_cast<int>(values.size()), prefixes.data());
    return support::fetch(prefixes);
}

template <class Value, auto scan>
void run_sums(const Numbers& numbers, std::size_t step) {
    const std::vector<Value> values(numbers.begin(), numbers.end());
    const std::vector<Value> prefixes = scan_on_device(values, scan);
    const std::vector<Value> shown = support::sample(prefixes, step);
    support::print_rows(shown.data(), shown.size(), 1);
    if (const int runs = support::runs_allowed(values.size()); runs > 0) {
        const auto scan_again = [](const Values& input) {
            return support::to_values(scan_on_device<Value>({input.begin(), input.end()}, scan));
        };
        explain_sums(support::to_values(values), support::to_values(prefixes), scan_again, runs);
    }
}

void run_affines(const Numbers& numbers, std::size_t step) {
    if (numbers.size() % 2 != 0) {
        support::fail("each function is a scale and a shift, but there are %zu numbers", numbers.size());
    }
    std::vector<Affine> values;
    for (std::size_t index = 0; index < numbers.size(); index += 2) {
        values.push_back({static_cast<unsigned>(numbers[index]), static_cast<unsigned>(numbers[index + 1])});
    }
    const std::vector<Affine> prefixes = scan_on_device(values, scan_affines);
    if (support::runs_allowed(values.size()) > 0) explain_affines(values, prefixes);
    for (const Affine prefix : support::sample(prefixes, step)) {
        std::printf("%d %d\n", static_cast<int>(prefix.scale), static_cast<int>(prefix.shift));
    }
}

struct Stage {
    const char* name;
    int most_numbers;
    void (*run)(const Numbers&, std::size_t step);
};

constexpr Stage stages[] = {
    {"sums", max_block_size, run_sums<Sum, scan_sums>},
    {"affines", 2 * max_block_size, run_affines},
    {"efficient", max_block_size, run_sums<double, scan_efficiently>},
    {"any-length", max_count, run_sums<Sum, scan_any_length>},
};

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[0];
    const std::size_t step = support::sampling_step(command_line);
    stage.run(support::get_integers(command_line, stage.most_numbers, stage.name), step);
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "scan",
        "[--stage STAGE] [-d CHAR] [--random COUNT [--seed SEED]] [--every STEP]",
        "Prints the exclusive scan of the 32-bit integers on standard input. Stage affines takes them in pairs.",
        {{0, "stage", "STAGE", "sums (the default), affines, efficient or any-length"},
         {'d', "delimiter", "CHAR", "separates the numbers, as white space does"},
         {0, "random", "COUNT", "scan this many random integers instead"},
         {0, "seed", "SEED", "which random integers; 1 by default"},
         {0, "every", "STEP", "print only results 0, STEP, 2 STEP and so on, and the last"}},
    };
    return support::run_main(usage, argc, argv, run);
}
