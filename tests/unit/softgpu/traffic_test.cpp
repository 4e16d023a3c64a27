#include "analysis/traffic.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace softgpu {
namespace {

TEST(Traffic, AgreesWithCountingBySets) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        const u32 size = 1U << random() % 3;
        const u32 range = 1U << random() % 12;
        Offsets offsets{.lanes = trial % 2 == 0 ? all_lanes : Mask(random()) | 1,
                        .consecutive = trial % 3 == 0,
                        .start = s64(random() % 64 * size)};
        std::set<u32> sectors;
        std::map<u32, std::set<u32>> banks;
        std::size_t deepest = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const u32 offset = offsets.of_lane[lane] =
                offsets.start + (offsets.consecutive ? lane : random() % range) * size;
            if (!has_lane(offsets.lanes, lane)) continue;
            sectors.insert(offset / 32);
            banks[offset / 4 % 32].insert(offset / 4);
            deepest = std::max(deepest, banks[offset / 4 % 32].size());
        }
        EXPECT_EQ(count_sectors(offsets, size), sectors.size());
        EXPECT_EQ(count_wavefronts(offsets, size, true).needed, deepest);
    }
}

TEST(Traffic, CountsTheSectorsOfHalfWarpsAsOfAnyLanes) {
    for (const u32 size : {1, 4, 16}) {
        for (const u32 stride : {0U, size}) {
            for (u32 trial = 0; trial < 40 * 40; ++trial) {
                const HalfWarps halves{trial / 40 * size, trial % 40 * size, stride};
                Offsets offsets;
                halves.describe(offsets);
                ASSERT_EQ(count_sectors(halves), count_distinct(offsets, sector_bytes));
            }
        }
    }
}

}  // namespace
}  // namespace softgpu
