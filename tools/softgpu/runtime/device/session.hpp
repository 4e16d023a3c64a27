// Serves the CUDA calls of one process. Its parts are in session.cpp and the files named *_calls.cpp.
#pragma once

#include <driver_types.h>

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "analysis/checks.hpp"
#include "analysis/diagnosis.hpp"
#include "analysis/parallel_checks.hpp"
#include "libraries/call.hpp"
#include "machine/loaded_module.hpp"
#include "runtime/device/host_memory.hpp"
#include "runtime/device/kernel_timer.hpp"
#include "runtime/device/progress_writer.hpp"
#include "runtime/device/registered_memory.hpp"
#include "runtime/device/replay.hpp"
#include "runtime/device/run.hpp"
#include "runtime/device/streams.hpp"
#include "runtime/device/timeline.hpp"
#include "timing/migration.hpp"

namespace softgpu {

class Session {
public:
    Session(Run& run, Descriptor socket);
    ~Session();
    void serve();  // Until the process ends.

private:
    using Arguments = protocol::Arguments;
    using Results = protocol::Results;

    static constexpr std::size_t longest_queue = 1024;

    // Thrown to end a call with that error.
    struct Refusal {
        cudaError_t error;
    };
    struct Kernel {
        const Program* program;
        u64 dynamic_shared_limit;
        TimedKernel* timed;
    };
    struct Mark {  // Where and when an event was passed.
        Clock clock;
        double time = 0;  // On the timeline.
        u64 launches = 0;
        std::chrono::steady_clock::time_point recorded;  // When the host made the call,
        u64 jobs = 0;                                    // and how much other work it had queued by then.
        u32 stream = 0;
    };
    struct Event {
        bool timed = true;
        std::shared_ptr<Mark> mark;
    };
    // One end of a copy; without a region, it is the program's own memory.
    struct End {
        Rows rows;
        Region* region = nullptr;
        const Registration* registered = nullptr;  // If cudaHostRegister has pinned it.

        u64 offset() const { return rows.address - region->address; }
        std::byte* data() const { return region->data + offset(); }
        bool is_ordinary() const { return region == nullptr && registered == nullptr; }  // The device cannot reach it.
        bool on_host() const { return region == nullptr || region->host_visible(); }
        bool is_host_memory() const { return region == nullptr || region->kind == Region::Kind::pinned; }
    };
    struct HostFunction {  // One that has begun and not yet ended.
        Ticket ticket;
        const Turn* turn = nullptr;  // Only if the host waits for it.
    };

    class NestedLaunches;
    class TextureCalls;

    int patience() const;
    void work_between_calls();
    Site site_of(const protocol::Request& request);
    void answer(const protocol::Request& request);
    Results dispatch(const protocol::Request& request, const std::string& payload);
    cudaError_t attempt(const std::function<void()>& action);
    [[noreturn]] void refuse(cudaError_t error, std::string_view kind, std::string message, std::string cure,
                             Mention also = {});
    void finish(bool succeeded);
    void stop_if_exiting() const;
    void find_host_lines();

    void describe_device(u64 address);
    Results load_module(const std::string& text);
    Results find_kernel(u64 module, const std::string& name);
    Results find_variable(u64 module, const std::string& name);
    Kernel& kernel(u64 handle);
    Results describe_kernel(const Kernel& target);
    timing::Occupancy occupancy(const Kernel& target, u32 threads, u32 shared_bytes);
    void allow_shared_bytes(Kernel& target, u64 bytes);
    void launch(const Arguments& arguments, const std::string& payload);
    void check_configuration(const Kernel& target, const Launch& launch, u64 shared_bytes);
    void execute(Launch& launch, TimedKernel* timed, const Turn& turn);
    LaunchOutcome run_launch(Launch& launch, TimedKernel* timed, const Turn& turn);
    bool may_replay() const;
    void judge_queue();
    void check_results_on_host(Site site);

    Region& allocate(Region::Kind kind, u64 size, Site site);
    Results allocate(protocol::Memory memory, u64 size);
    Results allocate_in_stream(u64 size, u32 queue);
    Region& allocation_to_free(u64 address, bool as_pinned, std::string_view function);
    void free(u64 address, bool as_pinned);
    void free_in_stream(u64 address, u32 queue);
    void release(Region& region, Site site);
    void register_host(u64 address, u64 size);
    void unregister_host(u64 address);
    Results describe_pointer(u64 address, bool for_kernels);
    Results host_fault(u64 address, bool is_write, const HostFunction* function = nullptr);
    void note_host_touches();
    void prefetch(const Arguments& arguments);
    void migrate(const End& end, bool to_device);
    void report_leaks();
    void reset();

    void copy(const Arguments& arguments);
    void fill(const Arguments& arguments);
    [[noreturn]] void refuse_symbol();
    End locate(const Rows& rows, std::string_view side);
    bool still_exists(const End& end, Site site);
    void guard(const End& end, bool may_read, Ticket until);
    static Overlap::Job classify_copy(const End& to, const End& from);
    void check_direction(const End& to, const End& from, u64 kind);
    void transfer(const End& to, const End& from, const std::byte* staged, Site site);
    void time_copy(const End& to, const End& from);
    void time_device_copy(u64 bytes);
    void trace(const Turn& turn, const char* name, Site site, const End* written, const End* read);
    void trace_rows(const End& end, AccessKind kind);
    void trace_write(const Turn& turn, Job job, const End& written);
    void start_job(const Turn& turn, Job job);

    void queue_host_function(const Arguments& arguments);
    void start_host_function(const Arguments& arguments, HostFunction function);
    void answer_host_function();
    void finish_host_function();
    void fail_host_functions();
    bool is_behind_host_function(const Clock& clock) const;

    struct LibraryJob;
    Results call_library(u64 stream_handle, const std::string& payload);
    void run_library_job(LibraryJob& job, const Turn& turn);
    Region& locate(const LibraryJob& job, const library::Matrix& matrix);

    u32 stream(u64 handle) const;
    u32 stream_for_work(u64 handle, std::string_view kind);  // A bad one is a finding of that kind.
    [[noreturn]] void refuse_capture(cudaError_t error);
    Event& event(u64 handle);
    Ticket enqueue(u32 stream, Streams::Work work);  // A launch, a copy or the like.
    Ticket add_to_stream(u32 stream, Streams::Work work);
    bool has_ended(const Clock& clock) const;
    void advance();
    void wait_for(const Clock& clock, bool only_ask = false);
    void pass_on_output();
    void record_event(Event& target, u32 in_stream);
    Results time_between(const Event& start, const Event& end);

    Run& run_;
    Channel channel_;
    Descriptor executable_;
    HostMemory host_{channel_};
    Diagnosis diagnosis_;
    std::unique_ptr<Checks> checks_;
    ParallelChecks parallel_checks_{machine_, run_.findings};
    Machine machine_;
    ProgressWriter progress_{run_, machine_};
    Streams streams_;
    Overlap overlap_{run_.totals.overlap};
    std::deque<LoadedModule> modules_;
    KernelTimer timer_{run_, machine_,
                       [this](Region::Kind kind, u64 size) -> Region& { return allocate(kind, size, no_site); }};
    Replay replay_{machine_, run_.findings};
    std::list<QueuedLaunch> queued_launches_;
    u64 queued_marks_ = 0;
    bool queue_is_independent_ = false;  // No two of the jobs that wait can race.
    Timeline timeline_{run_.card};
    timing::ManagedPages managed_;
    std::vector<Kernel> kernels_;
    std::unique_ptr<TextureCalls> textures_;
    u64 pending_launch_limit_ = limits::pending_launches;
    std::map<std::string_view, u64> error_texts_;  // The addresses of those that kernels have asked for.
    RegisteredMemory registered_{host_};
    std::set<const Region*> pooled_;             // The allocations of cudaMallocAsync.
    std::map<u64, Arguments> host_functions_;    // Those that wait in a stream, in the order of their calls.
    std::optional<HostFunction> host_function_;  // They run one at a time.
    bool waits_for_host_functions_ = false;      // The program has been seen to do so without a CUDA call.
    bool exiting_ = false;
    std::map<u64, Event> events_;
    u64 events_created_ = 0;
    u64 jobs_ = 0;
    u64 started_jobs_ = 0;
    bool polled_ = false;
    cudaError_t sticky_error_ = cudaSuccess;  // After a kernel's fault, every call fails with it.
    Site site_ = no_site;                     // Of the call being served.
    Site copy_in_progress_ = no_site;
};

}  // namespace softgpu
