// Makes two vectors, hands them to one stage of src/dot_product.cu, and prints their dot product.
#include <numeric>

#include "arrays.hpp"
#include "dot_product.hpp"
#include "explain_dot_product.hpp"

namespace {

using Buffer = support::DeviceBuffer<float>;

void run_one_block(const float* a, const float* b, int count, float* sum) {
    Buffer partial(partial_size);
    partial.fill_with_junk();
    dot_in_one_block(a, b, count, partial.data(), sum);
    support::finish_kernels();
}

void run_two_kernels(const float* a, const float* b, int count, float* block_sums) {
    Buffer products(chunks_in(count) * chunk_size);
    products.fill_with_junk();
    dot_in_two_kernels(a, b, count, products.data(), block_sums);
    support::finish_kernels();
}

struct Stage {
    const char* name;
    bool has_many_blocks;
    void (*run)(const float* a, const float* b, int count, float* block_sums);
};

constexpr Stage stages[] = {
    {"one-block", false, run_one_block},
    {"many-blocks", true, run_two_kernels},
    {"shared", true, dot_in_shared_memory},
};

// Multiples of 0.5 from -4 to 4, so that sums are exact in any order. None is 0, so that a product left out shows.
std::vector<float> random_vector(int count, support::Random& random) {
    std::vector<float> values(count);
    for (float& value : values) {
        const int halves = random.integer(-8, 7);
        value = 0.5f * (halves < 0 ? halves : halves + 1);
    }
    return values;
}

std::vector<float> block_sums_of(const Stage& stage, const std::vector<float>& a, const std::vector<float>& b) {
    const int count = static_cast<int>(a.size());
    const Buffer device_a(a.data(), count);
    const Buffer device_b(b.data(), count);
    Buffer block_sums(stage.has_many_blocks ? chunks_in(count) : 1);
    block_sums.fill_with_junk();
    stage.run(device_a.data(), device_b.data(), count, block_sums.data());
    return support::fetch(block_sums);
}

double total_of(const std::vector<float>& block_sums) {
    return std::accumulate(block_sums.begin(), block_sums.end(), 0.0);
}

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[2];
    const int count = command_line.operand(0, "N").integer(1, max_count);
    const auto word = command_line.operand(1, "the second argument");
    const bool debug = word.given();
    if (debug && word.text() != "debug") word.refuse("is not the word debug");

    support::Random random = support::seeded_random(command_line);
    const auto next_vector = [&](const char* vector_name) {
        std::vector<float> values = debug ? std::vector<float>(count, 1) : random_vector(count, random);
        support::note_input(vector_name, values.data(), values.size());
        return values;
    };
    const std::vector<float> a = next_vector("a");
    const std::vector<float> b = next_vector("b");
    const std::vector<float> block_sums = block_sums_of(stage, a, b);
    for (std::size_t block = 0; debug && block < block_sums.size(); ++block)
        std::printf("block %zu: %.9g\n", block, block_sums[block]);
    const double total = total_of(block_sums);
    support::print_rows(&total, 1, 1);

    if (const int runs = support::runs_allowed(count); runs > 0) {
        const auto dot = [&](const Values& one, const Values& other) {
            return total_of(block_sums_of(stage, {one.begin(), one.end()}, {other.begin(), other.end()}));
        };
        explain_dot_product(count, dot, runs);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "dot_product",
        "[--stage STAGE] [--seed SEED] N [debug]",
        "Prints the dot product of two random vectors of N floats. With debug, the vectors are all ones, and each\n"
        "block's sum is printed first.",
        {{0, "stage", "STAGE", "one-block, many-blocks or shared (the default)"},
         {0, "seed", "SEED", "which random vectors; 1 by default"}},
        2,
    };
    return support::run_main(usage, argc, argv, run);
}
