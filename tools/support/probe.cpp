// Linked into every program that is built with a sanitizer, to see what sanitizers do not: children that are never
// waited for, descriptors left open or misused, detached threads, unsafe calls in signal handlers, and where the
// threads of a deadlock wait. It is itself compiled without one. The linker's --wrap sends the program's calls of NAME
// to
// __wrap_NAME, and __real_NAME to the library.
#include <dirent.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>

#include "probe_waits.hpp"

extern "C" [[gnu::weak]] void __asan_init();  // null without AddressSanitizer
// Null without ThreadSanitizer.
extern "C" [[gnu::weak]] void __tsan_func_entry(void* return_address);
extern "C" [[gnu::weak]] void __tsan_func_exit();

namespace {

using namespace probe;

bool inherited[most_descriptors];
void* closers[most_descriptors];  // The code that last closed each.
bool* has_reported_descriptor;    // Shared with all children, since a report takes a process long to make.
pid_t first_process;
volatile int answers;  // How many threads have said where they wait.

int note_opening(int descriptor) {
    if (descriptor >= 0 && descriptor < most_descriptors)
        openings[descriptor] = {current_stack(), inode_of(descriptor)};
    return descriptor;
}

int note_pipe(int result, const int* ends) {
    if (result != 0) return result;
    note_opening(ends[0]);
    note_opening(ends[1]);
    support::add_to_count("pipes", 1);
    return result;
}

// Leaves out the sanitizer's log.
void list_descriptors(bool (&is_open)[most_descriptors]) {
    DIR* listing = opendir("/proc/self/fd");
    if (listing == nullptr) return support::cannot_observe("there is no /proc");
    while (const dirent* entry = readdir(listing)) {
        char target[4096] = "";
        const int descriptor = std::atoi(entry->d_name);
        if (readlinkat(dirfd(listing), entry->d_name, target, sizeof target - 1) < 0) continue;
        if (descriptor == dirfd(listing) || std::strstr(target, "/.observed") != nullptr) continue;
        if (descriptor < most_descriptors) is_open[descriptor] = true;
    }
    closedir(listing);
}

// A program that is failing need not clean up, and a child may leave its descriptors to the kernel.
void audit(int exit_status, void* /*unused*/) {
    if (exit_status != 0 || getpid() != first_process) return;
    bool is_open[most_descriptors] = {};
    list_descriptors(is_open);
    for (int descriptor = 0; descriptor < most_descriptors; ++descriptor) {
        if (!is_open[descriptor] || inherited[descriptor]) continue;
        const Opening& opening = openings[descriptor];
        report("descriptor", opening.inode == inode_of(descriptor) ? opening.stack : Stack{});
    }
    if (waitpid(-1, nullptr, WNOHANG) >= 0) report("zombie", latest_fork);
}

// Not under ThreadSanitizer, which runs handlers late, and would take the unwinder's locks for the program's.
void forbid_in_signal_handler() {
    if (__asan_init == nullptr) return;
    if (const Stack stack = current_stack(); stack.in_signal_handler) report("signal-unsafe call", stack);
}

// ThreadSanitizer learns of a call from the function that is called, so the caller's line would be missing from its
// stacks.
struct CallFrom {
    explicit CallFrom(void* caller) {
        if (__tsan_func_entry != nullptr) __tsan_func_entry(caller);
    }
    ~CallFrom() {
        if (__tsan_func_exit != nullptr) __tsan_func_exit();
    }
};

int lock_for(void* caller, int (*lock)(pthread_mutex_t*), pthread_mutex_t* mutex) {
    const CallFrom call_from(caller);
    awaited_mutex = mutex;
    const int error = lock(mutex);
    awaited_mutex = nullptr;
    if (error == 0) note_locking(mutex);
    return error;
}

// A program may ignore the result of a call, so its first use of a bad descriptor is reported here. The stacks have
// one frame each, since ThreadSanitizer would mistake the unwinder's locks for the program's.
void report_bad_descriptor(const char* fault, int descriptor, void* caller) {
    if (has_reported_descriptor == nullptr || __atomic_exchange_n(has_reported_descriptor, true, __ATOMIC_RELAXED))
        return;
    const bool is_open = syscall(SYS_fcntl, descriptor, F_GETFL) >= 0;
    void* const closer = descriptor >= 0 && descriptor < most_descriptors ? closers[descriptor] : nullptr;
    report(is_open ? fault : closer != nullptr ? "failed-call closed" : "failed-call unopened", {{caller}, 1, false});
    if (!is_open && closer != nullptr) report_stack("Closed by", {{closer}, 1, false});
}

template <class Call>
ssize_t transfer_for(void* caller, const char* fault, int descriptor, Call call) {
    const CallFrom call_from(caller);
    const ssize_t result = call();
    if (result >= 0 || errno != EBADF) return result;
    report_bad_descriptor(fault, descriptor, caller);
    errno = EBADF;
    return result;
}

// A deadlock has been seen, and the program is about to end. Returning would let an interrupted call fail. The grader
// sends the number of that call above the lowest 16 bits of the signal's value, and its descriptor in them. It
// sends -2 to a thread that is still running at the time limit.
void answer_where_it_waits(int /*signal*/, siginfo_t* info, void* /*context*/) {
    const int value = info->si_value.sival_int;
    if (info->si_code == SI_QUEUE && value == -2) {
        report("still-running", current_stack());
    } else {
        report_wait(info->si_code == SI_QUEUE ? value >> 16 : -1, value & 0xFFFF);
    }
    __sync_fetch_and_add(&answers, 1);
    while (true) syscall(SYS_ppoll, nullptr, 0, nullptr, nullptr, 0);
}

}  // namespace

extern "C" {

// The C library's sigaction under its other name. ThreadSanitizer's would put off the handler until the wait is over.
int __sigaction(int signal, const struct sigaction* action, struct sigaction* previous);

pid_t __real_fork();
int __real_pipe(int* ends);
int __real_pipe2(int* ends, int flags);
int __real_open(const char* path, int flags, ...);
int __real_dup(int descriptor);
ssize_t __real_read(int descriptor, void* bytes, size_t size);
ssize_t __real_write(int descriptor, const void* bytes, size_t size);
int __real_close(int descriptor);
int __real_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*), void* argument);
int __real_pthread_mutex_lock(pthread_mutex_t* mutex);
int __real_pthread_mutex_trylock(pthread_mutex_t* mutex);
int __real_pthread_detach(pthread_t thread);
void __real__ZNSt6thread6detachEv(void* thread);

pid_t __wrap_fork() {
    latest_fork = current_stack();
    const pid_t child = __real_fork();
    if (child == 0) own_thread = 0;
    if (child > 0) support::add_to_count("forks", 1);
    return child;
}

int __wrap_pipe(int* ends) { return note_pipe(__real_pipe(ends), ends); }
int __wrap_pipe2(int* ends, int flags) { return note_pipe(__real_pipe2(ends, flags), ends); }
int __wrap_dup(int descriptor) { return note_opening(__real_dup(descriptor)); }

ssize_t __wrap_read(int descriptor, void* bytes, size_t size) {
    return transfer_for(__builtin_return_address(0), "failed-call read", descriptor,
                        [&] { return __real_read(descriptor, bytes, size); });
}

ssize_t __wrap_write(int descriptor, const void* bytes, size_t size) {
    return transfer_for(__builtin_return_address(0), "failed-call write", descriptor,
                        [&] { return __real_write(descriptor, bytes, size); });
}

int __wrap_close(int descriptor) {
    void* const caller = __builtin_return_address(0);
    const CallFrom call_from(caller);
    const int result = __real_close(descriptor);
    if (result == 0 && descriptor < most_descriptors) closers[descriptor] = caller;
    return result;
}

int __wrap_open(const char* path, int flags, ...) {
    std::va_list more;
    va_start(more, flags);
    const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(more, mode_t) : 0;
    va_end(more);
    return note_opening(__real_open(path, flags, mode));
}

// std::thread makes its call inside the C++ library, so it does not come this way.
int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*), void* argument) {
    support::add_to_count("pthread_creates", 1);
    return __real_pthread_create(thread, attributes, start, argument);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
    return lock_for(__builtin_return_address(0), __real_pthread_mutex_lock, mutex);
}

int __wrap_pthread_mutex_trylock(pthread_mutex_t* mutex) {
    return lock_for(__builtin_return_address(0), __real_pthread_mutex_trylock, mutex);
}

// See support::report_waiting_thread.
void probe_report_waiting_thread(pid_t thread) {
    if (first_process == 0) return;
    if (thread == gettid()) return report_wait(-1, 0);
    const int before = answers;
    syscall(SYS_tgkill, getpid(), thread, SIGURG);
    const timespec moment{0, 1'000'000};
    for (int patience = 0; answers == before && patience < 2000; ++patience) syscall(SYS_nanosleep, &moment, nullptr);
}

int __wrap_pthread_detach(pthread_t thread) {
    report("detached", current_stack());
    return __real_pthread_detach(thread);
}

// std::thread::detach
void __wrap__ZNSt6thread6detachEv(void* thread) {
    report("detached", current_stack());
    __real__ZNSt6thread6detachEv(thread);
}

#define UNSAFE_IN_HANDLER(Result, name, parameters, arguments) \
    Result __real_##name parameters;                           \
    Result __wrap_##name parameters {                          \
        forbid_in_signal_handler();                            \
        return __real_##name arguments;                        \
    }

UNSAFE_IN_HANDLER(void, exit, (int status), (status))
UNSAFE_IN_HANDLER(int, puts, (const char* text), (text))
UNSAFE_IN_HANDLER(int, fputs, (const char* text, FILE* file), (text, file))
UNSAFE_IN_HANDLER(size_t, fwrite, (const void* data, size_t size, size_t count, FILE* file), (data, size, count, file))
// std::ostream << const char*, and std::condition_variable's notify_one and notify_all
UNSAFE_IN_HANDLER(void*, _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc, (void* stream, const char* text),
                  (stream, text))
UNSAFE_IN_HANDLER(void, _ZNSt18condition_variable10notify_oneEv, (void* condition), (condition))
UNSAFE_IN_HANDLER(void, _ZNSt18condition_variable10notify_allEv, (void* condition), (condition))

int __wrap_fprintf(FILE* file, const char* format, ...) {
    forbid_in_signal_handler();
    std::va_list values;
    va_start(values, format);
    const int length = std::vfprintf(file, format, values);
    va_end(values);
    return length;
}

int __wrap_printf(const char* format, ...) {
    forbid_in_signal_handler();
    std::va_list values;
    va_start(values, format);
    const int length = std::vprintf(format, values);
    va_end(values);
    return length;
}

// Before any constructor of the program's, so the audit comes after all their destructors.
[[gnu::constructor(101)]] static void start_probe() {
    if (std::getenv("COURSE_OBSERVED") == nullptr) return;
    support::append_observation("Started\n");
    first_process = getpid();
    void* const page = mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) has_reported_descriptor = static_cast<bool*>(page);
    list_descriptors(inherited);
    on_exit(audit, nullptr);
    struct sigaction action {};
    action.sa_sigaction = answer_where_it_waits;
    action.sa_flags = SA_SIGINFO;
    __sigaction(SIGURG, &action, nullptr);
}

}  // extern "C"
