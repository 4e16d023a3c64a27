// The calls of cuBLAS and cuRAND. Each waits in its stream and is checked as a kernel is, but runs as one step.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "libraries/routines.hpp"
#include "runtime/device/session.hpp"

namespace softgpu {
namespace {

using library::Matrix;
using library::Routine;

template <std::size_t size>
std::string text_of(const std::array<char, size>& characters) {
    return {characters.data(), strnlen(characters.data(), size)};
}

// The bytes from a matrix's lowest element to its highest, over all batches. They are doubles, which cannot overflow.
struct Extent {
    Extent(const Matrix& matrix, s64 batches) {
        const auto size = double(library::size_of(matrix.element));
        bytes = size;
        for (const auto& [count, step] : {std::pair(matrix.rows, matrix.row_step),
                                          {matrix.columns, matrix.column_step},
                                          {batches, matrix.batch_step}}) {
            const double reach = (double(count) - 1) * double(step) * size;
            start += std::min(0.0, reach);
            bytes += std::abs(reach);
        }
    }

    double start = 0;  // From the matrix's address.
    double bytes = 0;
};

// Calls visit(offset in the region, bytes) for each run of neighbouring elements.
template <class Visit>
void for_each_run(const Region& region, Matrix matrix, s64 batches, Visit visit) {
    if (matrix.row_step != 1 && matrix.column_step == 1) {
        std::swap(matrix.rows, matrix.columns);
        std::swap(matrix.row_step, matrix.column_step);
    }
    const s64 size = library::size_of(matrix.element);
    const s64 run = matrix.row_step == 1 ? matrix.rows : 1;
    for (s64 batch = 0; batch < batches; ++batch) {
        for (s64 column = 0; column < matrix.columns; ++column) {
            for (s64 row = 0; row < matrix.rows; row += run) {
                const s64 position = batch * matrix.batch_step + column * matrix.column_step + row * matrix.row_step;
                visit(matrix.address - region.address + position * size, run * size);
            }
        }
    }
}

// Programs repeat a large product to time it. Hashing its allocations then costs much less than computing it again.
bool is_worth_hashing(const library::Call& call, std::initializer_list<const Region*> regions) {
    constexpr double fewest_products_for_a_byte = 8;
    double bytes = 0;
    for (const Region* region : regions) {
        if (region == nullptr) return false;
        bytes += region->size;
    }
    const double products =
        double(call.batches) * double(call.c.rows) * double(call.c.columns) * double(call.a.columns);
    return call.routine == Routine::product && products > fewest_products_for_a_byte * bytes;
}

std::string describe(const library::Call& call) {
    std::string text = std::to_string(call.batches);
    for (const Matrix& matrix : {call.a, call.b, call.c}) {
        text += fmt::format(" {} {} {} {} {} {} {}", matrix.address, int(matrix.element), matrix.rows, matrix.columns,
                            matrix.row_step, matrix.column_step, matrix.batch_step);
    }
    return text;
}

}  // namespace

struct Session::LibraryJob {
    library::Call call;
    std::string function;
    std::string data;
    Site site = no_site;
    double result = 0;
};

Region& Session::locate(const LibraryJob& job, const Matrix& matrix) {
    const auto reject = [&](std::string_view kind, const std::string& problem, std::string cure, Mention also = {}) {
        run_.findings.add(kind, Severity::error,
                          {fmt::format("{} does nothing: its {} {}.", job.function, text_of(matrix.name), problem),
                           std::move(cure),
                           {{job.site, "here"}, also}});
        throw Abort::illegal_address;
    };
    if (matrix.address == 0) reject("out-of-bounds", "is a null pointer", "Check that the memory was allocated.");
    if (registered_.find(matrix.address, 1) != nullptr)
        throw Unsupported(job.function + " on memory from cudaHostRegister");
    if (!addresses::on_device(matrix.address))
        reject("host-pointer", "is in host memory", "Allocate it with cudaMalloc, and copy the data there.");
    Region* region = machine_.memory.find(matrix.address);
    if (region == nullptr) reject("out-of-bounds", "is far from any allocation", "Check the pointer arithmetic.");
    if (region->freed) {
        reject("use-after-free", fmt::format("is {} that has been freed", region->description()),
               "Free memory only after its last use.", {region->freed_at, "freed"});
    }
    const Extent extent(matrix, job.call.batches);
    const double first = double(s64(matrix.address - region->address)) + extent.start;
    if (first < 0 || first + extent.bytes > region->size) {
        reject("out-of-bounds",
               fmt::format("takes {} bytes from byte {} of {}", extent.bytes, first, region->description()),
               job.call.routine == Routine::store ? "Give the count in numbers, not in bytes."
                                                  : "Check the sizes, which count elements, and the leading "
                                                    "dimensions: cuBLAS stores a matrix column after column.",
               {region->allocated_at, "allocated"});
    }
    return *region;
}

void Session::run_library_job(LibraryJob& job, const Turn& turn) {
    const library::Call& call = job.call;
    run_.findings.next_launch();
    const bool is_traced = checks_ && !turn.alone;
    if (is_traced) start_job(turn, {.site = job.site, .name = job.function});
    const auto reach = [&](const Matrix& matrix, AccessKind kind) -> Region& {
        Region& region = locate(job, matrix);
        if (!is_traced) return region;
        for_each_run(region, matrix, call.batches,
                     [&](u64 offset, u64 bytes) { checks_->races.access_range(region, offset, bytes, kind); });
        return region;
    };
    const auto load = [&](const Region* region, const Matrix& matrix, s64 batch) {
        if (region == nullptr) return library::Values();
        const bool may_be_unset = checks_ && region->not_defined != 0;
        const Origin origin{.kind = Origin::Kind::memory, .site = job.site, .memory = region->description()};
        return library::load(*region, matrix, batch,
                             may_be_unset ? memory_state(machine_.origins.id(origin)) : defined);
    };
    const auto value_of = [&](const library::Scalar& scalar) {
        const Matrix& place = scalar.on_device;
        return place.rows == 0 ? scalar.value : load(&reach(place, AccessKind::read), place, 0).numbers.front();
    };
    const double alpha = value_of(call.alpha);
    const double beta = value_of(call.beta);
    const library::Reads reads(call, alpha, beta);
    Region* a_region = reads.a ? &reach(call.a, call.changes_a() ? AccessKind::write : AccessKind::read) : nullptr;
    const Region* b_region = reads.b ? &reach(call.b, AccessKind::read) : nullptr;
    Region* c_region = call.returns_result ? nullptr : &reach(call.c, AccessKind::write);

    bool is_poisoned = false;
    if (call.routine == Routine::store) {
        const u64 offset = call.c.address - c_region->address;
        std::memcpy(c_region->data + offset, job.data.data(), job.data.size());
        c_region->set_state(offset, job.data.size(), defined);
    }
    const auto compute = [&] {
        for (s64 batch = 0; batch < call.batches && call.routine != Routine::store; ++batch) {
            library::Values a = load(a_region, call.a, batch);
            library::Values c = reads.c ? load(c_region, call.c, batch) : library::Values(call.c.rows * call.c.columns);
            library::compute(call, alpha, beta, a, load(b_region, call.b, batch), c);
            if (call.changes_a()) library::store(*a_region, call.a, batch, a);
            if (c_region != nullptr) library::store(*c_region, call.c, batch, c);
            job.result = c.numbers.front();
            is_poisoned = c.states.front() != defined;
        }
    };
    if (turn.awaited && !reads.c && is_worth_hashing(call, {a_region, b_region, c_region})) {
        replay_.compute_once(fmt::format("{} {} {}", describe(call), alpha, job.site), started_jobs_,
                             {a_region, b_region}, *c_region, compute);
    } else {
        compute();
    }
    if (call.returns_result && is_poisoned) {
        run_.findings.add("uninitialized-read", Severity::error,
                          {fmt::format("The result of {} depends on memory that nothing has written.", job.function),
                           "Copy or compute every element first, and check the count and the increment.",
                           {{job.site, "here"}, {a_region->allocated_at, "allocated"}}});
    }
    if (c_region != nullptr && c_region->host_visible() && c_region->not_defined != 0) {
        diagnosis_.on_result(*c_region, 0, c_region->size, machine_.origins, job.site);
        c_region->recount(0);  // The host may write it at any time, unseen.
    }

    const timing::Estimate estimate = library::estimate(call, reads, run_.card);
    run_.add_launch({{.kernel = job.function}, run_.options.no_estimates ? std::nullopt : std::optional(estimate)});
    timeline_.use(Timeline::Engine::multiprocessors, estimate.seconds);
}

Session::Results Session::call_library(u64 stream_handle, const std::string& payload) {
    const auto job = std::make_shared<LibraryJob>();
    library::Call& call = job->call;
    if (payload.size() < sizeof call) throw Refusal{cudaErrorInvalidValue};
    std::memcpy(static_cast<void*>(&call), payload.data(), sizeof call);
    job->function = text_of(call.function);
    job->data = payload.substr(sizeof call);
    job->site = site_;
    if (call.routine == Routine::unsupported) throw Unsupported(job->data);
    if (call.routine == Routine::note) {
        run_.findings.add("library", Severity::note, {job->data, "", {{site_, "here"}}});
        return {};
    }
    if (call.routine == Routine::refuse) {
        refuse(
            cudaErrorInvalidValue, "invalid-launch", fmt::format("{} does nothing: {}.", job->function, job->data),
            "Check the order of the arguments. cuBLAS stores a matrix column after column, so a leading dimension is "
            "at least the number of rows.");
    }
    if (!library::is_consistent(call, job->data.size())) throw Refusal{cudaErrorInvalidValue};

    const u32 queue = stream_for_work(stream_handle, "invalid-launch");
    const Ticket ticket = enqueue(queue, [this, job](const Turn& turn) { run_library_job(*job, turn); });
    overlap_.add(streams_, ticket, Overlap::Job::kernel);
    if (call.returns_result) {
        wait_for(streams_.tail_of(queue));
        return {std::bit_cast<u64>(job->result)};
    }
    // As for a kernel, the host must wait before it touches managed memory that the call was given.
    for (const Matrix* matrix : {&call.a, &call.b, &call.c}) {
        const Region* region = machine_.memory.find(matrix->address);
        if (checks_ && region != nullptr && region->kind == Region::Kind::managed && !region->freed)
            host_.guard(*region, 0, region->size, false, ticket);
    }
    return {};
}

}  // namespace softgpu
