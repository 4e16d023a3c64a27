// The stages of src/multiply_gpu.cu. They use plain arrays, so they work before Matrix does.
#include <cmath>
#include <cstring>

#include "device_buffer.hpp"
#include "stages.hpp"

namespace {

template <class Multiply>
std::vector<double> product_on_device(const Problem& problem, Multiply multiply) {
    const Shape shape = problem.shape;
    const support::DeviceBuffer<double> a(problem.a.data(), problem.a.size());
    const support::DeviceBuffer<double> b(problem.b.data(), problem.b.size());
    support::DeviceBuffer<double> c(shape.m * shape.n);
    c.fill_with_junk();

    multiply(a.data(), b.data(), c.data(), shape);
    support::finish_kernels();

    std::vector<double> cells(c.size());
    c.copy_to(cells.data());
    return cells;
}

template <class Multiply>
void run_on_device(const Problem& problem, Multiply multiply) {
    const std::vector<double> cells = product_on_device(problem, multiply);
    problem.print(cells.data(), problem.shape.m, problem.shape.n);
    problem.explain(cells, [&](const Problem& other) { return product_on_device(other, multiply); });
}

}  // namespace

void run_cells(const Problem& problem) { run_on_device(problem, multiply_by_cells); }

void run_transfers(const Problem& problem) {
    const Shape shape = problem.shape;
    std::vector<double> c(shape.m * shape.n);
    std::memset(c.data(), 0x7f, c.size() * sizeof(double));  // the same junk as in device memory
    support::note_junk();
    multiply_from_host(problem.a.data(), problem.b.data(), c.data(), shape);
    support::finish_kernels();
    problem.print(c.data(), shape.m, shape.n);
}

void run_tiles(const Problem& problem) { run_on_device(problem, multiply_by_tiles); }

void run_timed(const Problem& problem) {
    run_on_device(problem, [](const double* a, const double* b, double* c, Shape shape) {
        const float milliseconds = time_multiply_by_tiles(a, b, c, shape);
        if (!std::isfinite(milliseconds) || milliseconds < 0) support::fail("%g ms is not a time", milliseconds);
        std::fprintf(stderr, "the kernel took %g ms\n", milliseconds);
    });
}

// A weak definition is used only if there is no other. So work that leaves out this extra stage still links.
[[gnu::weak]] void multiply_by_register_tiles(const double* a, const double* b, double* c, Shape shape) {
    support::todo("add multiply_by_register_tiles to src/multiply_gpu.cu", a, b, c, shape);
}

void run_registers(const Problem& problem) { run_on_device(problem, multiply_by_register_tiles); }
