#include <algorithm>
#include <array>

#include "faults/switchboard/switchboard.h"
#include "tests/engine/paxos/simulated_group.h"

namespace tabletop::paxos {
namespace {

constexpr Seat kSeats = SimulatedGroup::kSeats;
const Settings kSmallLog{.log_size = 4 * kKiB, .batch_size = 256};

Seat After(Seat seat, Seat steps = 1) { return (seat + steps) % kSeats; }

sim::FilterId MakeFlaky(sim::Machine& machine, double rate) {
  sim::Drive& drive = machine.drive();
  return drive.filters().Add([&drive, rate](sim::DiskCall& call) { call.failed |= drive.random().Chance(rate); });
}

void Blackout(SimulatedGroup& group) {
  for (Seat seat = 0; seat < group.size(); ++seat) group.machine(seat).PowerOff();
  for (Seat seat = 0; seat < group.size(); ++seat) group.machine(seat).PowerOn();
}

// The replica hears nothing, and half of what it says is lost. Gives how many elections follow.
int64_t ElectionsBesideAHalfConnectedFollower() {
  SimulatedGroup group(1);
  const sim::Process* victim = &group.process(After(group.AwaitLeader()));
  Random random(1);
  group.simulator().network().filters().Add([&](sim::Transit& transit) {
    transit.dropped = &transit.to == victim || (&transit.from == victim && random.Chance(0.5));
  });
  const int64_t before = group.Count("paxos.leader-elected");
  group.simulator().RunFor(1min);
  return group.Count("paxos.leader-elected") - before;
}

// One random fault, held for a while, during which others may strike. Storage is damaged only while a majority of
// voters would be left.
void Strike(SimulatedGroup& group, Random& random) {
  sim::Simulator& simulator = group.simulator();
  const Seat seat = random.Chance(0.4) ? group.Leader().value_or(0) : random.Below(group.size());
  sim::Machine& machine = group.machine(seat);
  const auto hold = [&] {
    simulator.RunFor(random.Between(1ms, 3s));
    if (random.Chance(0.6)) Strike(group, random);
    simulator.RunFor(random.Between(1ms, 2s));
  };
  const bool may_damage = group.voters().size() > 3;
  const auto while_filtered = [&](auto& filters, sim::FilterId id) {
    hold();
    if (random.Chance(0.5)) group.process(seat).Kill();
    if (random.Chance(0.2)) Blackout(group);
    filters.Remove(id);
  };
  auto& network = simulator.network().filters();
  auto& disk = machine.drive().filters();
  switch (random.Below(10)) {
    case 0:
      return Blackout(group);
    case 1:
      return while_filtered(network, test::Isolate(simulator, {seat, After(seat, random.Below(kSeats))}));
    case 2:
      return while_filtered(network, network.Add([&](sim::Transit& transit) {
        transit.dropped |= random.Chance(0.2);
        transit.delay = random.Exponential(50ms);
        if (random.Chance(0.1)) transit.repeat_after = random.Between(1ms, 5s);
      }));
    case 3:
      return while_filtered(disk, MakeFlaky(machine, 0.2));
    case 4:
      return while_filtered(disk, disk.Add([](sim::DiskCall& call) { call.full = true; }));
    case 5:
      group.process(seat).Pause();
      hold();
      return group.process(seat).Resume();
    case 6:
      machine.drive().AddSlowdown(2000);
      hold();
      machine.PowerOff();
      machine.PowerOn();
      return machine.drive().RemoveSlowdown(2000);
    case 7:
      if (may_damage) group.WipeDisk(seat);
      return;
    case 8:
      if (may_damage) group.Corrupt(seat, "words.", random);
      return;
    default:
      if (group.process(seat).running()) group.process(seat).RequestStop();
  }
}

// Gives the first promise broken by a run of random faults.
std::string RunRandomFaults(uint64_t seed, const std::string& bug = "") {
  SCOPED_TRACE("seed " + std::to_string(seed));
  const faults::Switchboard switchboard(seed, bug, {{"paxos.small-batch", 0.1}, {"paxos.late-save", 0.05}});
  Random random(seed);
  Settings settings;
  settings.Randomize(random);
  std::vector<uint32_t> pdus = {0, 0, 1, 1, 2, 2, 3};
  pdus.resize(kSeats + seed % 3);
  SimulatedGroup group(seed, settings, pdus);
  for (Seat seat = 0; seat < kSeats; ++seat) group.machine(seat).AddClockDrift(random.Chance(0.5) ? 0.01 : -0.01);
  group.StartLoad(100ms);
  for (int strikes = 0; strikes < 12 && group.violation().empty(); ++strikes) {
    Strike(group, random);
    group.simulator().RunFor(random.Pick(std::array<Duration, 3>{1ms, 300ms, 3s}));
  }
  if (bug.empty()) group.Settle();
  return group.violation();
}

std::string FirstViolation(const std::string& bug) {
  std::string violation;
  for (uint64_t seed = 3; seed <= 150 && violation.empty(); seed += 3) violation = RunRandomFaults(seed, bug);
  return violation;
}

TEST(Replica, KeepsItsPromisesUnderRandomFaults) {
  // --gtest_repeat with --gtest_shuffle tries other seeds.
  const uint64_t first = GTEST_FLAG_GET(shuffle) ? 100 * testing::UnitTest::GetInstance()->random_seed() : 0;
  for (uint64_t seed = first; seed < first + 20; ++seed) RunRandomFaults(seed);
}

TEST(Replica, AnIdleGroupIsQuietAndKeepsItsLeader) {
  SimulatedGroup group(1, {.refresh_interval = 1min});
  const uint64_t before = group.simulator().counters().messages;
  group.simulator().RunFor(10min);
  EXPECT_LE((group.simulator().counters().messages - before) / 600, 19);
  EXPECT_EQ(group.Count("paxos.leader-elected"), 1);
  EXPECT_EQ(group.Count("paxos.leader-stepped-down"), 0);
}

TEST(Replica, WritesResumeSoonAfterTheLeaderAndAnotherDie) {
  std::vector<Duration> outages;
  for (uint64_t seed = 1; seed <= 41; ++seed) {
    SimulatedGroup group(seed);
    group.Write();
    group.simulator().RunFor(Random(seed).Between(0s, 2s));
    const Seat leader = group.AwaitLeader();
    group.machine(leader).PowerOff();
    group.machine(After(leader, 1 + seed % 4)).PowerOff();
    outages.push_back(group.Write());
  }
  std::ranges::sort(outages);
  RecordProperty("median", FormatDuration(outages[outages.size() / 2]));
  RecordProperty("worst", FormatDuration(outages.back()));
  EXPECT_LT(outages[outages.size() / 2], 900ms);
  EXPECT_LT(outages.back(), 1200ms);
}

TEST(Replica, ALeaderAskedToStopHandsOverWithoutWaitingForItsLease) {
  SimulatedGroup group(1);
  group.Write();
  group.process(group.AwaitLeader()).Hold();
  group.process(group.AwaitLeader()).RequestStop();
  group.simulator().RunFor(1ms);
  EXPECT_LT(group.Write(), 600ms);
}

TEST(Replica, AHalfConnectedFollowerCausesNoElection) { EXPECT_EQ(ElectionsBesideAHalfConnectedFollower(), 0); }

TEST(Replica, ALeaderCutOffFromItsFollowersStepsDownAndSaysUnknown) {
  SimulatedGroup group(1);
  group.Write();
  const Seat leader = group.AwaitLeader();
  const sim::MachineIndex client = group.simulator().machines().back()->index();
  test::Isolate(group.simulator(), {leader, client});
  EXPECT_CODE(kDeadlineExceeded, group.Call({.word = "lost"}));
  EXPECT_EQ(group.Count("paxos.proposal-outlived-term"), 1);
  EXPECT_CODE(kUnavailable, group.Call({.word = "refused"}));
}

TEST(Replica, ALeaderWhoseDiskHangsStepsDown) {
  SimulatedGroup group(1);
  const Seat leader = group.AwaitLeader();
  group.machine(leader).drive().AddSlowdown(1e6);
  EXPECT_LT(group.Write(), 100ms) << "the followers' disks are a majority";
  group.simulator().RunFor(3s);
  EXPECT_NE(group.AwaitLeader(), leader);
  EXPECT_LT(group.Write(), 100ms);
}

TEST(Replica, ElectsALeaderWhenEveryDiskAndLinkIsSlow) {
  SimulatedGroup group(1);
  for (Seat seat = 0; seat < kSeats; ++seat) group.machine(seat).drive().AddSlowdown(1500);
  group.simulator().network().filters().Add([](sim::Transit& transit) { transit.delay = 200ms; });
  group.machine(group.AwaitLeader()).PowerOff();
  EXPECT_LT(group.Write(), 15s);
}

TEST(Replica, FlakyDisksEverywhereLoseNothingAndCostNoIdentity) {
  for (const double rate : {0.02, 0.1, 0.6}) {
    SimulatedGroup group(1, kSmallLog);
    group.StartLoad(50ms);
    std::vector<sim::FilterId> filters;
    filters.reserve(kSeats);
    for (Seat seat = 0; seat < kSeats; ++seat) filters.push_back(MakeFlaky(group.machine(seat), rate));
    for (Seat round = 0; round < 6; ++round) {
      group.simulator().RunFor(3s);
      group.process(round % kSeats).Kill();  // It starts again on a page cache that may be lying.
      group.simulator().RunFor(500ms);
      if (round % 2 == 1) Blackout(group);
    }
    for (Seat seat = 0; seat < kSeats; ++seat) group.machine(seat).drive().filters().Remove(filters[seat]);
    group.Settle();
    EXPECT_GT(group.Count("paxos.save-failed"), 0);
    EXPECT_EQ(group.Count("paxos.identity-abandoned"), 0);
  }
}

TEST(Replica, WritesGoOnWhileAFifthOfAllDiskCallsFail) {
  SimulatedGroup group(1, {.log_size = 16 * kKiB});
  for (Seat seat = 0; seat < kSeats; ++seat) MakeFlaky(group.machine(seat), 0.2);
  for (int writes = 0; writes < 200; ++writes) {
    ASSERT_LT(group.Write(), 5s);
    group.simulator().RunFor(50ms);
  }
}

TEST(Replica, AllFiveDisksAreReplacedInTurnAndCatchUpFromSnapshots) {
  SimulatedGroup group(1, kSmallLog);
  for (Seat seat = 0; seat < kSeats; ++seat) {
    group.StartLoad(20ms);
    group.simulator().RunFor(2s);
    group.WipeDisk(seat);
    group.Settle();
  }
  EXPECT_EQ(group.Count("paxos.identity-abandoned"), 5);
  EXPECT_EQ(group.Count("paxos.membership-changed"), 10);
  EXPECT_GT(group.Count("paxos.snapshot-continued"), 0);
  group.simulator().RunFor(1s);
  for (Seat seat = 0; seat < kSeats; ++seat) EXPECT_EQ(group.process(seat).directory().files().size(), 2);
}

TEST(Replica, ThreeLostDisksStopTheGroupRatherThanForget) {
  SimulatedGroup group(1);
  group.Write();
  for (Seat seat = 0; seat < 3; ++seat) group.WipeDisk(seat);
  group.simulator().RunFor(30s);
  EXPECT_CODE(kUnavailable, group.Call({}));
}

TEST(Replica, ALoneReplicaSaysThatItsGroupHasRunUntilItLosesItsDisk) {
  SimulatedGroup group(1);
  group.Write();
  group.simulator().RunFor(5s);
  Blackout(group);
  for (Seat seat = 1; seat < kSeats; ++seat) group.machine(seat).PowerOff();
  group.simulator().RunFor(1min);
  EXPECT_TRUE(group.HasRun(0));

  group.WipeDisk(0);
  group.simulator().RunFor(1min);
  EXPECT_FALSE(group.HasRun(0));
}

TEST(Replica, LosingOrMisplacingTheLastWriteIsDamageNotATornTail) {
  for (const bool misplace : {false, true}) {
    SimulatedGroup group(1);
    const Seat seat = After(group.AwaitLeader());
    group.Write();
    group.simulator().RunFor(100ms);
    sim::Drive& drive = group.machine(seat).drive();
    const sim::FilterId filter = drive.filters().Add([&](sim::DiskCall& call) {
      if (call.kind != sim::DiskCall::Kind::kSync) return;
      misplace ? call.file->MisdirectWrites(drive.random()) : call.file->LoseWrites();
    });
    group.Write();
    group.simulator().RunFor(100ms);
    drive.filters().Remove(filter);
    Blackout(group);
    group.simulator().RunFor(5s);
    group.Settle();
    EXPECT_EQ(group.Count("paxos.identity-abandoned"), 1);
  }
}

TEST(Replica, ADamagedSnapshotCostsTheIdentity) {
  SimulatedGroup group(1, kSmallLog);
  for (int writes = 0; writes < 100; ++writes) group.Write();
  Random random(1);
  group.Corrupt(0, "words.snapshot", random);
  group.Settle();
  EXPECT_EQ(group.Count("paxos.identity-abandoned"), 1);
}

TEST(Replica, RefreshingMendsRotThatNobodyRead) {
  SimulatedGroup group(1, {.refresh_interval = 10s});
  group.Write();
  Random random(1);
  for (Seat seat = 0; seat < kSeats; ++seat) group.process(seat).directory().files().begin()->second->Rot(0, random);
  group.simulator().RunFor(11s);
  Blackout(group);
  group.Settle();
  EXPECT_EQ(group.Count("paxos.identity-abandoned"), 0);
}

TEST(Replica, RestartsWhileNamesDoNotResolve) {
  SimulatedGroup group(1);
  group.Write();
  for (const auto& machine : group.simulator().machines()) machine->BreakNames();
  Blackout(group);
  group.Settle();
}

TEST(Replica, AWrongClusterIdLeavesTheDiskAlone) {
  SimulatedGroup group(1);
  group.Write();
  group.WipeDisk(1);
  for (const rpc::ClusterId cluster : {rpc::ClusterId{8}, SimulatedGroup::kCluster}) {
    for (const Seat seat : {0, 1}) {
      group.SetCluster(seat, cluster);
      group.process(seat).Kill();
    }
    group.simulator().RunFor(5s);
  }
  group.Settle();
  EXPECT_EQ(group.Count("paxos.membership-changed"), 2) << "only the wiped replica is replaced";
}

TEST(Replica, RefusesBadRequests) {
  SimulatedGroup group(1);
  EXPECT_CODE(kInvalidArgument, group.Call({.word = std::string(kMaxCommandSize + 1, 'x')}));
  sim::Process& process = group.process(0);
  EXPECT_CODE(kAlreadyExists, test::Await(process, Format(process.env(), SimulatedGroup::kCluster, group.group(), 0)));
  EXPECT_CODE(kInvalidArgument,
              test::Await(process, Format(process.env(), SimulatedGroup::kCluster, group.group(), 5)));
}

TEST(LeaderFinder, AHeldCallCostsTwoMessagesAndEndsSoonAfterItsLeader) {
  SimulatedGroup group(1);
  group.Write();
  int messages = 0;
  group.simulator().network().filters().Add(
      [&](sim::Transit& transit) { messages += transit.from.name() == "client" || transit.to.name() == "client"; });
  EXPECT_OK(group.Call({.hold = 3s}));
  EXPECT_EQ(messages, 2);

  group.machine(group.AwaitLeader()).PowerOff();
  const Time start = group.simulator().Now();
  EXPECT_CODE(kDeadlineExceeded, group.Call({.hold = 3s}, 1min));
  EXPECT_OK(group.Call({}));
  EXPECT_LT(group.simulator().Now() - start, 3500ms);
}

TEST(PlantedBug, WithoutPreVoteAHalfConnectedFollowerUnseatsLeaders) {
  const faults::Switchboard switchboard(1, "flaky-link-leader-churn");
  EXPECT_GT(ElectionsBesideAHalfConnectedFollower(), 10);
}

TEST(PlantedBug, RandomFaultsCatchAMemberGoingBackOnItsWord) {
  for (const char* bug :
       {"amnesiac-replica-votes", "corruption-truncated-as-torn-tail", "catchup-acked-before-durable"}) {
    EXPECT_EQ(FirstViolation(bug), "a member keeps what it acknowledged") << bug;
  }
}

TEST(PlantedBug, AForgetfulVoterHelpsToLoseAnAcknowledgedWrite) {
  for (const std::string bug : {"", "amnesiac-replica-votes", "corruption-truncated-as-torn-tail"}) {
    const faults::Switchboard switchboard(1, bug);
    SimulatedGroup group(1);
    const Seat leader = group.AwaitLeader();
    const Seat forgetful = After(leader, 2);
    for (const Seat steps : {3, 4}) group.machine(After(leader, steps)).PowerOff();
    group.Write();

    for (const Seat steps : {0, 1}) group.machine(After(leader, steps)).PowerOff();
    group.process(forgetful).Kill();
    sim::StoredFile& log = *group.process(forgetful).directory().files().begin()->second;
    log.Write(log.size() - kSectorSize, "noise");
    for (const Seat steps : {3, 4}) group.machine(After(leader, steps)).PowerOn();
    EXPECT_CODE(kDeadlineExceeded, group.Call({}, 1s)) << "the first call goes to the dead leader";
    const absl::StatusOr<AddWord::Reply> read = group.Call({});
    if (bug.empty()) {
      EXPECT_CODE(kUnavailable, read);
    } else {
      ASSERT_OK(read);
      EXPECT_EQ(read->length, 0) << bug;
    }
  }
}

}  // namespace
}  // namespace tabletop::paxos
