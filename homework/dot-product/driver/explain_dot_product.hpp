// Looks for the cause of a wrong dot product, when the grader asks for it. You need not read this file.
#pragma once

#include "terms.hpp"

using support::Values;

// `dot` runs the work on two vectors of `count` elements.
[[gnu::cold]] inline void explain_dot_product(int count, const std::function<double(const Values&, const Values&)>& dot,
                                              int runs) {
    // With constant vectors, the result shows what is done to one pair of elements.
    const Values ones(count, 1);
    Values terms, products, sums, a_squares, b_squares, a_alone, b_alone, whole_products;
    for (const auto& [a, b] : {std::pair{2.0, 5.0}, {3.0, 7.0}, {0.5, 1.5}}) {
        terms.push_back(dot(Values(count, a), Values(count, b)) / count);
        products.push_back(a * b);
        sums.push_back(a + b);
        a_squares.push_back(a * a);
        b_squares.push_back(b * b);
        a_alone.push_back(a);
        b_alone.push_back(b);
        whole_products.push_back(std::trunc(a * b));
    }
    support::Diagnosis diagnosis({"term"}, terms, products, 1e-6);
    diagnosis.consider(sums, "a[i] and b[i] are added, and not multiplied");
    diagnosis.consider(a_squares, "a[i] is multiplied by itself, and not by b[i]");
    diagnosis.consider(b_squares, "b[i] is multiplied by itself, and not by a[i]");
    diagnosis.consider(a_alone, "a[i] is added up without being multiplied by b[i]");
    diagnosis.consider(b_alone, "b[i] is added up without being multiplied by a[i]");
    diagnosis.consider(
        whole_products,
        "a product or a sum is kept in a variable or an array of an integer type, which drops its fraction");
    if (!diagnosis.wrong().empty() && diagnosis.name_formula()) return;

    if (!support::explain_terms({"the sum", {"a"}, ones, [&](const Values& a) { return dot(a, ones); }}, runs))
        support::explain_terms({"the sum", {"b"}, ones, [&](const Values& b) { return dot(ones, b); }}, runs);
}
