// Hands numbers, or each colour of a picture, to one stage of the work in src/.
#include <csignal>
#include <cstdio>
#include <vector>

#include "explain_formulas.hpp"
#include "fade.hpp"
#include "fenced_array.hpp"
#include "image.hpp"
#include "single_step.hpp"
#include "tables.hpp"

namespace {

static_assert(max_count >= support::most_image_pixels && max_side >= support::longest_image_side);

// A vector that runs past the pixels always crashes.
void fade_by_lanes(support::Plane& plane, int width, int height, int level) {
    const support::FencedArray pixels(plane);
    fade_on_cpu(pixels.data(), width * height, level);
    std::copy_n(pixels.data(), plane.size(), plane.begin());
}

void fade_by_grid(support::Plane& plane, int width, int height, int level) {
    support::DeviceBuffer<std::uint8_t> pixels(plane.data(), plane.size());
    fade_on_gpu(pixels.data(), width, height, level);
    plane = support::fetch(pixels);
}

support::Table get_numbers(const support::CommandLine& command_line, int longest_side, int arrays = 1) {
    support::Table table = support::get_table(command_line, {0, 255, max_count, longest_side, arrays});
    support::discard_standard_input();
    return table;
}

template <auto fade, int longest_side>
void run_fade(const support::CommandLine& command_line) {
    const auto option = command_line.option("level");
    const int level = option.given() ? static_cast<int>(option.integer(0, max_level)) : 64;
    if (const auto picture = command_line.operand(0, "PICTURE"); picture.given()) {
        const std::string result(command_line.operand(1, "RESULT").text());
        support::filter_image(std::string(picture.text()), result,
                              [&](support::Plane& plane, int width, int height) { fade(plane, width, height, level); });
        return;
    }
    const support::Table table = get_numbers(command_line, longest_side);
    support::Plane plane(table.cells.begin(), table.cells.end());
    fade(plane, table.cols, table.rows, level);
    if (support::runs_allowed(plane.size()) > 0) explain_fade(table.cells, level, support::to_values(plane));
    support::print_table(command_line, plane, table.rows);
}

void run_saxpy(const support::CommandLine& command_line) {
    float a = 2;
    if (const auto option = command_line.option("factor"); option.given()) {
        if (const char* fault = support::parse_number(option.text(), a)) option.refuse(fault);
    }
    const support::Table table = get_numbers(command_line, max_count, 2);
    const std::vector<float> values(table.cells.begin(), table.cells.end());
    const int count = table.rows * table.cols;
    const support::DeviceBuffer<float> x(values.data(), count);
    support::DeviceBuffer<float> y(values.data() + count, count);
    saxpy(a, x.data(), y.data(), count);
    if (support::runs_allowed(count) > 0)
        explain_saxpy(a, values.data(), &values[count], support::to_values(support::fetch(y)));
    support::print_table(command_line, support::fetch(y), table.rows);
}

void run_cube(const support::CommandLine& command_line) {
    const support::Table table = get_numbers(command_line, max_count);
    std::vector<float> values(table.cells.begin(), table.cells.end());
    cube(values.data(), table.rows * table.cols);
    support::finish_kernels();
    if (support::runs_allowed(values.size()) > 0) explain_cube(table.cells, support::to_values(values));
    support::print_table(command_line, values, table.rows);
}

// The grader finds vector code in the object file. This checks that the code also runs, on an unaligned array whose
// length is not a multiple of the vector width.
void run_watch(const support::CommandLine& command_line) {
    constexpr int count = 5003;
    constexpr int level = 201;
    const std::vector<int> values = support::seeded_random(command_line).integers(count, 0, 255);
    support::Plane first(values.begin(), values.end());
    support::Plane second(count + 1);
    std::ranges::copy(first, second.begin() + 1);
    fade_by_lanes(first, count, 1, level);  // so that a crash is not hidden in the child process
    const auto vectors = single_step::watch_vectors(count / 32, [&] { fade_on_cpu(&second[1], count, level); });
    if (vectors == single_step::Vectors::unknown) {
        std::fputs("This machine does not let a program step through its own instructions.\n", stderr);
        std::raise(SIGILL);  // The grader then leaves the item to a person, as for any instruction that a CPU lacks.
    }
    if (vectors != single_step::Vectors::used) {
        support::fail(
            "fade_on_cpu faded %d pixels at level %d, and hardly used a vector register. If it has a vector "
            "loop, see why that did not run",
            count, level);
    }
}

struct Stage {
    const char* name;
    void (*run)(const support::CommandLine&);
    bool takes_pictures;
};

constexpr Stage stages[] = {
    {"vector", run_fade<fade_by_lanes, max_count>, true}, {"saxpy", run_saxpy, false}, {"cube", run_cube, false},
    {"grid", run_fade<fade_by_grid, max_side>, true},     {"watch", run_watch, false},
};

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[3];
    if (!stage.takes_pictures && command_line.operand(0, "PICTURE").given())
        name.refuse("takes numbers, not a picture");
    stage.run(command_line);
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "fade",
        "[--stage STAGE] [--level LEVEL] [-a FACTOR] [--rows ROWS] [--random COUNT [--seed SEED]] [PICTURE RESULT]",
        "Fades a PNG or JPEG picture, or else runs a stage on the integers from 0 to 255 on standard input.\n"
        "RESULT ends in .png or .jpg, or is - to print the pixels. saxpy reads x, and then y.\n"
        "watch reads nothing, and complains if stage 1 leaves the vector registers idle.",
        support::with_table_options({{0, "stage", "STAGE", "vector, watch, saxpy, cube or grid (the default)"},
                                     {0, "level", "LEVEL", "from 0 (black) past 128 (unchanged) to 256; 64 by default"},
                                     {'a', "factor", "FACTOR", "saxpy's a; 2 by default"}}),
        2,
    };
    return support::run_main(usage, argc, argv, run);
}
