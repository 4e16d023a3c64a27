// Which block has which tile of queries, in steps 3 and 8 to 10. Blocks start in the order of x, then y, then z. The
// host does most of this work, because a block can load nothing until it knows its tile.
#pragma once

#include "device_attribute.hpp"
#include "problem.cuh"

namespace tuned {

class TileOrder {
public:
    TileOrder(const Problem& problem, int rows) : tiles_(divide_up(problem.queries, rows)), descending_(tiles_) {
        // Without a mask all tiles are equal, and blocks that share K and V should run together. With a mask the last
        // queries have the most work, so they should start first, as long as K and V stay in the L2 cache.
        tile_axis_ = !problem.causal ? x : problem.fits_in_cache() ? z : y;

        // With two blocks for each multiprocessor, the longest tile should be paired with the shortest.
        const int heads = problem.texts * problem.heads;
        const int multiprocessors = support::multiprocessors();
        if (tile_axis_ == z && problem.tiles(rows) <= 2 * multiprocessors) {
            descending_ = (multiprocessors + heads / 2) / heads;
        }
    }

    dim3 grid(const Problem& problem) const {
        if (tile_axis_ == x) return dim3(tiles_, problem.heads, problem.texts);
        return tile_axis_ == y ? dim3(problem.heads, tiles_, problem.texts)
                               : dim3(problem.heads, problem.texts, tiles_);
    }

    __device__ QueryTile tile_of_block(int rows) const {
        const int head = tile_axis_ == x ? blockIdx.y : blockIdx.x;
        const int text = tile_axis_ == z ? blockIdx.y : blockIdx.z;
        const int turn = tile_axis_ == x ? blockIdx.x : tile_axis_ == y ? blockIdx.y : blockIdx.z;
        return {text, head, (turn < descending_ ? tiles_ - 1 - turn : turn - descending_) * rows};
    }

private:
    enum { x, y, z } tile_axis_;
    int tiles_;       // of one head
    int descending_;  // this many of them start from the last one down, and then the others from the first one up
};

}  // namespace tuned
