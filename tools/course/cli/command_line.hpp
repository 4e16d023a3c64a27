// A command's options. This is a thin wrapper around CLI11, which is slow to compile and so is included only once.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/text.hpp"

namespace CLI {
class App;
}

namespace course {

// The exit status of every command.
enum Status { all_is_well = 0, work_has_faults = 1, cannot_do_job = 2 };

struct Command {
    const char* name;
    const char* program;  // the executable that has it
    const char* summary;
    const char* example;
};

// Thrown by parse() once it has printed the help, or the completions.
struct HelpShown {};

class CommandLine {
public:
    CommandLine(const Command& command, Strings words);
    ~CommandLine();

    // `names` is "NAME" for an argument, or such as "-d,--delimiter" for an option. `value` keeps its default if the
    // option is not given.
    void required(const std::string& names, std::string& value, const std::string& help);
    void required(const std::string& names, Strings& values, const std::string& help);
    void optional(const std::string& names, std::string& value, const std::string& help);
    // `separator` splits one word into several values, unless it is zero.
    void repeated(const std::string& names, Strings& values, const std::string& help, char separator = ',');
    void optional(const std::string& names, double& value, const std::string& help);  // not negative
    void choice(const std::string& names, std::string& value, const Strings& choices, const std::string& help);
    void flag(const std::string& names, bool& value, const std::string& help);

    // The words that Tab offers for an argument.
    void offer(const std::string& name, const Strings& words) { offers_[name] = words; }

    // All that follows "--", untouched.
    Strings take_trailing_words();

    // Throws Error or HelpShown.
    void parse();

private:
    Strings option_names() const;
    void refuse_extra_words() const;
    Strings completions() const;

    std::unique_ptr<CLI::App> app_;
    std::string name_;
    std::string example_;
    Strings words_;
    bool takes_trailing_words_ = false;
    Strings typed_;  // after --complete: the words so far, of which the last is unfinished
    std::map<std::string, Strings> offers_;
};

// Prints those of `names` that start with `typed`, one a line.
void print_completions(const Strings& names, std::string_view typed);

}  // namespace course
