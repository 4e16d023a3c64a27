// The shapes that wrong answers take, each of which points at a kind of bug.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "compare/numbers.hpp"

namespace course {
namespace {

using Pattern = std::optional<std::string>;

class PatternFinder {
public:
    PatternFinder(const std::vector<Number>& expected, const std::vector<Number>& actual, double tolerance,
                  std::size_t columns)
        : expected_(expected), actual_(actual), tolerance_(tolerance), size_(expected.size()), columns_(columns) {
        for (std::size_t i = 0; i < size_; ++i) {
            if (!matches(expected[i], actual[i], tolerance)) wrong_.push_back(i);
        }
    }

    using Finder = Pattern (PatternFinder::*)() const;

    Pattern find() const {
        return first_of({&PatternFinder::constant, &PatternFinder::transposed, &PatternFinder::shifted,
                         &PatternFinder::moved, &PatternFinder::imprecise, &PatternFinder::matrix_edge,
                         &PatternFinder::one_end, &PatternFinder::distorted, &PatternFinder::strided,
                         &PatternFinder::in_runs});
    }

    Pattern find_region() const {
        if (Pattern shift = shifted()) return shift;
        if (wrong_.size() == size_) return compose("All {} are wrong.", size_);
        return first_of(
            {&PatternFinder::matrix_edge, &PatternFinder::one_end, &PatternFinder::strided, &PatternFinder::in_runs});
    }

private:
    Pattern first_of(std::initializer_list<Finder> finders) const {
        if (size_ < 2 || wrong_.empty()) return std::nullopt;
        for (const Finder finder : finders) {
            if (Pattern pattern = (this->*finder)()) return pattern;
        }
        return std::nullopt;
    }

    template <class Test>
    bool for_all(Test test) const {
        for (std::size_t i = 0; i < size_; ++i) {
            if (!test(i)) return false;
        }
        return true;
    }

    template <class Test>
    bool for_wrong(Test test) const {
        return std::all_of(wrong_.begin(), wrong_.end(), test);
    }

    // Is the value printed at `printed` the one that belongs at `wanted`?
    bool is(std::size_t printed, std::size_t wanted) const {
        return matches(expected_[wanted], actual_[printed], tolerance_);
    }

    bool near(double wanted, std::size_t printed, double tolerance) const {
        return matches({"", wanted}, actual_[printed], std::max(tolerance_, tolerance));
    }

    Pattern constant() const {
        if (for_all([&](std::size_t i) { return std::isnan(actual_[i].value); })) return "Every value is NaN.";
        if (!for_all([&](std::size_t i) { return actual_[i].value == actual_[0].value; })) return std::nullopt;
        return compose("Every value is {}.", actual_[0].value);
    }

    Pattern transposed() const {
        if (columns_ == 0) return std::nullopt;
        const std::size_t rows = size_ / columns_;
        if (!for_all([&](std::size_t i) { return is(i % columns_ * rows + i / columns_, i); })) return std::nullopt;
        return "Rows and columns are swapped.";
    }

    Pattern shifted() const {
        if (wrong_.size() < 3) return std::nullopt;
        if (for_all([&](std::size_t i) { return i == 0 || is(i, i - 1); })) {
            return "Every value comes one place too late: the value for index i is at index i + 1.\n"
                   "Likely cause: If a scan gives the indices, check that it is exclusive and not inclusive.";
        }
        if (for_all([&](std::size_t i) { return i == 0 || is(i - 1, i); }))
            return "Every value comes one place too early: the value for index i is at index i - 1.";
        return std::nullopt;
    }

    Pattern moved() const {
        if (wrong_.size() < 2) return std::nullopt;
        if (for_all([&](std::size_t i) { return is(i, size_ - 1 - i); })) return "The values are in reverse order.";
        std::vector<double> wanted;
        std::vector<double> printed;
        for (const std::size_t i : wrong_) {
            if (std::isnan(actual_[i].value) || actual_[i].value == expected_[i].value) return std::nullopt;
            wanted.push_back(expected_[i].value);
            printed.push_back(actual_[i].value);
        }
        std::sort(wanted.begin(), wanted.end());
        std::sort(printed.begin(), printed.end());
        if (wanted != printed) return std::nullopt;
        return "The values are the right ones, in the wrong order.";
    }

    Pattern imprecise() const {
        if (tolerance_ == 0 || !for_wrong([&](std::size_t i) { return near(expected_[i].value, i, 1e-4); }))
            return std::nullopt;
        return "The values are close but not close enough.\n"
               "Likely cause: Digits are lost in a float where a double is needed, or in printing.";
    }

    Pattern matrix_edge() const {
        if (columns_ == 0 || wrong_.size() < 2) return std::nullopt;
        const std::size_t rows = size_ / columns_;
        const std::size_t top = wrong_.front() / columns_;
        std::size_t left = columns_;
        for (const std::size_t i : wrong_) left = std::min(left, i % columns_);
        if (top > 0 && left == 0 && mostly_wrong((rows - top) * columns_))
            return only("last", rows - top, rows, " rows");
        if (left > 0 && top == 0 && mostly_wrong((columns_ - left) * rows))
            return only("last", columns_ - left, columns_, " columns");

        std::size_t right_columns = 0;
        while (right_columns < columns_ && is(right_columns, right_columns)) ++right_columns;
        std::size_t right_rows = 0;
        while (right_rows < rows && is(right_rows * columns_, right_rows * columns_)) ++right_rows;
        const auto outside = [&](std::size_t i) { return i / columns_ >= right_rows || i % columns_ >= right_columns; };
        if (right_rows * right_columns < 4 || !for_wrong(outside) || !mostly_wrong(size_ - right_rows * right_columns))
            return std::nullopt;
        return compose("Only the top left {}x{} of the {}x{} is right.", right_rows, right_columns, rows, columns_);
    }

    Pattern one_end() const {
        if (has_gap()) return std::nullopt;
        const std::size_t tail = size_ - wrong_.front();
        const std::size_t head = wrong_.back() + 1;
        if (tail < size_ && wrong_.back() == size_ - 1 && mostly_wrong(tail)) {
            if (tail > size_ / 2)
                return compose("Only the first {} of {} {} right.", size_ - tail, size_,
                               size_ - tail == 1 ? "is" : "are");
            return only("last", tail, size_, "");
        }
        if (head <= size_ / 2 && wrong_.front() == 0 && mostly_wrong(head)) return only("first", head, size_, "");
        return std::nullopt;
    }

    Pattern distorted() const {
        if (wrong_.size() < 3) return std::nullopt;
        const std::size_t first = wrong_.front();
        const double offset = actual_[first].value - expected_[first].value;
        const double factor = actual_[first].value / expected_[first].value;
        if (for_wrong([&](std::size_t i) { return actual_[i].value == 0; })) return "Every wrong value is 0.";
        if (for_wrong([&](std::size_t i) { return near(expected_[i].value + offset, i, 1e-12); })) {
            return compose("Every wrong value is too {} by {:g}.", offset > 0 ? "large" : "small", std::abs(offset));
        }
        // Compared at the size of the right values, because all tiny values are within the tolerance of each other.
        const auto is_scaled = [&](std::size_t i) {
            return matches(expected_[i], {"", actual_[i].value / factor}, std::max(tolerance_, 1e-12));
        };
        if (for_wrong(is_scaled)) return compose("Every wrong value is {:g} times the right one.", factor);
        return std::nullopt;
    }

    Pattern strided() const {
        if (wrong_.size() < 3) return std::nullopt;
        const std::size_t stride = wrong_[1] - wrong_[0];
        if (stride < 2 || wrong_.back() - wrong_.front() != stride * (wrong_.size() - 1)) return std::nullopt;
        if (!for_wrong([&](std::size_t i) { return (i - wrong_.front()) % stride == 0; })) return std::nullopt;
        return compose("The wrong values are {} apart.", stride);
    }

    // As at the edges of tiles.
    Pattern in_runs() const {
        constexpr std::size_t most_shown = 4;
        Strings runs;
        for (std::size_t first = 0, last = 0; first < wrong_.size(); first = ++last) {
            while (last + 1 < wrong_.size() && wrong_[last + 1] == wrong_[last] + 1) ++last;
            runs.push_back(compose("{} to {}", wrong_[first], wrong_[last]));
        }
        if (columns_ > 0 || wrong_.size() == size_ || wrong_.size() < 2 * runs.size()) return std::nullopt;
        const bool is_cut = runs.size() > most_shown;
        runs.resize(std::min(runs.size(), most_shown));
        return compose("{} of {} are wrong, at indices {}{}.", wrong_.size(), size_, join(runs, ", "),
                       is_cut ? " and so on" : "");
    }

    // In a region of wrong values, a few may be right by chance.
    bool mostly_wrong(std::size_t region) const { return wrong_.size() * 10 >= region * 8; }

    // Several right values in a row are not chance.
    bool has_gap() const {
        return std::ranges::adjacent_find(wrong_, [](std::size_t i, std::size_t next) { return next - i > 4; }) !=
               wrong_.end();
    }

    static std::string only(std::string_view end, std::size_t count, std::size_t total, std::string_view unit) {
        if (count == 1) return compose("Only the {} of {}{} is wrong.", end, total, unit);
        return compose("Only the {} {} of {}{} are wrong.", end, count, total, unit);
    }

    const std::vector<Number>& expected_;
    const std::vector<Number>& actual_;
    double tolerance_;
    std::size_t size_;
    std::size_t columns_;
    std::vector<std::size_t> wrong_;
};

}  // namespace

std::optional<std::string> find_pattern(const std::vector<Number>& expected, const std::vector<Number>& actual,
                                        double tolerance, std::size_t columns) {
    return PatternFinder(expected, actual, tolerance, columns).find();
}

std::optional<std::string> find_region(const std::vector<Number>& expected, const std::vector<Number>& actual,
                                       double tolerance, std::size_t columns) {
    return PatternFinder(expected, actual, tolerance, columns).find_region();
}

std::optional<std::string> find_overflow(const Number& expected, const Number& actual) {
    const auto wanted = bits_of_integer(expected);
    const auto got = bits_of_integer(actual);
    if (!wanted || !got || *wanted == *got || std::uint32_t(*wanted) != std::uint32_t(*got)) return std::nullopt;
    return "Only the lowest 32 bits are right: somewhere the value passes through a 32-bit type, such as int or "
           "unsigned, or only 4 of its 8 bytes are copied.";
}

std::optional<std::string> find_arithmetic_slip(const std::vector<Number>& expected, const std::vector<Number>& actual,
                                                const std::vector<std::size_t>& wrong) {
    const auto overflow_at = [&](std::size_t i) { return find_overflow(expected[i], actual[i]); };
    if (std::ranges::all_of(wrong, [&](std::size_t i) { return overflow_at(i).has_value(); }))
        return overflow_at(wrong.front());
    const auto should_saturate = [&](std::size_t i) { return expected[i].value == 255 && actual[i].value < 255; };
    if (wrong.size() < expected.size() && std::ranges::all_of(wrong, should_saturate))
        return "Each wrong value should be 255. A larger result wraps around in a byte, unless it is limited first.";

    const auto is_whole = [](const Number& number) { return number.value == std::trunc(number.value); };
    const auto lost_a_fraction = [&](std::size_t i) { return !is_whole(expected[i]) && actual[i].value != 0; };
    if (std::ranges::all_of(actual, is_whole) && std::ranges::count_if(wrong, lost_a_fraction) >= 3) {
        return "Every value is a whole number, but the right ones have fractions.\n"
               "Likely cause: A variable of an integer type, or a division of two integers, drops the fraction.";
    }
    return std::nullopt;
}

std::optional<std::string> find_missing_totals(const std::vector<Number>& expected, const std::vector<Number>& actual,
                                               const std::vector<std::size_t>& wrong) {
    const auto error_at = [&](std::size_t i) { return actual[i].value - expected[i].value; };
    std::size_t changes = 0;
    for (std::size_t k = 1; k < wrong.size(); ++k) changes += error_at(wrong[k]) != error_at(wrong[k - 1]) ? 1 : 0;
    const bool is_to_the_end = wrong.front() > 0 && wrong.size() == expected.size() - wrong.front();
    const bool are_all_alike =
        std::ranges::all_of(wrong, [&](std::size_t i) { return actual[i].value == actual[wrong.front()].value; });
    if (!is_to_the_end || are_all_alike || changes < 2 || 2 * changes > wrong.size() ||
        std::isnan(error_at(wrong.front())))
        return std::nullopt;
    return "A block's results lack the total of the blocks before it. The first values are right; after them, the "
           "values come in groups, and all in a group are wrong by the same amount.";
}

}  // namespace course
