// Each stage gets its input from the driver, so it can be tested before the others are written.
#include "stages.hpp"

#include <algorithm>

#include "arrays.hpp"
#include "explain_order.hpp"
#include "radix_sort.hpp"
#include "wrong_scans.hpp"

namespace {

struct DeviceInput : support::DeviceBuffer<int> {
    explicit DeviceInput(const std::vector<int>& values) : DeviceBuffer(values.data(), values.size()) {}
};

struct DeviceOutput : support::DeviceBuffer<int> {
    explicit DeviceOutput(std::size_t size) : DeviceBuffer(size) { fill_with_junk(); }
};

void print_line(const Problem& problem, const std::vector<int>& values) {
    const std::vector<int> shown = support::sample(values, problem.sampling_step);
    support::print_rows(shown.data(), 1, shown.size(), problem.delimiter);
}

bool is_asked_to_explain(const Problem& problem) { return support::runs_allowed(10.0 * problem.count()) > 0; }

void print_sorted(const Problem& problem, const std::vector<int>& sorted) {
    if (is_asked_to_explain(problem)) support::explain_sort(problem.keys, problem.bits, sorted);
    print_line(problem, sorted);
}

// Explains the first tile that is wrong, or else the totals.
void explain_tiles(const Problem& problem, const std::vector<int>& split, const std::vector<int>& totals) {
    const auto tile_of = [&](const std::vector<int>& keys, int tile) {
        const int first = tile * tile_size;
        return support::Keys(keys.begin() + first, keys.begin() + std::min(first + tile_size, problem.count()));
    };
    const auto has_zero = [&](int key) { return !support::has_bit(key, problem.bit); };
    support::Values zeros;
    support::Values ones;
    support::Values before_last;
    support::Values with_padding;
    for (int tile = 0; tile < tile_count(problem.count()); ++tile) {
        const support::Keys keys = tile_of(problem.keys, tile);
        if (tile_of(split, tile) != support::split_of(keys, problem.bit)) {
            if (std::ssize(keys) < tile_size)
                support::say_seen(
                    "The wrong tile is shorter than a block, so check what the threads past the end do: they take part "
                    "in the scan, but must not count as keys with a 0.");
            else if (tile > 0)
                support::say_seen(support::text(
                    "Tile %d is the first that is wrong, so check the tile's offset in each load and store.", tile));
            return support::explain_split(keys, problem.bit, tile_of(split, tile));
        }
        const int count = static_cast<int>(std::ranges::count_if(keys, has_zero));
        const int size = static_cast<int>(keys.size());
        zeros.push_back(count);
        ones.push_back(size - count);
        before_last.push_back(size == tile_size && has_zero(keys.back()) ? count - 1 : count);
        with_padding.push_back(count + tile_size - size);
    }
    support::Diagnosis diagnosis({"totals"}, support::to_values(totals), zeros, 0);
    if (diagnosis.wrong().empty()) return;
    support::say_seen(
        "Every tile is split rightly. Only `totals` is wrong: totals[t] is the number of zeros in tile t.");
    diagnosis.consider(ones, "the keys with a 1 are counted");
    diagnosis.consider(before_last,
                       "the tile's last key is not counted. The last result of an exclusive scan is not the total");
    diagnosis.consider(with_padding, "the threads past the end of the array count as keys with a 0");
    diagnosis.name_formula();
}

void run_in_place(const Problem& problem, void (*sort)(int*, int, int)) {
    DeviceInput keys(problem.keys);
    sort(keys.data(), problem.count(), problem.bits);
    print_sorted(problem, support::fetch(keys));
}

}  // namespace

void run_cpu(const Problem& problem) {
    std::vector<int> keys = problem.keys;
    sort_on_cpu(keys.data(), problem.count(), problem.bits);
    print_sorted(problem, keys);
}

void run_split(const Problem& problem) {
    const DeviceInput keys(problem.keys);
    DeviceOutput split(problem.count());
    DeviceOutput totals(tile_count(problem.count()));
    split_tiles(keys.data(), problem.count(), problem.bit, split.data(), totals.data());
    if (is_asked_to_explain(problem)) explain_tiles(problem, support::fetch(split), support::fetch(totals));
    print_line(problem, support::fetch(split));
    print_line(problem, support::fetch(totals));
}

void run_totals(const Problem& problem) {
    const DeviceInput totals(problem.keys);
    DeviceOutput offsets(problem.count() + 1);
    scan_totals(totals.data(), problem.count(), offsets.data());
    if (is_asked_to_explain(problem))
        support::explain_scan_of_counts("offsets", support::to_values(problem.keys),
                                        support::to_values(support::fetch(offsets)));
    print_line(problem, support::fetch(offsets));
}

void run_scatter(const Problem& problem) {
    // The host computes the results of stages 2 and 3.
    const auto has_zero = [&](int key) { return ((key >> problem.bit) & 1) == 0; };
    std::vector<int> split = problem.keys;
    std::vector<int> offsets{0};
    for (int start = 0; start < problem.count(); start += tile_size) {
        const auto tile = split.begin() + start;
        const auto ones = std::stable_partition(tile, tile + std::min(tile_size, problem.count() - start), has_zero);
        offsets.push_back(offsets.back() + static_cast<int>(ones - tile));
    }

    const DeviceInput device_split(split);
    const DeviceInput device_offsets(offsets);
    DeviceOutput keys(problem.count());
    scatter_tiles(device_split.data(), problem.count(), problem.bit, device_offsets.data(), keys.data());
    if (is_asked_to_explain(problem)) support::explain_split(split, problem.bit, support::fetch(keys));
    print_line(problem, support::fetch(keys));
}

void run_sort(const Problem& problem) { run_in_place(problem, sort_on_gpu); }

void run_digits(const Problem& problem) { run_in_place(problem, sort_by_digits); }
