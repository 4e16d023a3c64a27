// Cuts PTX text into tokens, with one token of lookahead.
#pragma once

#include <cstddef>
#include <string_view>

#include "ptx/module.hpp"

namespace softgpu::ptx {

struct Token {
    enum class Kind { end, word, directive, number, string, punctuation };
    Kind kind = Kind::end;
    std::string_view text;  // Without a directive's dot or a string's quotes.
};

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) { take(); }

    const Token& peek() const { return next_; }
    bool at(Token::Kind kind) const { return next_.kind == kind; }
    bool at(char punctuation) const { return at(Token::Kind::punctuation) && next_.text[0] == punctuation; }
    bool at_directive(std::string_view name) const { return at(Token::Kind::directive) && next_.text == name; }

    Token take();
    bool accept(char punctuation);
    bool accept_directive(std::string_view name);
    void expect(char punctuation);
    std::string_view expect(Token::Kind kind, std::string_view description);

    Number number();        // With its sign, if it has one.
    std::uint32_t count();  // A whole number that is not negative.
    void skip_past(char punctuation);
    void skip_section();  // Debugging sections are most of a -G module, and are not worth cutting into tokens.

    std::uint32_t line_of(std::string_view token);  // It must not lie before the last token that was asked about.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    char character(std::size_t ahead = 0) const {
        return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
    }
    void move_past(std::string_view marker);
    void skip_space();
    void skip_word();
    void skip_number();
    Token scan();

    std::string_view text_;
    std::size_t position_ = 0;
    std::size_t counted_ = 0;  // This position is in line `line_`.
    std::uint32_t line_ = 1;
    Token next_;
};

}  // namespace softgpu::ptx
