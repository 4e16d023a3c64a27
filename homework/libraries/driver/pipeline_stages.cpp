// The stage of src/pipeline.cpp.
#include <algorithm>

#include "device_buffer.hpp"
#include "explain_results.hpp"
#include "pipeline.hpp"
#include "stages.hpp"

namespace {

// Managed memory is not counted as pageable, yet it is not pinned either: it moves to whoever touches it.
void refuse_managed(const int* values) {
    cudaPointerAttributes attributes{};
    CUDA_CHECK(cudaPointerGetAttributes(&attributes, values));
    if (attributes.type == cudaMemoryTypeManaged)
        support::fail("allocate_host must give host memory, not managed memory");
}

}  // namespace

support::Usage program_usage() {
    return {"pipeline",
            "[--stage streams] [--chunk SIZE] [OPTION]...",
            "Reads integers, and prints a hash of each.",
            {{0, "stage", "STAGE", "streams, the only one"},
             {0, "chunk", "SIZE", "how many values make a chunk; 256 by default"}}};
}

Results run_stage(const support::CommandLine& command_line, const Values& values) {
    const support::Argument stage = command_line.option("stage");
    if (stage.given() && stage.text() != "streams") stage.refuse("is not streams");
    const support::Argument chunk = command_line.option("chunk");
    const int chunk_size = chunk.given() ? static_cast<int>(chunk.integer(1, max_count / workspace_chunks)) : 256;
    const int count = static_cast<int>(values.size());
    if (count == 0) return {};

    support::DeviceBuffer<int> workspace(workspace_chunks * chunk_size);
    int* input = allocate_host(count);
    int* output = allocate_host(count);
    refuse_managed(input);
    std::copy(values.begin(), values.end(), input);
    constexpr int junk = 0x7f7f7f7f;
    std::fill_n(output, count, junk);
    run_pipeline(input, count, output, chunk_size, workspace.data());
    // Last to first, since the last chunks are the likeliest to be still on their way.
    Results results(count);
    std::copy_backward(output, output + count, results.end());
    support::finish_kernels();
    if (!std::equal(results.begin(), results.end(), output)) {
        std::fputs(
            "run_pipeline returned while its copies were still running. Wait for every stream before you "
            "return: cudaStreamDestroy does not wait.\n",
            stderr);
    } else if (support::runs_allowed(count) > 0) {
        explain_chunks(values, results, chunk_size, junk);
    }
    free_host(input);
    free_host(output);
    return results;
}
