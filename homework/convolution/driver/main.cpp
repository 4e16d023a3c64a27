// Hands numbers, or each colour of a picture, to one stage of the work in src/.
#include <vector>

#include "convolution.hpp"
#include "explain_convolution.hpp"
#include "fenced_array.hpp"
#include "image.hpp"
#include "weights.hpp"

namespace {

static_assert(max_pixels >= support::most_image_pixels && max_side >= support::longest_image_side);

struct Stage {
    const char* name;
    decltype(&filter_plain) filter;
    bool weights_on_device = false;
};

constexpr Stage stages[] = {
    {"plain", filter_plain, true}, {"constant", filter_constant}, {"tiled", filter_tiled}, {"texture", filter_texture}};

std::vector<float> apply(const Stage& stage, const Weights& weights, const std::vector<float>& pixels, int width,
                         int height) {
    const support::DeviceBuffer<float> in(pixels.data(), pixels.size());
    const support::DeviceBuffer<float> device_weights(weights.values.data(), weights.values.size());
    support::DeviceBuffer<float> out(pixels.size());
    out.fill_with_junk();
    const support::FencedArray host_weights(weights.values);  // so that a copy of too many weights crashes
    stage.filter(in.data(), out.data(), width, height,
                 stage.weights_on_device ? device_weights.data() : host_weights.data(), weights.radius);
    return support::fetch(out);
}

void run(const support::CommandLine& command_line) {
    const auto name = command_line.option("stage");
    const Stage& stage = name.given() ? name.one_of(stages) : stages[0];
    const Weights weights = get_weights(command_line);
    if (const auto picture = command_line.operand(0, "PICTURE"); picture.given()) {
        const std::string result(command_line.operand(1, "RESULT").text());
        support::filter_image(std::string(picture.text()), result, [&](support::Plane& plane, int width, int height) {
            std::ranges::transform(apply(stage, weights, {plane.begin(), plane.end()}, width, height), plane.begin(),
                                   support::nearest_byte);
        });
        return;
    }
    const support::Table table = support::get_table(command_line, {0, 255, max_pixels, max_side});
    support::discard_standard_input();
    const std::vector<float> pixels(table.cells.begin(), table.cells.end());
    const std::vector<float> out = apply(stage, weights, pixels, table.cols, table.rows);
    support::print_table(command_line, out, table.rows);

    if (const int runs = support::runs_allowed(1.0 * pixels.size() * weights.values.size()); runs > 0) {
        const auto filter = [&](const Values& in, const Values& other) {
            return support::to_values(apply(stage, {weights.radius, {other.begin(), other.end()}},
                                            {in.begin(), in.end()}, table.cols, table.rows));
        };
        explain_convolution({table.cols, table.rows, weights.radius, support::to_values(weights.values)},
                            support::to_values(pixels), support::to_values(out), filter, runs);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const support::Usage usage{
        "convolution",
        "[--stage STAGE] [--filter NAME] [--radius RADIUS] [--weights FILE] [--rows ROWS] [PICTURE RESULT]",
        "Filters a PNG or JPEG picture, or else the integers from 0 to 255 on standard input.\n"
        "RESULT ends in .png or .jpg, or is - to print the pixels.",
        with_filter_options({{0, "stage", "STAGE", "plain (the default), constant, tiled or texture"}}),
        2,
    };
    return support::run_main(usage, argc, argv, run);
}
