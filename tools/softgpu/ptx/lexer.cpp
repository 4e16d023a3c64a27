#include "ptx/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>
#include <utility>

namespace softgpu::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }

template <class T, class... Format>
std::optional<T> convert(std::string_view digits, Format... format) {
    T value{};
    const char* end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, value, format...);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

std::optional<Number> literal(std::string_view text) {
    const auto whole = [](Number::Kind kind, std::string_view digits, int base) -> std::optional<Number> {
        if (digits.ends_with('U')) digits.remove_suffix(1);
        const auto bits = convert<std::uint64_t>(digits, base);
        return bits ? std::optional(Number{kind, *bits}) : std::nullopt;
    };
    const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
    if (prefix == 'f') return whole(Number::Kind::real32, text.substr(2), 16);
    if (prefix == 'd') return whole(Number::Kind::real64, text.substr(2), 16);
    if (prefix == 'x') return whole(Number::Kind::integer, text.substr(2), 16);
    if (prefix == 'b') return whole(Number::Kind::integer, text.substr(2), 2);
    if (text.find_first_of(".eE") == std::string_view::npos) {
        return whole(Number::Kind::integer, text, text[0] == '0' ? 8 : 10);
    }
    const auto value = convert<double>(text);
    return value ? std::optional(Number{Number::Kind::real64, std::bit_cast<std::uint64_t>(*value)}) : std::nullopt;
}

}  // namespace

Token Lexer::take() { return std::exchange(next_, scan()); }

bool Lexer::accept(char punctuation) {
    if (!at(punctuation)) return false;
    take();
    return true;
}

bool Lexer::accept_directive(std::string_view name) {
    if (!at_directive(name)) return false;
    take();
    return true;
}

void Lexer::expect(char punctuation) {
    if (!accept(punctuation)) fail(fmt::format("expected '{}'", punctuation));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view description) {
    if (!at(kind)) fail(fmt::format("expected {}", description));
    return take().text;
}

Number Lexer::number() {
    const bool negative = accept('-');
    auto value = at(Token::Kind::number) ? literal(next_.text) : std::nullopt;
    if (!value) fail("expected a number");
    take();
    if (negative) {
        switch (value->kind) {
            case Number::Kind::integer: value->bits = 0 - value->bits; break;
            case Number::Kind::real32: value->bits ^= 1ULL << 31; break;
            case Number::Kind::real64: value->bits ^= 1ULL << 63; break;
        }
    }
    return *value;
}

std::uint32_t Lexer::count() {
    const Number value = number();
    if (value.kind != Number::Kind::integer || value.bits > std::numeric_limits<std::uint32_t>::max()) {
        fail("expected a count below 2^32");
    }
    return static_cast<std::uint32_t>(value.bits);
}

void Lexer::skip_past(char punctuation) {
    while (!at(punctuation) && !at(Token::Kind::end)) take();
    expect(punctuation);
}

void Lexer::skip_section() {
    move_past("}");
    take();
}

std::uint32_t Lexer::line_of(std::string_view token) {
    const char* start = text_.data() + counted_;
    counted_ = token.data() - text_.data();
    return line_ += std::count(start, token.data(), '\n');
}

void Lexer::fail(std::string_view problem) const {
    const auto line = std::ranges::count(text_.substr(0, position_), '\n') + 1;
    const std::string_view near = at(Token::Kind::end) ? "the end" : next_.text.substr(0, 40);
    throw SyntaxError(fmt::format("PTX line {}: {}, near {}", line, problem, near));
}

void Lexer::move_past(std::string_view marker) {
    const std::size_t found = text_.find(marker, position_);
    if (found == std::string_view::npos) fail(fmt::format("no closing {}", marker));
    position_ = found + marker.size();
}

void Lexer::skip_space() {
    while (position_ < text_.size()) {
        if (static_cast<unsigned char>(character()) <= ' ') {
            ++position_;
        } else if (character() == '/' && character(1) == '/') {
            position_ = std::min(text_.find('\n', position_), text_.size());
        } else if (character() == '/' && character(1) == '*') {
            position_ += 2;
            move_past("*/");
        } else {
            return;
        }
    }
}

void Lexer::skip_word() {
    for (;;) {
        while (is_letter(character()) || is_digit(character())) ++position_;
        if (character() != ':' || character(1) != ':') return;  // One colon ends a label; two join a modifier.
        position_ += 2;
    }
}

void Lexer::skip_number() {
    skip_word();
    if (character() != '.') return;
    ++position_;
    skip_word();
    const bool exponent = (text_[position_ - 1] | ' ') == 'e';
    if (exponent && (character() == '-' || character() == '+')) {
        ++position_;
        skip_word();
    }
}

Token Lexer::scan() {
    skip_space();
    if (position_ == text_.size()) return {};
    const std::size_t start = position_;
    const char first = text_[position_++];
    const auto from = [this](std::size_t begin) { return text_.substr(begin, position_ - begin); };
    if (first == '"') {
        move_past("\"");
        return {Token::Kind::string, text_.substr(start + 1, position_ - start - 2)};
    }
    if (is_digit(first)) {
        skip_number();
        return {Token::Kind::number, from(start)};
    }
    if (first != '.' && first != '%' && !is_letter(first)) return {Token::Kind::punctuation, from(start)};
    skip_word();
    return first == '.' ? Token{Token::Kind::directive, from(start + 1)} : Token{Token::Kind::word, from(start)};
}

}  // namespace softgpu::ptx
