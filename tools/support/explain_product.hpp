// Explains a wrong matrix product C = A B, where A is m x k, B is k x n, and all three are row-major.
#pragma once

#include "terms.hpp"

namespace support {

struct Product {
    int m, k, n;
    Values a, b;
};

// Element [row][col] of a matrix is at row * row_step + col * col_step.
struct Steps {
    int row_step;
    int col_step = 1;
};

// What has been read or written outside a matrix is not a number.
template <class Term>
[[gnu::cold]] Values product_with(const Product& product, Steps of_a, Steps of_b, Steps of_c, Term term) {
    const auto at = [](const Values& matrix, Steps steps, int row, int col) {
        const int index = row * steps.row_step + col * steps.col_step;
        return index < std::ssize(matrix) ? matrix[index] : NAN;
    };
    Values c(product.m * product.n, NAN);
    for (int row = 0; row < product.m; ++row) {
        for (int col = 0; col < product.n; ++col) {
            double sum = 0;
            for (int i = 0; i < product.k; ++i) sum += term(at(product.a, of_a, row, i), at(product.b, of_b, i, col));
            if (const int index = row * of_c.row_step + col * of_c.col_step; index < std::ssize(c)) c[index] = sum;
        }
    }
    return c;
}

inline Values right_product(const Product& product) {
    return product_with(product, {product.k}, {product.n}, {product.n}, std::multiplies{});
}

[[gnu::cold]] inline void consider_wrong_products(const Product& product, Diagnosis& diagnosis) {
    const int m = product.m, k = product.k, n = product.n;
    const char* const names[] = {"A", "B", "C"};
    const int heights[] = {m, k, m};
    const int widths[] = {k, n, n};
    for (int matrix = 0; matrix < 3; ++matrix) {
        const auto with = [&](Steps changed) {
            Steps steps[] = {{k}, {n}, {n}};
            steps[matrix] = changed;
            return product_with(product, steps[0], steps[1], steps[2], std::multiplies{});
        };
        const char* const verb = matrix == 2 ? "written" : "read";
        diagnosis.consider(with({1, heights[matrix]}),
                           text("%s is %s column by column (column-major, or with its row and column swapped). It is "
                                "stored row by row",
                                names[matrix], verb));
        for (const int length : {m, k, n, 16}) {
            diagnosis.consider(with({length}),
                               text("%s is %s with a row length (leading dimension) of %d. Its rows have "
                                    "%d elements",
                                    names[matrix], verb, length, widths[matrix]));
        }
    }
    diagnosis.consider(product_with(product, {k}, {n}, {n}, std::plus{}), "the elements are added, and not multiplied");
    if (m == k && k == n) diagnosis.consider(right_product({m, k, n, product.b, product.a}), "A and B are swapped");
}

// Runs the work on another product, and returns C.
using Multiply = std::function<Values(const Product&)>;

// Finds the first element of A that meets a wrong element of B on its way into this element of C.
[[gnu::cold]] inline void explain_pairs(Product product, int cell, const Multiply& multiply, int runs) {
    const int k = product.k, n = product.n, row = cell / n, col = cell % n;
    for (int i = 0; i < std::min(k, runs); ++i) {
        std::fill(product.a.begin(), product.a.end(), 0);
        product.a[row * k + i] = 1;
        for (int index = 0; index < k * n; ++index) product.b[index] = 1 + index % 2039;  // exact as a half
        if (multiply(product)[cell] == product.b[i * n + col]) continue;

        const ArrayName b{"B", n};
        WeightedSum sum{"", b, Values(k * n), [&](const Values& values) {
                            product.b = values;
                            return multiply(product)[cell];
                        }};
        sum.weights[i * n + col] = 1;
        const Values found = WeightFinder(sum, runs).find();
        const int other = static_cast<int>(std::find(found.begin(), found.end(), 1) - found.begin());
        if (other == std::ssize(found) || other == i * n + col) return;
        say_seen(
            text("The driver ran your code on other inputs. For C[%d][%d], A[%d][%d] is multiplied by %s in place "
                 "of B[%d][%d].",
                 row, col, row, i, b.element(other).c_str(), i, col));
        if (i >= 4) {
            say_guess(
                text("The first %d terms are right, so the index into B moves wrongly from one tile or step to the "
                     "next. To move down by %d rows is to move by %d times the row length.",
                     i, i, i));
        } else {
            say_guess(
                "The index into B, or into its tile, is wrong. Its row must be the index of the sum, and its "
                "column must be that of the element of C.");
        }
        return;
    }
}

// The weights of A in one element of C, when B is all ones.
[[gnu::cold]] inline WeightedSum terms_of_a(int m, int k, int n, int cell, const Multiply& multiply) {
    WeightedSum sum{ArrayName{"C", n}.element(cell), {"A", k}, Values(m * k), [=](const Values& a) {
                        return multiply({m, k, n, a, Values(k * n, 1)})[cell];
                    }};
    std::fill_n(sum.weights.begin() + cell / n * k, k, 1);
    return sum;
}

// Says which elements of A and B go into one wrong element of C.
[[gnu::cold]] inline void explain_cell(const Product& product, int cell, const Multiply& multiply, int runs) {
    const int m = product.m, k = product.k, n = product.n;
    WeightedSum of_a = terms_of_a(m, k, n, cell, multiply);
    // If terms are left out, a longer sum shows the pattern better: first one that ends in a partial tile, if this one
    // does.
    const auto terms_in = [](const WeightedSum& sum) { return sum.run(Values(sum.weights.size(), 1)); };
    for (const int longer : {k % 16 == 0 ? 128 : 131, 128}) {
        if (k >= 128 || runs_allowed(1.0 * m * longer * n) < 20 || !(terms_in(of_a) < k)) break;
        WeightedSum other = terms_of_a(m, longer, n, cell, multiply);
        if (const double terms = terms_in(other); !(terms > 0 && terms < longer)) continue;
        other.name += text(", if k is %d", longer);
        if (explain_terms(other, runs)) return;
    }
    if (explain_terms(of_a, runs)) return;

    WeightedSum of_b{ArrayName{"C", n}.element(cell), {"B", n}, Values(k * n), [&](const Values& b) {
                         return multiply({m, k, n, Values(m * k, 1), b})[cell];
                     }};
    for (int i = 0; i < k; ++i) of_b.weights[i * n + cell % n] = 1;
    const TermsReport report = describe_terms(of_b, runs);
    if (report.cause.empty()) return explain_pairs(product, cell, multiply, runs);
    say(report);
}

// `c` is the work's result. Call this only if runs_allowed(m * k * n) is not 0.
[[gnu::cold]] inline void explain_product(const Product& product, const Values& c, const Multiply& multiply) {
    Diagnosis diagnosis({"C", product.n}, c, right_product(product), 1e-4);
    if (diagnosis.wrong().empty()) return;
    consider_wrong_products(product, diagnosis);
    if (diagnosis.name_formula() || diagnosis.name_misplaced_values()) return;
    explain_cell(product, diagnosis.wrong().front(), multiply, runs_allowed(1.0 * product.m * product.k * product.n));
}

}  // namespace support
