#include <gtest/gtest.h>

#include "rig.hpp"

namespace softgpu {
namespace {

const std::string store_r1 = "mad.wide.u32 %rd1, %t, 4, %out; st.u32 [%rd1], %r1;";

TEST(Machine, LanesMeetAgainAfterAnUnevenLoopWhereverItsBlocksLie) {
    Rig rig(Rig::kernel(R"(mov.u32 %r2, 0; bra top;
        after: activemask.b32 %r1;)" +
                        store_r1 + R"(ret;
        top: add.u32 %r2, %r2, 1; setp.gt.u32 %p1, %r2, %t; @%p1 bra after; bra top;)"));
    const LaunchCounts counts = rig.run(1, 32);
    for (u32 lane = 0; lane < warp_size; ++lane) EXPECT_EQ(rig.word(lane), all_lanes);
    EXPECT_EQ(counts.all.branches, 32U);
    EXPECT_EQ(counts.all.divergent_branches, 31U);
    EXPECT_EQ(counts.all.global_store.requests, 1U);
}

TEST(Machine, LanesThatSkipPartOfALoopWaitForTheOthers) {
    Rig rig(Rig::kernel(R"(mov.u32 %r2, 0; mov.u32 %r1, -1; setp.lt.u32 %p2, %t, 5;
        top: activemask.b32 %r3; and.b32 %r1, %r1, %r3; add.u32 %r2, %r2, 1; setp.eq.u32 %p1, %r2, 4; @%p1 bra done;
        @%p2 bra top; add.u32 %r4, %t, 1; bra top;
        done:)" + store_r1));
    rig.run(1, 32);
    for (u32 lane = 0; lane < warp_size; ++lane) EXPECT_EQ(rig.word(lane), all_lanes);
}

// Each half of the warp stores 16 consecutive words: the low half at word 0, and the high half at word `high`.
TEST(Machine, ChecksTheBoundsOfEachHalfOfAWarp) {
    for (const u32 high : {Rig::words - 16, Rig::words - 15, -1U}) {
        Rig rig(Rig::kernel("shr.u32 %r2, %t, 4; and.b32 %r3, %t, 15; mad.lo.u32 %r4, %r2, " + std::to_string(high) +
                            ", %r3; mad.wide.s32 %rd1, %r4, 4, %out; st.u32 [%rd1], %t;"));
        rig.run(1, 32);
        const bool fits = high == Rig::words - 16;
        EXPECT_EQ(std::ranges::count(rig.findings.list(), "out-of-bounds", &Finding::kind), fits ? 0 : 1) << high;
        EXPECT_EQ(rig.word(Rig::words - 1), fits ? 31U : high == -1U ? 0U : 30U);
    }
}

TEST(Machine, CountsOperationsForEachLineAndTheLongestPath) {
    Rig rig(Rig::kernel(R"(.reg .f32 %f; mov.f32 %f, 1.0;
        .loc 1 7 1
        setp.ge.u32 %p1, %t, 8; @%p1 bra wait;
        .loc 1 8 1
        fma.rn.f32 %f, %f, %f, %f; add.f32 %f, %f, %f; add.u32 %r1, %t, 1;
        wait: .loc 1 9 1
        bar.sync 0;)"));
    const LaunchCounts counts = rig.run(3, 64);
    const Counts& line = counts.lines.at(rig.sources.site({{"test.cu", 8}, {}}));
    EXPECT_EQ(line.warp_instructions, 3 * 3U);
    EXPECT_EQ(line.thread_instructions, 3 * 3 * 8U);
    EXPECT_EQ(line.float_operations, 3 * 8 * 3U);
    EXPECT_EQ(line.integer_operations, 3 * 8U);
    EXPECT_EQ(counts.all.barriers, 3 * 2U);
    EXPECT_EQ(counts.longest_path, 11U);
}

TEST(Machine, CountsProfilerTriggersForEachActiveLane) {
    Rig rig(Rig::kernel(R"(pmevent 0;
        setp.lt.u32 %p1, %t, 5; @%p1 pmevent 1;
        setp.ge.u32 %p2, %t, 8; @%p2 bra end;
        pmevent.mask 3;
        end: bar.sync 0;)"));
    EXPECT_EQ(rig.run(3, 40).all.profiler_triggers, 3 * (40 + 5 + 8U));
}

TEST(Machine, StopsOnlyIfItReachesWhatItLacks) {
    Rig rig(Rig::kernel("setp.eq.u32 %p1, %t, 40; @%p1 add.nonesuch.u32 %r1, %t, %t;"));
    EXPECT_NO_THROW(rig.run(1, 40));
    EXPECT_THROW(rig.run(1, 41), Unsupported);
}

TEST(Machine, AnUnsetValueIsAFaultOnlyWhereItIsChosen) {
    const std::string choose =
        "setp.lt.u32 %p1, %t, 8; selp.u32 %r1, %t, %r2, %p1; setp.eq.u32 %p2, %r1, 99; @%p2 ret;";
    Rig unchosen(Rig::kernel(choose));
    unchosen.run(1, 8);
    EXPECT_TRUE(unchosen.findings.list().empty());
    Rig chosen(Rig::kernel(choose));
    chosen.run(1, 9);
    ASSERT_EQ(chosen.findings.list().size(), 1U);
    EXPECT_EQ(chosen.findings.list()[0].kind, "uninitialized-read");
}

TEST(Machine, ZeroTimesAnUnsetIntegerIsSet) {
    // %r2 is unset. The result takes the place of the set factor, which must not hide what that was.
    const auto findings = [](const std::string& operation, const std::string& factor) {
        Rig rig(
            Rig::kernel("mad.lo.u32 %r1, %t, 0, " + factor + ";" + operation + "setp.eq.u32 %p1, %r1, 99; @%p1 ret;"));
        rig.run(1, 32);
        return rig.findings.list().size();
    };
    for (const char* operation :
         {"mul.lo.u32 %r1, %r1, %r2;", "mul.lo.u32 %r1, %r2, %r1;", "mad.lo.u32 %r1, %r1, %r2, %t;",
          "and.b32 %r1, %r1, %r2;", "mul.wide.s32 %rd1, %r1, %r2; add.u64 %rd2, %rd1, %out; cvt.u32.u64 %r1, %rd2;"}) {
        EXPECT_EQ(findings(operation, "0"), 0U) << operation;
        EXPECT_EQ(findings(operation, "3"), 1U) << operation;
    }
    EXPECT_EQ(findings("mad.lo.u32 %r1, %r1, %t, %r2;", "0"), 1U);
    EXPECT_EQ(findings("mul.f32 %r1, %r1, %r2;", "0"), 1U);
}

}  // namespace
}  // namespace softgpu
