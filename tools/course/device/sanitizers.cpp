#include "device/sanitizers.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "device/waits.hpp"

namespace course {
namespace {

constexpr std::string_view log_name = ".observed";
constexpr std::size_t most_locations = 6;

// The sanitizers' own words hold addresses and thread numbers, which differ from run to run and help no beginner.
struct Diagnosis {
    const char* heading;  // how the text after "...Sanitizer: " or "Probe: " starts
    const char* kind;
    const char* message;
    const char* cure;
};

constexpr Diagnosis diagnoses[] = {
    {"data race", "data-race", "Two threads use the same memory, at least one writes, and nothing orders them.",
     "Hold the same mutex during both accesses, or join one thread before the other makes its access."},
    {"lock-order-inversion", "lock-order", "Mutexes are locked in opposite orders, which can deadlock.",
     "Choose one order for all threads, or take both with one std::scoped_lock."},
    {"double lock", "mutex-misuse", "A thread locks a mutex that it already holds.", ""},
    {"unlock of an unlocked", "mutex-misuse", "A thread unlocks a mutex that it does not hold.",
     "Let a std::lock_guard do the unlocking."},
    {"destroy of a locked", "mutex-misuse", "A mutex is destroyed while it is locked.", ""},
    {"use of an invalid mutex", "mutex-misuse", "A mutex is used after it was destroyed.", ""},
    {"signal-unsafe call", "signal-unsafe", "A signal handler calls something that is not async-signal-safe.",
     "Let the handler only set a flag or write a byte to a pipe. Do the rest outside it."},
    {"signal handler spoils errno", "signal-unsafe", "A signal handler changes errno.",
     "Save errno as the handler starts, and restore it."},
    {"thread leak", "unjoined-thread", "A thread is never joined.", "Join every thread that you start."},
    {"detached", "unjoined-thread", "A thread is detached, so nothing waits for it to finish its work.",
     "Keep the thread, and join it."},
    {"heap-use-after-free", "use-after-free", "Memory is used after it was freed.", ""},
    {"stack-use-after", "use-after-free", "A local variable is used after its lifetime has ended.",
     "A thread must take a copy of any variable that it may outlive."},
    {"attempting double-free", "use-after-free", "Memory is freed twice.", ""},
    {"heap-buffer-overflow", "out-of-bounds", "An access lies outside its allocation.", ""},
    {"stack-buffer-", "out-of-bounds", "An access lies outside its local array.", ""},
    {"dynamic-stack-buffer-", "out-of-bounds", "An access lies outside its local array.", ""},
    {"global-buffer-overflow", "out-of-bounds", "An access lies outside its global array.", ""},
    {"stack-overflow", "crash", "The stack overflows.", ""},
    {"SEGV", "crash", "The program reads or writes through an invalid pointer.", ""},
    {"zombie", "zombie", "The program ends without having waited for a child process.",
     "Call waitpid once for every child."},
    {"descriptor", "leaked-descriptor", "A descriptor is still open when the program ends.",
     "Close each descriptor when you no longer need it. A pipe has two, and fork copies both."},
    {"waiting", "deadlock", "Every thread is waiting, and only another of them could wake it.", ""},
    {"leftover", "leftover-fifo", "A FIFO is still there when the program has ended.",
     "Unlink each FIFO that you make."},
    {"failed-call read", "failed-call", "read fails, because its descriptor is not open for reading.",
     "Of a pipe, ends[0] is for reading and ends[1] for writing. Open a FIFO for the direction that you use."},
    {"failed-call write", "failed-call", "write fails, because its descriptor is not open for writing.",
     "Of a pipe, ends[0] is for reading and ends[1] for writing. Open a FIFO for the direction that you use."},
    {"failed-call closed", "failed-call", "A descriptor is used after it was closed.",
     "Of a pipe, ends[0] is for reading and ends[1] for writing. Close the end that this process does not use at once, "
     "and the other one only after its last use."},
    {"failed-call unopened", "failed-call", "A call is given a number that is not an open descriptor.",
     "Check that pipe or open was called before this, and that it did not return -1."},
    {"still-running", "still-running", "When the time ran out, a thread was running here.",
     "If this is in a loop, check that its condition can become false, and that each iteration makes progress."},
    {"", "crash", "The sanitizer stopped the program.", ""},
};

Finding finding_for(std::string_view heading) {
    const auto fits = [&](const Diagnosis& each) { return heading.starts_with(each.heading); };
    const Diagnosis& found = *std::find_if(std::begin(diagnoses), std::end(diagnoses), fits);
    Finding finding{found.kind, !is_clue(found.kind), found.message, found.cure, {}};
    if (*found.heading == '\0') finding.message += " It says " + quote(heading.substr(0, heading.find_first_of(":(0")));
    return finding;
}

// What the stack under this title shows. Nothing for one that would only distract, such as where a mutex was made.
std::optional<std::string> role_of(std::string_view title) {
    if (title.starts_with("Probe: waiting")) return role_in_deadlock(title.substr(title.rfind(' ') + 1));
    if (title == "Closed by") return "closed";
    constexpr std::pair<const char*, const char*> roles[] = {
        {"rite of size", "write"},   {"WRITE of size", "write"},
        {"ead of size", "read"},     {"READ of size", "read"},
        {"freed by", "freed"},       {"allocated by", "allocated"},
        {"acquired here", "locked"}, {"Probe: descriptor", "opened"},
        {"Probe: zombie", "forked"}, {"Probe: ", ""},
        {"Sanitizer: ", ""},         {"finished) created", "started"},
        {"signal is caused", ""},    {"Hint: address", ""}};
    for (const auto& [words, role] : roles) {
        if (contains(title, words)) return role;
    }
    return std::nullopt;
}

// One of the two accesses of a data race.
struct RacingAccess {
    bool holds_mutex = false;
    bool by_main_thread = false;
};

const char* cure_for_race(const RacingAccess& one, const RacingAccess& other) {
    if (one.holds_mutex && other.holds_mutex) {
        return "Each thread holds a mutex here, but not the same one. All threads must share the mutex that guards "
               "this memory, so it cannot be a local variable or a copy.";
    }
    if (one.holds_mutex || other.holds_mutex) {
        return "Only one of the two accesses is made under a mutex. Hold that mutex during the other one too, even if "
               "it only reads.";
    }
    if (one.by_main_thread || other.by_main_thread) {
        return "Neither access is made under a mutex, and one is by the main thread. Hold the same mutex during both, "
               "or join the other thread first. Give each new thread its own copy of a loop's variable.";
    }
    return "Neither access is made under a mutex. Hold the same mutex during both: lock it first, with a "
           "std::lock_guard that has a name, since one without a name unlocks at once.";
}

// The sanitizer itself is in trouble, as on a kernel whose memory layout it does not know.
std::string sanitizer_trouble(const std::string& text) {
    for (const std::string& line : split_lines(text)) {
        for (const char* words :
             {"FATAL: ThreadSanitizer", "Sanitizer: CHECK failed", "Sanitizer CHECK failed", "Sanitizer failed to",
              "Shadow memory range interleaves", "ASan runtime does not come first", "error while loading shared"}) {
            if (contains(line, words)) return words;
        }
    }
    return "";
}

class LogReader {
public:
    LogReader(const Work& work, const std::vector<fs::path>& quotable) : work_(work), quotable_(quotable) {}

    void read(const std::string& log) {
        for (const std::string& line : split_lines(log)) read_line(trim(line));
        end_finding();
    }

    Report report;
    bool started = false;

private:
    void read_line(std::string_view line) {
        if (line.starts_with("#")) return read_frame(line);
        end_stack();
        role_ = role_of(line);
        if (finding_ && finding_->kind == "data-race" && (role_ == "read" || role_ == "write"))
            accesses_.push_back({contains(line, "(mutexes: "), contains(line, "by main thread")});
        const Strings words = split_words(line);
        if (line == "Started") {
            started = true;
        } else if (words.size() == 3 && words[0] == "Count") {
            report.totals[words[1]] += std::strtod(words[2].c_str(), nullptr);
        } else if (line.starts_with("Unobservable: ")) {
            report.unsupported = line.substr(line.find(' ') + 1);
        } else if (line.starts_with("Probe: ") || contains(line, "WARNING: ThreadSanitizer: ") ||
                   (contains(line, "==ERROR: ") && contains(line, "Sanitizer: "))) {
            end_finding();
            finding_ = finding_for(line.substr(line.find(": ", line.starts_with("Probe") ? 0 : line.find("San")) + 2));
        }
    }

    // "#0 FILE:LINE". A stack is shown by its innermost frame in the work, or else in the given code.
    void read_frame(std::string_view line) {
        const std::size_t space = line.find(' ');
        const std::size_t colon = line.rfind(':');
        if (finding_ && role_ == "started" && finding_->kind != "unjoined-thread") return;
        if (!finding_ || !role_ || in_work_ || space == std::string::npos || colon == std::string::npos) return;
        const std::string file(line.substr(space + 1, colon - space - 1));
        in_work_ = work_.find(file) != nullptr;
        const auto holds_file = [&](const fs::path& folder) { return lies_under(file, folder); };
        // Given code waits or runs on only because the work does, and it does not matter to a race that given code made
        // the object.
        const bool is_works_own = finding_->kind == "deadlock" || finding_->kind == "still-running" ||
                                  (finding_->kind == "data-race" && role_ == "allocated");
        const bool given = !is_works_own && std::any_of(quotable_.begin(), quotable_.end(), holds_file);
        if (!in_work_ && (place_ || !given || fs::path(file).filename().string().starts_with("probe"))) return;
        const int number = std::atoi(std::string(line.substr(colon + 1)).c_str());
        place_ = with_source({file, number, *role_, ""}, work_, quotable_);
    }

    static void add_location(Finding& finding, const Location& place) {
        const auto is_same = [&](const Location& other) {
            return other.file == place.file && other.line == place.line && other.role == place.role;
        };
        if (finding.locations.size() < most_locations &&
            std::none_of(finding.locations.begin(), finding.locations.end(), is_same)) {
            finding.locations.push_back(place);
        }
    }

    void end_stack() {
        if (finding_ && place_) add_location(*finding_, *place_);
        place_.reset();
        in_work_ = false;
    }

    // One fault is often reported many times over, so findings that say the same are merged.
    void end_finding() {
        end_stack();
        if (!finding_) return;
        if (accesses_.size() == 2) finding_->cure = cure_for_race(accesses_[0], accesses_[1]);
        accesses_.clear();
        const auto says_same = [&](const Finding& other) { return other.message == finding_->message; };
        const auto earlier = std::find_if(report.findings.begin(), report.findings.end(), says_same);
        if (earlier == report.findings.end()) {
            report.findings.push_back(*finding_);
        } else if (earlier->kind != "data-race") {  // a race is a pair of places, and more would blur it
            for (const Location& place : finding_->locations) add_location(*earlier, place);
        }
        finding_.reset();
    }

    const Work& work_;
    const std::vector<fs::path>& quotable_;
    std::optional<Finding> finding_;
    std::vector<RacingAccess> accesses_;
    std::optional<std::string> role_;
    std::optional<Location> place_;
    bool in_work_ = false;
};

std::string start_of(const fs::path& file) {
    std::string text(std::size_t{1} << 20, '\0');
    std::ifstream stream(file);
    stream.read(text.data(), std::streamsize(text.size()));
    text.resize(stream.gcount());
    return text;
}

}  // namespace

bool is_clue(std::string_view kind) { return kind == "failed-call" || kind == "still-running"; }

bool is_fatal_on_cpu(const Finding& finding) {
    return contains({"crash", "out-of-bounds", "use-after-free"}, finding.kind);
}

Strings with_sanitizer_settings(const Strings& command, const fs::path& folder) {
    const std::string log = folder / log_name;
    const std::string common = compose(
        R"(log_path="{}" stack_trace_format="#%n %s:%l" exitcode=0 color=never allocator_may_return_null=1)", log);
    // The leak checker needs ptrace, which containers often forbid.
    Strings whole = {"env", "COURSE_OBSERVED=" + log, "TSAN_OPTIONS=" + common + " atexit_sleep_ms=0 die_after_fork=0",
                     "ASAN_OPTIONS=" + common + " detect_leaks=0 detect_stack_use_after_return=1", "LSAN_OPTIONS="};
    append(whole, command);
    return whole;
}

Report read_sanitizer_report(const fs::path& folder, const Outcome& outcome, const Work& work,
                             const std::vector<fs::path>& quotable) {
    LogReader reader(work, quotable);
    std::string trouble = sanitizer_trouble(outcome.errors);
    if (outcome.ending == Ending::deadlocked) reader.read("Probe: waiting");
    std::vector<fs::directory_entry> entries{fs::directory_iterator(folder), fs::directory_iterator()};
    std::sort(entries.begin(), entries.end());
    for (const fs::directory_entry& entry : entries) {
        // The program could have left anything here, such as a link to a file that it may not read.
        const fs::file_status status = entry.symlink_status();
        if (fs::is_fifo(status) && outcome.succeeded()) reader.read("Probe: leftover");
        if (!fs::is_regular_file(status) || !entry.path().filename().string().starts_with(log_name)) continue;
        const std::string log = start_of(entry.path());
        reader.read(log);
        if (trouble.empty()) trouble = sanitizer_trouble(log);
    }
    for (Finding& finding : reader.report.findings) {
        if (finding.kind == "deadlock") finding.cure = cure_for_deadlock(finding.locations);
    }
    if (!trouble.empty()) {
        reader.report.unsupported = compose("the sanitizer does not work on this machine (\"{}\")", trouble);
    } else if (!reader.started) {
        reader.report.unsupported = "the sanitizer did not start";
    }
    return reader.report;
}

}  // namespace course
