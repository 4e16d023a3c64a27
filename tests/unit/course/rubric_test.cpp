#include "grade/rubric.hpp"

#include "grade/hide.hpp"
#include "grade/last_words.hpp"
#include "grade/render.hpp"
#include "testing.hpp"

namespace course {
namespace {

using State = Trial::State;

// Three items on one suite of two cases, each of which has passed in both builds.
class Rubric : public testing::Test {
protected:
    Rubric() {
        assignment.name = "sum";
        assignment.folder = "/home/cub/sum";
        assignment.programs = {{"sum", {}, {}}};
        for (ReadyCase* ready : {&small, &large}) {
            ready->spec.id = ready == &small ? "small" : "large";
            ready->spec.suite = "all";
            ready->spec.program = "sum";
            ready->spec.numbers["n"] = ready == &small ? 1 : 100;
            assignment.cases.push_back(ready->spec);
            for (const Mode mode : {Mode::checking, Mode::optimised}) {
                evidence.runs.push_back({ready, mode, {State::passed, "", false, report_with({})}});
                evidence.builds[{"sum", mode}].executable = "sum";
            }
        }
        add("output", 50).banned_includes = {"cub"};
        add("traffic", 30).expectations = {{Expression("n > 1", ""), Expression("loads <= n", ""), "Too many loads."}};
        add("clean", 20).no_findings = true;
        assignment.items.back().required_items = {"output"};
    }

    Item& add(const std::string& id, int points) {
        Item& item = assignment.items.emplace_back();
        item.id = id;
        item.points = points;
        item.suites = {"all"};
        return item;
    }

    static Report report_with(std::vector<Finding> findings, double loads = 100) {
        return {"", std::move(findings), {{"loads", loads}}, ""};
    }

    Trial& trial(const ReadyCase& ready, Mode mode) {
        return evidence.runs[(&ready == &small ? 0 : 2) + (mode == Mode::checking ? 0 : 1)].trial;
    }

    Grade grade() const {
        Grade result;
        result.items = hide_secrets(assignment, {}, mark_items(assignment, evidence));
        return result;
    }

    std::string feedback(std::size_t item) const { return render_feedback(grade().items.at(item), {}); }

    const Finding race{
        "shared-race", true, "at address 1234", "Add a barrier.", {{"sum.cu", 14, "write", "s[t] = 0;"}}};
    Assignment assignment;
    ReadyCase small;
    ReadyCase large;
    Evidence evidence;
};

TEST_F(Rubric, RightWorkEarnsEverything) { EXPECT_EQ(grade().score(), 100); }

TEST_F(Rubric, AWrongOutputShowsTheRaceThatOnlyTheCheckingBuildSees) {
    trial(small, Mode::optimised) = {State::failed, "Expected 2, got 1.", false, report_with({})};
    trial(small, Mode::checking).report = report_with({race});
    EXPECT_THAT(feedback(1), AllOf(HasSubstr("all/small"), HasSubstr("got 1."), HasSubstr("sum.cu:14")));
}

TEST_F(Rubric, AFailedCaseWithAFindingIsShownBeforeOneWithout) {
    trial(small, Mode::checking) = {State::failed, "Expected 2, got 1.", false, report_with({})};
    trial(large, Mode::checking) = {State::failed, "Expected 200, got 7.", false, report_with({race})};
    EXPECT_THAT(feedback(0), AllOf(HasSubstr("all/large"), HasSubstr("got 7."), HasSubstr("sum.cu:14")));
    trial(large, Mode::checking).report = report_with({{"leak", true, "", "", {}}});
    EXPECT_THAT(feedback(0), HasSubstr("all/small"));
    trial(large, Mode::checking).report = report_with({race});
    large.spec.hidden = true;
    EXPECT_THAT(feedback(0), AllOf(HasSubstr("all/small"), Not(HasSubstr("sum.cu:14"))));
}

TEST(LastWords, ExplainTheLibrarysMessages) {
    EXPECT_THAT(last_words("terminate called without an active exception\n"), HasSubstr("Call join()"));
    EXPECT_THAT(last_words("malloc(): corrupted top size\n"), HasSubstr("heap was damaged earlier"));
    EXPECT_EQ(last_words("pipe: Invalid argument\n"), "\nIt said:\n  pipe: Invalid argument\n");
}

TEST_F(Rubric, BehaviourIsJudgedWhereItApplies) {
    trial(large, Mode::optimised).report = report_with({}, 101);
    EXPECT_EQ(grade().score(), 70);
    EXPECT_THAT(feedback(1),
                AllOf(HasSubstr("Too many loads."), HasSubstr("loads = 101, n = 100"), HasSubstr("--optimize")));
}

TEST_F(Rubric, FindingsCountOnlyIfTheyAreErrorsOfTheCheckingBuild) {
    trial(small, Mode::optimised).report = report_with({race});
    trial(large, Mode::checking).report = report_with({{"leak", false, "", "", {}}});
    EXPECT_EQ(grade().score(), 100);
    trial(large, Mode::checking).report = report_with({race});
    EXPECT_EQ(grade().score(), 80);
    assignment.items[2].finding_kinds = {"leak"};
    EXPECT_EQ(grade().score(), 100);
}

TEST_F(Rubric, ARaceIsToldWhateverTheNumbers) {
    trial(small, Mode::checking) = {State::failed, "Wrong.", false, report_with({})};
    trial(large, Mode::checking) = {State::failed, "Wrong too.", false, report_with({race})};
    EXPECT_THAT(feedback(0), AllOf(HasSubstr("Fails 2 of 2 cases. On case all/large"), HasSubstr("sum.cu:14")));
    EXPECT_THAT(feedback(2), AllOf(HasSubstr("depends on [output]"), HasSubstr("sum.cu:14"), HasSubstr("s[t] = 0;")));
}

TEST_F(Rubric, DoubtIsNeitherAZeroNorAPass) {
    trial(small, Mode::checking) = {State::undecided, "No report.", false, {}};
    EXPECT_EQ(grade().score(), std::nullopt);
    EXPECT_EQ(grade().items[2].mark, Mark::undecided);
    EXPECT_THAT(render_json(grade()), AllOf(HasSubstr("\"score\": null"), HasSubstr("needs-review")));
    trial(large, Mode::checking).state = State::failed;
    EXPECT_EQ(grade().score(), 30);
}

TEST_F(Rubric, NoReportIsNotNoFindings) {
    trial(small, Mode::checking).report.reset();
    EXPECT_EQ(grade().items[2].mark, Mark::undecided);
}

TEST_F(Rubric, AHiddenCaseShowsNoData) {
    large.spec.hidden = true;
    trial(large, Mode::checking).report = report_with({race});
    trial(large, Mode::optimised).report = report_with({}, 1234);
    EXPECT_THAT(feedback(1) + feedback(2),
                AllOf(HasSubstr("sum.cu:14"), Not(HasSubstr("1234")), Not(HasSubstr("Repeat"))));
}

TEST_F(Rubric, AProgramCannotSpellOutAHiddenCaseAsWhatSoftgpuLacks) {
    const Kit kit;
    const Work work;
    const Observation seen{{}, Report{"input 1234", {}, {}, ""}};
    trial(large, Mode::checking) = judge({kit, work, "sum"}, large, {}, seen);
    EXPECT_THAT(feedback(0), HasSubstr("1234"));
    large.spec.hidden = true;
    trial(large, Mode::checking) = judge({kit, work, "sum"}, large, {}, seen);
    EXPECT_EQ(grade().items[0].mark, Mark::undecided);
    EXPECT_THAT(feedback(0), AllOf(HasSubstr("softgpu does not implement"), Not(HasSubstr("1234"))));
    EXPECT_THAT(grade().items[0].withheld, HasSubstr("1234"));
}

TEST_F(Rubric, NoWayOfFailingAHiddenCaseShowsItsData) {
    const Kit kit;
    const Work work;
    large.input = large.spec.input.text = "123\n";
    large.golden = "123\n";
    large.spec.args = {"123"};
    large.spec.stderr_texts = {"123"};
    const Report hang = report_with({{"hang", true, "123", "", {}}});
    const std::vector<Observation> failures = {
        {{.output = "1230\n", .errors = "123"}, report_with({race})},
        {{.output = "123\n"}, report_with({})},
        {{.code = 123}, report_with({})},
        {{.ending = Ending::signalled, .code = 11, .errors = "123"}, report_with({})},
        {{.errors = "123"}, std::nullopt},
        {{}, hang}};
    for (const Observation& seen : failures) {
        for (const bool hidden : {false, true}) {
            large.spec.hidden = hidden;
            const Trial& failed = trial(large, Mode::checking) = judge({kit, work, "sum"}, large, {}, seen);
            const std::string told = render_text(grade(), {}) + render_json(grade());
            EXPECT_EQ(contains(told, "123"), !hidden) << told;
            EXPECT_THAT(failed.summary, AllOf(Not(testing::IsEmpty()), Not(HasSubstr("123"))));
        }
    }
}

TEST_F(Rubric, BansAreAboutHeadersNotTheirAncestors) {
    Strings& includes = evidence.builds.begin()->second.includes;
    assignment.editable = {"cub/mine.hpp"};
    includes = {"src/cub/mine.hpp", "/home/cub/sum/driver/a.hpp", "/home/cub/cuda/include/cuda.h",
                "/home/cub/kit/support/a.hpp"};
    EXPECT_EQ(grade().score(), 100);
    includes.emplace_back("/opt/cuda/include/cccl/cub/cub.cuh");
    EXPECT_EQ(grade().score(), 30);
    includes.back() = "src/cub/added.cuh";
    EXPECT_EQ(grade().score(), 30);
}

TEST_F(Rubric, VectorCodeThatThisMachineCannotRunIsNeitherAZeroNorAPass) {
    assignment.items[0].vectorized = "f";
    EXPECT_EQ(grade().score(), 100);
    trial(small, Mode::checking) = {State::failed, "It crashed.", false, report_with({}), true};
    EXPECT_EQ(grade().items[0].mark, Mark::undecided);
    evidence.scalar_functions.emplace("sum", "f");
    EXPECT_THAT(feedback(0), HasSubstr("no loop of vector arithmetic"));
    EXPECT_EQ(grade().items[0].mark, Mark::lost);
}

TEST_F(Rubric, IntrinsicsOfTheOtherProcessorWaitForAPerson) {
    Build& build = evidence.builds.begin()->second;
    build.executable.clear();
    build.messages = "arm_neon.h: No such file or directory\nimmintrin.h: No such file or directory\n";
    EXPECT_EQ(grade().score(), 0);
    assignment.items[0].vectorized = "f";
    EXPECT_EQ(grade().items[1].mark, Mark::undecided);
    build.messages = "neon.h: No such file or directory\n";
    EXPECT_EQ(grade().score(), 0);
}

TEST_F(Rubric, ExtraCreditAndWrittenAnswersStandApart) {
    add("bonus", 5).extra = true;
    add("why", 10).answer = "Why";
    EXPECT_EQ(render_score(grade()), "100 of 100, and 5 of 5 extra");
    EXPECT_EQ(grade().manual_points(), 10);
}

TEST_F(Rubric, AByteThatIsNotUtf8LeavesTheJsonWhole) {
    trial(small, Mode::checking) = {State::failed, "caf\xE9", false, {}};
    EXPECT_THAT(render_json(grade()), HasSubstr("caf\xEF\xBF\xBD"));
}

}  // namespace
}  // namespace course
