// matrixMultiply: reads A and B, hands them to one stage of the code in src/, and prints the result.
#include <algorithm>
#include <string>
#include <string_view>

#include "arrays.hpp"
#include "command_line.hpp"
#include "explain_product.hpp"
#include "notes.hpp"
#include "number_reader.hpp"
#include "stages.hpp"

namespace {

// These keep every index within an int, and a grid of 16-row blocks within CUDA's 65,535 rows.
constexpr long long max_side = 1'000'000;
constexpr long long max_cells = 1 << 26;

struct Stage {
    const char* name;
    void (*run)(const Problem&);
};

constexpr Stage stages[] = {{"matrix", run_matrix},       {"cpu", run_cpu},     {"cells", run_cells},
                            {"transfers", run_transfers}, {"tiles", run_tiles}, {"timed", run_timed},
                            {"registers", run_registers}};

struct Dimensions {
    int rows;
    int cols;

    long long cells() const { return static_cast<long long>(rows) * cols; }
    std::string text() const { return std::to_string(rows) + "x" + std::to_string(cols); }
};

Dimensions parse_dimensions(const support::Argument& argument) {
    const auto parse_side = [&](std::string_view digits) {
        if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
            argument.refuse("is not ROWSxCOLUMNS, such as 2x3");
        }
        int side = 0;
        if (support::parse_number(digits, side) || side < 1 || side > max_side) {
            argument.refuse("must have 1 to " + std::to_string(max_side) + " rows and columns");
        }
        return side;
    };
    const std::string_view text = argument.text();
    const std::size_t cross = text.find_first_of("xX");
    const std::string_view cols = cross == std::string_view::npos ? "" : text.substr(cross + 1);
    return {parse_side(text.substr(0, cross)), parse_side(cols)};
}

void check_size(const char* name, Dimensions matrix) {
    if (matrix.cells() > max_cells) {
        support::fail("%s (%s) is too large: a matrix may have %lld cells", name, matrix.text().c_str(), max_cells);
    }
}

std::vector<double> random_cells(support::Random& random, Dimensions matrix) {
    const std::vector<int> cells = random.integers(matrix.cells(), -9, 9);
    return {cells.begin(), cells.end()};
}

Problem read_problem(const support::CommandLine& command_line) {
    const Dimensions a = parse_dimensions(command_line.option("A-dimensions"));
    const Dimensions b = parse_dimensions(command_line.option("B-dimensions"));
    const auto chosen = command_line.option("delimiter");
    const char delimiter = chosen.given() ? chosen.delimiter() : ' ';
    if (a.cols != b.rows) {
        support::fail("cannot multiply A (%s) by B (%s): A must have as many columns as B has rows", a.text().c_str(),
                      b.text().c_str());
    }
    check_size("A", a);
    check_size("B", b);
    check_size("the product", {a.rows, b.cols});

    const Shape shape{a.rows, a.cols, b.cols};
    const std::size_t step = support::sampling_step(command_line);
    if (command_line.option("random").given()) {
        support::Random random = support::seeded_random(command_line);
        return {shape, random_cells(random, a), random_cells(random, b), delimiter, step};
    }

    // It is safe to always split at commas, because the count is known: a decimal comma gives too many numbers.
    support::NumberReader reader(chosen.given() ? std::string{delimiter} : ",;");
    Problem problem{shape, reader.read<double>(a.cells(), "A (" + a.text() + ")"),
                    reader.read<double>(b.cells(), "B (" + b.text() + ")"), delimiter, step};
    reader.expect_end("A (" + a.text() + ") and B (" + b.text() + ") need " + std::to_string(a.cells() + b.cells()));
    support::discard_standard_input();
    support::note_input("A", problem.a.data(), problem.a.size(), 1, a.cols);
    support::note_input("B", problem.b.data(), problem.b.size(), 1, b.cols);
    return problem;
}

void run(const support::CommandLine& command_line) {
    const auto stage = command_line.option("stage");
    const bool gpu = command_line.option("gpu").given();
    if (stage.given() && gpu) stage.refuse("cannot be combined with -g, which means --stage transfers");
    const auto run_stage = stage.given() ? stage.one_of(stages).run : gpu ? run_transfers : run_cpu;
    run_stage(read_problem(command_line));
}

}  // namespace

void Problem::explain(const std::vector<double>& cells,
                      const std::function<std::vector<double>(const Problem&)>& multiply) const {
    if (support::runs_allowed(1.0 * cells.size() * shape.k) == 0) return;
    support::explain_product({shape.m, shape.k, shape.n, a, b}, cells, [&](const support::Product& other) {
        return multiply({{other.m, other.k, other.n}, other.a, other.b, delimiter, step});
    });
}

void Problem::print(const double* cells, int rows, int cols) const {
    if (step == 1) return support::print_rows(cells, rows, cols, delimiter);
    const std::vector<double> kept = support::sample(std::vector(cells, cells + rows * cols), step);
    support::print_rows(kept.data(), kept.size(), 1);
}

int main(int argc, char** argv) {
    const support::Usage usage{
        "matrixMultiply",
        "-a RxC -b RxC [-d CHAR] [-g | --stage STAGE] [--random [--seed SEED]] [--every STEP] [--]",
        "Reads A and then B from standard input, row by row, and prints their product, a row to a line.",
        {{'a', "A-dimensions", "RxC", "A's rows and columns"},
         {'b', "B-dimensions", "RxC", "B's rows and columns"},
         {'d', "delimiter", "CHAR", "between numbers; by default , or ; in the input and a space in the output"},
         {'g', "gpu", nullptr, "multiply on the GPU: the same as --stage transfers"},
         {0, "stage", "STAGE", "matrix, cpu (the default), cells, transfers, tiles, timed or registers"},
         {0, "random", nullptr, "make up A and B, and read nothing"},
         {0, "seed", "SEED", "which random cells; 1 by default"},
         {0, "every", "STEP", "print only every STEP-th cell, and the last"}},
    };
    return support::run_main(usage, argc, argv, run);
}
