#include "scenarios/search/compare.h"

#include <gmock/gmock.h>

#include "scenarios/search/output/prose.h"
#include "tests/scenarios/search/fake_runs.h"

namespace tabletop::search {
namespace {

auto IsAbout(double mean, double low, double high) {
  using testing::DoubleNear;
  return testing::FieldsAre(DoubleNear(mean, 1e-3), DoubleNear(low, 1e-3), DoubleNear(high, 1e-3));
}

const Contrast& ContrastOf(const Comparison& comparison, std::string_view figure) {
  return *std::ranges::find(comparison.contrasts, figure, [](const Contrast& each) { return each.figure.name; });
}

TEST(StatisticsTest, IntervalsMatchTheTables) {
  Sample sample;
  for (int value = 1; value <= 10; ++value) sample.Add(value);
  EXPECT_THAT(sample.Mean(), IsAbout(5.5, 3.334, 7.666));
  EXPECT_THAT(Chance(0, 20), IsAbout(0, 0, 0.161));
  EXPECT_THAT(Chance(5, 10), IsAbout(0.5, 0.237, 0.763));
}

// Seeds differ by far more than the sides do.
TEST(CompareTest, PairingRevealsASmallDifference) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) {
    runner::Result result = Outcome(scenario);
    result.longest_outage = scenario.seed * 10s + (scenario.cluster.pdus == 4 ? 0s : 1s);
    result.availability = scenario.cluster.pdus == 4 ? 0.9 : 0.99;
    return result;
  });
  ASSERT_OK_AND_ASSIGN(const Comparison comparison,
                       Compare(lab, {ScenarioOf(""), ScenarioOf("cluster.pdus = 4")}, {1, 5}));
  EXPECT_EQ(comparison.same_incidents, 5);
  EXPECT_TRUE(comparison.same_load);
  EXPECT_THAT(ContrastOf(comparison, "outage").difference, IsAbout(-1, -1, -1));
  EXPECT_EQ(ContrastOf(comparison, "outage").better, 1);
  EXPECT_EQ(ContrastOf(comparison, "availability").better, 0);
  EXPECT_EQ(ContrastOf(comparison, "p99").better, std::nullopt);
}

TEST(CompareTest, LossPastTheBudgetIsAFigureAndWithinItAFailure) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) {
    runner::Result result = Outcome(scenario, scenario.duration == 2s ? "durability" : "");
    result.beyond_budget = scenario.duration == 2s && scenario.seed != 4;
    return result;
  });
  ASSERT_OK_AND_ASSIGN(const Comparison comparison,
                       Compare(lab, {ScenarioOf(""), ScenarioOf("duration = '2s'")}, {1, 8}));
  EXPECT_EQ(ContrastOf(comparison, "data_loss").sides[1].mean, 1);
  EXPECT_EQ(ContrastOf(comparison, "data_loss").better, 0);
  EXPECT_EQ(comparison.failures[1].size(), 1);
  EXPECT_THAT(Tell(comparison, {"a", "b"}), testing::HasSubstr("workloads or durations differ"));
}

TEST(CompareTest, OneSeedProvesNothing) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) {
    runner::Result result = Outcome(scenario);
    result.p50 = scenario.duration;
    return result;
  });
  ASSERT_OK_AND_ASSIGN(const Comparison comparison,
                       Compare(lab, {ScenarioOf(""), ScenarioOf("duration = '2s'")}, {1, 1}));
  EXPECT_EQ(ContrastOf(comparison, "p50").better, std::nullopt);
}

}  // namespace
}  // namespace tabletop::search
