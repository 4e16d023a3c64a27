// A part of probe.cpp: call stacks, where descriptors came from, and the log to which they are written.
#pragma once

#include <sanitizer/common_interface_defs.h>
#include <sys/stat.h>
#include <unwind.h>

#include "observe.hpp"

namespace probe {

struct Stack {
    static constexpr int most_frames = 24;
    void* frames[most_frames];
    int depth;
    bool in_signal_handler;
};

// Where a descriptor came from. Its number may since have been reused by a call that we do not see: hence the inode.
struct Opening {
    Stack stack;
    ino_t inode;
};

inline constexpr int most_descriptors = 1024;
inline Opening openings[most_descriptors];
inline Stack latest_fork;

inline Stack current_stack() {
    Stack stack{};
    const auto add_frame = [](_Unwind_Context* context, void* argument) {
        Stack& stack = *static_cast<Stack*>(argument);
        int was_interrupted = 0;
        stack.frames[stack.depth++] = reinterpret_cast<void*>(_Unwind_GetIPInfo(context, &was_interrupted));
        stack.in_signal_handler = stack.in_signal_handler || was_interrupted != 0;
        return stack.depth < Stack::most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(add_frame, &stack);
    return stack;
}

// In the form that the grader has the sanitizers use.
inline void report_stack(const char* title, const Stack& stack) {
    constexpr std::size_t longest_line = 512;
    char text[(Stack::most_frames + 1) * (longest_line + 8)];
    int length = std::sprintf(text, "%s\n", title);
    for (int frame = 0; frame < stack.depth; ++frame) {
        char place[longest_line] = "";
        if (stack.frames[frame] != nullptr) __sanitizer_symbolize_pc(stack.frames[frame], "%s:%l", place, sizeof place);
        length += std::sprintf(text + length, "#%d %s\n", frame, place);
    }
    support::append_observation(text);
}

inline void report(const char* fault, const Stack& stack) {
    char title[128];
    std::snprintf(title, sizeof title, "Probe: %s", fault);
    report_stack(title, stack);
}

inline ino_t inode_of(int descriptor) {
    struct stat status {};
    syscall(SYS_fstat, descriptor, &status);
    return status.st_ino;
}

}  // namespace probe
