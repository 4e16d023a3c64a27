#include "analysis/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/code_paths.hpp"
#include "analysis/texture_faults.hpp"
#include "machine/block.hpp"

namespace softgpu {
namespace {

constexpr const char* barrier_cure =
    "Every thread of a block must reach the same barrier: move it out of the branch or the uneven loop.";

constexpr const char* wrapped_index_cure =
    "The index is about 4,294,967,295, which is what an unsigned number becomes when it goes below zero. threadIdx and "
    "blockIdx are unsigned, so test before you subtract: i >= distance, and not i - distance >= 0.";

// A library's kernel has no line of the user's, so the line that launched it stands in.
Site or_launch(Site site, const Block& block) { return site != no_site ? site : block.grid.launch.site; }

std::string name_of(const Block& block, unsigned thread) {
    return thread_name(block.grid.launch.grid, block.grid.launch.block, block.index, thread);
}

std::string in_kernel(const Block& block, unsigned thread) {
    return fmt::format("In {}, {}", short_name(block.grid.launch.program->name), name_of(block, thread));
}

// Whether the number is one of the kernel's int arguments, or the product of two, as a count of elements usually is.
bool is_count_in_arguments(const Launch& launch, u64 number) {
    std::vector<u64> factors{1};
    for (const Argument& argument : launch.program->arguments) {
        if (argument.size != sizeof(u32)) continue;
        const u64 value = read_as<u32>(&launch.arguments[argument.offset]);
        if (std::ranges::any_of(factors, [&](u64 factor) { return factor * value == number; })) return true;
        factors.push_back(value);
    }
    return false;
}

const char* global_overrun_cure(const BadAddress& fault, const Block& block, unsigned thread) {
    const Launch& launch = block.grid.launch;
    const Region& region = *fault.region;
    const u64 element = (fault.address - region.address) / fault.size;
    constexpr u32 widest_number = 8;
    if (region.size % fault.size != 0 && fault.size <= widest_number && region.name.empty()) {
        return "The allocation does not hold a whole number of these elements. Check that its size is in bytes (the "
               "count times the size of one), and that no wide access passes the end of an array of narrower ones.";
    }
    if (fault.size > 1 && region.name.empty() && is_count_in_arguments(launch, region.size) &&
        !is_count_in_arguments(launch, region.size / fault.size)) {
        return "The allocation has as many bytes as the kernel is told that it has elements. The size of an "
               "allocation or a copy is in bytes: multiply the count by the size of an element.";
    }
    if (launch.block[1] > 1 || launch.grid[1] > 1) {
        return "Check that each coordinate is tested against its own limit. A thread can be outside in one direction "
               "only, so it is inside if x < width && y < height, and outside if x >= width || y >= height. Also check "
               "the index: it is row * (the length of a row) + column.";
    }
    if (element == block.index * launch.block.volume() + thread) {
        return "The index equals the thread's number, and there are more threads than elements. A thread that has no "
               "element must skip this access: test index < length, since the last element is at length - 1. If this "
               "element should exist, the array is too small.";
    }
    if (element == region.size / fault.size) {
        return "This is the first element after the end: the last is at length - 1. Check the bound that the index is "
               "tested against, and what is added to the index. If a scan or a counter gives the index, check that "
               "too.";
    }
    return "Check how the index is computed, and the bound that it is tested against. If a scan, a counter or an "
           "earlier kernel gives the index, the mistake may be there.";
}

// A finding's example is from the lowest block that has the fault, so a later block means that the first ones are
// right.
const char* overrun_cure(const BadAddress& fault, const Block& block, unsigned thread) {
    constexpr s64 far = 1024;
    const Region& region = *fault.region;
    const s64 element = s64(fault.address - region.address) / fault.size;
    if (element < -far) {
        return "The index is far below zero. An int becomes negative when a product or sum passes 2,147,483,647: if "
               "that can happen here, compute the index in 64 bits. Otherwise, look at what is subtracted from it.";
    }
    if (fault.address < region.address) {
        return "The index is negative. Check what is subtracted from it, and test it before the access. If it comes "
               "from the data, note that char and int can be negative.";
    }
    if (region.kind == Region::Kind::shared && block.index != 0 && u64(element) >= block.grid.launch.block.volume()) {
        return "Each block has its own shared array, and the first block stays inside it. Check that the index counts "
               "from the block's own start, as threadIdx does, and not from the grid's.";
    }
    if (region.kind != Region::Kind::shared) return global_overrun_cure(fault, block, thread);
    return region.name.empty() ? "Check the index, and the launch's third parameter, which is a size in bytes: the "
                                 "number of elements times the size of one."
                               : "Check how the index is computed, and that the array has room for every index that "
                                 "the block's threads use. The last element is at length - 1.";
}

// Whether the address is just before element 2^32 of an array.
bool is_reached_by_wrapping(const BadAddress& fault, const Warp& warp) {
    constexpr u64 near = 1 << 16;
    const u64 unwrapped = fault.address - (u64{fault.size} << 32);
    const Region* region = fault.region != nullptr ? fault.region : warp.machine.memory.find(unwrapped);
    return region != nullptr && unwrapped - region->address + near < region->size + near;
}

Wording overrun(const std::string& act, const BadAddress& fault, const Warp& warp) {
    const Region& region = *fault.region;
    const auto offset = s64(fault.address - region.address);
    if (region.kind == Region::Kind::shared && region.name.empty() && region.size == 0) {
        return {fmt::format("{} an extern __shared__ array, but the launch gives it no memory.", act),
                "Pass its size in bytes as the third launch parameter: kernel<<<blocks, threads, bytes>>>.",
                {}};
    }
    return {fmt::format("{} {} of {}, which has room for {} elements of {} bytes.", act,
                        position_name(offset, fault.size), region.description(), region.size / fault.size, fault.size),
            is_reached_by_wrapping(fault, warp) ? wrapped_index_cure
                                                : overrun_cure(fault, warp.block, warp.thread(fault.lane)),
            {{region.allocated_at, "allocated"}}};
}

Wording bad_address(const std::string& thread, const BadAddress& fault, const Warp& warp) {
    const std::string act = fmt::format("{} {}", thread, access_verb(fault.kind));
    const Region* region = fault.region;
    switch (fault.problem) {
        case BadAddress::Problem::outside: return overrun(act, fault, warp);
        case BadAddress::Problem::nowhere:
            return {act + " an address far from any allocation.",
                    is_reached_by_wrapping(fault, warp)
                        ? wrapped_index_cure
                        : "Check the index. If it comes from a counter or an offset in memory, check that this was set "
                          "first: a "
                          "counter does not start at 0, and the size given to cudaMemset is in bytes.",
                    {}};
        case BadAddress::Problem::null:
            return {act + " through a null pointer.", "Check that cudaMalloc was called for it, and succeeded.", {}};
        case BadAddress::Problem::host:
            return {act + " through a pointer to host memory.",
                    "Copy the data to memory from cudaMalloc and pass that pointer, inside structures too.",
                    {}};
        case BadAddress::Problem::freed:
            return {fmt::format("{} {} after it was freed.", act, region->description()),
                    "Free memory only after its last use.",
                    {{region->freed_at, "freed"}, {region->allocated_at, "allocated"}}};
        case BadAddress::Problem::misaligned:
            return {fmt::format("{} {} bytes at an address that is {} past a multiple of {}{}.", act, fault.size,
                                fault.address % fault.size, fault.size,
                                region != nullptr ? ", in " + region->description() : ""),
                    "A wide access needs an address that is a multiple of its size: pad the rows, or use narrower "
                    "accesses.",
                    {}};
        case BadAddress::Problem::misaligned_matrix:
            return {
                fmt::format("{} gives wmma a matrix that starts {} bytes past a multiple of {}.", thread,
                            fault.address % fault.size, fault.size),
                "A tile for load_matrix_sync or store_matrix_sync should start at a multiple of 32 bytes. Check its "
                "first column, and the length of the rows before it.",
                {}};
        case BadAddress::Problem::misaligned_stride:
            return {
                fmt::format("{} gives wmma a leading dimension of {} bytes, which is not a multiple of {}.", thread,
                            fault.address, fault.size),
                "The leading dimension must be a multiple of 8 halves, or of 4 floats. Pad the rows to such a length.",
                {}};
        case BadAddress::Problem::read_only:
            return {fmt::format("{} {}, which kernels may only read.", act, region->description()),
                    "Set constant memory from the host, with cudaMemcpyToSymbol.",
                    {}};
        default: return {act + " outside its local variables.", "Check the index into the local array.", {}};
    }
}

std::string_view kind_of(const Origin& origin) {
    return origin.kind == Origin::Kind::absent_lane ? "warp-mask" : "uninitialized-read";
}

// The cure, and the role of the clue's line.
std::pair<std::string_view, std::string_view> unwritten_cure(Origin::Clue clue) {
    switch (clue) {
        case Origin::Clue::shared:
            return {
                "Shared memory does not start at zero. Check the index of the read. If it is right, write every "
                "element that is read: a thread that has no "
                "data can store a neutral value, such as 0 for a sum.",
                ""};
        case Origin::Clue::threads_returned:
            return {
                "Some threads of the block return before the barrier, so they never store their elements of the "
                "shared array. Remove the early return, and guard only the accesses to global memory. A thread "
                "that has no data to store can store a neutral value, such as 0 for a sum.",
                "some threads have returned before this"};
        case Origin::Clue::copy_in_flight: return {asynchronous_copy_cure, "not yet waited for"};
        case Origin::Clue::phase_not_awaited: return {phase_barrier_cure, "not yet waited for"};
        case Origin::Clue::filled_by_count:
            return {"The size of a copy or a cudaMemset is in bytes: multiply the count by the size of an element.",
                    "fills one byte for each element"};
        case Origin::Clue::between_rows:
            return {
                "The element lies after the copied part of its row. Check the width of that copy, which is in bytes. "
                "If it is right, the element is padding. Rows are a pitch apart, and the pitch is in "
                "bytes: row y starts at (char*)start + y * pitch.",
                "fills the rows"};
        case Origin::Clue::partly_filled:
            return {
                "Only a part of the allocation was filled. Check the size of that copy, in bytes, and the index of "
                "the read.",
                "fills only a part"};
        default:
            return {
                "cudaMalloc does not clear memory. Copy the data in, or set each element, before it is read or "
                "added to.",
                ""};
    }
}

Wording poison_wording(const Origin& origin, std::string_view consequence, Mention use) {
    if (origin.kind == Origin::Kind::absent_lane) {
        return {
            fmt::format("A shuffle reads from a lane that has exited or does not take part, and the value {}.",
                        consequence),
            "Keep all 32 lanes running and give the idle ones a neutral value, or leave them out of both mask and sum.",
            {{origin.site, "shuffle"}, use}};
    }
    if (origin.kind == Origin::Kind::variable) {
        return {fmt::format("A variable is read before it is set, and the value {}.", consequence),
                "Give it a first value where it is declared, or with fill_fragment if it is a wmma fragment. If other "
                "threads are meant to set it, declare it __shared__: each thread has its own copy of a local variable "
                "or array.",
                {{origin.site, "first read"}, use}};
    }
    const auto [cure, role] = unwritten_cure(origin.clue);
    return {fmt::format("A part of {} that nothing has written is read, and the value {}.", origin.memory, consequence),
            std::string(cure),
            {{origin.site, "first read"}, {origin.clue_site, role}, use}};
}

// Whole structures are copied with their padding: short gaps, never at the start of an 8-byte word, in every element.
bool is_padding(const u8* begin, const u8* end, u64 offset) {
    constexpr std::ptrdiff_t largest_structure = 128;
    std::ptrdiff_t gaps = 0;
    for (const u8* gap = begin; (gap = std::find_if(gap, end, [](u8 state) { return state != defined; })) != end;
         ++gaps) {
        const u8* after = std::find(gap, end, defined);
        const u64 start = offset + (gap - begin);
        if (after - gap >= 8 || start % 8 == 0) return false;
        gap = after;
    }
    return gaps * largest_structure >= end - begin;
}

}  // namespace

template <class Word>
void Diagnosis::add(std::string_view kind, const Warp& warp, Site site, unsigned lane, Word word) {
    site = or_launch(site, warp.block);
    const auto complete = [&] {
        Wording wording = word(in_kernel(warp.block, warp.thread(lane)));
        wording.locations.insert(wording.locations.begin(), {site, "here"});
        return wording;
    };
    findings_.add(kind, Severity::error, site, site, complete, warp.block.index);
}

void Diagnosis::on_bad_address(const Warp& warp, Site site, const BadAddress& fault) {
    using enum BadAddress::Problem;
    const bool is_matrix = fault.problem == misaligned_matrix || fault.problem == misaligned_stride;
    const std::string_view kind = fault.problem == host                      ? "host-pointer"
                                  : fault.problem == freed                   ? "use-after-free"
                                  : fault.problem == misaligned || is_matrix ? "misaligned"
                                                                             : "out-of-bounds";
    add(kind, warp, site, fault.lane, [&](const std::string& thread) {
        if (fault.problem == host && (fault.size == 0 || fault.size == sizeof(u64)) &&
            calls_through_pointer(*warp.frame->function, site)) {
            return Wording{thread + " calls a virtual function, or a function pointer, that belongs to the host.",
                           "The addresses of functions differ between host and device, so copying does not help. "
                           "Construct an object with virtual functions in a kernel, and take a function's address in "
                           "device code.",
                           {}};
        }
        Wording wording = bad_address(thread, fault, warp);
        const bool launch_matters =
            fault.region == nullptr ? fault.problem != stack && !is_matrix : fault.region->size == 0;
        if (launch_matters) wording.locations.push_back({warp.block.grid.launch.site, "launched"});
        return wording;
    });
}

void Diagnosis::on_bad_texture(const Warp& warp, Site site, const BadTexture& fault) {
    add(kind_of(fault), warp, site, fault.lane, [&](const std::string& thread) { return wording_of(fault, thread); });
}

void Diagnosis::on_bad_free(const Warp& warp, Site site, unsigned lane, const Region* region) {
    add("use-after-free", warp, site, lane, [&](const std::string& thread) -> Wording {
        if (region != nullptr && region->freed) {
            return {thread + " frees memory that is already free.",
                    "Let one thread free it, once.",
                    {{region->freed_at, "freed"}}};
        }
        return {thread + " frees a pointer that malloc did not return.",
                "A kernel may free only what a kernel allocated.",
                {}};
    });
}

void Diagnosis::on_poison_used(const Warp& warp, Site site, unsigned lane, const Origin& origin, PoisonUse use) {
    if (origin.in_cub && use != PoisonUse::output) return;
    site = or_launch(site, warp.block);
    const Site source = or_launch(origin.site, warp.block);
    findings_.add(kind_of(origin), Severity::error, source, source, [&] {
        const std::string_view effect = use == PoisonUse::branch    ? "decides a branch"
                                        : use == PoisonUse::address ? "goes into an address"
                                                                    : "is printed";
        return poison_wording(origin, fmt::format("{} in {}", effect, name_of(warp.block, warp.thread(lane))),
                              {site, "used"});
    });
}

void Diagnosis::on_result(const Region& region, u64 offset, u64 length, const Origins& origins, Site site) {
    if (region.not_defined == 0) return;
    const u8* begin = region.state(offset);
    const u8* end = begin + length;
    if (is_padding(begin, end, offset)) return;
    std::array<bool, defined + 1> seen{};
    seen[defined] = true;
    for (const u8* state = begin; state != end; ++state) {
        if (std::exchange(seen[*state], true)) continue;
        const u64 byte = offset + (state - begin);
        if (*state == unwritten) {
            findings_.add("uninitialized-read", Severity::note,
                          {fmt::format("The host receives {} bytes of {} that nothing has written, from byte {}.",
                                       std::count(begin, end, unwritten), region.description(), byte),
                           "If they are meant to hold results, check that the grid covers them all.",
                           {{site, "copied"}, {region.allocated_at, "allocated"}}});
            continue;
        }
        const Origin& origin = origins[*state];
        const Site source = origin.site != no_site ? origin.site : site;
        findings_.add(kind_of(origin), origin.in_cub ? Severity::note : Severity::error, source, source, [&] {
            return poison_wording(origin, fmt::format("reaches the host at byte {} of {}", byte, region.description()),
                                  {site, "reaches the host"});
        });
    }
}

void Diagnosis::on_bad_mask(const Warp& warp, Site site, unsigned lane, Mask members, MaskProblem problem) {
    add("warp-mask", warp, site, lane, [&](const std::string& thread) -> Wording {
        if (problem == MaskProblem::needs_whole_warp) {
            return {thread + " uses the tensor cores here, but not all 32 lanes of its warp do.",
                    "A warp makes each wmma call, mma and ldmatrix as one. Let conditions around them, and early "
                    "returns, depend only on the warp's number, and launch blocks of whole warps.",
                    {}};
        }
        if (problem == MaskProblem::different_matrices) {
            return {thread + " gives wmma another pointer or leading dimension than the first lane of its warp does.",
                    "All lanes of a warp must name the same tile. Compute its place from the warp's number, such as "
                    "threadIdx.x / 32, and not from the thread's.",
                    {}};
        }
        return {
            problem == MaskProblem::omits_self
                ? fmt::format("{} gives the mask {:#010x}, which leaves out its own lane, {}.", thread, members, lane)
                : fmt::format("{} gives the mask {:#010x}, but some of those lanes never come here with that mask.",
                              thread, members),
            "The mask must name exactly the lanes that make the call: get it from __ballot_sync before the branch.",
            {}};
    });
}

void Diagnosis::on_barrier_mismatch(const Block& block, Site one, unsigned thread, Site other, unsigned rival) {
    one = or_launch(one, block);
    other = or_launch(other, block);
    const auto word = [&]() -> Wording {
        return {fmt::format("{} waits at one __syncthreads while {} waits at another.", in_kernel(block, thread),
                            name_of(block, rival)),
                barrier_cure,
                {{one, "barrier"}, {other, "barrier"}}};
    };
    findings_.add("barrier-divergence", Severity::error, one, other, word, block.index);
}

void Diagnosis::on_barrier_bypassed(const Warp& warp, Site site, unsigned lane) {
    add("barrier-divergence", warp, site, lane, [](const std::string& thread) -> Wording {
        return {thread + " goes around this barrier and carries on, while other threads wait at it.", barrier_cure, {}};
    });
}

void Diagnosis::on_deadlock(const Warp& warp, Site site, unsigned lane) {
    add("barrier-divergence", warp, site, lane, [](const std::string& thread) -> Wording {
        return {thread + " waits at a barrier that the others can never reach.",
                "Check that all threads use the same barrier, with the right count of threads.",
                {}};
    });
}

void Diagnosis::on_hang(const Warp& warp, Site site, Hang hang) {
    add("hang", warp, site, first_lane(warp.active), [&](const std::string& thread) -> Wording {
        if (hang == Hang::endless_loop) {
            return {thread + " can never leave this loop: what its condition depends on no longer changes.",
                    "Check the step and the test. Zero stays zero when it is doubled or halved, and an unsigned number "
                    "is never below zero.",
                    {}};
        }
        if (hang == Hang::incomplete_phase) {
            return {thread + " waits for a phase of a cuda::barrier, or a stage of a pipeline, that is never complete.",
                    "Check that the barrier is initialized with the number of threads that arrive at it, and that each "
                    "of them arrives once in every phase. In a pipeline, every stage needs a commit and a release.",
                    {}};
        }
        if (hang == Hang::spinning) {
            return {thread + " waits for a change in memory that never comes.",
                    "Check that every lock is released and every flag is set. Blocks need not run at the same time.",
                    {}};
        }
        return {thread + " is still running when the limit on instructions is reached.",
                "Check that the loop ends for every thread, and that the work is shared among them. If both hold, the "
                "kernel is too slow for an input of this size, and must do less work.",
                {}};
    });
}

void Diagnosis::on_stack_overflow(const Warp& warp, Site site, unsigned lane, u64 bytes, u64 limit) {
    add("trap", warp, site, lane, [&](const std::string& thread) -> Wording {
        return {fmt::format("{} overflows its stack: at a depth of {} calls it needs {} bytes, and the limit is {}.",
                            thread, warp.frame->depth, bytes, limit),
                "The compiler cannot tell how much stack recursion or alloca needs. Call "
                "cudaDeviceSetLimit(cudaLimitStackSize, bytes) before the launch, or replace the recursion by a loop.",
                {}};
    });
}

void Diagnosis::on_trap(const Warp& warp, Site site, unsigned lane, std::string_view reason) {
    add("trap", warp, site, lane, [&](const std::string& thread) -> Wording {
        return {fmt::format("{} {}.", thread, reason), "The kernel ends here, and every later CUDA call fails.", {}};
    });
}

}  // namespace softgpu
