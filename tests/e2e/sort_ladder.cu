// Every step of the tuned sort against std::stable_sort, on the paths that the project's short cases never reach.
// The arguments are a seed and a length. The keys end with their allocation, so softgpu sees any access past them.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "patterns.hpp"
#include "solutions/radix-sort/bench/keys.cuh"
#include "solutions/radix-sort/tuned/step7_lookup_table.cuh"

namespace {

// Atomics that serve a warp's lanes from the last to the first, as some other GPU's might.
struct PlaceBackwards {
    template <class Tile>
    __device__ static void place(Tile& tile, typename Tile::Held& held, int size, tuned::Field digit) {
        held.for_each([&](int key, bool present) {
#pragma unroll 1
            for (int turn = tuned::warp_size - 1; turn >= 0; --turn) {
                if (present && tuned::lane() == turn) tile.keys[tile.cursor(tuned::warp(), digit.of(key))++] = key;
                __syncwarp();
            }
        });
        __syncthreads();
        tuned::PlaceByCheckedAtomics::repair(tile, size, digit);
    }
};

using Sort = void (*)(int* keys, int count, int bits, tuned::Scratch);

struct Step {
    const char* name;
    Sort sort;
};

constexpr Step steps[] = {
    {"step 1", tuned::sort_by_wide_digits<>},   {"step 2", tuned::sort_by_sweeps<>},
    {"step 3", tuned::sort_by_checked_atomics}, {"step 4", tuned::sort_in_one_launch},
    {"step 5", tuned::sample_sort<>},
};

constexpr Step backwards{"backwards", tuned::sort_by_sweeps<tuned::Tile<256, 3>, PlaceBackwards>};

template <auto run, int parents, int ways, int samples_each, int room_percent>
void sort_in_shape(int* keys, int count, int /*bits*/, tuned::Scratch scratch) {
    const int room = count / (parents * ways) * room_percent / 100;
    run(tuned::plan_for(keys, count, {parents, ways, samples_each, room}, scratch));
}

constexpr auto step5 = tuned::run_in_one_kernel;
constexpr auto step6 = tuned::run_in_phases<tuned::BinarySearch>;
constexpr auto step7 = tuned::run_in_phases<tuned::LookupTable>;

// The sample sort as it treats long inputs.
constexpr Step two_passes{"two passes", sort_in_shape<step7, 3, 4, 32, 240>};
constexpr Step most_ways{"most ways", sort_in_shape<step7, 1, tuned::most_ways, 13, 500>};
constexpr Step large_sample{"large sample", sort_in_shape<step6, 2, 2, tuned::most_to_rank / 4 + 1, 150>};
constexpr Step full_buckets{"full buckets", sort_in_shape<step5, 1, 2, 600, 112>};
constexpr Step overflows{"overflows", sort_in_shape<step6, 2, 2, 2, 130>};  // most samples fail

// With so few pivots, a block has more keys to rank than threads.
void sort_with_two_pivots(int* keys, int count, int /*bits*/, tuned::Scratch /*scratch*/) {
    tuned::launch_with<tuned::rank_sort_kernel, tuned::Ranking>({.is_cooperative = true}, 2, keys, count, 12345U);
}

constexpr Step two_pivots{"two pivots", sort_with_two_pivots};

using keys::Kind;
constexpr keys::Distribution distributions[] = {
    {Kind::uniform},        {Kind::normal, 1 << 27},      {Kind::normal, INT_MAX},  // many keys are INT_MIN or INT_MAX
    {Kind::zipf, 1 << 24},  {Kind::hashed_zipf, 1 << 24}, {Kind::uniform_floats},
    {Kind::normal_floats},  {Kind::nearly_sorted, 100},   {Kind::descending},
    {Kind::small_range, 1}, {Kind::small_range, 100},     {Kind::few_values, 150},
    {Kind::few_bits, 4},    {Kind::masked, 0x3fffff00},   {Kind::any_magnitude},  // too uneven even for equalised bins
};

class Trials {
public:
    explicit Trials(std::uint64_t seed) : random_(seed) {}
    ~Trials() { std::printf("%d trials\n", trials_); }

    int between(int low, int high) { return random_.integer(low, high); }

    void run(const Step& step, const std::string& pattern, int count, int bits = 32) {
        const bool is_mostly_one = pattern == "mostly one";
        std::vector<int> keys = support::integer_pattern(is_mostly_one ? "any" : pattern, count, random_);
        for (int& key : keys) key = is_mostly_one && between(0, 15) > 0 ? -77 : key;
        check(step, pattern, keys, bits);
    }

    void run(const Step& step, keys::Distribution distribution, int count) {
        const std::uint64_t seed = random_.bits();
        std::vector<int> keys(count);
        for (int index = 0; index < count; ++index) keys[index] = keys::key_at(distribution, seed, index, count);
        const int kind = static_cast<int>(distribution.kind);
        check(step, "kind " + std::to_string(kind) + " at scale " + std::to_string(distribution.scale), keys, 32);
    }

private:
    // What lies before the keys must stay as it is.
    void check(const Step& step, const std::string& pattern, std::vector<int> keys, int bits) {
        const int count = keys.size();
        const int offset = between(0, 3);
        keys.insert(keys.begin(), offset, 12345);
        support::DeviceBuffer<int> device_keys(keys.data(), keys.size());
        support::DeviceBuffer<char> memory(tuned::Scratch::bytes_for(count));
        step.sort(device_keys.data() + offset, count, bits, {memory.data(), memory.bytes()});

        const auto rank = [&](int key) { return bits == 32 ? key : key & static_cast<int>((1U << bits) - 1); };
        std::stable_sort(keys.begin() + offset, keys.end(), [&](int a, int b) { return rank(a) < rank(b); });
        if (support::fetch(device_keys) != keys) {
            std::printf("%s: %d keys, %s, %d bits\n", step.name, count, pattern.c_str(), bits);
        }
        ++trials_;
    }

    support::Random random_;
    int trials_ = 0;
};

// Planning touches no memory, and ends the program if the scratch memory or the rank sort is too small.
void check_plans() {
    for (int count = tuned::most_sample_sort_keys; count > tuned::most_to_rank; count -= count / 100) {
        static char start;
        tuned::plan_for(nullptr, count, tuned::shape_for(count), {&start, tuned::Scratch::bytes_for(count)});
    }
}

}  // namespace

int main(int, char** words) {
    Trials trials(std::stoull(words[1]));
    const int length = std::stoi(words[2]);
    for (const Step& step : steps) {
        trials.run(step, "any", 0);
        trials.run(step, "extremes", trials.between(1, 99));
        trials.run(step, "any", length + trials.between(0, 999));
        trials.run(step, "mostly one", length - trials.between(0, 999));
        trials.run(step, "any", length / 3, trials.between(1, 31));
    }
    for (const char* pattern : {"any", "duplicates"}) trials.run(backwards, pattern, 2000);
    for (const keys::Distribution distribution : distributions) {
        trials.run(two_passes, distribution, trials.between(3000, 6000));
    }
    for (const char* pattern : {"extremes", "lowest", "highest"}) trials.run(two_passes, pattern, 5000);
    trials.run(two_pivots, {Kind::few_values, 150}, 1100);
    trials.run(most_ways, {Kind::uniform}, 12'000);
    trials.run(large_sample, {Kind::zipf, 1 << 20}, 10'000);
    trials.run(overflows, {Kind::uniform}, 4000);
    trials.run(full_buckets, {Kind::uniform}, 29'000);
    trials.run(full_buckets, {Kind::any_magnitude}, 29'000);
    check_plans();
}
