// Looks for the cause of a wrong picture, when the grader asks for it. You need not read this file.
#pragma once

#include "convolution.hpp"
#include "explain_filter.hpp"

using support::Edge;
using support::text;
using support::Values;

// The formula of convolution.hpp, or a wrong form of it.
struct Convolution {
    int width;
    int height;
    int radius;
    Values weights;
    Edge x_edge = Edge::clamped;
    Edge y_edge = Edge::clamped;
    int x_shift = 0;
    int y_shift = 0;
    bool clamps_the_index = false;  // and not each coordinate

    bool swaps_coordinates = false;
    bool is_normalized = false;
    int row_length = width;

    int side() const { return 2 * radius + 1; }

    // Which pixel meets this weight for this result, or -1 for none.
    int source(int result, int weight) const {
        int x = result % width + weight % side() - radius + x_shift;
        int y = result / width + weight / side() - radius + y_shift;
        if (swaps_coordinates) std::swap(x, y);
        if (is_normalized) x = (2 * x + 1) * width / 2, y = (2 * y + 1) * height / 2;
        if (clamps_the_index) return std::clamp(y * width + x, 0, width * height - 1);
        const int column = support::coordinate_for(x, width, x_edge);
        const int row = support::coordinate_for(y, height, y_edge);
        const int index = row * row_length + column;
        return column < 0 || row < 0 || index >= width * height ? -1 : index;
    }

    [[gnu::cold]] Values of(const Values& in) const {
        Values out(in.size());
        for (int result = 0; result < width * height; ++result) {
            for (int weight = 0; weight < side() * side(); ++weight) {
                if (const int from = source(result, weight); from >= 0) out[result] += weights[weight] * in[from];
            }
        }
        return out;
    }
};

[[gnu::cold]] inline void consider_wrong_convolutions(const Convolution& right, const Values& in,
                                                      support::Diagnosis& diagnosis) {
    const auto consider = [&](const std::string& mistake, const std::function<void(Convolution&)>& change) {
        Convolution wrong = right;
        change(wrong);
        diagnosis.consider(wrong.of(in), mistake);
    };
    const int radius = right.radius;
    const int side = right.side();
    const int count = side * side;
    // `taken` gives the index of the weight that is used at a row and column, or -1 for none.
    const auto consider_weights = [&](const std::string& mistake, const std::function<int(int, int)>& taken) {
        consider(mistake, [&](Convolution& c) {
            for (int i = 0; i < count; ++i) {
                const int from = taken(i / side, i % side);
                c.weights[i] = from >= 0 && from < count ? right.weights[from] : 0;
            }
        });
    };
    consider_weights(
        "the weights are transposed: the row and the column are swapped, in the index of the weight or of the pixel",
        [&](int row, int col) { return col * side + row; });
    consider_weights("the filter is flipped: its row and column are subtracted from the pixel's, and not added",
                     [&](int row, int col) { return count - 1 - row * side - col; });
    for (const int length : {radius, 2 * radius, 2 * max_radius + 1}) {
        consider_weights(
            text("the index of a weight uses a row length of %d. A row has 2 * radius + 1 = %d weights", length, side),
            [&](int row, int col) { return row * length + col; });
    }
    consider_weights("only the first quarter of the weights is copied. The size of a copy is in bytes",
                     [&](int row, int col) { return row * side + col < count / 4 ? row * side + col : -1; });
    consider_weights("only the first row of the weights is copied or used",
                     [&](int row, int col) { return row == 0 ? col : -1; });
    consider_weights("the filter's last row is left out, as when a loop's bound is one too small",
                     [&](int row, int col) { return row < side - 1 ? row * side + col : -1; });
    consider_weights("the filter's last column is left out, as when a loop's bound is one too small",
                     [&](int row, int col) { return col < side - 1 ? row * side + col : -1; });
    for (const int length : {side, side - 1}) {
        consider_weights(
            "the filter's last row and column are left out. Its side is 2 * radius + 1, from -radius to radius "
            "inclusive",
            [&](int row, int col) { return std::max(row, col) < side - 1 ? row * length + col : -1; });
    }
    consider_weights("only the last product counts, as when the sum is assigned with = in place of +=",
                     [&](int row, int col) { return row * side + col == count - 1 ? count - 1 : -1; });
    consider_weights("only the filter's last row counts, as when the sum is set to 0 inside the outer loop",
                     [&](int row, int col) { return row == side - 1 ? row * side + col : -1; });

    for (const support::WrongEdge& wrong : support::wrong_edges) {
        consider(wrong.mistake, [&](Convolution& c) { c.x_edge = c.y_edge = wrong.edge; });
        consider(text("in x only, %s", wrong.mistake), [&](Convolution& c) { c.x_edge = wrong.edge; });
        consider(text("in y only, %s", wrong.mistake), [&](Convolution& c) { c.y_edge = wrong.edge; });
    }
    consider("the index y * width + x is clamped, and not x and y separately",
             [](Convolution& c) { c.clamps_the_index = true; });
    consider("the width and the height are swapped",
             [](Convolution& c) { std::swap(c.width, c.height), c.row_length = c.width; });
    consider("a pixel is read at y * height + x, and not at y * width + x",
             [](Convolution& c) { c.row_length = c.height; });

    consider("x and y are swapped where a pixel is read", [](Convolution& c) { c.swaps_coordinates = true; });

    // A texture's settings.
    Values blended(in.size());
    for (int corner = 0; corner < 4; ++corner) {
        Convolution shifted = right;
        shifted.x_shift = -(corner % 2);
        shifted.y_shift = -(corner / 2);
        std::ranges::transform(blended, shifted.of(in), blended.begin(),
                               [](double sum, double part) { return sum + part / 4; });
    }
    diagnosis.consider(blended,
                       "the texture blends neighbouring pixels. Use cudaFilterModePoint, and note that a pixel's "
                       "centre is at 0.5 past its index");
    // Here, coordinate 0.5 is the middle of the picture, and every larger one is past its edge.
    consider("the texture has normalizedCoords set, so its coordinates run from 0 to 1",
             [](Convolution& c) { c.is_normalized = true; });

    const std::pair<int, const char*> shifts[] = {
        {radius, "the radius is not subtracted, or is added once too often"},
        {-radius, "the radius is subtracted twice, or the offset of the tile's halo is missing"},
        {radius - max_radius, "max_radius and radius are mixed up"},
        {max_radius - radius, "max_radius and radius are mixed up"}};
    for (const auto& [shift, why] : shifts) {
        for (const auto& [x, y] : {std::pair{shift, shift}, {shift, 0}, {0, shift}}) {
            consider(text("every pixel is read at (x%+d, y%+d) in place of (x, y), as when %s", x, y, why),
                     [&, x = x, y = y](Convolution& c) { c.x_shift = x, c.y_shift = y; });
        }
    }
}

// `filter` runs the work on other pixels and weights.
[[gnu::cold]] inline void explain_convolution(const Convolution& right, const Values& in, const Values& out,
                                              const std::function<Values(const Values&, const Values&)>& filter,
                                              int runs) {
    const support::ArrayName name{"out", right.width};
    support::Diagnosis diagnosis(name, out, right.of(in), 1e-5);
    if (diagnosis.wrong().empty() || in.size() == 1) return;
    if (std::ranges::count(filter(Values(in.size(), 1), Values(right.weights.size(), 1)), 0) == std::ssize(in)) {
        return support::say_guess(
            "Every result is 0 even if all pixels and weights are 1, so the kernel sees only zeros in one of "
            "them. A __constant__ array holds zeros until cudaMemcpyToSymbol fills it, and a CUDA array must be filled "
            "too.");
    }
    consider_wrong_convolutions(right, in, diagnosis);
    if (diagnosis.name_formula() || support::name_wrong_halo(diagnosis, right.width, right.height, right.radius))
        return;

    const int index = diagnosis.wrong()[diagnosis.wrong().size() / 2];
    const Values ones(right.weights.size(), 1);
    const auto with_weights = [&](const Values& weights) { return filter(Values(in.size(), 1), weights)[index]; };
    if (support::explain_terms({name.element(index), {"weights", right.side()}, ones, with_weights}, runs)) return;

    // With a single weight, the result should be a single pixel.
    for (const int weight : {0, right.side() * right.side() - 1, right.radius}) {
        Values single(ones.size());
        Values pixel(in.size());
        single[weight] = pixel[right.source(index, weight)] = 1;
        const std::string term = text("%s with %s", name.element(index).c_str(),
                                      support::ArrayName{"weights", right.side()}.element(weight).c_str());
        const auto with_pixels = [&](const Values& pixels) { return filter(pixels, single)[index]; };
        if (support::explain_terms({term, {"in", right.width}, pixel, with_pixels}, runs)) return;
    }
}
