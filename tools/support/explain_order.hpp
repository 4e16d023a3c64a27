// Explains keys that are in the wrong places, after a compaction, a split or a radix sort. See explain.hpp.
//
//     if (runs_allowed(count) > 0) explain_sort(keys, bits, sorted);
#pragma once

#include <functional>
#include <map>

#include "explain.hpp"

namespace support {

using Keys = std::vector<int>;

// Fewer keys than this fit many mistakes by chance.
inline constexpr int least_telling_keys = 8;

inline constexpr unsigned sign_mask = 1U << 31;

inline bool has_bit(int key, int bit) { return (static_cast<unsigned>(key) >> bit & 1) != 0; }

// Where one key came from, where it belongs, and where the work put it.
struct Move {
    int key;
    int from;
    int right;
    int got;  // -1 if the key is not in the result
};

// The moves of one group's keys, in the order of the input. A key that the input holds twice cannot be followed.
[[gnu::cold]] inline std::vector<Move> follow_keys(const Keys& input, const Keys& right, const Keys& result,
                                                   const std::function<bool(int key)>& is_member) {
    const auto places_in = [](const Keys& keys) {
        std::multimap<int, int> places;
        for (int index = 0; index < std::ssize(keys); ++index) places.emplace(keys[index], index);
        return places;
    };
    const auto rights = places_in(right);
    const auto results = places_in(result);
    std::vector<Move> moves;
    for (int from = 0; from < std::ssize(input); ++from) {
        const int key = input[from];
        if (!is_member(key) || rights.count(key) != 1) continue;
        const int place = rights.find(key)->second;
        const int got = result[place] == key ? place : results.contains(key) ? results.find(key)->second : -1;
        moves.push_back({key, from, place, got});
    }
    return moves;
}

// Says what the misplaced keys of a group have in common. The group's part of the right result begins at `start`.
// Returns true if that names a cause.
[[gnu::cold]] inline bool explain_moves(const char* group, std::vector<Move> moves, int start) {
    const auto is_right = [](const Move& move) { return move.got == move.right; };
    const auto first_wrong = std::ranges::find_if_not(moves, is_right);
    if (first_wrong == moves.end()) {
        if (!moves.empty()) say_seen(text("The %s are in the right places.", group));
        return false;
    }
    const Move first = *first_wrong;
    const int last_right = first_wrong == moves.begin() ? -1 : (first_wrong - 1)->from;
    const std::size_t total = moves.size();
    const std::size_t lost = std::erase_if(moves, [](const Move& move) { return move.got < 0; });
    std::erase_if(moves, is_right);
    if (moves.empty()) {
        say_seen(lost == total ? text("None of the %s is in the result.", group)
                               : text("%zu of the %s are missing, the first from index %d of the input. The rest are "
                                      "in the right places.",
                                      lost, group, first.from));
    } else {
        const Move& move = moves.front();
        say_seen(
            text("Of the %s, %zu are misplaced and %zu missing. For example, %d from index %d of the input is at "
                 "index %d, and belongs at %d.",
                 group, moves.size(), lost, move.key, move.from, move.got, move.right));
    }

    const auto all = [&](auto test) { return moves.size() > 2 && std::ranges::all_of(moves, test); };
    const auto all_shifted = [&](int shift) {
        return all([&](const Move& move) { return move.got == move.right + shift; });
    };
    int boundary = 32;
    while (boundary <= last_right) boundary *= 2;
    std::string cause;
    if (last_right >= boundary / 4 && boundary <= first.from) {
        cause = text(
            "All is right for the first %d inputs, so the mistake is in how a later warp, block or round is "
            "reached. Each must be launched, and must start at the total of all those before it: an exclusive "
            "scan of their counts.",
            boundary);
    } else if (start == 0 && lost + moves.size() == total && all_shifted(1)) {
        // An inclusive scan moves every key. In a later group, a total that is too large by 1 does the same.
        cause = text(
            "The %s are each one place too late, as when a scan is inclusive. A place counts only the keys "
            "before this one.",
            group);
    } else if (lost + moves.size() == total && all_shifted(-1)) {
        cause = text(
            "The %s are each one place too early. An exclusive scan gives the place itself, with no 1 to "
            "subtract. If a total is added, it must count the last key too.",
            group);
    } else if (start > 0 && all_shifted(-start)) {
        cause =
            text("The places of the %s start at 0. They must start at %d, after all the other keys: add that total.",
                 group, start);
    } else if (all([](const Move& move) { return move.got == move.from; })) {
        cause = text("The %s are stored at their old index, and not at the place that the scan gives.", group);
    } else if (start > 0 && all([&](const Move& move) { return move.got == move.from + start; })) {
        cause = text(
            "The place of the %s adds the old index to the total. It must add only the number of such keys "
            "before this one.",
            group);
    } else if (lost < moves.size() && all_shifted(moves.front().got - moves.front().right)) {
        cause = text(
            "The misplaced %s are all moved by %+d, so a total, a count or an offset that is added to their places "
            "is wrong by that much.",
            group, moves.front().got - moves.front().right);
    } else if (lost + 2 < moves.size() && std::ranges::is_sorted(moves, std::greater{}, &Move::got)) {
        cause = text("The %s are in reverse order. They must keep the order that they had.", group);
    }
    if (!cause.empty()) say_guess(cause);
    return !cause.empty();
}

// First the keys with a 0 in the bit, or else first those with a 1.
[[gnu::cold]] inline Keys split_of(Keys keys, int bit, bool ones_first = false) {
    std::stable_partition(keys.begin(), keys.end(), [&](int key) { return has_bit(key, bit) == ones_first; });
    return keys;
}

// `result` should be the stable split of `keys` by the bit.
[[gnu::cold]] inline void explain_split(const Keys& keys, int bit, const Keys& result) {
    const Keys right = split_of(keys, bit);
    if (result == right || std::ssize(keys) < least_telling_keys) return;
    if (result == keys) {
        return say_guess(
            "No key has moved. Either each is stored at its old index, or the predicate is the same for "
            "all keys. The bit is (key >> bit) & 1; key & (1 << bit) is 0 or a power of two, and not 1.");
    }
    if (result == split_of(keys, bit, true))
        return say_cause("The keys with a 1 come first, so the predicate is the opposite of the right one.");
    for (int other = 0; other < 32; ++other) {
        if (result == split_of(keys, other))
            return say_cause(text("The keys are split by bit %d, and not by bit %d.", other, bit));
    }
    const auto is_zero = [&](int key) { return !has_bit(key, bit); };
    const auto zeros = static_cast<int>(std::ranges::count_if(keys, is_zero));
    if (!explain_moves("keys with a 0", follow_keys(keys, right, result, is_zero), 0))
        explain_moves("keys with a 1", follow_keys(keys, right, result, std::not_fn(is_zero)), zeros);
}

// A stable sort by the bits of `mask`, in which a 1 comes first for the bits of `flipped`.
[[gnu::cold]] inline Keys sorted_by(Keys keys, unsigned mask, unsigned flipped) {
    std::ranges::stable_sort(keys, {}, [=](int key) { return (static_cast<unsigned>(key) ^ flipped) & mask; });
    return keys;
}

// The wrong choice of passes that gives this result, or nothing. The likelier mistakes come first.
[[gnu::cold]] inline std::string find_wrong_passes(const Keys& keys, int bits, const Keys& result) {
    const auto lowest = [](int count) { return count >= 32 ? ~0U : (1U << count) - 1; };
    const unsigned all = lowest(bits);
    const auto is_sorted_by = [&](unsigned mask, unsigned flipped = sign_mask) {
        const auto digit = [=](int key) { return (static_cast<unsigned>(key) ^ flipped) & mask; };
        return std::ranges::is_sorted(result, {}, digit) && result == sorted_by(keys, mask, flipped);
    };
    if (is_sorted_by(all, 0))
        return "The keys are sorted as unsigned numbers. In the pass for the sign bit, the keys with a 1 must come "
               "first.";
    if (is_sorted_by(all, ~sign_mask) || is_sorted_by(all, ~0U))
        return "The keys are in descending order. In each pass but that of the sign bit, the keys with a 0 must come "
               "first.";
    for (int bit = bits - 1; bit >= 0; --bit) {
        if (is_sorted_by(all, 1U << bit) || is_sorted_by(all, sign_mask | 1U << bit))
            return text(
                "In the pass for bit %d, the keys with a 1 come first. That is right only for the sign bit, 31.", bit);
    }
    for (int end = bits - 1; end > 0; --end) {
        if (!is_sorted_by(lowest(end))) continue;
        return text(
            "The keys are sorted by only their lowest %d bits, and not by %d. Check the bound of the loop over "
            "the passes, and that the result of the last pass is the one that is returned.",
            end, bits);
    }
    for (int end = bits + 1; end <= 32; ++end) {
        if (!is_sorted_by(lowest(end))) continue;
        return text(
            "The keys are sorted by more than their lowest %d bits. There is a pass too many, or the last digit "
            "is wider than the bits that are left.",
            bits);
    }
    for (const int width : {1, 2, 4, 8}) {
        if (bits <= width) break;
        const int last = (bits - 1) / width * width;
        if (is_sorted_by(all & ~lowest(last)))
            return "Only the last pass has an effect. Each pass must start from the result of the pass before it.";
        Keys backwards = keys;
        for (int low = last; low >= 0; low -= width)
            backwards = sorted_by(backwards, all & lowest(width) << low, sign_mask);
        if (result == backwards)
            return "The passes go from the highest bit to the lowest. They must start at the lowest.";
        for (int used = 1; used <= width; ++used) {
            unsigned mask = 0;
            for (int low = 0; low < bits; low += used == width ? 2 * width : width) mask |= lowest(used) << low;
            if (!is_sorted_by(all & mask)) continue;
            return text(
                "Only the bits %#x of each key decide the order. Check that each digit is as wide as the step "
                "between passes, and that each pass starts from the result of the one before.",
                all & mask);
        }
    }
    for (int low = 1; low < bits; ++low) {
        if (is_sorted_by(all & ~lowest(low)))
            return text("The lowest %d of the bits are ignored. The passes must start at bit 0.", low);
    }
    const auto digit = [=](int key) { return (static_cast<unsigned>(key) ^ sign_mask) & all; };
    if (std::ranges::is_sorted(result, {}, digit))
        return "The keys are sorted, but those that are equal in these bits have changed their order. Each pass must "
               "be stable.";
    const auto top = [=](int key) { return digit(key) >> (bits - 1); };
    if (!std::ranges::is_sorted(result, {}, top)) return "";
    return "The keys are in order by the highest bit, but not by all the lower ones. A pass must be stable: keys with "
           "the same digit keep the order that the earlier passes gave them.";
}

// `result` should be `keys` after a stable sort by the lowest `bits` bits.
[[gnu::cold]] inline void explain_sort(const Keys& keys, int bits, const Keys& result) {
    if (std::ssize(keys) < least_telling_keys || result == sorted_by(keys, ~0U >> (32 - bits), sign_mask)) return;
    if (result == keys) {
        return say_guess(
            "The keys are still in the order of the input. Either no pass runs, or the result of the "
            "passes is never stored in the array that is returned.");
    }
    Keys given = sorted_by(keys, ~0U, sign_mask);
    Keys returned = sorted_by(result, ~0U, sign_mask);
    if (given == returned) {
        if (const std::string cause = find_wrong_passes(keys, bits, result); !cause.empty()) say_guess(cause);
        return;
    }
    Keys lost;
    std::ranges::set_difference(given, returned, std::back_inserter(lost));
    say_seen(
        text("%zu of the %zu keys are not in the result. In some pass, they are not moved, or two keys get the same "
             "place. The places come from an exclusive scan of counts that start at 0 in each pass.",
             lost.size(), keys.size()));
}

}  // namespace support
