// Hands numbers, or each colour of a picture, to one stage of src/stencil.cu.
#include <vector>

#include "explain_smoothing.hpp"
#include "image.hpp"
#include "stencil.hpp"
#include "tables.hpp"

namespace {

static_assert(max_count >= support::most_image_pixels && max_side >= support::longest_image_side);

struct Stage {
    const char* name;
    int longest_side;
    int passes;  // along each row
    void (*run)(const float* in, float* out, float* scratch, int width, int height);
};

// The first two stages see all the rows as one array.
constexpr Stage stages[] = {
    {"gather", max_count, 1,
     [](const float* in, float* out, float*, int width, int height) { smooth_once(in, out, width * height); }},
    {"tiled", max_count, smooth_passes,
     [](const float* in, float* out, float* scratch, int width, int height) {
         smooth_often(in, out, scratch, width * height);
     }},
    {"blur", max_side, blur_rounds, blur},
};

std::vector<float> apply(const Stage& stage, const std::vector<float>& values, int width, int height) {
    const support::DeviceBuffer<float> in(values.data(), values.size());
    support::DeviceBuffer<float> out(values.size());
    support::DeviceBuffer<float> scratch(values.size());
    out.fill_with_junk();
    scratch.fill_with_junk();
    stage.run(in.data(), out.data(), scratch.data(), width, height);
    return support::fetch(out);
}

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[2];
    if (const auto picture = command_line.operand(0, "PICTURE"); picture.given()) {
        const std::string result(command_line.operand(1, "RESULT").text());
        support::filter_image(std::string(picture.text()), result, [&](support::Plane& plane, int width, int height) {
            std::ranges::transform(apply(stage, {plane.begin(), plane.end()}, width, height), plane.begin(),
                                   support::nearest_byte);
        });
        return;
    }
    const support::Table table = support::get_table(command_line, {0, 255, max_count, stage.longest_side});
    support::discard_standard_input();
    const std::vector<float> values(table.cells.begin(), table.cells.end());
    const std::vector<float> out = apply(stage, values, table.cols, table.rows);
    support::print_table(command_line, out, table.rows);

    if (const int runs = support::runs_allowed(3.0 * stage.passes * values.size()); runs > 0) {
        const Smoothing right = stage.run == blur ? Smoothing{table.cols, table.rows, stage.passes, stage.passes}
                                                  : Smoothing{table.cols * table.rows, 1, stage.passes, 0};
        const auto smooth = [&](const Values& in) {
            return support::to_values(apply(stage, {in.begin(), in.end()}, table.cols, table.rows));
        };
        explain_smoothing(right, support::to_values(values), support::to_values(out), smooth, runs);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "stencil",
        "[--stage STAGE] [--rows ROWS] [--random COUNT [--seed SEED]] [PICTURE RESULT]",
        "Smooths a PNG or JPEG picture, or else the integers from 0 to 255 on standard input.\n"
        "RESULT ends in .png or .jpg, or is - to print the pixels.",
        support::with_table_options({{0, "stage", "STAGE", "gather, tiled or blur (the default)"}}),
        2,
    };
    return support::run_main(usage, argc, argv, run);
}
