// Explains the wrong output of a filter, in which each pixel is a weighted sum of its neighbours, clamped at the edges.
#pragma once

#include "terms.hpp"

namespace support {

// What a filter takes for a neighbour outside the picture.
enum class Edge { clamped, zero, wrapped, mirrored, clamped_inside };

struct WrongEdge {
    Edge edge;
    const char* mistake;
};

constexpr WrongEdge wrong_edges[] = {
    {Edge::zero, "a neighbour past the edge counts as 0, or is skipped. Its index must be clamped to the edge"},
    {Edge::wrapped, "an index past the edge wraps around to the other side. It must be clamped to the edge"},
    {Edge::mirrored, "an index past the edge is mirrored. It must be clamped to the edge"},
    {Edge::clamped_inside,
     "an index is clamped to one element before the edge. It must be clamped to 0 and to the length minus 1"},
};

// The coordinate that is read in place of `at`, or -1 for none.
inline int coordinate_for(int at, int length, Edge edge) {
    if (edge == Edge::clamped_inside)
        return std::clamp(at, std::min(1, length - 1) * (at < 0), std::max(length - 1 - (at >= length), 0));
    if (at >= 0 && at < length) return at;
    if (edge == Edge::zero) return -1;
    if (edge == Edge::wrapped) return (at % length + length) % length;
    if (edge == Edge::mirrored) at = at < 0 ? -at : 2 * (length - 1) - at;
    return std::clamp(at, 0, length - 1);
}

// Returns true if some row or column is wrong only in a short stretch, with right pixels on both sides, and most pixels
// are right. `reach` is how far a pixel's neighbours lie from it.
[[gnu::cold]] inline bool name_wrong_halo(const Diagnosis& diagnosis, int width, int height, int reach) {
    std::vector<int> in_column(width);
    std::vector<int> in_row(height);
    for (const int index : diagnosis.wrong()) {
        ++in_column[index % width];
        ++in_row[index / width];
    }
    const auto find_seam = [&](const std::vector<int>& counts, int across, const char* unit) {
        const auto is_wrong = [&](int count) { return 4 * count > 3 * across; };
        const auto start = std::find_if_not(counts.begin(), counts.end(), is_wrong);
        const auto first = std::find_if(start, counts.end(), is_wrong);
        const auto end = std::find_if_not(first, counts.end(), is_wrong);
        if (first == counts.end() || first - counts.begin() < 7 || end - first > 2 * reach) return false;
        if (end == counts.end()) return false;
        say_seen(text("The %s %d to %d are wrong, and those just before and after them are right.", unit,
                      static_cast<int>(first - counts.begin()), static_cast<int>(end - counts.begin()) - 1));
        return true;
    };
    if (!find_seam(in_column, height, height > 1 ? "columns" : "elements") && !find_seam(in_row, width, "rows"))
        return false;
    say_guess(
        text("That is where two tiles meet, so the halo is wrong. A result depends on %d elements to each side. Check "
             "that the halo is that wide, that all of it is loaded from the right place and kept up to date, and "
             "that only the tile's inner part is stored.",
             reach));
    return true;
}

}  // namespace support
