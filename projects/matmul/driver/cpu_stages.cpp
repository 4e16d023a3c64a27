// The stages that use the class of src/matrix.hpp. They are apart so that an edit to it rebuilds little.
#include <malloc.h>

#include <algorithm>

#include "failure.hpp"
#include "matrix.hpp"
#include "stages.hpp"

namespace {

// Fresh memory is often zero, which would hide a matrix that nobody cleared.
void fill_new_memory_with_junk() { mallopt(M_PERTURB, 0x80); }

void expect_shape(const Matrix& matrix, int rows, int cols, const char* name) {
    const int its_rows = matrix.rows();
    const int its_cols = matrix.cols();
    if (its_rows != rows || its_cols != cols) {
        support::fail("%s should be %dx%d, but its rows() and cols() say %dx%d", name, rows, cols, its_rows, its_cols);
    }
}

Matrix make_matrix(const std::vector<double>& cells, int rows, int cols) {
    Matrix matrix(rows, cols);
    expect_shape(matrix, rows, cols, "a new Matrix");
    std::copy(cells.begin(), cells.end(), matrix.data());
    return matrix;
}

std::vector<double> product_on_cpu(const Problem& problem) {
    const auto [m, k, n] = problem.shape;
    const Matrix c = multiply_on_cpu(make_matrix(problem.a, m, k), make_matrix(problem.b, k, n));
    expect_shape(c, m, n, "the product");
    return {c.data(), c.data() + static_cast<std::ptrdiff_t>(m) * n};
}

}  // namespace

// Prints A and B back. A goes in by (row, col) and out by data(), B the other way, so both must be row-major.
void run_matrix(const Problem& problem) {
    fill_new_memory_with_junk();
    const auto [m, k, n] = problem.shape;

    Matrix a(m, k);
    expect_shape(a, m, k, "a new Matrix");
    for (int row = 0; row < m; ++row) {
        for (int col = 0; col < k; ++col) a(row, col) += problem.a[row * k + col];  // += relies on the zeros
    }
    const Matrix copy = a;
    a(0, 0) = -1;  // must not reach the copy
    problem.print(copy.data(), m, k);

    const Matrix b = make_matrix(problem.b, k, n);
    std::vector<double> cells(problem.b.size());
    for (int row = 0; row < k; ++row) {
        for (int col = 0; col < n; ++col) cells[row * n + col] = b(row, col);
    }
    problem.print(cells.data(), k, n);
}

void run_cpu(const Problem& problem) {
    fill_new_memory_with_junk();
    const std::vector<double> cells = product_on_cpu(problem);
    problem.print(cells.data(), problem.shape.m, problem.shape.n);
    problem.explain(cells, product_on_cpu);
}
