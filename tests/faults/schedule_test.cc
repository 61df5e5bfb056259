// When faults strike, and for how long.
#include "engine/paxos/events.h"
#include "engine/runtime/seam.h"
#include "faults/triggers.h"
#include "nodes/client/events.h"
#include "nodes/files/client/events.h"
#include "tests/faults/testbed.h"

namespace tabletop::faults {
namespace {

class ScheduleTest : public ::testing::Test, protected Testbed {
 protected:
  template <typename T>
  void ExpectToSetOffACrash(const T& event) {
    Inject("crash; target=trigger; on=" + std::string(T::kName));
    RunFor(1s);
    EXPECT_TRUE(At(3).running());
    Tell(3, event);
    EXPECT_FALSE(At(3).running()) << T::kName;
  }
};

TEST_F(ScheduleTest, TimesCountFromTheStartOfTheFaults) {
  RunFor(10s);
  Inject("pause; at=5s; for=2s");
  RunFor(1min);
  ASSERT_EQ(StrikeTimes(), std::vector<Duration>{15s});
  EXPECT_EQ(injector.strikes()[0].lifted_at, Time(17s));
}

TEST_F(ScheduleTest, RandomArrivalsHaveTheirMeanGapAndLengthsCoverTheirRange) {
  Inject("dns-outage; every=8h; for=1h..6h; times=400");
  RunFor(365 * 24h);
  ASSERT_EQ(injector.strikes().size(), 400);
  EXPECT_NEAR(Seconds(StrikeTimes().back()) / 400 / 3600, 8, 1.2);
  std::vector<Duration> lengths;
  for (const Strike& strike : injector.strikes()) lengths.push_back(*strike.lifted_at - strike.at);
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  EXPECT_TRUE(1h <= shortest && shortest < 70min);
  EXPECT_TRUE(350min < longest && longest <= 6h);
}

TEST(Schedule, ANamedFaultStrikesAlikeWhateverOtherFaultsThereAre) {
  const auto strikes = [](uint64_t seed, bool company) {
    Testbed bed(seed);
    if (company) bed.Inject("crash; every=1s");
    bed.Inject("pause; name=east; every=5s; for=1s");
    bed.RunFor(1min);
    std::vector<std::pair<Time, MachineList>> own;
    for (const Strike& strike : bed.injector.strikes()) {
      if (strike.name == "east") own.emplace_back(strike.at, strike.machines);
    }
    return own;
  };
  EXPECT_EQ(strikes(1, false), strikes(1, true));
  EXPECT_NE(strikes(1, false), strikes(2, false));
}

TEST_F(ScheduleTest, ARollingFaultTakesItsMachinesOneByOne) {
  Inject("power-loss; target=pdu:1; roll=10s; for=5s");
  RunFor(1min);
  EXPECT_EQ(Victims(), (std::vector<MachineList>{{4}, {5}, {6}, {7}}));
  EXPECT_EQ(StrikeTimes(), (std::vector<Duration>{0s, 10s, 20s, 30s}));
  EXPECT_EQ(injector.strikes().back().lifted_at, Time(35s));
}

TEST_F(ScheduleTest, AFlappingFaultComesAndGoesOnTheSameMachines) {
  Inject("partition; target=rack:random; flap=1s; for=100s");
  RunFor(1h);
  const std::vector<Strike>& strikes = injector.strikes();
  EXPECT_NEAR(strikes.size(), 50, 6);
  EXPECT_LE(strikes.back().lifted_at.value(), Time(100s));
  for (size_t i = 1; i < strikes.size(); ++i) {
    EXPECT_EQ(strikes[i].machines, strikes[0].machines);
    EXPECT_GE(strikes[i].at - *strikes[i - 1].lifted_at, 500ms);
  }
}

TEST_F(ScheduleTest, OverlappingFaultsAreLiftedIndependently) {
  Inject("power-loss; target=rack:0; for=10s");
  Inject("power-loss; target=machine:0; at=5s; for=20s");
  RunFor(20s);
  EXPECT_FALSE(At(0).running());
  EXPECT_TRUE(At(1).running());
  RunFor(7s);
  EXPECT_TRUE(At(0).running());
}

TEST_F(ScheduleTest, LiftingAllEndsFaultsInForceAndCallsOffTheRest) {
  Inject("drain; target=machine:0; warning=10s");
  Inject("crash; at=5s");
  Inject("crash; on=tablet.split");
  RunFor(1s);
  injector.LiftAll();
  Tell(1, client::TabletSplit{});
  RunFor(1min);
  ASSERT_EQ(injector.strikes().size(), 1);
  EXPECT_EQ(injector.strikes()[0].lifted_at, Time(1s));
  EXPECT_TRUE(At(0).running());
}

TEST_F(ScheduleTest, AFaultCanStrikeDuringASplitASealARecoveryOrAnElection) {
  ExpectToSetOffACrash(client::SplitStarted{});
  ExpectToSetOffACrash(client::FenceStarted{});
  ExpectToSetOffACrash(files::ChunkSealed{});
  ExpectToSetOffACrash(client::RecoveryStarted{});
  ExpectToSetOffACrash(paxos::ElectionStarted{});
}

TEST_F(ScheduleTest, ATriggerWaitsForItsTimeSkipsEventsAndStrikesAfterADelay) {
  Inject("crash; target=trigger; on=tablet.split-started; at=1500ms; skip=1; after=10ms; times=2");
  for (sim::MachineIndex machine = 0; machine < 8; ++machine, RunFor(1s)) Tell(machine, client::SplitStarted{});
  EXPECT_EQ(Victims(), (std::vector<MachineList>{{3}, {5}}));
  EXPECT_EQ(StrikeTimes(), (std::vector<Duration>{3010ms, 5010ms}));
}

TEST_F(ScheduleTest, AProbeCanBeATrigger) {
  Inject("crash; target=trigger; on=probe:test.rare");
  Probe<"test.other">(At(1).env());
  Probe<"test.rare">(At(2).env());
  RunFor(0s);
  EXPECT_EQ(Victims(), (std::vector<MachineList>{{2}}));
}

TEST_F(ScheduleTest, NothingOnTheDirectorsMachineSetsOffAFault) {
  Inject("power-loss; target=trigger; on=" + std::string(kProcessStarted));
  simulator.AddProcess(simulator.director().machine().index(), "auditor", nullptr);
  RunFor(1s);
  EXPECT_TRUE(injector.strikes().empty());
}

TEST_F(ScheduleTest, ASecondCrashLandsInTheRecoveryFromTheFirst) {
  std::string story;
  simulator.AddProcess(0, "master", [&](Env& env) -> Task<> {
    story += "start ";
    env.Emit(client::RecoveryStarted{});
    co_await env.Sleep(100ms);
    story += "recovered ";
    co_await env.Sleep(kForever);
  });
  Inject("crash; target=machine:0; at=5s");
  Inject("crash; target=trigger; at=5s; on=tablet.recovery-started; after=0s..50ms");
  RunFor(1min);
  EXPECT_EQ(story, "start recovered start start recovered ");
}

TEST_F(ScheduleTest, AProcessCanBeCrashedAsItStarts) {
  Inject("crash; target=trigger; process=chunkserver; times=3; on=" + std::string(kProcessStarted));
  At(0).Kill();
  RunFor(1min);
  EXPECT_EQ(At(0).starts(), 5);
}

}  // namespace
}  // namespace tabletop::faults
