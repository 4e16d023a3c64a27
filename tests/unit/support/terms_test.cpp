#include "terms.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace {

using support::Values;

// A sum that should have the weights `right`, and has the weights `real`.
support::WeightedSum sum_with(const Values& real, const Values& right, int columns = 0) {
    return {"the sum", {"x", columns}, right, [=](const Values& terms) {
                return std::inner_product(terms.begin(), terms.end(), real.begin(), 0.0);
            }};
}

std::string said_about(const support::WeightedSum& sum) {
    const support::TermsReport report = support::describe_terms(sum, 100);
    std::string text;
    for (const std::string& line : report.seen) text += line + "\n";
    return text + report.cause;
}

std::string said_about(const Values& times) { return said_about(sum_with(times, Values(times.size(), 1))); }

Values two_parts(int first_length, int first, int second_length, int second) {
    Values times(first_length, first);
    times.insert(times.end(), second_length, second);
    return times;
}

// Ones at `count` places of a matrix of 8 x 8.
Values ones_at(int first, int stride, int count) {
    Values weights(64);
    for (int i = 0; i < count; ++i) weights[first + i * stride] = 1;
    return weights;
}

bool has(const std::string& text, const char* words) { return text.find(words) != std::string::npos; }

TEST(Terms, SaysNothingAboutARightSum) {
    for (const int count : {0, 1, 7, 1000}) EXPECT_EQ(said_about(Values(count, 1)), "");
}

TEST(Terms, GivesNoWeightsForWhatIsNotASum) {
    const Values ones(9, 1);
    EXPECT_PRED2(has, said_about({"the sum", {"x"}, ones, [](const Values&) { return 2.0; }}),
                 "only zeros in x, and the sum was 2.");
    EXPECT_EQ(said_about({"the sum", {"x"}, ones, [](const Values& x) { return x[8] * x[8]; }}), "");
    EXPECT_EQ(said_about({"the sum", {"x"}, ones, [](const Values&) { return NAN; }}), "");
}

TEST(Terms, NamesTheUsualCausesOfWrongCounts) {
    EXPECT_PRED2(has, said_about(two_parts(1476, 0, 1024, 1)), "Left out: x[0 to 1475].\nOnly the last terms");
    EXPECT_PRED2(has, said_about(two_parts(1, 0, 5, 1)), "Left out: x[0].\nOnly the first term is missing");
    EXPECT_PRED2(has, said_about(two_parts(32, 1, 9, 0)), "Left out: x[32 to 40].\nThe work stops early");
    EXPECT_PRED2(has, said_about(two_parts(1024, 4, 3072, 0)), "once: x[0 to 1023].\nThe first terms are used");
    Values even_ones(1024);
    for (int index = 0; index < 1024; index += 2) even_ones[index] = 1;
    EXPECT_PRED2(has, said_about(even_ones), "x[1], x[3], x[5], x[7] and so on.");
    EXPECT_PRED2(has, said_about(even_ones), "the step at distance 1 is missing");
    EXPECT_PRED2(has, said_about(even_ones), "it looked at the first");
}

TEST(Terms, NamesNoCauseFromTwoTerms) { EXPECT_TRUE(said_about(Values{0, 1}).ends_with("Left out: x[0].\n")); }

TEST(Terms, NamesTheUsualCausesOfWrongPlaces) {
    const Values column = ones_at(2, 8, 8);
    const std::string transposed = said_about(sum_with(ones_at(16, 1, 8), column, 8));
    EXPECT_PRED2(has, transposed, "Left out: x[0 to 1][2], x[3 to 7][2].");
    EXPECT_PRED2(has, transposed, "Used, but should not be: x[2][0 to 1], x[2][3 to 7].");
    EXPECT_PRED2(has, transposed, "it is transposed");
    EXPECT_PRED2(has, said_about(sum_with(ones_at(2, 5, 8), column, 8)), "grows by 5, and should grow by 8");
    EXPECT_PRED2(has, said_about(sum_with(ones_at(3, 8, 8), column, 8)), "wrong column of x is used: 3 in place of 2.");
    EXPECT_PRED2(has, said_about(sum_with(ones_at(0, 1, 6), ones_at(0, 1, 5))), "one term too many");
}

TEST(Terms, FindsAnyGapExactly) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 50; ++trial) {
        const int count = 1 + static_cast<int>(random() % 4200);
        const int first = static_cast<int>(random() % count);
        Values times(count, 1);
        std::fill_n(times.begin() + first, 1 + random() % (count - first), 0);
        EXPECT_EQ(support::WeightFinder(sum_with(times, Values(count, 1)), 32).find(), times) << trial;
    }
}

// What a Diagnosis says about a result that should be 1, 2, 3, 4.
std::string diagnosis_of(const Values& result, const std::vector<std::pair<Values, std::string>>& formulas) {
    support::Diagnosis diagnosis({"out"}, result, {1, 2, 3, 4}, 1e-6);
    for (const auto& [values, mistake] : formulas) diagnosis.consider(values, mistake);
    testing::internal::CaptureStderr();
    if (!diagnosis.name_formula()) diagnosis.name_misplaced_values();
    return testing::internal::GetCapturedStderr();
}

TEST(Diagnosis, NamesAFormulaOnlyIfNoOtherFits) {
    const Values doubled{2, 4, 6, 8};
    EXPECT_PRED2(has, diagnosis_of(doubled, {{doubled, "doubled"}, {{2, 3, 4, 5}, "raised"}}),
                 "result is what one gets if doubled.");
    EXPECT_PRED2(has, diagnosis_of({1, 2, 6, 8}, {{doubled, "doubled"}}), "out[2] is wrong. Each wrong value");
    EXPECT_EQ(diagnosis_of(doubled, {{doubled, "doubled"}, {doubled, "added to itself"}}), "");
    EXPECT_EQ(diagnosis_of({1, 2, 3, 4}, {{{1, 2, 3, 4}, "right by chance"}}), "");
    EXPECT_EQ(diagnosis_of({0, 0, 0, 0}, {{{0, 0, 0, 0}, "one of many causes"}}), "");
}

TEST(Diagnosis, SaysWhereMisplacedValuesBelong) {
    EXPECT_PRED2(has, diagnosis_of({2, 1, 4, 3}, {}),
                 "out[0] holds the value of out[1], out[1] holds the value of out[0]");
    EXPECT_EQ(diagnosis_of({2, 1, 4, 9}, {}), "");
    EXPECT_FALSE(support::Diagnosis({"out"}, {2.01, 1.01, 4.01, 3.01}, {1, 2, 3, 4}, 0.1).name_misplaced_values());
}

}  // namespace
