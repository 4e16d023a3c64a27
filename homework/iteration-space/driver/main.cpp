// Reads a matrix, or two, hands it to one stage of src/loops.cu, and prints the result.
#include <vector>

#include "explain_loops.hpp"
#include "loops.hpp"
#include "tables.hpp"

namespace {

using Cells = support::DeviceBuffer<int>;

std::vector<int> run_sum(const support::Table& table) {
    const std::size_t count = table.cells.size() / 2;
    const Cells a(table.cells.data(), count);
    const Cells b(table.cells.data() + count, count);
    Cells c(count);
    c.fill_with_junk();
    add_matrices(a.data(), b.data(), c.data(), table.rows, table.cols);
    std::vector<int> result = support::fetch(c);
    if (support::runs_allowed(count) > 0) {
        const auto middle = table.cells.begin() + std::ssize(result);
        explain_sum({table.cells.begin(), middle}, {middle, table.cells.end()}, support::to_values(result), table.cols);
    }
    return result;
}

// The stage subtracts the cell that is `up` rows above, in the column to the left.
template <auto stage, int up>
std::vector<int> run_in_place(const support::Table& table) {
    Cells s(table.cells.data(), table.cells.size());
    stage(s.data(), table.rows, table.cols);
    std::vector<int> result = support::fetch(s);
    if (support::runs_allowed(result.size()) > 0)
        explain_loop_nest({table.rows, table.cols, up}, support::to_values(table.cells), support::to_values(result));
    return result;
}

struct Stage {
    const char* name;
    int matrices;
    std::vector<int> (*run)(const support::Table&);
};

constexpr Stage stages[] = {
    {"sum", 2, run_sum},
    {"rows", 1, run_in_place<subtract_along_rows, 0>},
    {"diagonals", 1, run_in_place<subtract_along_diagonals, 1>},
};

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[2];
    const support::Table table =
        support::get_table(command_line, {-max_value, max_value, max_side * max_side, max_side, stage.matrices});
    support::discard_standard_input();
    support::print_table(command_line, stage.run(table), table.rows);
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "iteration-space",
        "[--stage STAGE] [--rows ROWS] [--random COUNT [--seed SEED]]",
        "Runs a loop nest on the matrix of integers on standard input. The sum reads a, and then b.",
        support::with_table_options({{0, "stage", "STAGE", "sum, rows or diagonals (the default)"}}),
    };
    return support::run_main(usage, argc, argv, run);
}
