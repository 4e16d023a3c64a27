#include "grade/last_words.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compare/junk.hpp"

namespace course {
namespace {

struct LibraryMessage {
    const char* words;
    const char* meaning;
};

constexpr const char* damaged_heap =
    "The C library found that the heap was damaged earlier. The usual causes are a write outside an array in host "
    "code, and memory that is freed twice. For a std::vector, at(i) in place of [i] stops at the bad index.";

constexpr LibraryMessage library_messages[] = {
    {"terminate called without an active exception",
     "The usual cause of this message is a std::thread that is destroyed or overwritten before it is joined. Call "
     "join() on every thread."},
    {"what():  Resource deadlock avoided",
     "A thread tried to join itself, or called lock() on a std::unique_lock that already holds its mutex."},
    {"what():  Operation not permitted",
     "The usual cause of this message is a call of unlock() on a std::unique_lock that does not hold its mutex."},
    {"what():  Invalid argument",
     "The usual cause of this message is a call of join() on a std::thread that is empty, detached or already joined."},
    {"'std::bad_optional_access'", "The program took the value of a std::optional that is empty."},
    {"'std::bad_function_call'", "The program called a std::function that is empty, as it is after a move."},
    {"'std::length_error'",
     "A container was asked for a huge size. A negative number becomes huge when it is converted to std::size_t."},
    {"stack smashing detected", "The program wrote past the end of a local array."},
    {"double free", damaged_heap},
    {"malloc(): ", damaged_heap},
    {"free(): invalid", damaged_heap},
    {"malloc assertion", damaged_heap},
    {"munmap_chunk(): ", damaged_heap},
    {"corrupted size", damaged_heap},
    {"corrupted double-linked list", damaged_heap},
};

}  // namespace

std::string last_words(std::string_view errors) {
    constexpr std::ptrdiff_t most_lines = 4;
    Strings lines = split_lines(trim(printable(errors)));
    if (lines.empty()) return "";
    lines.erase(lines.begin(), lines.end() - std::min(std::ssize(lines), most_lines));
    for (std::string& line : lines) line = line.substr(0, 300);
    const std::string text = "\nIt said:\n" + indent(join(lines, "\n"), 2);
    for (const LibraryMessage& known : library_messages) {
        if (contains(text, known.words)) return text + known.meaning;
    }
    return text + explain_junk_in(lines.back()).value_or("");
}

}  // namespace course
