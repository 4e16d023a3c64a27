#include "tile_launch.cuh"
#include "tile_shapes.hpp"

const Shape shapes[3] = {
    {"32x1", 32, 1, launch_scan_tiles<32, 1>},
    {"64x16", 64, 16, launch_scan_tiles<64, 16>},
    {"256x4", 256, 4, launch_scan_tiles<256, 4>},
};
