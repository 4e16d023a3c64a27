// The ways in which the driver calls the code in src/. Each prints its result.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "multiply.hpp"

struct Problem {
    Shape shape;
    std::vector<double> a;
    std::vector<double> b;
    char delimiter;
    std::size_t step;  // print prints only every step-th cell

    void print(const double* cells, int rows, int cols) const;

    // Looks for the cause of wrong cells, if the grader asks for it. `multiply` runs the same code on another problem.
    void explain(const std::vector<double>& cells,
                 const std::function<std::vector<double>(const Problem&)>& multiply) const;
};

void run_matrix(const Problem& problem);
void run_cpu(const Problem& problem);
void run_cells(const Problem& problem);
void run_transfers(const Problem& problem);
void run_tiles(const Problem& problem);
void run_timed(const Problem& problem);
void run_registers(const Problem& problem);
