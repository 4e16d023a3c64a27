// Hands two matrices to one stage of src/product.cu, or compares the accuracy of several ways to multiply them.
#include <cmath>

#include "explain_product.hpp"
#include "problem.hpp"

extern bool given_multiply_is_allowed;

namespace {

// Converts the inputs to Element, and copies them to the device.
template <class Element>
std::vector<float> on_gpu(const Problem& problem, void (*function)(const Element*, const Element*, float*, Shape)) {
    const auto converted = [](const std::vector<float>& cells) {
        return std::vector<Element>(cells.begin(), cells.end());
    };
    const support::DeviceBuffer<Element> a(converted(problem.a).data(), problem.a.size());
    const support::DeviceBuffer<Element> b(converted(problem.b).data(), problem.b.size());
    support::DeviceBuffer<float> c(problem.shape.m * problem.shape.n);
    c.fill_with_junk();
    function(a.data(), b.data(), c.data(), problem.shape);
    return support::fetch(c);
}

// The product on the CPU. The result of each multiply-add passes through `round`.
template <class Round>
std::vector<double> multiply_on_cpu(const std::vector<float>& a, const std::vector<float>& b, Shape shape,
                                    Round round) {
    std::vector<double> c(shape.m * shape.n);
    for (int row = 0; row < shape.m; ++row) {
        double* const sums = &c[row * shape.n];
        for (int i = 0; i < shape.k; ++i) {
            const double factor = a[row * shape.k + i];
            for (int col = 0; col < shape.n; ++col) sums[col] = round(sums[col] + factor * b[i * shape.n + col]);
        }
    }
    return c;
}

float round_to_half(double value) { return __half2float(__float2half(static_cast<float>(value))); }

std::vector<float> rounded_to_halves(std::vector<float> cells) {
    for (float& cell : cells) cell = round_to_half(cell);
    return cells;
}

void print_errors(const Problem& problem) {
    const std::vector<double> exact =
        multiply_on_cpu(problem.a, problem.b, problem.shape, [](double sum) { return sum; });
    const auto print_error = [&](const char* method, const auto& result) {
        double error = 0;
        double size = 0;
        for (std::size_t i = 0; i < exact.size(); ++i) {
            error += std::pow(result[i] - exact[i], 2);
            size += std::pow(exact[i], 2);
        }
        std::printf("%-46s%.1e\n", method, std::sqrt(error / size));
    };
    std::printf("%-46s%s\n", "method", "relative error");
    print_error("float inputs, float sums (CPU)",
                multiply_on_cpu(problem.a, problem.b, problem.shape, [](double sum) { return float(sum); }));
    print_error(
        "half inputs, half sums (CPU)",
        multiply_on_cpu(rounded_to_halves(problem.a), rounded_to_halves(problem.b), problem.shape, round_to_half));
    print_error("half inputs, float sums (tensor cores)", on_gpu(problem, given_multiply));
    print_error("two halves each, float sums (your stage 3)", on_gpu(problem, multiply_floats));
}

void first_stage(const half* a, const half* b, float* c, Shape shape) { multiply_tile(a, b, c, shape.k); }

std::vector<float> product_of(const Problem& problem) {
    if (problem.stage == "split") return on_gpu(problem, multiply_floats);
    return on_gpu(problem, problem.stage == "tile" ? first_stage : multiply);
}

// Finds out how often each product of a high or low part of A and a part of B is in the result.
[[gnu::cold]] bool explain_parts(const Problem& problem, const support::Values& c) {
    const int m = problem.shape.m;
    const int n = problem.shape.n;
    const auto product = [&](const std::vector<float>& a, const std::vector<float>& b) {
        return multiply_on_cpu(a, b, problem.shape, [](double sum) { return sum; });
    };
    const support::Values right = product(problem.a, problem.b);
    const support::Values highs = product(rounded_to_halves(problem.a), rounded_to_halves(problem.b));
    const support::Values with_low_b = product(rounded_to_halves(problem.a), problem.b);
    const support::Values with_low_a = product(problem.a, rounded_to_halves(problem.b));
    support::Diagnosis diagnosis({"C", n}, c, right, 2e-5);
    for (int high = 0; high <= 3; ++high) {
        for (int low_b = -1; low_b <= 2; ++low_b) {
            for (int low_a = -1; low_a <= 2; ++low_a) {
                support::Values other(m * n);
                for (int i = 0; i < m * n; ++i)
                    other[i] =
                        high * highs[i] + low_b * (with_low_b[i] - highs[i]) + low_a * (with_low_a[i] - highs[i]);
                const char* const why =
                    std::min(low_a, low_b) < 0 ? "A low part is the value minus its high part, and its product is added"
                    : high > 1  ? "Check that the high part is subtracted to make the low part, and which parts each "
                                  "product takes"
                    : high == 0 ? "Check that no product overwrites an earlier one"
                    : low_a + low_b == 0 ? "Check that both are added, and that a low part is computed in floats, as "
                                           "the value minus its rounded half"
                                         : "Check which parts each product takes, and that each is added";
                diagnosis.consider(other, support::text("C = %d (high A)(high B) %+d (high A)(low B) %+d (low A)(high "
                                                        "B). Each of the three must count once. %s",
                                                        high, low_b, low_a, why));
            }
        }
    }
    return diagnosis.name_formula();
}

[[gnu::cold]] void explain(const Problem& problem, const support::Values& c) {
    if (problem.stage == "split" && explain_parts(problem, c)) return;
    const auto [m, k, n] = problem.shape;
    const auto multiply_again = [&](const support::Product& other) {
        return support::to_values(product_of({problem.stage,
                                              {other.m, other.k, other.n},
                                              {other.a.begin(), other.a.end()},
                                              {other.b.begin(), other.b.end()}}));
    };
    support::explain_product({m, k, n, support::to_values(problem.a), support::to_values(problem.b)}, c,
                             multiply_again);
}

void run(const support::CommandLine& command_line) {
    const Problem problem = read_problem(command_line);
    if (problem.stage == "errors") return print_errors(problem);
    given_multiply_is_allowed = problem.stage == "split";
    support::note_input("A", problem.a.data(), problem.a.size(), 1, problem.shape.k);
    support::note_input("B", problem.b.data(), problem.b.size(), 1, problem.shape.n);
    const std::vector<float> c = product_of(problem);
    support::print_table(command_line, c, problem.shape.m);
    if (support::runs_allowed(1.0 * c.size() * problem.shape.k) > 0) explain(problem, support::to_values(c));
}

}  // namespace

int main(int argc, char** argv) { return support::run_main(usage, argc, argv, run); }
