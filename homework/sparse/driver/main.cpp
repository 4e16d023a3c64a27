// Hands a matrix to one stage of src/, and prints the result.
#include "explain_sparse.hpp"
#include "problem.hpp"

namespace {

using support::CommandLine;
using support::DeviceBuffer;

template <class T>
DeviceBuffer<T> junk(std::size_t size) {
    DeviceBuffer<T> buffer(size);
    buffer.fill_with_junk();
    return buffer;
}

int runs_allowed(const HostMatrix& matrix) {
    return support::runs_allowed(matrix.values.size() + 32.0 * matrix.rows());
}

template <class Matrix>
std::vector<float> product_of(Matrix a, const std::vector<float>& host_x,
                              void (*multiply)(Matrix, const float*, float*)) {
    const DeviceBuffer<float> x = to_device(host_x);
    DeviceBuffer<float> y = junk<float>(a.rows);
    multiply(a, x.data(), y.data());
    return support::fetch(y);
}

template <auto multiply>
std::vector<float> csr_product(const HostMatrix& matrix, const std::vector<float>& x) {
    return product_of(to_device(matrix).view(), x, multiply);
}

// The driver converts the matrix itself, so that a mistake in convert_to_ell does not spoil the product too.
std::vector<float> ell_product(const HostMatrix& matrix, const std::vector<float>& x) {
    const HostEll ell = to_ell(matrix);
    DeviceBuffer<int> columns = to_device(ell.column_indices);
    DeviceBuffer<float> values = to_device(ell.values);
    return product_of(EllMatrix{matrix.rows(), ell.width, columns.data(), values.data()}, x, multiply_ell);
}

template <auto product>
void run_product(const CommandLine& command_line, const HostMatrix& matrix) {
    const std::vector<float> y = product(matrix, make_x(matrix));
    print_result(command_line, y, y.size());
    if (const int runs = runs_allowed(matrix); runs > 0) {
        const auto multiply = [](const HostMatrix& a, const Values& x) {
            return support::to_values(product(a, {x.begin(), x.end()}));
        };
        explain_product(matrix, support::to_values(y), multiply, runs);
    }
}

void run_convert(const CommandLine& command_line, const HostMatrix& matrix) {
    const int width = ell_width(matrix);
    const DeviceMatrix a = to_device(matrix);
    DeviceBuffer<int> columns = junk<int>(static_cast<std::size_t>(matrix.rows()) * width);
    DeviceBuffer<float> values = junk<float>(columns.size());
    convert_to_ell(a.view(), {matrix.rows(), width, columns.data(), values.data()});
    const HostEll ell{width, support::fetch(columns), support::fetch(values)};
    print_ell(command_line, ell, matrix.rows());
    if (runs_allowed(matrix) > 0) explain_conversion(matrix, ell);
}

void run_search(const CommandLine& command_line, const HostMatrix& matrix) {
    const int source = get_source(command_line, matrix);
    const DeviceBuffer<int> edge_starts = to_device(matrix.row_starts);
    const DeviceBuffer<int> neighbours = to_device(matrix.column_indices);
    DeviceBuffer<int> levels = junk<int>(matrix.rows());
    DeviceBuffer<int> scratch = junk<int>(scratch_size(matrix.rows()));
    const Graph graph{matrix.rows(), matrix.row_starts.back(), edge_starts.data(), neighbours.data()};
    breadth_first_search(graph, source, levels.data(), scratch.data());
    const std::vector<int> result = support::fetch(levels);
    print_result(command_line, result, result.size());
    if (runs_allowed(matrix) > 0) explain_search(matrix, source, support::to_values(result));
}

struct Stage {
    const char* name;
    void (*run)(const CommandLine&, const HostMatrix&);
};

constexpr Stage stages[] = {
    {"threads", run_product<csr_product<multiply_by_threads>>},
    {"warps", run_product<csr_product<multiply_by_warps>>},
    {"convert", run_convert},
    {"ell", run_product<ell_product>},
    {"search", run_search},
};

void run(const CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[0];
    const HostMatrix matrix = get_matrix(command_line);
    support::discard_standard_input();
    stage.run(command_line, matrix);
}

}  // namespace

int main(int argc, char** argv) { return support::run_main(usage(), argc, argv, run); }
