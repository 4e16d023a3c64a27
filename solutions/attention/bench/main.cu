// Times the ladder, in half precision. At the sizes that the project allows, it also times the textbook's fused
// attention and the work in src/, on the same numbers as floats. with_pytorch.py adds the peers.
#include "attention.hpp"
#include "benchmark.cuh"
#include "data.cuh"
#include "tuned/step2_async_copies.cuh"
#ifndef BENCHMARK_ON_SOFTGPU
#include "tuned/step11_kernel_selection.cuh"
#endif

// In a namespace, because the work in src/ defines the same functions. With the global Shape, a call would find both.
namespace textbook {
struct Shape : ::Shape {};
#include "textbook/attention.cu"  // NOLINT(bugprone-suspicious-include)
}  // namespace textbook

namespace {

// A name is the tokens, and then texts x heads x head size. The scores of the sharp ones are four times as far apart.
constexpr bench::Size sizes[] = {
    {"128 1x12x64", 1, 12, 64, 128},
    {"128 8x12x64", 8, 12, 64, 128},
    {"128 1x32x128 causal", 1, 32, 128, 128, true},
    {"50 16x12x64", 16, 12, 64, 50},
    {"197 8x12x64", 8, 12, 64, 197},
    {"256 1x12x64 causal", 1, 12, 64, 256, true},
    {"256 8x32x128 causal", 8, 32, 128, 256, true},
    {"333 3x5x128 causal", 3, 5, 128, 333, true},
    {"384 4x16x64 sharp", 4, 16, 64, 384, false, 4},
    {"512 1x12x64 causal", 1, 12, 64, 512, true},
    {"512 1x32x128 causal", 1, 32, 128, 512, true},
    {"512 8x12x64", 8, 12, 64, 512},
    {"512 32x16x64 causal", 32, 16, 64, 512, true},
    {"1024 4x12x64 causal", 4, 12, 64, 1024, true},
    {"1500 2x20x64", 2, 20, 64, 1500},
    {"4096 2x16x64", 2, 16, 64, 4096},
    {"4096 2x16x64 causal", 2, 16, 64, 4096, true},
    {"4096 2x16x128", 2, 16, 128, 4096},
    {"4096 2x16x128 causal", 2, 16, 128, 4096, true},
    // No kernel or limit was chosen with these.
    {"77 2x8x64 causal untuned", 2, 8, 64, 77, true},
    {"160 5x10x128 untuned", 5, 10, 128, 160},
    {"257 6x16x64 untuned", 6, 16, 64, 257},
    {"448 3x20x64 causal sharp untuned", 3, 20, 64, 448, true, 4},
    {"3000 1x25x64 sharp untuned", 1, 25, 64, 3000, false, 4},
    {"4001 1x24x128 sharp untuned", 1, 24, 128, 4001, false, 4},
};

// Starts one of PyTorch's kernels, and returns the address of its output.
using Peer = const __half* (*)(int backend, tuned::Problem);
constexpr const char* backends[] = {"PyTorch cuDNN", "PyTorch flash", "PyTorch efficient"};

void time_size(const bench::Size& size, Peer peer) {
    bench::Data data(size);
    const tuned::Problem problem = data.problem();
    const bool suits_project = size.texts == 1 && size.head_size == head_size && size.keys <= max_cols;
    const std::size_t floats = suits_project ? std::size_t{1} * size.keys * problem.pitch() : 0;
    support::DeviceBuffer<float> q(floats), k(floats), v(floats), out(floats);
    const __half* halves = nullptr;  // the last contestant's output, unless that is `out`

    const support::Job job{
        .size = size.name,
        .new_input =
            [&](support::Random& random) {
                data.make_input(random);
                for (const auto& [from, to] : {std::pair(problem.q, &q), {problem.k, &k}, {problem.v, &v}}) {
                    bench::widen<<<floats / 256 + 1, 256>>>(from, to->data(), floats);
                }
            },
        .spoil_output =
            [&] {
                data.spoil_output();
                out.fill_with_junk();
                halves = nullptr;
            },
        .output_is_right = [&] { return halves != nullptr ? data.is_right(halves) : data.is_right(out.data()); },
        .flops = data.flops(),
        .seconds_each = 0.02,
        .device_only = true,
    };

    std::vector<support::Contestant> contestants;
    const auto add_step = [&](const char* name, void (*attend)(const tuned::Problem&)) {
        contestants.push_back({name, "step", [&, attend] {
                                   attend(problem);
                                   halves = problem.out;
                               }});
    };
    const Shape shape{size.heads, size.queries, size.keys, size.causal};
    if (suits_project) {
        contestants.push_back({"textbook", "step",
                               [&] { textbook::fused_attention(q.data(), k.data(), v.data(), out.data(), {shape}); }});
    }
    add_step("1 tensor cores", tuned::attend_on_tensor_cores);
    add_step("2 async copies", tuned::attend_with_async_copies);
#ifndef BENCHMARK_ON_SOFTGPU
    if (support::ptx::has_wgmma()) {
        add_step("3 wgmma", tuned::attend_with_wgmma);
        add_step("4 specialization", tuned::attend_with_specialized_warps);
        add_step("5 ping-pong", tuned::attend_in_turns);
        add_step("6 persistent", tuned::attend_persistently);
        add_step("7 rescaling", tuned::attend_with_conditional_rescaling);
        add_step("8 unified maximum", tuned::attend_with_unified_maximum);
        add_step("9 split keys", tuned::attend_with_split_keys);
        add_step("10 sliced keys", tuned::attend_with_sliced_keys);
        add_step("11 selection", tuned::attend);
    }
#endif
    if (suits_project) {
        contestants.push_back(
            {"fused_attention", "work", [&] { fused_attention(q.data(), k.data(), v.data(), out.data(), shape); }});
    }
    for (int backend = 0; peer != nullptr && backend < std::ssize(backends); ++backend) {
        contestants.push_back({backends[backend], "peer", [&, backend] { halves = peer(backend, problem); }});
    }
    if (!support::on_softgpu) {
        for (const support::Contestant& each : contestants) each.run();  // loads the kernels; cuDNN compiles its own
    }
    support::run_benchmark(job, contestants);
}

}  // namespace

extern "C" int main_with_peers(int argc, char** argv, Peer peer) {
    return support::benchmark_main(argc, argv, sizes, [&](const bench::Size& size) { time_size(size, peer); });
}

int main(int argc, char** argv) { return main_with_peers(argc, argv, nullptr); }
