// Guesses why pixels are wrong: it draws them again with each usual mistake, and sees which gives their colours.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "pixels.hpp"

namespace causes {

// One shape's effect on one pixel.
struct Layer {
    int shape;
    Colour colour;
    float alpha;
};

using Layers = std::vector<Layer>;

// Drawing a pixel again for each of its layers takes quadratic time.
constexpr std::size_t most_layers_to_vary = 500;

inline Layers layers_at(const HostScene& scene, int col, int row) {
    Layers layers;
    for (std::size_t index = 0; index < scene.shapes.size(); ++index) {
        const Shape& shape = scene.shapes[index];
        const float alpha = alpha_at(shape, col, row);
        if (alpha > 0) layers.push_back({static_cast<int>(index), shape.colour, alpha});
    }
    return layers;
}

struct WrongPixel {
    int col;
    int row;
    Pixel actual;
    Pixel expected;
    Layers layers;

    bool results_from(Colour background, const Layers& drawn) const {
        Colour colour = background;
        for (const Layer& layer : drawn) colour = blend(colour, layer.colour, layer.alpha);
        return difference(to_pixel(colour), actual) <= 1;
    }
};

// As in "shapes 3, 8, 9". A long list is cut short in the middle.
inline std::string names_of(const Layers& layers) {
    constexpr std::size_t at_each_end = 4;
    if (layers.empty()) return "no shape";
    std::string text = layers.size() == 1 ? "shape " : "shapes ";
    for (std::size_t index = 0; index < layers.size(); ++index) {
        const bool is_shown = index < at_each_end || index + at_each_end >= layers.size();
        if (is_shown) text += (index > 0 ? ", " : "") + std::to_string(layers[index].shape);
        if (!is_shown && index == at_each_end) text += ", ...";
    }
    return text;
}

// Each of the following describes its mistake, or returns nothing if that mistake does not give the pixel's colour.

inline std::string garbage(const HostScene&, const WrongPixel& pixel) {
    if (pixel.actual != not_a_colour) return "";
    return "That magenta marks a value outside 0 to 1.\nThe pixel was probably never written, or was blended into the "
           "garbage with which the picture starts.\nCheck that the grid covers the whole picture, and that each pixel "
           "starts from the background.";
}

inline std::string wrong_order(const HostScene& scene, const WrongPixel& pixel) {
    const auto verdict = [](const Layers& drawn) {
        return "The order is wrong: you get that colour by drawing " + names_of(drawn) +
               ", in this order.\nThreads run in no fixed order, and an atomic operation does not give them one.";
    };
    Layers drawn(pixel.layers.rbegin(), pixel.layers.rend());
    if (pixel.results_from(scene.background, drawn)) return verdict(drawn);

    // With more layers, some order would give nearly any colour by chance.
    constexpr std::size_t most_layers = 6;
    if (pixel.layers.size() > most_layers) return "";
    drawn = pixel.layers;
    const auto by_number = [](const Layer& first, const Layer& second) { return first.shape < second.shape; };
    while (std::next_permutation(drawn.begin(), drawn.end(), by_number)) {
        if (pixel.results_from(scene.background, drawn)) return verdict(drawn);
    }
    return "";
}

inline std::string missing_shapes(const HostScene& scene, const WrongPixel& pixel) {
    const Layers& all = pixel.layers;
    const int count = static_cast<int>(all.size());
    if (all.size() > most_layers_to_vary) return "";
    // Leaves out one layer, the top ones, or the bottom ones.
    for (int length = 1; length <= count; ++length) {
        for (int first = 0; first + length <= count; first += length == 1 ? 1 : std::max(count - length, 1)) {
            Layers drawn = all;
            drawn.erase(drawn.begin() + first, drawn.begin() + first + length);
            if (!pixel.results_from(scene.background, drawn)) continue;
            return "Shapes are missing: you get that colour by leaving out " +
                   names_of({all.begin() + first, all.begin() + first + length}) +
                   ".\nA test may reject a shape that touches the tile, a list may be full, a loop may end early,\nor "
                   "one thread may overwrite what another has stored.";
        }
    }
    return "";
}

inline std::string repeated_shapes(const HostScene& scene, const WrongPixel& pixel) {
    if (pixel.layers.size() > most_layers_to_vary) return "";
    for (const Layer& layer : pixel.layers) {
        Layers drawn = pixel.layers;
        drawn.push_back(layer);
        if (!pixel.results_from(scene.background, drawn)) continue;
        return "Shapes are drawn twice: you get that colour by drawing " + names_of({layer}) +
               " again at the end.\nA list may still hold entries from an earlier batch, or a loop may run too far.";
    }
    return "";
}

inline std::string black_background(const HostScene&, const WrongPixel& pixel) {
    if (!pixel.results_from({0, 0, 0}, pixel.layers)) return "";
    return "The background is missing: you get that colour by starting from black, and not from scene.background.";
}

inline std::string corner_for_centre(const HostScene& scene, const WrongPixel& pixel) {
    HostScene moved = scene;
    for (Shape& shape : moved.shapes) {
        for (float* coordinate : {&shape.x0, &shape.y0, &shape.x1, &shape.y1}) *coordinate += 0.5f;
    }
    if (!pixel.results_from(scene.background, layers_at(moved, pixel.col, pixel.row))) return "";
    return "The shapes are half a pixel off: you get that colour by measuring from the pixel's corner.\n"
           "Its centre is at (col + 0.5, row + 0.5).";
}

inline std::string row_for_column(const HostScene& scene, const WrongPixel& pixel) {
    if (!pixel.results_from(scene.background, layers_at(scene, pixel.row, pixel.col))) return "";
    return "The row and the column are swapped: that colour belongs to the pixel in column " +
           std::to_string(pixel.row) + " of row " + std::to_string(pixel.col) + ".\nalpha_at takes the column first.";
}

inline std::string swapped_colours(const HostScene& scene, const WrongPixel& pixel) {
    // Shapes that miss the pixel matter too, if they are blended with an alpha of 0.
    for (const bool skips_misses : {false, true}) {
        Colour colour = scene.background;
        for (const Shape& shape : scene.shapes) {
            const float alpha = alpha_at(shape, pixel.col, pixel.row);
            if (alpha > 0 || !skips_misses) colour = blend(shape.colour, colour, alpha);
        }
        if (pixel.results_from(colour, {}))
            return "The two colours are swapped: blend takes the pixel's colour so far first, and then the shape's.";
    }
    return "";
}

struct Guess {
    WrongPixel example;
    std::string cause;  // empty if none is likely
};

// A mistake can give one pixel's colour by chance, so it must explain at least half of them. `pixels` is not empty.
inline Guess best_guess(const HostScene& scene, const std::vector<WrongPixel>& pixels) {
    Guess best{pixels.front(), ""};
    std::size_t votes_to_beat = (pixels.size() - 1) / 2;
    for (const auto mistake : {garbage, wrong_order, missing_shapes, repeated_shapes, black_background,
                               corner_for_centre, row_for_column, swapped_colours}) {
        std::vector<Guess> explained;
        for (const WrongPixel& pixel : pixels) {
            if (std::string cause = mistake(scene, pixel); !cause.empty()) explained.push_back({pixel, cause});
        }
        if (explained.size() <= votes_to_beat) continue;
        votes_to_beat = explained.size();
        best = explained.front();
    }
    return best;
}

}  // namespace causes
