// Looks for the formula that gives a wrong result, when the grader asks for it. You need not read this file.
#pragma once

#include <functional>

#include "explain.hpp"

// Formulas that make each element of a result from the inputs at its own index.
class Formulas {
public:
    using Formula = std::function<double(std::size_t index)>;

    Formulas(const char* name, const support::Values& result, const Formula& right)
        : size_(result.size()), diagnosis_({name}, result, values_of(right), 1e-6) {}

    void consider(const char* mistake, const Formula& formula) { diagnosis_.consider(values_of(formula), mistake); }
    void name_the_one_that_fits() const { diagnosis_.name_formula(); }

private:
    support::Values values_of(const Formula& formula) const {
        support::Values values(size_);
        for (std::size_t index = 0; index < size_; ++index) values[index] = formula(index);
        return values;
    }

    std::size_t size_;
    support::Diagnosis diagnosis_;
};

[[gnu::cold]] inline void explain_fade(const std::vector<int>& pixels, int level, const support::Values& result) {
    const auto fade = [&](int pixel) { return std::min(pixel * level / 128, 255); };
    Formulas formulas("pixels", result, [&](auto i) { return fade(pixels[i]); });
    const auto consider = [&](const char* mistake, const std::function<int(int)>& formula) {
        formulas.consider(mistake, [&](auto i) { return formula(pixels[i]) & 255; });
    };
    consider("a result over 255 wraps around in its byte. Limit it to 255 first, or narrow it with saturation",
             [&](int p) { return p * level / 128; });
    consider("level / 128 is computed first, which drops its fraction. Multiply before you divide",
             [&](int p) { return std::min(p * (level / 128), 255); });
    consider("the pixel is divided by 128 first, which drops its fraction. Multiply before you divide",
             [&](int p) { return std::min(p / 128 * level, 255); });
    consider("the product is divided by 256, and not by 128, which is a shift by 7",
             [&](int p) { return p * level / 256; });
    consider("the product is divided by 255, and not by 128", [&](int p) { return std::min(p * level / 255, 255); });
    consider("the product is divided by 64, and not by 128, which is a shift by 7",
             [&](int p) { return std::min(p * level / 64, 255); });
    consider("the product is never divided by 128", [&](int p) { return std::min(p * level, 255); });
    consider("the product is cut to one byte before it is divided. It needs 16 bits",
             [&](int p) { return (p * level & 255) / 128; });
    consider("the result is rounded to the nearest. It must be rounded down",
             [&](int p) { return std::min((p * level + 64) / 128, 255); });
    consider("max is used in place of min", [&](int p) { return std::max(p * level / 128, 255); });
    consider("the result is limited to 256, which a byte cannot hold",
             [&](int p) { return std::min(p * level / 128, 256); });
    consider("the result is narrowed with signed saturation, which stops at 127",
             [&](int p) { return std::min(fade(p), 127); });
    consider("the 16-bit product is shifted as a signed number. Use the logical shift",
             [&](int p) { return p * level < 32768 ? fade(p) : 0; });
    consider("the pixel is read as a signed byte",
             [&](int p) { return std::min(static_cast<signed char>(p) * level / 128, 255); });
    consider("a pixel is faded twice. Two threads or two iterations reach it: check each bound and each step",
             [&](int p) { return fade(fade(p)); });
    const auto if_from = [&](const char* mistake, const std::function<std::size_t(std::size_t)>& source) {
        formulas.consider(mistake, [&](auto i) { return fade(pixels[i < pixels.size() / 16 * 16 ? source(i) : i]); });
    };
    if_from("the low and the high half of each vector change places", [](std::size_t i) { return i ^ 8; });
    if_from("the low half of each vector is used for both halves", [](std::size_t i) { return i & ~std::size_t{8}; });
    if_from("the high half of each vector is used for both halves", [](std::size_t i) { return i | 8; });
    formulas.name_the_one_that_fits();
}

[[gnu::cold]] inline void explain_saxpy(double a, const float* x, const float* y, const support::Values& result) {
    Formulas formulas("y", result, [&](auto i) { return a * x[i] + y[i]; });
    formulas.consider("the old y[i] is not added", [&](auto i) { return a * x[i]; });
    formulas.consider("the old y[i] is added twice, as with += in place of =",
                      [&](auto i) { return a * x[i] + 2 * y[i]; });
    formulas.consider("x[i] is not multiplied by a", [&](auto i) { return x[i] + y[i]; });
    formulas.consider("a multiplies y[i], and not x[i]", [&](auto i) { return x[i] + a * y[i]; });
    formulas.consider("a multiplies the sum of x[i] and y[i]", [&](auto i) { return a * (x[i] + y[i]); });
    formulas.consider("a passes through an integer type", [&](auto i) { return std::trunc(a) * x[i] + y[i]; });
    formulas.name_the_one_that_fits();
}

[[gnu::cold]] inline void explain_cube(const std::vector<int>& values, const support::Values& result) {
    Formulas formulas("values", result, [&](auto i) { return std::pow(values[i], 3); });
    formulas.consider("each value is squared, and not cubed", [&](auto i) { return std::pow(values[i], 2); });
    formulas.consider("each value is raised to the fourth power, and not to the third",
                      [&](auto i) { return std::pow(values[i], 4); });
    formulas.consider("each value is multiplied by 3, and not cubed", [&](auto i) { return 3 * values[i]; });
    formulas.consider("^ is used for the power. In C++, it is the exclusive or", [&](auto i) { return values[i] ^ 3; });
    formulas.name_the_one_that_fits();
}
