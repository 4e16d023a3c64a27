// The regions of global and constant memory that a launch has accessed.
#pragma once

#include <map>

#include "machine/lanes.hpp"

namespace softgpu {

struct Touch {
    bool reads = false;
    bool writes = false;

    void add(Touch other) {
        reads |= other.reads;
        writes |= other.writes;
    }
};

using Footprint = std::map<u64, Touch>;  // By the region's address.

}  // namespace softgpu
