// The faults found in a program: one for each kind and pair of lines, however many threads commit it.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "machine/machine.hpp"
#include "machine/observer.hpp"
#include "machine/source_map.hpp"

namespace softgpu {

enum class Severity { error, note };

struct Mention {
    Site site = no_site;
    std::string_view role;
};

// The parts of a race, from which the profile page draws it.
struct Race {
    struct Side {
        std::string actor;
        Site site = no_site;
        AccessKind kind = AccessKind::read;
    };
    std::array<Side, 2> sides;
    std::string element;
    std::string memory;
    std::string_view missing;
    bool in_one_block = false;
    bool reads_and_then_writes = false;  // The two lines could be one update, as in `x = x + 1`.

    // Only the Profiler knows these.
    Site after_barrier = no_site;
    bool in_program_order = false;
};

struct Wording {
    std::string message;
    std::string cure;
    std::vector<Mention> locations;
    std::optional<Race> race;
};

struct Finding {
    std::string_view kind;
    Severity severity = Severity::error;
    Wording wording;
    bool is_consequence = false;  // Another finding is its likely cause. Set by settle_cures.
};

// Ends an attempt to check a launch on several cores. See parallel_checks.hpp.
struct NeedsOneCore {};

class Findings {
public:
    // Calls word() only if the finding is new. Blocks may run on several cores: the lowest block's example is kept.
    template <class Word>
    void add(std::string_view kind, Severity severity, Site one, Site other, Word word, u64 block = 0) {
        if (is_speculating) throw NeedsOneCore();
        const std::lock_guard lock(mutex_);
        const auto [entry, is_new] = seen_.try_emplace({kind, severity, std::min(one, other), std::max(one, other)},
                                                       Example{list_.size(), launch_, block});
        Example& example = entry->second;
        if (is_new) {
            list_.push_back({kind, severity, word()});
        } else if (example.launch == launch_ && block < example.block) {
            example.block = block;
            list_[example.position].wording = word();
        }
    }

    // For a finding that is about one line.
    void add(std::string_view kind, Severity severity, Wording wording) {
        const Site site = wording.locations.empty() ? no_site : wording.locations.front().site;
        add(kind, severity, site, site, [&] { return std::move(wording); });
    }

    // Two threads have written one element on this line, with nothing to order them.
    void note_rival_writers(Site site) {
        const std::lock_guard lock(mutex_);
        rival_writers_.insert(site);
    }
    bool has_rival_writers(Site site) const { return rival_writers_.contains(site); }

    // Another thread may call this at any time.
    void copy_to(Findings& other) {
        const std::lock_guard lock(mutex_);
        other.list_ = list_;
        other.rival_writers_ = rival_writers_;
    }

    void next_launch() { ++launch_; }
    const std::vector<Finding>& list() const { return list_; }
    std::vector<Finding>& list() { return list_; }

    bool is_speculating = false;  // The launch may yet be rolled back, so it must not add a finding.

private:
    struct Example {
        std::size_t position;
        u64 launch;
        u64 block;
    };

    std::mutex mutex_;
    std::map<std::tuple<std::string_view, Severity, Site, Site>, Example> seen_;
    std::vector<Finding> list_;
    std::set<Site> rival_writers_;
    u64 launch_ = 0;
};

inline constexpr std::string_view asynchronous_copy_cure =
    "An asynchronous copy may write at any time until a wait covers it. Commit it first and then wait, which leaves "
    "the "
    "newest N committed groups in flight, and call __syncthreads() before other threads read it or refill it.";

inline constexpr std::string_view phase_barrier_cure =
    "A cuda::barrier or a pipeline orders two accesses only if the first thread arrives after its access, and the "
    "second thread waits for that same phase before its own. Wait for a stage before reading it, and fill it again "
    "only after all its readers have arrived or released it. After init, call __syncthreads().";

// `thread (3, 1) of block 7`, with only as many coordinates as the launch has.
std::string thread_name(Dim3 grid, Dim3 block, u64 block_index, u32 thread_index);

// `void demo::scan<int>(int*)` as `scan`.
std::string short_name(std::string_view kernel);

// `read`, `write` or `atomic`; and `reads`, `writes` or `atomically updates`.
std::string_view access_name(AccessKind kind);
std::string_view access_verb(AccessKind kind);

// `element 5` if the offset is a multiple of the access's size, and `byte 21` otherwise.
std::string position_name(s64 offset, u32 size);

}  // namespace softgpu
