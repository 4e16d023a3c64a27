#include "manifest/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>

#include "base/error.hpp"

namespace course {
namespace {

bool truth(double value) { return value != 0 && !std::isnan(value); }

struct Operator {
    std::string_view symbol;
    int precedence;
    double (*apply)(double, double);
};

constexpr int comparison = 3;

// A longer operator must come before its prefix, such as <= before <.
constexpr std::array<Operator, 13> operators{{
    {"||", 1, [](double a, double b) -> double { return truth(a) || truth(b); }},
    {"&&", 2, [](double a, double b) -> double { return truth(a) && truth(b); }},
    {"==", comparison, [](double a, double b) -> double { return a == b; }},
    {"!=", comparison, [](double a, double b) -> double { return a < b || a > b; }},
    {"<=", comparison, [](double a, double b) -> double { return a <= b; }},
    {">=", comparison, [](double a, double b) -> double { return a >= b; }},
    {"<", comparison, [](double a, double b) -> double { return a < b; }},
    {">", comparison, [](double a, double b) -> double { return a > b; }},
    {"+", 4, [](double a, double b) { return a + b; }},
    {"-", 4, [](double a, double b) { return a - b; }},
    {"*", 5, [](double a, double b) { return a * b; }},
    {"/", 5, [](double a, double b) { return a / b; }},
    {"%", 5, [](double a, double b) { return std::fmod(a, b); }},
}};

// Evaluates while it parses, by precedence climbing.
class Evaluator {
public:
    using Lookup = std::function<double(const std::string&)>;

    Evaluator(std::string_view text, std::string_view place, Lookup lookup)
        : text_(text), rest_(trim(text)), place_(place), lookup_(std::move(lookup)) {}

    double whole() {
        const double value = binary(1);
        if (!rest_.empty()) fail("expected an operator");
        return value;
    }

private:
    double binary(int least_precedence) {
        double left = operand();
        bool compared = false;
        while (true) {
            const auto* next = std::find_if(operators.begin(), operators.end(),
                                            [&](const Operator& each) { return rest_.starts_with(each.symbol); });
            if (next == operators.end() || next->precedence < least_precedence) return left;
            if (next->precedence == comparison && std::exchange(compared, true)) fail("join comparisons with &&");
            skip(next->symbol.size());
            left = next->apply(left, binary(next->precedence + 1));
        }
    }

    double operand() {
        if (accept('-')) return -operand();
        if (accept('!')) return truth(operand()) ? 0 : 1;
        if (accept('(')) return followed_by(')');
        std::size_t length = 0;
        while (length < rest_.size() &&
               (std::isalnum(static_cast<unsigned char>(rest_[length])) || rest_[length] == '_')) {
            ++length;
        }
        if (length > 0 && !std::isdigit(rest_[0])) {
            const std::string name(rest_.substr(0, length));
            skip(length);
            return accept('(') ? call(name) : lookup_(name);
        }
        double number = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
        if (error != std::errc()) fail("expected a number or a name");
        skip(end - rest_.data());
        return number;
    }

    double call(const std::string& name) {
        if (name == "ceil") return std::ceil(followed_by(')'));
        if (name == "floor") return std::floor(followed_by(')'));
        if (name == "log2") return std::log2(followed_by(')'));
        if (name != "min" && name != "max") fail(compose("no function is called '{}'", name));
        const double first = followed_by(',');
        const double second = followed_by(')');
        return name == "min" ? std::min(first, second) : std::max(first, second);
    }

    double followed_by(char closer) {
        const double value = binary(1);
        if (!accept(closer)) fail(compose("expected '{}'", closer));
        return value;
    }

    bool accept(char symbol) {
        const bool present = rest_.starts_with(symbol);
        if (present) skip(1);
        return present;
    }

    void skip(std::size_t length) { rest_ = trim(rest_.substr(length)); }

    [[noreturn]] void fail(std::string_view cause) const {
        throw Error("{}: in {}: {} at {}", place_, quote(text_), cause, rest_.empty() ? "the end" : quote(rest_, 16));
    }

    std::string_view text_;
    std::string_view rest_;
    std::string_view place_;
    Lookup lookup_;
};

std::string replace_braces(std::string_view text, const std::string& place,
                           const std::function<std::string(const Expression&)>& replacement) {
    std::string result;
    for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
        const std::size_t close = text.find('}', open);
        if (close == std::string_view::npos) throw Error("{}: a '{{' is not closed", place);
        result += text.substr(0, open);
        result += replacement(Expression(std::string(text.substr(open + 1, close - open - 1)), place));
        text.remove_prefix(close + 1);
    }
    return result.append(text);
}

}  // namespace

Strings names_in_braces(std::string_view text, const std::string& place) {
    Strings names;
    replace_braces(text, place, [&](const Expression& expression) {
        append(names, expression.names());
        return "";
    });
    return names;
}

std::string with_values(std::string_view text, const Numbers& values) {
    return replace_braces(text, "a rule's 'seen'", [&](const Expression& expression) {
        // A large figure is a count, or a limit on one, so its fraction means nothing.
        const double value = expression.evaluate(values);
        return compose("{:.15g}", value >= 100 ? std::floor(value) : std::round(10 * value) / 10);
    });
}

Expression::Expression(std::string text, std::string place) : text_(std::move(text)), place_(std::move(place)) {
    constexpr std::size_t longest = 1000;  // bounds the parser's recursion
    if (text_.size() > longest) throw Error("{}: an expression may have at most {} characters", place_, longest);
    Evaluator(text_, place_, [&](const std::string& name) {
        if (!contains(names_, name)) names_.push_back(name);
        return 1.0;
    }).whole();
}

double Expression::evaluate(const Numbers& values) const {
    const auto lookup = [&](const std::string& name) {
        if (const auto found = values.find(name); found != values.end()) return found->second;
        Strings known;
        for (const auto& [other, value] : values) known.push_back(other);
        throw Error("{}: '{}' is neither a count nor a number of the case{}", place_, name, suggestion(name, known));
    };
    return Evaluator(text_, place_, lookup).whole();
}

bool Expression::holds(const Numbers& values) const { return truth(evaluate(values)); }

}  // namespace course
