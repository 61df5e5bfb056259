#include "scenarios/search/sweep.h"

#include <gmock/gmock.h>

#include "engine/runtime/seam.h"
#include "scenarios/search/output/prose.h"
#include "scenarios/search/random_scenario.h"
#include "sim/simulator.h"
#include "tests/scenarios/search/fake_runs.h"

namespace tabletop::search {
namespace {

using testing::_;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

runner::Result FailEveryThird(const spec::Scenario& scenario) {
  runner::Result result = Outcome(scenario, scenario.seed % 3 == 0 ? "durability" : "");
  result.counters["splits"] = 2;
  return result;
}

TEST(SeedsTest, ShardsShareOutEverySeedOnce) {
  std::vector<uint64_t> seen;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    Seeds seeds{UINT64_MAX - 4, UINT64_MAX};
    ASSERT_OK(seeds.Shard(shard));
    for (uint64_t i = 0; seeds.At(i); ++i) seen.push_back(UINT64_MAX - *seeds.At(i));
  }
  EXPECT_THAT(seen, testing::UnorderedElementsAre(0, 1, 2, 3, 4));
}

TEST(SeedsTest, BadRangesAndShardsAreRefused) {
  for (const char* text : {"", "5..", "-1..3", "9..2", "1-5", "1..99999999999999999999"}) {
    EXPECT_CODE(kInvalidArgument, Seeds::Parse(text)) << text;
  }
  for (const char* text : {"1", "1/0", "4/3", "a/b"}) EXPECT_CODE(kInvalidArgument, Seeds().Shard(text)) << text;
}

TEST(SweepTest, AddsUpItsSeedsAndListsFailuresInOrder) {
  Lab lab = FakeLab(FailEveryThird);
  ASSERT_OK_AND_ASSIGN(const SweepSummary summary, Sweep(lab, {}, {.seeds = {1, 7}}));
  EXPECT_EQ(summary.seeds, 7);
  EXPECT_EQ(summary.operations, 70);
  EXPECT_EQ(summary.counters.at("splits"), 14);
  EXPECT_EQ(summary.digests.at(5), Outcome({.seed = 5}).digest);
  EXPECT_THAT(summary.failures, ElementsAre(FieldsAre(3, "durability", _, ""), FieldsAre(6, "durability", _, "")));
  EXPECT_THAT(Tell(summary), AllOf(HasSubstr("durability, in 2 seeds: 3 and 6"), HasSubstr("seed 3: it broke")));
}

TEST(SweepTest, FailFastStopsAtTheLowestFailingSeed) {
  Lab lab = FakeLab(FailEveryThird, 8);
  ASSERT_OK_AND_ASSIGN(const SweepSummary summary, Sweep(lab, {}, {.fail_fast = true}));
  EXPECT_EQ(summary.seeds, 3);
  EXPECT_EQ(summary.failures.size(), 1);
}

TEST(SweepTest, TimeLimitEndsAnEndlessRange) {
  Lab lab = FakeLab(FailEveryThird);
  ASSERT_OK_AND_ASSIGN(const SweepSummary summary, Sweep(lab, {}, {.time_limit = 20ms}));
  EXPECT_GE(summary.seeds, 1);
}

TEST(SweepTest, SavedFailureSpellsOutWhatRan) {
  const ScratchDirectory scratch;
  Lab lab = FakeLab(FailEveryThird);
  ASSERT_OK_AND_ASSIGN(const SweepSummary summary,
                       Sweep(lab, RandomOutline(), {.seeds = {2, 3}, .directory = scratch / "new/out"}));
  ASSERT_OK_AND_ASSIGN(const spec::Scenario saved, spec::Load(summary.failures.at(0).file));
  EXPECT_FALSE(saved.random.any());
  EXPECT_EQ(Outcome(saved).digest, summary.digests.at(3));
}

TEST(SweepTest, AssertionOrEndlessLoopFailsOnlyItsOwnSeed) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) {
    TT_CHECK(scenario.seed != 2);
    for (const volatile uint64_t seed = scenario.seed; seed == 3;) {
    }
    return Outcome(scenario);
  });
  ASSERT_OK_AND_ASSIGN(const SweepSummary summary, Sweep(lab, {}, {.seeds = {1, 4}}));
  EXPECT_EQ(summary.seeds, 4);
  EXPECT_THAT(summary.failures, ElementsAre(FieldsAre(2, kCrashCheck, HasSubstr("scenario.seed != 2"), _),
                                            FieldsAre(3, kEndlessLoopCheck, _, _)));
}

TEST(SweepTest, CountsTheSeedsThatReachEachProbe) {
  const std::string probe(DeclaredSites(SiteKind::kProbe).front());
  Lab lab = FakeLab([&](const spec::Scenario& scenario) {
    runner::Result result = Outcome(scenario);
    if (scenario.seed < 3) result.probes[probe] = 50;
    return result;
  });
  ASSERT_OK_AND_ASSIGN(const SweepSummary summary, Sweep(lab, {}, {.seeds = {1, 4}}));
  EXPECT_EQ(summary.probes.at(probe), 2);
  EXPECT_EQ(summary.UnreachedProbes().size(), DeclaredSites(SiteKind::kProbe).size() - 1);
}

struct Counted {
  static constexpr std::string_view kName = "test.counted";
  int64_t count = 0;
  TT_FIELDS(count);
};

TEST(SweepTest, RunsThatDifferNameTheFirstEventThatDoes) {
  int64_t leftover = 0;
  Lab lab({}, [&](const spec::Scenario& scenario, const runner::Options& options) {
    sim::Simulator simulator(scenario.seed, {1, 1, 1});
    for (sim::Observer* observer : options.observers) simulator.AddObserver(*observer);
    simulator.director().env().Emit(Counted{100});
    simulator.director().env().Emit(Counted{++leftover});
    runner::Result result = Outcome(scenario);
    result.digest = simulator.digest();
    return result;
  });
  ASSERT_OK_AND_ASSIGN(const SweepSummary summary, Sweep(lab, {}, {.seeds = {1, 2}}));
  const auto names_it = AllOf(HasSubstr("at event 2"), HasSubstr(R"(test.counted {"count":2})"));
  EXPECT_THAT(summary.failures, ElementsAre(FieldsAre(1, kDeterminismCheck, names_it, _)));
}

}  // namespace
}  // namespace tabletop::search
