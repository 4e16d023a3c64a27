// Helpers for the test programs. They use none of your code, so your client and your server are tested separately.
#pragma once

#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "command_line.hpp"
#include "peer.hpp"
#include "protocol.hpp"

// Prints the test's next step, so that you can see where a failure or a deadlock happened.
inline void step(const char* text) { std::fprintf(stderr, "Test: %s\n", text); }

// Whether nothing happens for a moment. The test then says what it waits for, in case the wait is a deadlock. No
// verdict depends on this time.
inline bool stays_quiet(pollfd* events, std::size_t count) { return poll(events, count, 100) == 0; }

// One end of a FIFO, if it could be opened at once. It does not block.
class RawEnd {
public:
    RawEnd() = default;
    RawEnd(const std::string& path, int access) : number_(open(path.c_str(), access | O_NONBLOCK | O_CLOEXEC)) {}
    RawEnd(RawEnd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    RawEnd& operator=(RawEnd&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~RawEnd() {
        if (is_open()) close(number_);
    }

    int get() const { return number_; }
    bool is_open() const { return number_ >= 0; }

    // Waits for room. False if there is no reader.
    bool put(const void* bytes, std::size_t size) const {
        fcntl(number_, F_SETFL, 0);
        return write(number_, bytes, size) == static_cast<ssize_t>(size);
    }

    // Waits for this many bytes. There are fewer only if no writer is left.
    std::string take(std::size_t size) const {
        fcntl(number_, F_SETFL, 0);
        std::string bytes(size, '\0');
        std::size_t have = 0;
        for (ssize_t more = 1; have < size && more > 0; have += std::max<ssize_t>(more, 0)) {
            if (pollfd input{number_, POLLIN, 0}; stays_quiet(&input, 1))
                std::fprintf(stderr, "Test: waiting to read %zu bytes from a FIFO, and %zu have come\n", size, have);
            more = read(number_, &bytes[have], size - have);
        }
        return bytes.substr(0, have);
    }

private:
    int number_ = -1;
};

inline void make_fifo(const std::string& path) {
    if (mkfifo(path.c_str(), 0600) == 0) return;
    support::cannot_observe("this folder's file system has no FIFOs");
    support::fail("%s: %s", path.c_str(), std::strerror(errno));
}

// A test runs in a new folder, so that it neither meets a real server nor leaves anything behind.
class TestFolder {
public:
    TestFolder() {
        if (mkdtemp(name_) == nullptr || chdir(name_) != 0)
            support::fail("cannot make a folder: %s", std::strerror(errno));
        std::signal(SIGPIPE, SIG_IGN);
    }
    TestFolder(const TestFolder&) = delete;
    TestFolder& operator=(const TestFolder&) = delete;
    ~TestFolder() {
        for (const std::string& file : support::files_matching("*")) unlink(file.c_str());
        if (chdir("..") == 0) rmdir(name_);
    }

private:
    char name_[24] = "logger-test-XXXXXX";
};

inline void expect_no_fifos(const char* when) {
    for (const std::string& file : support::files_matching("*.fifo"))
        support::fail("%s is left behind %s", file.c_str(), when);
}

template <class Value>
std::string bytes_of(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

struct Settings {
    int clients;
    int lines;
    int length;
    int seed;
};

struct Scenario {
    const char* name;
    void (*run)(const Settings&);
};

// The whole of a test program's main().
template <const auto& scenarios>
int run_tests(const char* program, int argc, char** argv) {
    std::string names = "Plays one scenario against your code:";
    for (const Scenario& scenario : scenarios) names += std::string(" ") + scenario.name;
    const support::Usage usage{program,
                               "--stage SCENARIO [--clients N] [--lines N] [--length BYTES] [--seed SEED]",
                               names.c_str(),
                               {{0, "stage", "SCENARIO", "what to play"},
                                {0, "clients", "N", "how many clients; 4 by default"},
                                {0, "lines", "N", "how many lines each sends; 10 by default"},
                                {0, "length", "BYTES", "how long a long message is; 5000 by default"},
                                {0, "seed", "SEED", "which messages"}}};
    return support::run_main(usage, argc, argv, [](const support::CommandLine& command_line) {
        const auto number = [&](const char* name, int usual, int low, int high) {
            const auto given = command_line.option(name);
            return given.given() ? static_cast<int>(given.integer(low, high)) : usual;
        };
        const Settings settings{number("clients", 4, 2, 200), number("lines", 10, 0, 100'000),
                                number("length", 5000, 0, max_length), number("seed", 1, 0, INT_MAX)};
        const Scenario scenario = command_line.option("stage").one_of(scenarios);
        const TestFolder folder;
        scenario.run(settings);
        support::add_to_count("scenarios_passed", 1);
        std::puts("passed");
    });
}
