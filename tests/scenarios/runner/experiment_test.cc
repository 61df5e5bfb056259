#include "scenarios/runner/experiment.h"

#include <gmock/gmock.h>

#include "scenarios/spec/scenario_file.h"
#include "tests/support/assertions.h"

namespace tabletop::runner {
namespace {

spec::Scenario Shaken() {
  return spec::Parse(R"(duration = "2s"
                        cluster = {racks = [[2], [2], [2]]}
                        workload = [{kind = "register", clients = 2, rate = 20, rows = 4, tablets = 1}]
                        fault = [{name = "blip", kind = "latency", delay = "1ms", every = "100ms", for = "50ms"}])",
                     "shaken")
      .value();
}

TEST(Experiment, PausingAfterEveryFewStepsDoesNotChangeTheRun) {
  const Result whole = runner::Run(Shaken());
  Experiment experiment(Shaken());
  ASSERT_OK(experiment.Boot());
  int steps = 0;
  while (experiment.AdvanceTo(experiment.origin() + 2s, [&] { return ++steps % 7 == 0; })) continue;
  EXPECT_EQ(Describe(experiment.Conclude()), Describe(whole));
}

TEST(Experiment, AnEndlessOneOutlastsItsDurationAndKeepsNoRecord) {
  const WallTime start(2'000'000'000s);
  Experiment experiment(Shaken(), {}, {.wall_start = start, .endless = true});
  ASSERT_OK(experiment.Boot());
  const sim::Simulator& simulator = experiment.simulator();
  experiment.AdvanceTo(experiment.origin() + 3s);
  EXPECT_TRUE(
      experiment.AdvanceTo(experiment.origin() + 1min, [&] { return !experiment.injector().InForce().empty(); }));
  EXPECT_THAT(experiment.injector().strikes(), ::testing::IsEmpty());
  EXPECT_EQ(simulator.director().env().WallNow(), start + simulator.Now().time_since_epoch());

  const uint64_t steps = simulator.counters().steps;
  const Time due = simulator.NextDue();
  experiment.AdvanceTo(due - 1ns);
  EXPECT_EQ(simulator.counters().steps, steps);
  experiment.AdvanceTo(due);
  EXPECT_GT(simulator.counters().steps, steps);
}

TEST(Experiment, LiftingOneFaultLeavesTheOthers) {
  Experiment experiment(Shaken());
  ASSERT_OK(experiment.Boot());
  faults::Injector& injector = experiment.injector();
  injector.Start({*faults::Fault::Make("dns-outage")});
  experiment.AdvanceTo(experiment.origin() + 500ms);
  injector.Lift("blip");
  const size_t strikes = injector.strikes().size();
  experiment.AdvanceTo(experiment.origin() + 2s);
  EXPECT_EQ(injector.strikes().size(), strikes);
  ASSERT_EQ(injector.InForce().size(), 1);
  EXPECT_EQ(injector.InForce().front().kind, "dns-outage");
}

}  // namespace
}  // namespace tabletop::runner
