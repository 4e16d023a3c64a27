// Makes up particles or a matrix, hands them to one stage of src/layout.cu, and prints the result.
#include <numeric>

#include "arrays.hpp"
#include "explain_layout.hpp"
#include "layout.hpp"

namespace {

using support::CommandLine;
using support::DeviceBuffer;

struct Matrix {
    std::vector<float> values;
    std::size_t cols;
};

int count_option(const CommandLine& command_line, const char* name, int fallback, int most) {
    const support::Argument count = command_line.option(name);
    return count.given() ? count.integer(1, most) : fallback;
}

std::vector<float> random_values(const CommandLine& command_line, std::size_t count, std::size_t columns) {
    const std::vector<int> values = support::seeded_random(command_line).integers(count, 0, 999);
    support::note_input("values", values.data(), count, 1, columns);
    return {values.begin(), values.end()};
}

constexpr std::size_t fields = sizeof(Particle) / sizeof(float);

Matrix run_particles(const CommandLine& command_line) {
    const int count = count_option(command_line, "particles", 4, max_particles);
    const int steps = count_option(command_line, "steps", 50, 1000);
    const std::vector<float> start = random_values(command_line, count * fields, fields);
    DeviceBuffer<float> particles(start.data(), start.size());
    DeviceBuffer<float> storage(storage_size(count));
    pack(reinterpret_cast<const Particle*>(particles.data()), count, storage.data());
    support::finish_kernels();
    particles.fill_with_junk();  // from here on, only the storage knows them
    for (int done = 0; done < steps; ++done) step(storage.data(), count);
    support::finish_kernels();
    unpack(storage.data(), count, reinterpret_cast<Particle*>(particles.data()));
    Matrix result{support::fetch(particles), fields};
    if (support::runs_allowed(2.0 * count * steps) > 0)
        explain_particles(support::to_values(start), support::to_values(result.values), steps);
    return result;
}

template <auto transpose>
Matrix run_transpose(const CommandLine& command_line) {
    const int rows = count_option(command_line, "rows", 3, max_side);
    const int cols = count_option(command_line, "cols", 5, max_side);
    const auto transposed = [&](const std::vector<float>& values) {
        const DeviceBuffer<float> in(values.data(), values.size());
        DeviceBuffer<float> out(in.size());
        out.fill_with_junk();
        transpose(in.data(), rows, cols, out.data());
        return support::fetch(out);
    };
    if (support::runs_allowed(rows * cols) > 0)
        explain_transpose(rows, cols, [&](const Values& in) {
            return support::to_values(transposed({in.begin(), in.end()}));
        });
    return {transposed(random_values(command_line, rows * cols, cols)), static_cast<std::size_t>(rows)};
}

struct Stage {
    const char* name;
    Matrix (*run)(const CommandLine&);
};

constexpr Stage stages[] = {
    {"particles", run_particles},
    {"coalesced", run_transpose<transpose_coalesced>},
    {"conflict-free", run_transpose<transpose_conflict_free>},
};

void run(const CommandLine& command_line) {
    const Stage stage = command_line.option("stage").one_of(stages);
    const std::size_t row_step = support::sampling_step(command_line);
    const Matrix result = stage.run(command_line);
    std::vector<std::size_t> rows(result.values.size() / result.cols);
    std::iota(rows.begin(), rows.end(), 0);
    for (const std::size_t row : support::sample(rows, row_step)) {
        const float* first = &result.values[row * result.cols];
        const std::vector<double> exact(first, first + result.cols);  // as a float, 1234.03125 would print as 1234.0312
        support::print_rows(exact.data(), 1, exact.size());
    }
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "layout",
        "--stage STAGE [--particles N] [--steps N] [--rows N] [--cols N] [--seed SEED] [--every STEP]",
        "Prints random particles after their fall, one to a line, or the transpose of a random matrix.",
        {{0, "stage", "STAGE", "particles, coalesced or conflict-free"},
         {0, "particles", "N", "how many particles; 4 by default"},
         {0, "steps", "N", "how many steps they fall; 50 by default"},
         {0, "rows", "N", "the rows of the matrix; 3 by default"},
         {0, "cols", "N", "its columns; 5 by default"},
         {0, "seed", "SEED", "which random values; 1 by default"},
         {0, "every", "STEP", "print only every STEPth line, and the last"}},
    };
    return support::run_main(usage, argc, argv, run);
}
