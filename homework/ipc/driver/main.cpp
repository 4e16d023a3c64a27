// Runs one stage of src/ipc.cpp, and prints what the parent learned from its children.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <new>
#include <utility>

#include "command_line.hpp"
#include "ipc.hpp"
#include "observe.hpp"
#include "random.hpp"
#include "rendezvous.hpp"

namespace {

constexpr int most_children = 100;

// After a fork, only memory that was mapped as shared is the same in parent and child.
struct Shared {
    support::Rendezvous all_at_work;
    std::atomic<bool> child_ran_on = false;
    std::atomic<int> calls[most_children + 1] = {};  // by index; the last counts those with any other index
};

Shared* shared = nullptr;
pid_t parent = 0;
long long seed = 0;
long long letters = 0;
int pipes_at_first_fork = -1;

// A child that is not ended runs the rest of its parent's loop, and so do its children: 2^N processes.
void stop_stray_child() {
    if (getpid() == parent) return;
    if (!shared->child_ran_on.exchange(true))
        std::fputs("ipc: a child continues with its parent's code. End each child with _exit.\n", stderr);
    _exit(1);
}

int count_pipe_ends() {
    int ends = 0;
    for (int descriptor = STDERR_FILENO + 1; descriptor < 4 * most_children; ++descriptor) {
        if (struct stat status{}; fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode)) ++ends;
    }
    return ends;
}

void before_fork() {
    stop_stray_child();
    if (pipes_at_first_fork < 0) pipes_at_first_fork = count_pipe_ends();
}

void enter_child(const char* function, int index) {
    if (getpid() == parent)
        support::fail("the parent calls %s, which is for a child. fork returns 0 in the child", function);
    shared->calls[index >= 0 && index < most_children ? index : most_children].fetch_add(1, std::memory_order_relaxed);
    static bool has_worked = false;
    if (!std::exchange(has_worked, true)) support::add_to_count("working_children", 1);
    shared->all_at_work.arrive_and_wait();
}

void leave_stage() {
    stop_stray_child();
    if (shared->child_ran_on) support::fail("only the parent may fork or return");
}

std::string text_of_greeting(int index) {
    std::string text = "Hello from child: " + std::to_string(index) + (letters > 0 ? " " : "");
    support::Random random(seed + index);
    for (long long count = 0; count < letters; ++count) text += static_cast<char>(random.integer('a', 'z'));
    return text;
}

int status_of(int index) { return static_cast<int>((seed + 37LL * index) % 256); }

// Returns true if it has said something. A child may call the function more than once.
bool explain_calls(const char* function, int count) {
    for (int index = 0; index < count; ++index) {
        if (shared->calls[index].load(std::memory_order_relaxed) > 0) continue;
        std::fprintf(stderr,
                     "When the parent returned, no child had called %s(%d). Fork one child for each index from 0 to "
                     "%d, give it that index, and wait for it.\n",
                     function, index, count - 1);
        return true;
    }
    return false;
}

void explain_statuses(const std::vector<int>& statuses, int count) {
    std::vector<int> wanted(count);
    for (int index = 0; index < count; ++index) wanted[index] = status_of(index);
    if (std::ranges::is_permutation(statuses, wanted) || explain_calls("child_work", count)) return;
    const auto is_raw = [&](int status) { return status % 256 == 0 && std::ranges::count(wanted, status / 256) > 0; };
    if (std::ssize(statuses) != count) {
        std::fprintf(stderr, "The vector has %zu statuses, but there must be one for each of the %d children.\n",
                     statuses.size(), count);
    } else if (std::ranges::max(statuses) > 255 && std::ranges::all_of(statuses, is_raw)) {
        std::fputs(
            "An exit status is at most 255. The value from waitpid holds more than that: extract the status with "
            "WEXITSTATUS.\n",
            stderr);
    } else if (std::ranges::max(statuses) > 255) {
        std::fputs(
            "An exit status is at most 255. waitpid returns a process id, and stores the status through its "
            "second argument.\n",
            stderr);
    } else {
        std::fputs(
            "Each child called child_work, but its result did not reach the vector. The child must pass it to "
            "_exit, since it shares no variables with the parent. The parent gets it from waitpid, with "
            "WEXITSTATUS.\n",
            stderr);
    }
}

void print_statuses(int count) {
    const std::vector<int> statuses = run_children(count);
    leave_stage();
    for (const int status : statuses) std::printf("A child exited with status %d.\n", status);
    explain_statuses(statuses, count);
}

const char* explain_length(const std::string& text, const std::string& sent) {
    if (text == sent + '\0') return "The last is a zero byte, which is not part of the greeting";
    if (text.starts_with(sent))
        return "The greeting is followed by other bytes. Write only its size(), and keep only as many bytes of the "
               "buffer as read returned: read does not end them with a zero byte";
    if (sent.starts_with(text))
        return "The end is missing. Write all size() bytes, and call read until it returns 0: one call of either may "
               "move only a part";
    return "Bytes are lost or added on the way. Append exactly the bytes that each read returned";
}

// A long greeting is printed only in part, so all of it is checked here.
void require_whole(const std::string& text, int count) {
    int index = -1;
    if (std::sscanf(text.c_str(), "Hello from child: %d", &index) != 1 || index < 0 || index >= count) return;
    const std::string sent = text_of_greeting(index);
    if (text.size() != sent.size()) {
        support::fail("child %d had %zu bytes to send, and the parent returned %zu.\n%s", index, sent.size(),
                      text.size(), explain_length(text, sent));
    }
    if (text != sent) support::fail("child %d's greeting has the right length, but other bytes", index);
}

void explain_greetings(const std::vector<std::string>& greetings, int count, bool has_pipe_for_child) {
    const auto is_odd = [](const std::string& text) { return !text.starts_with("Hello from child: "); };
    const auto odd = std::ranges::find_if(greetings, is_odd);
    if (explain_calls("greeting", count) || (odd == greetings.end() && std::ssize(greetings) == count)) return;
    if (odd == greetings.end()) {
        std::fprintf(stderr, "The vector has %zu greetings, but there must be one for each of the %d children.\n",
                     greetings.size(), count);
    } else if (!has_pipe_for_child) {
        std::fputs("No pipe was open at the first fork. Call pipe before fork, so that both processes have it.\n",
                   stderr);
    } else if (odd->empty()) {
        std::fputs("A greeting is empty, although the child made it: no byte of it reached the parent's string.\n",
                   stderr);
    } else if (text_of_greeting(0).starts_with(*odd)) {
        std::fprintf(stderr,
                     "Only the first %zu bytes of a greeting arrive. Check the sizes given to write and read: "
                     "sizeof of a pointer is not the length of the text.\n",
                     odd->size());
    } else if (text_of_greeting(static_cast<int>(odd - greetings.begin())).ends_with(*odd)) {
        std::fputs("Only the end of a greeting arrives. Append the bytes of each read to those before them.\n", stderr);
    } else {
        std::fputs(
            "Other bytes arrive in place of a greeting. Give write the string's data() and size(), and not the "
            "string object itself.\n",
            stderr);
    }
}

void print_greetings(int count) {
    constexpr std::size_t most_shown = 60;
    const int inherited_pipes = count_pipe_ends();
    const std::vector<std::string> greetings = collect_greetings(count);
    const bool has_pipe_for_child = pipes_at_first_fork > inherited_pipes;
    leave_stage();
    explain_greetings(greetings, count, has_pipe_for_child);
    for (const std::string& text : greetings) {
        require_whole(text, count);
        std::printf("%s%s\n", text.substr(0, most_shown).c_str(), text.size() > most_shown ? "..." : "");
    }
}

struct Stage {
    const char* name;
    void (*run)(int count);
};

constexpr Stage stages[] = {{"children", print_statuses}, {"greetings", print_greetings}};

void run(const support::CommandLine& command_line) {
    const int count = static_cast<int>(command_line.operand(0, "N").integer(0, most_children));
    if (const auto given = command_line.option("seed"); given.given()) seed = given.integer(0, INT_MAX);
    if (const auto given = command_line.option("letters"); given.given()) letters = given.integer(0, 1'000'000);
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[1];

    const bool together = command_line.option("together").given();
    if (together) std::fprintf(stderr, "Each child waits until all %d are running at the same time.\n", count);
    void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) support::fail("mmap: %s", std::strerror(errno));
    shared = new (memory) Shared{support::Rendezvous(together ? count : 0)};
    parent = getpid();
    pthread_atfork(before_fork, nullptr, nullptr);
    try {
        stage.run(count);
    } catch (const std::exception&) {
        if (getpid() != parent)
            std::fputs("The next error is a child's. Without _exit, a child continues with its parent's code.\n",
                       stderr);
        throw;
    }
}

}  // namespace

int child_work(int index) {
    enter_child("child_work", index);
    return status_of(index);
}

std::string greeting(int index) {
    enter_child("greeting", index);
    return text_of_greeting(index);
}

int main(int argc, char** argv) {
    const support::Usage usage{
        "ipc",
        "N [--stage STAGE] [--letters COUNT] [--seed SEED] [--together]",
        "Forks N children, and prints the greeting that each sends through its pipe.",
        {{0, "stage", "STAGE", "children, or greetings (the default)"},
         {0, "letters", "COUNT", "add this many random letters to each greeting"},
         {0, "seed", "SEED", "which letters, and which exit statuses; 0 by default"},
         {0, "together", nullptr, "hold each child until all are running"}},
        1,
    };
    return support::run_main(usage, argc, argv, run);
}
