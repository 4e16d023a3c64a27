// Times the ladder and the work in src/ beside cuBLAS.
#ifndef BENCHMARK_ON_SOFTGPU
#include "bench/cublas.cuh"
#endif

#include <mma.h>

#include "given_multiply.cu"  // NOLINT(bugprone-suspicious-include)
#include "timed_product.cuh"
#include "tuned/step10_one_launch.cuh"

// In a namespace, because the work in src/ defines the same functions. With the global Shape, a call would find both.
namespace textbook {
struct Shape : ::Shape {};
#include "textbook/product.cu"  // NOLINT(bugprone-suspicious-include)
}  // namespace textbook

namespace {

constexpr Size sizes[] = {
    {"128", {128, 128, 128}},           {"255", {255, 255, 255}},
    {"256", {256, 256, 256}},           {"333", {333, 333, 333}},
    {"512", {512, 512, 512}},           {"600", {600, 600, 600}},
    {"700", {700, 700, 700}},           {"920", {920, 920, 920}},
    {"1000", {1000, 1000, 1000}},       {"1024", {1024, 1024, 1024}},
    {"1200", {1200, 1200, 1200}},       {"1448", {1448, 1448, 1448}},
    {"1536", {1536, 1536, 1536}},       {"1999", {1999, 1999, 1999}},
    {"2048", {2048, 2048, 2048}},       {"2560", {2560, 2560, 2560}},
    {"3000", {3000, 3000, 3000}},       {"3600", {3600, 3600, 3600}},
    {"4096", {4096, 4096, 4096}},       {"4097", {4097, 4097, 4097}},
    {"5000", {5000, 5000, 5000}},       {"8192", {8192, 8192, 8192}},
    {"16x4096x4096", {16, 4096, 4096}}, {"256x16384x256", {256, 16384, 256}},
    {"197x768x3072", {197, 768, 3072}}, {"512x768x50257", {512, 768, 50257}},
    {"320x6000x200", {320, 6000, 200}}, {"2000x1280x640", {2000, 1280, 640}},
};

std::vector<support::Contestant> steps_for(TimedProduct& timed) {
    const auto step = [&](const char* name, auto multiply) {
        return timed.contestant(name, "step", [=](const half* a, const half* b, float* c, Shape shape) {
            multiply(tuned::product_of(a, b, c, shape));
        });
    };
    const auto padded_step = [&](const char* name, auto multiply) {
        return step(name, [=](const tuned::Product& product) { multiply(tuned::padded(product)); });
    };
    std::vector<support::Contestant> steps{
        timed.contestant(
            "textbook", "step",
            [](const half* a, const half* b, float* c, Shape shape) { textbook::multiply(a, b, c, {shape}); }),
        step("1 mma", tuned::multiply_with_mma<>),
        step("2 pipeline", tuned::multiply_in_pipeline<>),
        padded_step("3 padding", tuned::multiply_in_pipeline<>),
    };
    if (support::ptx::has_wgmma()) {
        steps.push_back(padded_step("4 wgmma", tuned::multiply_with_wgmma<>));
        steps.push_back(padded_step("5 persistent", tuned::multiply_persistently<>));
        steps.push_back(padded_step("6 epilogue", tuned::multiply_with_overlap<>));
        steps.push_back(padded_step("7 tile size", tuned::multiply_with_best_tiles));
        steps.push_back(padded_step("8 one wave", tuned::multiply_with_best_kernel));
        steps.push_back(padded_step("9 split-K", tuned::multiply_with_split_k));
    }
    steps.push_back(step("10 one launch", tuned::multiply_by_shape));
    return steps;
}

void time_size(const Size& size) {
    TimedProduct timed{size};
    std::vector<support::Contestant> finalists{timed.contestant("multiply", "work", multiply)};
#ifdef BENCHMARK_ON_SOFTGPU
    finalists.push_back({"cuBLAS", "peer", nullptr});
#else
    support::Random random(1);
    timed.fill_inputs(random);
    Cublas cublas(timed.a.data(), timed.b.data(), timed.c.data(), size.shape);
    cublas.find_best_algorithm();
    finalists.push_back({"cuBLAS", "peer", [&] { cublas.multiply(); }});
    finalists.push_back({"cuBLASLt", "peer", [&] { cublas.multiply_with_best_algorithm(); }});
#endif
    std::vector<support::Contestant> contestants = steps_for(timed);
    contestants.insert(contestants.end(), finalists.begin(), finalists.end());
    support::Job job = timed.job();
    if (!support::on_softgpu) {
        for (const support::Contestant& each : contestants) each.run();  // loads the kernels, and lets each allocate
    }
    support::run_benchmark(job, contestants);
    if (support::on_softgpu) return;

    // cuBLAS spends much longer on the host than our code does, so compare the kernels alone too.
    job.size += " device only";
    job.device_only = true;
    support::run_benchmark(job, finalists);
}

}  // namespace

int main(int argc, char** argv) { return support::benchmark_main(argc, argv, sizes, time_size, {"255", "256"}); }
