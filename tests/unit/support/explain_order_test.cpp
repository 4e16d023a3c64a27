#include "explain_order.hpp"

#include <gtest/gtest.h>

#include "random.hpp"
#include "wrong_scans.hpp"

namespace {

using namespace support;

constexpr int junk = 0x7f7f7f7f;

const Keys keys = Random(1).integers(100);

template <class Explain>
std::string said_by(Explain explain) {
    testing::internal::CaptureStderr();
    explain();
    return testing::internal::GetCapturedStderr();
}

testing::AssertionResult has(const std::string& text, const char* words) {
    return testing::AssertionResult(text.find(words) != std::string::npos) << text;
}

// What is said of a split by bit 3 that stores each key at place(is_zero, zeros_before, ones_before, zeros).
template <class Place>
std::string about_split(Place place) {
    const auto zeros = static_cast<int>(std::ranges::count_if(keys, [](int key) { return !has_bit(key, 3); }));
    Keys result(keys.size(), junk);
    int before[2] = {};
    for (const int key : keys) {
        const int index = place(!has_bit(key, 3), before[0], before[1], zeros);
        if (index < std::ssize(result)) result[index] = key;
        ++before[has_bit(key, 3) ? 1 : 0];
    }
    return said_by([&] { explain_split(keys, 3, result); });
}

// What is said of a sort by `bits` bits that makes these passes.
std::string about_passes(int bits, std::initializer_list<int> passes) {
    Keys result = keys;
    for (const int bit : passes) result = split_of(result, bit);
    return said_by([&] { explain_sort(keys, bits, result); });
}

TEST(ExplainOrder, NamesTheMistakeInASplit) {
    EXPECT_EQ(about_split([](bool zero, int z, int o, int total) { return zero ? z : total + o; }), "");
    EXPECT_TRUE(
        has(about_split([](bool zero, int z, int o, int total) { return zero ? z + 1 : total + o; }), "inclusive"));
    EXPECT_TRUE(has(about_split([](bool zero, int z, int o, int) { return zero ? z : o; }), "add that total"));
    EXPECT_TRUE(has(about_split([](bool zero, int z, int o, int) { return zero ? z : 99 - o; }), "reverse order"));
    EXPECT_TRUE(has(about_split([](bool zero, int z, int o, int total) { return zero ? z : total + z + o; }),
                    "adds the old index"));
    EXPECT_TRUE(has(said_by([] { explain_split(keys, 3, split_of(keys, 4)); }), "by bit 4, and not by bit 3"));
}

TEST(ExplainOrder, DoesNotBlameTheScanForATotalThatIsOneTooLarge) {
    const std::string said = about_split([](bool zero, int z, int o, int total) { return zero ? z : total + 1 + o; });
    EXPECT_TRUE(has(said, "moved by +1, so a total"));
    EXPECT_FALSE(has(said, "inclusive"));
}

TEST(ExplainOrder, NamesTheWrongPassesOfASort) {
    EXPECT_EQ(about_passes(4, {0, 1, 2, 3}), "");
    EXPECT_TRUE(has(about_passes(4, {0, 1, 2}), "only their lowest 3 bits"));
    EXPECT_TRUE(has(about_passes(4, {0, 1, 2, 3, 4}), "a pass too many"));
    EXPECT_TRUE(has(about_passes(4, {1, 2, 3}), "must start at bit 0"));
    EXPECT_TRUE(has(about_passes(4, {3}), "Only the last pass"));
    EXPECT_TRUE(has(about_passes(4, {3, 2, 1, 0}), "from the highest bit"));
    EXPECT_TRUE(has(about_passes(4, {0, 2}), "Only the bits 0x5"));
    EXPECT_TRUE(has(said_by([] { explain_sort(keys, 32, sorted_by(keys, ~0U, 0)); }), "as unsigned numbers"));
}

TEST(ExplainOrder, NamesTheMistakeInAScanOfCounts) {
    const auto about = [](const Values& starts) {
        return said_by([&] { explain_scan_of_counts("starts", {3, 1, 4, 1, 5}, starts); });
    };
    EXPECT_EQ(about({0, 3, 4, 8, 9, 14}), "");
    EXPECT_TRUE(has(about({0, 3, 4, 8, 9, junk}), "must hold the total"));
    EXPECT_TRUE(has(about({3, 4, 8, 9, 14, 14}), "inclusive"));
}

}  // namespace
