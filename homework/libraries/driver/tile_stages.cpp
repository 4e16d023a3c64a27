// The stage of src/tile_scan.cuh.
#include "arrays.hpp"
#include "explain_results.hpp"
#include "stages.hpp"
#include "tile_shapes.hpp"

support::Usage program_usage() {
    return {
        "tiles",
        "[--stage tiles] --shape SHAPE [OPTION]...",
        "Reads integers, and prints the running sums within each tile, modulo 2^32.",
        {{0, "stage", "STAGE", "tiles, the only one"}, {0, "shape", "SHAPE", "threads x items: 32x1, 64x16 or 256x4"}}};
}

Results run_stage(const support::CommandLine& command_line, const Values& values) {
    const support::Argument stage = command_line.option("stage");
    if (stage.given() && stage.text() != "tiles") stage.refuse("is not tiles");
    const Shape shape = command_line.option("shape").one_of(shapes);

    const std::vector<unsigned> words(values.begin(), values.end());
    const support::DeviceBuffer<unsigned> input(words.data(), words.size());
    support::DeviceBuffer<unsigned> output(words.size());
    output.fill_with_junk();
    shape.launch(input.data(), static_cast<int>(words.size()), output.data());
    const std::vector<unsigned> sums = support::fetch(output);
    if (support::runs_allowed(words.size()) > 0) explain_tiles(words, sums, shape.threads, shape.items);
    return {sums.begin(), sums.end()};
}
