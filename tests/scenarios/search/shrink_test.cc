#include "scenarios/search/shrink.h"

#include <gmock/gmock.h>

#include "scenarios/search/hunt.h"
#include "tests/scenarios/search/fake_runs.h"

namespace tabletop::search {
namespace {

constexpr std::string_view kCluttered = R"(
  duration = "80s"
  cluster = {pdus = 4, jitter = 3}
  settings = {session_lease = "2s", memtable_size = "1KiB", block_size = 64}
  workload = [{kind = "register"}, {kind = "counter", value_size = 7}]
  fault = [{kind = "partition", at = "10s"},
           {kind = "pause", target = "machine:20", at = "30.123456s", for = "16s", flap = "1s"},
           {kind = "power-loss", every = "9s"},
           {kind = "crash", at = "41s"},
           {kind = "slow-disk", at = "70s"}])";

bool HasFault(const spec::Scenario& scenario, std::string_view kind) {
  return std::ranges::count(scenario.faults, kind, &faults::Fault::kind) > 0;
}

runner::Result NeedPauseCrashAndCounter(const spec::Scenario& scenario) {
  const auto is_counter = [](const spec::Workload& workload) { return workload->kind() == "counter"; };
  const bool fails = HasFault(scenario, "pause") && HasFault(scenario, "crash") &&
                     std::ranges::any_of(scenario.workloads, is_counter) && scenario.settings.lock.session_lease == 2s;
  return Outcome(scenario, fails ? "durability" : "");
}

TEST(ShrinkTest, KeepsOnlyWhatTheFailureNeeds) {
  Lab lab = FakeLab(NeedPauseCrashAndCounter);
  ASSERT_OK_AND_ASSIGN(const Shrunk shrunk, Shrink(lab, ScenarioOf(kCluttered)));
  const spec::Scenario& small = shrunk.best.scenario;
  EXPECT_TRUE(shrunk.complete);
  EXPECT_EQ(shrunk.original.faults, 5);
  EXPECT_THAT(SizeOf(small), testing::FieldsAre(2, 1, 5, testing::Lt(20s), testing::_));
  EXPECT_EQ(small.faults.front().lasts, faults::Span{1s});
  for (const char* clutter : {"flap", "jitter", "memtable_size", "block_size", "value_size", "123"}) {
    EXPECT_THAT(spec::Format(small), testing::Not(testing::HasSubstr(clutter)));
  }
  EXPECT_FALSE(NeedPauseCrashAndCounter(ScenarioOf(spec::Format(small))).passed());
}

TEST(ShrinkTest, TriesNearbySeedsWhenACutLosesTheFailure) {
  const auto run = [](const spec::Scenario& scenario) {
    return Outcome(scenario, scenario.seed == (scenario.faults.empty() ? 3 : 1) ? "durability" : "");
  };
  for (const size_t jobs : {1, 4}) {
    Lab lab = FakeLab(run, jobs);
    ASSERT_OK_AND_ASSIGN(const Shrunk shrunk, Shrink(lab, ScenarioOf("fault = [{kind = 'crash'}]")));
    EXPECT_TRUE(shrunk.best.scenario.faults.empty());
    EXPECT_EQ(shrunk.best.scenario.seed, 3);
  }
}

TEST(ShrinkTest, DoesNotSlipToAnotherCheckOrPastTheBudget) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) {
    runner::Result result = Outcome(scenario, HasFault(scenario, "crash") ? "durability" : "recovery");
    result.beyond_budget = !HasFault(scenario, "pause");
    return result;
  });
  const spec::Scenario scenario = ScenarioOf("fault = [{kind = 'crash'}, {kind = 'drain'}, {kind = 'pause'}]");
  ASSERT_OK_AND_ASSIGN(const Shrunk shrunk, Shrink(lab, scenario));
  EXPECT_EQ(shrunk.best.scenario.faults.size(), 2);
  EXPECT_FALSE(HasFault(shrunk.best.scenario, "drain"));
}

TEST(ShrinkTest, ReplacesRandomArrivalsByTheStrikeThatMatters) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) {
    const bool fails = !scenario.faults.empty() && scenario.duration == 1min &&
                       (scenario.faults[0].every == 5s || scenario.faults[0].at.least == 7s);
    runner::Result result = Outcome(scenario, fails ? "durability" : "");
    result.strikes = {{"crash", "machine:2", 7s, 7s}, {"crash", "machine:4", 9s, 9s}};
    return result;
  });
  ASSERT_OK_AND_ASSIGN(const Shrunk shrunk, Shrink(lab, ScenarioOf("fault = [{kind = 'crash', every = '5s'}]")));
  const faults::Fault& fault = shrunk.best.scenario.faults.at(0);
  EXPECT_FALSE(fault.every);
  EXPECT_EQ(fault.target.Format(), "machine:2");
}

TEST(ShrinkTest, OutOfTimeItGivesWhatItHas) {
  Lab lab = FakeLab(NeedPauseCrashAndCounter);
  ASSERT_OK_AND_ASSIGN(const Shrunk shrunk, Shrink(lab, ScenarioOf(kCluttered), {.time_limit = 1ns}));
  EXPECT_FALSE(shrunk.complete);
  EXPECT_EQ(shrunk.best.scenario.faults.size(), 5);
}

TEST(ShrinkTest, RefusesAScenarioThatPasses) {
  Lab lab = FakeLab(NeedPauseCrashAndCounter);
  EXPECT_CODE(kFailedPrecondition, Shrink(lab, {}));
}

TEST(HuntTest, SeedThatFailsWithoutTheBugIsNotAFind) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) {
    return Outcome(scenario, scenario.seed == 2 || (scenario.seed == 5 && !scenario.bug.empty()) ? "durability" : "");
  });
  ASSERT_OK_AND_ASSIGN(const Catch caught, Hunt(lab, {}, "increment-applied-twice", {}));
  EXPECT_EQ(caught.failure.value().seed, 5);
  EXPECT_EQ(caught.seeds, 5);
  EXPECT_THAT(caught.broken_seeds, testing::ElementsAre(2));
}

TEST(HuntTest, GivesUpAtItsLimit) {
  Lab lab = FakeLab([](const spec::Scenario& scenario) { return Outcome(scenario); });
  ASSERT_OK_AND_ASSIGN(const Catch caught, Hunt(lab, {}, "increment-applied-twice", {.cpu_limit = 10ms}));
  EXPECT_FALSE(caught.failure);
  EXPECT_GE(caught.cpu, 10ms);
}

}  // namespace
}  // namespace tabletop::search
