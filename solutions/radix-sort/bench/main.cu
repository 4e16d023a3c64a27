// Times the ladder and the work in src/ beside cub::DeviceRadixSort. All sort 32-bit signed keys where they lie.
#include <cub/device/device_radix_sort.cuh>

#include "benchmark.cuh"
#include "benchmark_data.cuh"
#include "keys.cuh"
#include "radix_sort.hpp"
#include "tuned/step7_lookup_table.cuh"

// In a namespace, because the work in src/ defines the same functions.
namespace textbook {
#include "textbook/sort_gpu.cu"
}

namespace {

using keys::Kind;

struct Size {
    std::string name;
    int count;
    keys::Distribution distribution{};
    int offset = 0;             // in keys, from an aligned address
    bool has_all_steps = true;  // or only the work in src/ and the peer
};

struct NamedDistribution {
    const char* name;
    keys::Distribution distribution;
};

constexpr NamedDistribution distributions[] = {
    {"uniform", {Kind::uniform}},
    {"normal", {Kind::normal, 10'000'000}},
    {"Zipf", {Kind::zipf, 10'000'000}},
    {"hashed Zipf", {Kind::hashed_zipf, 10'000'000}},
    {"float bits", {Kind::normal_floats}},
    {"nearly sorted", {Kind::nearly_sorted, 50}},
    {"small range", {Kind::small_range, 10'000}},
    {"few bits", {Kind::few_bits, 3}},  // these two are the worst that we know for the sample sort's bins
    {"clusters", {Kind::masked, 0xffe0}},
};

// The whole ladder on uniform keys, and then its last step on every distribution.
std::vector<Size> all_sizes() {
    std::vector<Size> sizes{{"1000", 1000}};
    for (const int power : {14, 16, 18, 20, 22, 24, 28}) sizes.push_back({"2^" + std::to_string(power), 1 << power});
    sizes.push_back({"2^21+1, unaligned", (1 << 21) + 1, {}, 3});
    sizes.push_back({"2^24, all equal", 1 << 24, {Kind::small_range, 1}});
    // 4800 keys are near the most that CUB sorts in one block, which is where it is hardest to beat.
    for (const int count : {3000, 4800, 50'000, 800'000, 5'000'000, 40'000'000, 200'000'000}) {
        const std::string number =
            count < 1'000'000 ? std::to_string(count) : std::to_string(count / 1'000'000) + " million";
        for (const auto& [name, distribution] : distributions) {
            sizes.push_back({number + ", " + name, count, distribution, 0, false});
        }
    }
    return sizes;
}

__global__ void draw_keys(int* out, int count, keys::Distribution distribution, std::uint64_t seed) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) out[index] = keys::key_at(distribution, seed, index, count);
}

// The check sorts nothing. The keys must be in order, and their hashes must add up to the same as before.
struct HashOfKey {
    const int* keys;
    std::uint64_t seed;
    __device__ std::uint64_t operator()(std::size_t index) const { return support::Random(seed, keys[index]).bits(); }
};

struct IsBeforeSmaller {
    const int* keys;
    __device__ bool operator()(std::size_t index) const { return keys[index] > keys[index + 1]; }
};

void time_size(const Size& size) {
    const int count = size.count;
    support::DeviceBuffer<int> unsorted(count);
    support::DeviceBuffer<int> array(size.offset + count);
    support::DeviceBuffer<char> memory(tuned::Scratch::bytes_for(count));
    int* keys = array.data() + size.offset;

    // CUB is at its fastest with two arrays to alternate between, and may leave its result in either.
    support::DeviceBuffer<int> cub_spare(count);
    const int* sorted = keys;
    std::size_t cub_bytes = 0;
    const auto run_cub = [&](void* scratch) {
        cub::DoubleBuffer<int> arrays(keys, cub_spare.data());
        CUDA_CHECK(cub::DeviceRadixSort::SortKeys(scratch, cub_bytes, arrays, count));
        sorted = arrays.Current();
    };
    run_cub(nullptr);
    support::DeviceBuffer<char> cub_scratch(cub_bytes);

    std::uint64_t seed = 0;
    long long hash = 0;
    const support::Job job{
        .size = size.name,
        .bytes = 2 * unsorted.bytes(),
        .new_input =
            [&](support::Random& random) {
                draw_keys<<<count / 256 + 1, 256>>>(unsorted.data(), count, size.distribution, random.bits());
                seed = random.bits();
                hash = support::sum_on_device(count, HashOfKey{unsorted.data(), seed});
            },
        .spoil_output =
            [&] {
                CUDA_CHECK(cudaMemcpy(keys, unsorted.data(), unsorted.bytes(), cudaMemcpyDeviceToDevice));
                memory.fill_with_junk();
                cub_spare.fill_with_junk();
                sorted = keys;
            },
        .output_is_right =
            [&] {
                return support::sum_on_device(count - 1, IsBeforeSmaller{sorted}) == 0 &&
                       support::sum_on_device(count, HashOfKey{sorted, seed}) == hash;
            },
        .items = static_cast<double>(count),
        .unit = "keys",
        .seconds_each = 0.02,
    };

    const tuned::Scratch scratch(memory.data(), memory.bytes());
    std::vector<support::Contestant> contestants{
        {"textbook", "step", [&] { textbook::sort_on_gpu(keys, count, 32); }},
        {"1 wide digits", "step", [&] { tuned::sort_by_wide_digits(keys, count, 32, scratch); }},
        {"2 one sweep", "step", [&] { tuned::sort_by_sweeps(keys, count, 32, scratch); }},
        {"3 checked atomics", "step", [&] { tuned::sort_by_checked_atomics(keys, count, 32, scratch); }},
        {"4 one launch", "step", [&] { tuned::sort_in_one_launch(keys, count, 32, scratch); }},
        {"5 sample sort", "step", [&] { tuned::sample_sort(keys, count, 32, scratch); }},
        {"6 dependent launch", "step", [&] { tuned::sample_sort_in_phases(keys, count, 32, scratch); }},
        {"7 lookup table", "step", [&] { tuned::sample_sort_in_phases<tuned::LookupTable>(keys, count, 32, scratch); }},
        {"sort_on_gpu", "work", [&] { sort_on_gpu(keys, count, 32); }},
        {"cub::DeviceRadixSort", "peer", [&] { run_cub(cub_scratch.data()); }},
    };
    std::erase_if(contestants, [&](const support::Contestant& contestant) {
        return !size.has_all_steps && std::string_view(contestant.role) == "step";
    });
    support::run_benchmark(job, contestants);
}

}  // namespace

int main(int argc, char** argv) {
    return support::benchmark_main(argc, argv, all_sizes(), time_size, {"2^14", "2^16"});
}
