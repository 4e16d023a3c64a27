// Looks for the cause of a wrong compaction, when the grader asks for it. You need not read this file.
#pragma once

#include "compact.hpp"
#include "explain_order.hpp"

using support::Keys;
using support::text;

// The values are right, but their number is not.
[[gnu::cold]] inline void explain_kept_count(const Keys& values, int right, int kept_count) {
    const int count = static_cast<int>(values.size());
    const auto flags_in = [&](int first, int end) {
        return std::count_if(values.begin() + first, values.begin() + end, is_flagged);
    };
    support::say_seen(
        text("The kept values are right. Only *kept_count is wrong: it is %d, and should be %d.", kept_count, right));
    if (count < support::least_telling_keys) return;
    if (kept_count == right - 1 && is_flagged(values.back()))
        return support::say_guess("The last flag is not counted. The last result of an exclusive scan leaves it out.");
    if (kept_count == count)
        return support::say_guess("That is the number of all the values, and not of the flagged ones.");
    if (kept_count == (is_flagged(values.front()) ? 1 : 0))
        return support::say_guess(
            "That is the scan's result for the first thread. The total is at the scan's other end.");
    for (int block = 32; block < count; block *= 2) {
        const int last = (count - 1) / block * block;
        if (kept_count == flags_in(0, last))
            return support::say_guess(
                "The last block's flags are not counted. The last result of an exclusive scan leaves them out.");
        if (kept_count == flags_in(0, block) || kept_count == flags_in(last, count))
            return support::say_guess(
                "That is the count of one block or round alone. The counts of all must be added up.");
    }
}

// `kept` is the whole array, whatever *kept_count says.
[[gnu::cold]] inline void explain_compaction(const Keys& values, const Keys& kept, int kept_count) {
    const auto select = [&](auto test, auto item) {
        Keys chosen;
        for (int index = 0; index < std::ssize(values); ++index) {
            if (test(values[index])) chosen.push_back(item(index));
        }
        return chosen;
    };
    const auto value = [&](int index) { return values[index]; };
    const auto begins_with = [&](const Keys& list) { return std::equal(list.begin(), list.end(), kept.begin()); };
    const Keys right = select(is_flagged, value);
    const int right_count = static_cast<int>(right.size());
    if (begins_with(right))
        return kept_count == right_count ? void() : explain_kept_count(values, right_count, kept_count);
    if (std::ssize(values) < support::least_telling_keys) return;

    const auto is_result = [&](const Keys& list) {
        return list.size() > 1 && kept_count == std::ssize(list) && begins_with(list);
    };
    if (is_result(select(std::not_fn(is_flagged), value)))
        return support::say_cause("The values that are not flagged are kept.");
    if (is_result(values)) return support::say_cause("Every value is kept, whether it is flagged or not.");
    if (is_result(select([](int each) { return each % 2 == 1; }, value)))
        return support::say_cause("Negative odd values are not kept. For them, value % 2 is -1: use is_flagged.");
    if (is_result(select(is_flagged, std::identity{})))
        return support::say_cause("The indices of the flagged values are stored, in place of the values.");
    if (is_result(Keys(right.size(), 1))) return support::say_cause("The flags are stored, in place of the values.");
    if (kept_count == right_count) support::say_seen("*kept_count is right.");
    support::explain_moves("flagged values", support::follow_keys(values, right, kept, is_flagged), 0);
}

[[gnu::cold]] inline void explain_bounces(const Keys& values, const Keys& result) {
    const auto after = [&](auto change) {
        support::Values changed;
        for (int index = 0; index < std::ssize(values); ++index) changed.push_back(change(index, values[index]));
        return changed;
    };
    Keys flagged;
    std::ranges::copy_if(values, std::back_inserter(flagged), is_flagged);
    const auto once = [](int, int value) { return is_flagged(value) ? bounce(value) : value; };
    support::Diagnosis diagnosis({"values"}, support::to_values(result), after(once), 0);
    diagnosis.consider(after([](int, int value) { return value; }),
                       "a flagged value is never bounced. Check that the list holds every flagged index, and that a "
                       "thread takes each entry");
    diagnosis.consider(after([](int, int value) { return bounce(value); }),
                       "a value is bounced although it is not flagged");
    diagnosis.consider(after([](int, int value) { return is_flagged(value) ? bounce(bounce(value)) : value; }),
                       "a value is bounced twice");
    diagnosis.consider(after([](int index, int value) { return is_flagged(value) ? bounce(index) : value; }),
                       "bounce is given the index from the list, and not the value at that index");
    diagnosis.consider(after([&](int index, int value) { return index < std::ssize(flagged) ? bounce(value) : value; }),
                       "thread t bounces values[t], and not the value whose index is entry t of the list");
    diagnosis.consider(
        after([&](int index, int value) { return index < std::ssize(flagged) ? bounce(flagged[index]) : value; }),
        "each result is stored at its place in the list, and not at the index that the value came from");
    diagnosis.name_formula();
}
