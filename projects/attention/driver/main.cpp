// Hands arrays to one stage of src/attention.cu and prints the result, or lets the transformer write a text.
#include <algorithm>

#include "arrays.hpp"
#include "explain_attention.hpp"
#include "explain_rows.hpp"
#include "options.hpp"
#include "transformer.hpp"

namespace {

struct DeviceArray : support::DeviceBuffer<float> {
    explicit DeviceArray(const std::vector<float>& values) : DeviceBuffer(values.data(), values.size()) {}
    explicit DeviceArray(std::size_t size) : DeviceBuffer(size) { fill_with_junk(); }
};

using Floats = std::vector<float>;
using support::to_values;

void print(const Options& options, const Floats& result, std::size_t cols) {
    const Floats kept = support::sample(result, options.step(), cols);
    if (kept.size() < result.size()) cols = 1;
    support::print_rows(kept.data(), kept.size() / cols, cols);
}

void run_softmax(const Options& options) {
    const int rows = options.rows();
    const int cols = options.cols();
    Inputs inputs(options);
    const Floats in = inputs.matrix("matrix");
    inputs.expect_end();
    DeviceArray matrix(in);
    softmax(matrix.data(), rows, cols);
    const Floats out = support::fetch(matrix);
    print(options, out, cols);
    if (support::runs_allowed(1.0 * rows * cols * cols) > 0) explain_softmax(to_values(in), to_values(out), cols);
}

void run_layer_norm(const Options& options) {
    const int rows = options.rows();
    const int cols = options.cols();
    Inputs inputs(options);
    const Floats in = inputs.matrix("in");
    const Floats gain = inputs.row("gain");
    const Floats bias = inputs.row("bias");
    inputs.expect_end();
    const auto normalized = [&](const Floats& its_gain, const Floats& its_bias) {
        const DeviceArray device_in(in), device_gain(its_gain), device_bias(its_bias);
        DeviceArray out(in.size());
        layer_norm(device_in.data(), device_gain.data(), device_bias.data(), out.data(), rows, cols);
        return support::fetch(out);
    };
    const Floats out = normalized(gain, bias);
    print(options, out, cols);
    if (const int runs = support::runs_allowed(1.0 * rows * cols * cols); runs > 0) {
        const auto normalize = [&](const Values& one, const Values& other) {
            return to_values(normalized({one.begin(), one.end()}, {other.begin(), other.end()}));
        };
        explain_layer_norm(to_values(in), to_values(gain), to_values(bias), to_values(out), normalize, runs);
    }
}

template <bool fused>
Floats attention_of(const Floats& queries, const Floats& keys, const Floats& values, Shape shape) {
    const DeviceArray q(queries), k(keys), v(values);
    DeviceArray out(q.size());
    if (fused) {
        fused_attention(q.data(), k.data(), v.data(), out.data(), shape);
    } else {
        DeviceArray scores(static_cast<std::size_t>(shape.heads) * shape.queries * shape.keys);
        plain_attention(q.data(), k.data(), v.data(), scores.data(), out.data(), shape);
        support::finish_kernels();
    }
    return support::fetch(out);
}

template <bool fused>
void run_attention(const Options& options) {
    const Shape shape = options.shape();
    Inputs inputs(options);
    const Floats q = inputs.queries();
    const Floats k = inputs.keys();
    const Floats v = inputs.values();
    inputs.expect_end();
    const Floats out = attention_of<fused>(q, k, v, shape);
    print(options, out, shape.heads * head_size);
    if (support::runs_allowed(1.0 * q.size() * shape.keys) > 0) {
        const Values queries = to_values(q), keys = to_values(k), values = to_values(v);
        const auto attend = [&](const Values& other) {
            return to_values(attention_of<fused>(q, k, {other.begin(), other.end()}, shape));
        };
        explain_attention({shape, queries.data(), keys.data(), values.data()}, fused, to_values(out), attend);
    }
}

// Draws a token with the given probabilities.
int draw(const std::vector<float>& probabilities, support::Random& random) {
    double left = random.real(0, 1);
    int token = 0;
    for (; token < model::alphabet - 1; ++token) {
        left -= probabilities[token];
        if (left < 0) break;
    }
    return token;
}

void write_text(const Options& options) {
    std::string text = options.prompt();
    const int length = options.integer("length", 0, 100'000, 200);
    const float temperature = options.temperature();
    support::Random random = options.random();
    Transformer transformer(*options.weights(), !options.has("plain"));

    std::fputs(text.c_str(), stdout);
    for (int count = 0; count < length; ++count) {
        const std::vector<float> probabilities = transformer.predict(text, temperature > 0 ? temperature : 1);
        const auto likeliest = std::max_element(probabilities.begin(), probabilities.end()) - probabilities.begin();
        text += model::letter_of(temperature > 0 ? draw(probabilities, random) : static_cast<int>(likeliest));
        std::putchar(text.back());
        std::fflush(stdout);
    }
    std::putchar('\n');
}

struct Stage {
    const char* name;
    void (*run)(const Options&);
};

constexpr Stage stages[] = {{"softmax", run_softmax},
                            {"layer-norm", run_layer_norm},
                            {"plain", run_attention<false>},
                            {"fused", run_attention<true>},
                            {"write", write_text}};

void run(const support::CommandLine& command_line) {
    const auto stage = command_line.option("stage");
    (stage.given() ? stage.one_of(stages).run : write_text)(Options(command_line));
}

}  // namespace

int main(int argc, char** argv) { return support::run_main(usage(), argc, argv, run); }
