// Looks for the cause of a wrong result, when the grader asks for it. You need not read this file.
#pragma once

#include <climits>
#include <functional>
#include <numeric>

#include "explain.hpp"
#include "stages.hpp"

[[gnu::cold]] inline void explain_ranking(const Values& payments, const Values& sorted, const Values& positions) {
    const auto ranking = [&](auto comes_first) {
        Values indices(payments.size());
        std::iota(indices.begin(), indices.end(), 0);
        std::ranges::stable_sort(indices, comes_first, [&](int index) { return payments[index]; });
        return indices;
    };
    const Values right = ranking(std::greater{});
    const auto holds_payments = [&](const Values& order) {
        const auto is_at = [&](int index, int payment) {
            return index >= 0 && index < std::ssize(payments) && payments[index] == payment;
        };
        return std::ranges::equal(order, sorted, is_at);
    };
    if (payments.size() < 4 || (positions == right && holds_payments(right))) return;
    if (holds_payments(ranking(std::less{})))
        return support::say_cause(
            "The payments are in ascending order, which is the default. Give the sort a comparison that puts the "
            "larger first.");
    if (sorted == payments)
        return support::say_cause(
            "The payments have not moved. They must be the keys of the sort, and the positions its values.");
    if (!holds_payments(right))
        return support::say_seen(
            "The payments are not in descending order. Check the range and the comparison that the sort is given.");
    support::say_seen("The payments are sorted rightly. Only the positions are wrong.");
    const auto is_next = [](int position, int wanted) { return position == wanted + 1; };
    if (holds_payments(positions))
        return support::say_cause("Equal payments have changed their order, so the sort is not stable.");
    if (std::ranges::equal(positions, right, is_next))
        return support::say_cause("The positions count from 1. They must count from 0.");
    if (std::ranges::adjacent_find(positions, std::not_equal_to{}) == positions.end())
        return support::say_cause("All positions are equal. Before the sort, they must be set to 0, 1, 2 and so on.");
    if (std::ranges::is_sorted(positions))
        support::say_cause("The positions did not move with the payments. Sort both together, by key.");
}

[[gnu::cold]] inline void explain_spent(const Values& payments, long long spent) {
    long long out = 0;
    long long in = 0;
    for (const long long payment : payments) (payment < 0 ? out : in) += std::abs(payment);
    if (spent == out || out == 0 || in == 0) return;
    const std::pair<long long, const char*> mistakes[] = {
        {-out, "That is the right amount, but negative. Negate each negative payment."},
        {in, "That is the money that came in. Only negative payments are money that went out."},
        {in + out, "That adds the positive payments too. They must count as 0."},
        {in - out,
         "That is the sum of all the payments. Transform each one first, so that only the negative ones count."},
        {out - in, "That subtracts the positive payments. They must count as 0."},
        {static_cast<int>(out), "The sum is made in an int. The type of the initial value is the type of the sum."},
        {std::ranges::count_if(payments, [](int payment) { return payment < 0; }),
         "That is the number of negative payments, and not their sum."},
        {out - (std::ranges::count(payments, INT_MIN) << 32),
         "INT_MIN is negated as an int, which overflows. Convert a payment to 64 bits first."}};
    for (const auto& [result, cause] : mistakes) {
        if (spent == result) return support::say_cause(cause);
    }
}

[[gnu::cold]] inline void explain_balances(const Values& payments, const Results& balances) {
    Results right(payments.size());
    std::exclusive_scan(payments.begin(), payments.end(), right.begin(), 0LL);
    const auto as_int = [](long long balance) { return static_cast<int>(balance); };
    if (balances != right && std::ranges::equal(balances, right, {}, {}, as_int))
        support::say_cause(
            "The sums are made in an int. In Thrust, the type of the initial value is the type of the sums, whatever "
            "the type of the output. A plain 0 is an int.");
}

[[gnu::cold]] inline void explain_tiles(const std::vector<unsigned>& values, const std::vector<unsigned>& sums,
                                        int threads, int items) {
    const int count = static_cast<int>(values.size());
    const int tile = threads * items;
    // Scans pieces of `length` values. `source` and `target` give the indices of a piece's next value and next sum.
    using Index = std::function<int(int)>;
    const auto scan = [&](int length, bool is_inclusive, const Index& source, const Index& target) {
        support::Values result(count);
        unsigned sum = 0;
        for (int index = 0; index < (count + tile - 1) / tile * tile; ++index) {
            if (index % length == 0) sum = 0;
            const unsigned before = sum;
            sum += source(index) < count ? values[source(index)] : 0;
            if (target(index) < count) result[target(index)] = is_inclusive ? sum : before;
        }
        return result;
    };
    const Index same = std::identity{};
    const Index striped = [&](int index) {
        return index / tile * tile + index % items * threads + index % tile / items;
    };
    support::Diagnosis diagnosis({"sums"}, support::to_values(sums), scan(tile, true, same, same), 0);
    diagnosis.consider(scan(tile, false, same, same), "the scan is exclusive. Each sum must include its own value");
    diagnosis.consider(scan(1, true, same, same),
                       "the values are stored as they were loaded, and not the scan's results");
    diagnosis.consider(scan(
                           tile, true, [&](int index) { return index % tile; }, same),
                       "every block loads the first tile. The load needs the tile's offset");
    if (items > 1) {
        diagnosis.consider(scan(items, true, same, same), "each thread scans only its own items");
        diagnosis.consider(scan(tile, true, striped, same),
                           "the load is striped, but the scan needs neighbouring values in one thread (blocked)");
        diagnosis.consider(scan(tile, true, same, striped),
                           "the store is striped, but the scan leaves neighbouring sums in one thread (blocked)");
        diagnosis.consider(
            scan(tile, true, striped, striped),
            "the load and the store are striped, but the scan needs neighbouring values in one thread (blocked)");
    }
    diagnosis.name_formula();
}

// `junk` is what the output held at the start.
[[gnu::cold]] inline void explain_chunks(const Values& input, const Results& output, int chunk_size, int junk) {
    const int count = static_cast<int>(input.size());
    const auto for_all = [&](int first, auto test) {
        bool holds = count - first > 3;
        for (int index = first; holds && index < count; ++index) holds = test(index);
        return holds;
    };
    const auto is_written = [&](int index) { return output[index] != junk; };
    const auto is_in_first_quarter = [&](int index) { return index % chunk_size < chunk_size / 4; };
    if (for_all(0, [&](int index) { return output[index] == input[index]; }))
        return support::say_cause(
            "The values come back unchanged. Queue the kernel on each chunk, between its two copies and in their "
            "stream.");
    if (for_all(0, std::not_fn(is_written)))
        return support::say_cause("Nothing is copied to the output before run_pipeline returns.");
    if (for_all(chunk_size, std::not_fn(is_written)))
        return support::say_cause(
            "Only the first chunk of the output is written. Each copy back needs its chunk's offset.");
    if (for_all(chunk_size, [&](int index) { return output[index] == output[index % chunk_size]; }))
        return support::say_cause(
            "Every chunk gets the results of the first. Each copy to the device needs its chunk's offset.");
    if (is_written(0) && for_all(0, [&](int index) { return is_in_first_quarter(index) || !is_written(index); }))
        return support::say_cause("Only the first quarter of each chunk is written. The size of a copy is in bytes.");
    const int whole = count / chunk_size * chunk_size;
    if (whole > 0 && is_written(whole - 1) && for_all(whole, std::not_fn(is_written)))
        support::say_cause("The last chunk, which is shorter than the others, is left out.");
}
