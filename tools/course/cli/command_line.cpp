#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "cli/choices.hpp"

namespace course {

CommandLine::CommandLine(const Command& command, Strings words)
    : app_(std::make_unique<CLI::App>(command.summary, compose("course {}", command.name))),
      name_(command.name),
      example_(trim(compose("{} {}", command.name, command.example))),
      words_(std::move(words)) {
    app_->allow_extras();
    if (words_.size() < 2 || words_.front() != "--complete") return;
    typed_.assign(words_.begin() + 1, words_.end());
    // Bash splits --gpu=soft into three words.
    if (typed_.back() == "=") typed_.emplace_back();
    std::erase(typed_, "=");
}

CommandLine::~CommandLine() = default;

void CommandLine::required(const std::string& names, std::string& value, const std::string& help) {
    app_->add_option(names, value, help)->required();
}

void CommandLine::required(const std::string& names, Strings& values, const std::string& help) {
    app_->add_option(names, values, help)->required();
}

void CommandLine::optional(const std::string& names, std::string& value, const std::string& help) {
    app_->add_option(names, value, help);
}

void CommandLine::repeated(const std::string& names, Strings& values, const std::string& help, char separator) {
    app_->add_option(names, values, help)->allow_extra_args(false)->delimiter(separator);
}

void CommandLine::optional(const std::string& names, double& value, const std::string& help) {
    const auto read = [&value, names](const std::string& text) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value) || value < 0) {
            throw Error("{} must be a number, 0 or more, not {}", names, quote(text));
        }
    };
    app_->add_option_function<std::string>(names, read, help)->type_name("NUMBER");
}

void CommandLine::choice(const std::string& names, std::string& value, const Strings& choices,
                         const std::string& help) {
    const auto read = [&value, names, choices](const std::string& text) {
        if (!contains(choices, text)) throw Error("{} cannot be '{}'{}", names, text, suggestion(text, choices));
        value = text;
    };
    CLI::Option* option = app_->add_option_function<std::string>(names, read, help)->type_name(join(choices, "|"));
    offer(option->get_single_name(), choices);
}

void CommandLine::flag(const std::string& names, bool& value, const std::string& help) {
    app_->add_flag_callback(
        names, [&value] { value = true; }, help);
}

Strings CommandLine::take_trailing_words() {
    takes_trailing_words_ = true;
    const auto mark = std::find(words_.begin(), words_.end(), "--");
    Strings trailing(mark == words_.end() ? mark : mark + 1, words_.end());
    words_.erase(mark, words_.end());
    return trailing;
}

void CommandLine::parse() {
    if (!typed_.empty()) {
        print_completions(completions(), typed_.back());
        throw HelpShown{};
    }
    try {
        Strings reversed(words_.rbegin(), words_.rend());
        app_->parse(reversed);
    } catch (const CLI::CallForHelp&) {
        // Not a footer, which newer releases of CLI11 reflow.
        print(compose("{}\n\nExample:\n  course {}\n", trim(app_->help()), example_));
        throw HelpShown{};
    } catch (const CLI::ParseError& error) {
        refuse_extra_words();  // A required option that is missing may be there, mistyped.
        throw Error("{}; see `course {} --help`", error.what(), name_);
    }
    refuse_extra_words();
}

Strings CommandLine::option_names() const {
    Strings names;
    for (const CLI::Option* option : app_->get_options()) {
        for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    return names;
}

void CommandLine::refuse_extra_words() const {
    for (const std::string& word : app_->remaining()) {
        if (!word.starts_with('-')) throw Error("{} does not expect '{}'; see `course {} --help`", name_, word, name_);
        const std::string option = word.substr(0, word.find('='));
        const std::string advice = suggestion(option, option_names());
        const bool may_be_the_programs = takes_trailing_words_ && !contains(advice, "did you mean");
        throw Error("{} has no option '{}'{}{}", name_, option, advice,
                    may_be_the_programs ? "; the program's own options go after --" : "");
    }
}

Strings CommandLine::completions() const {
    Strings arguments;
    const CLI::Option* slot = nullptr;  // what the next word is for
    for (const std::string& word : Strings(typed_.begin(), typed_.end() - 1)) {
        if (word == "--") return {};
        if (slot == nullptr && !word.starts_with('-')) arguments.push_back(word);
        slot = word.starts_with('-') ? app_->get_option_no_throw(word) : nullptr;
        if (slot != nullptr && slot->get_items_expected_max() == 0) slot = nullptr;
    }
    if (slot == nullptr && typed_.back().starts_with('-')) return option_names();
    std::size_t position = 0;
    for (const CLI::Option* option : app_->get_options()) {
        if (slot == nullptr && option->get_positional() && position++ == arguments.size()) slot = option;
    }
    if (slot == nullptr) return {};
    const std::string& name = slot->get_single_name();
    return offers_.contains(name) ? offers_.at(name) : names_for(name, arguments.empty() ? "" : arguments.front());
}

void print_completions(const Strings& names, std::string_view typed) {
    for (const std::string& name : names) {
        if (name.starts_with(typed)) print(name + "\n");
    }
}

}  // namespace course
