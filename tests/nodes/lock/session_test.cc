#include <gmock/gmock.h>

#include "faults/switchboard/switchboard.h"
#include "tests/nodes/lock/testbed.h"

namespace tabletop::lock {
namespace {

using testing::IsEmpty;

// A holder of "/master", and a standby that waits for it.
struct Rivals : Testbed {
  explicit Rivals(uint64_t seed = 1) : Testbed(seed) {
    EXPECT_OK(holder.Await(holder.Open().Acquire("/master", "holder")));
    standby.scope.Spawn(Into(takeover, standby.Open().Acquire("/master", "standby")));
    standby.process.Wake();
    simulator.RunFor(Random(seed).Between(1s, 5s));
  }

  bool StandbyTakesOverWithin(Duration limit) {
    return test::Eventually(simulator, [&] { return takeover.ok(); }, limit);
  }

  void ExpectHolderUndisturbed() {
    EXPECT_FALSE(StandbyTakesOverWithin(15s));
    EXPECT_TRUE(holder.session->leased());
    EXPECT_THAT(referee.ended_at, IsEmpty());
  }

  absl::Status takeover = absl::UnknownError("still waiting");
  User& holder = AddUser();
  User& standby = AddUser();
};

TEST(Sessions, LockIsAFileThatNobodyElseCanChange) {
  Rivals bed;
  Client& client = bed.standby.client;
  ASSERT_OK_AND_ASSIGN(const Node lock, bed.standby.Await(client.Read("/master")));
  EXPECT_EQ(lock.contents, "holder");
  EXPECT_EQ(lock.holder, bed.holder.session->id());
  EXPECT_GT(bed.standby.session->id(), lock.holder);
  EXPECT_CODE(kFailedPrecondition, bed.standby.Await(client.Write("/master", "", lock.generation)));
  EXPECT_CODE(kFailedPrecondition, bed.standby.Await(client.Remove("/master", lock.generation)));
  EXPECT_OK(bed.holder.Await(bed.holder.session->Acquire("/master", "holder")));

  ASSERT_OK(bed.standby.Await(client.Write("/permanent", "", 0)));
  EXPECT_CODE(kFailedPrecondition, bed.holder.Await(bed.holder.session->Acquire("/permanent", "")));
  bed.ExpectHolderUndisturbed();
}

TEST(Sessions, CloseHandsTheLockOverAtOnce) {
  Rivals bed;
  bed.holder.Await(bed.holder.session->Close());
  EXPECT_FALSE(bed.holder.session->leased());
  EXPECT_TRUE(bed.StandbyTakesOverWithin(10ms));
  EXPECT_CODE(kAborted, bed.holder.Await(bed.holder.session->Acquire("/other", "")));
  EXPECT_THAT(bed.referee.violations, IsEmpty());
}

TEST(Sessions, IdleOneCostsAMessageASecond) {
  Testbed bed;
  User& user = bed.AddUser();
  user.Open();
  int messages = 0;
  bed.simulator.network().filters().Add(
      [&](sim::Transit& transit) { messages += &transit.from == &user.process || &transit.to == &user.process; });
  bed.simulator.RunFor(100s);
  EXPECT_LE(messages, 110);
  EXPECT_EQ(bed.referee.jeopardies, 0);
}

TEST(Sessions, LongLeaseIsRenewedNearItsEndAndStillOutlastsTheLeader) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Testbed bed(seed, {.session_lease = 12s});
    User& user = bed.AddUser();
    user.Open();
    const test::EventLog<LeaseHeld> renewals(bed.simulator);
    bed.simulator.RunFor(120s + seed * 1s);
    EXPECT_LE(renewals.entries().size(), 13);
    bed.simulator.machine(bed.referee.leader).PowerOff();
    bed.simulator.RunFor(30s);
    EXPECT_TRUE(user.session->leased());
    EXPECT_EQ(bed.referee.jeopardies, 0) << seed;
  }
}

TEST(Sessions, DeadHoldersLockPassesOnWithinSixSeconds) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Rivals bed(seed);
    bed.CutOff(bed.holder);
    EXPECT_TRUE(bed.StandbyTakesOverWithin(6s)) << seed;
    EXPECT_THAT(bed.referee.violations, IsEmpty());
  }
}

TEST(Sessions, DeadHoldersLockPassesOnAsSoonWhenTheLeaderDiesWithIt) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Rivals bed(seed);
    bed.CutOff(bed.holder);
    bed.simulator.machine(bed.referee.leader).PowerOff();
    EXPECT_TRUE(bed.StandbyTakesOverWithin(6s)) << seed;
    EXPECT_THAT(bed.referee.violations, IsEmpty());
  }
}

TEST(Sessions, WaiterHearsAtOnceOfALockThatANewLeaderGrants) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Rivals bed(seed);
    bed.simulator.machine(bed.referee.leader).PowerOff();
    bed.holder.Await(bed.holder.session->Close());
    EXPECT_TRUE(bed.StandbyTakesOverWithin(300ms)) << seed;
  }
}

TEST(Sessions, LossOfTheLeaderCausesNoJeopardy) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Rivals bed(seed);
    bed.simulator.machine(bed.referee.leader).PowerOff();
    bed.ExpectHolderUndisturbed();
    EXPECT_EQ(bed.referee.jeopardies, 0) << seed;
  }
}

TEST(Sessions, OutlastHeavyLoss) {
  Rivals bed;
  Random random(1);
  bed.simulator.network().filters().Add([&](sim::Transit& transit) { transit.dropped = random.Chance(0.1); });
  bed.simulator.RunFor(5min);
  bed.ExpectHolderUndisturbed();
}

TEST(Sessions, OutlastASlowNetwork) {
  Rivals bed;
  bed.simulator.network().filters().Add(
      [&](sim::Transit& transit) { transit.delay = &transit.from == &bed.holder.process ? 700ms : 0s; });
  bed.simulator.RunFor(10s);
  const int jeopardies = bed.referee.jeopardies;
  bed.simulator.RunFor(1min);
  bed.ExpectHolderUndisturbed();
  EXPECT_EQ(bed.referee.jeopardies, jeopardies) << "once it knows how slow the network is";
}

TEST(Sessions, ComeBackFromJeopardyAfterABlackoutOfTheCell) {
  Rivals bed;
  for (sim::MachineIndex index = 0; index < Testbed::kReplicas; ++index) bed.simulator.machine(index).PowerOff();
  bed.simulator.RunFor(15s);
  EXPECT_FALSE(bed.holder.session->leased());
  for (sim::MachineIndex index = 0; index < Testbed::kReplicas; ++index) bed.simulator.machine(index).PowerOn();
  EXPECT_TRUE(bed.holder.Await(bed.holder.session->Leased()));
  bed.ExpectHolderUndisturbed();
}

TEST(Sessions, OutlastAPauseOfTheWholeCell) {
  Rivals bed;
  for (sim::MachineIndex index = 0; index < Testbed::kReplicas; ++index) bed.replica(index).Pause();
  bed.simulator.RunFor(15s);
  for (sim::MachineIndex index = 0; index < Testbed::kReplicas; ++index) bed.replica(index).Resume();
  bed.ExpectHolderUndisturbed();
}

TEST(Sessions, EndWhenTheirGraceRunsOutAndSoDoTheirWaits) {
  Rivals bed;
  bed.CutOff(bed.standby);
  const Time start = bed.simulator.Now();
  bed.standby.Await(bed.standby.session->Ended());
  EXPECT_GT(bed.simulator.Now() - start, 31s);
  EXPECT_LT(bed.simulator.Now() - start, 34s);
  EXPECT_FALSE(bed.standby.Await(bed.standby.session->Leased()));
  EXPECT_CODE(kAborted, bed.takeover);
}

TEST(Sessions, PausedHolderHasNoLeaseWhenItWakesAndSoonLearnsWhy) {
  Rivals bed;
  bed.holder.process.Pause();
  ASSERT_TRUE(bed.StandbyTakesOverWithin(6s));
  EXPECT_FALSE(bed.holder.session->leased());
  bed.holder.process.Resume();
  EXPECT_TRUE(test::Eventually(bed.simulator, [&] { return bed.holder.session->ended(); }, 100ms));
  EXPECT_THAT(bed.referee.violations, IsEmpty());
}

TEST(Sessions, LeaseEndsFirstOnASlowClockThoughTheCellsAreFast) {
  Rivals bed;
  for (sim::MachineIndex index = 0; index < Testbed::kReplicas; ++index) {
    bed.simulator.machine(index).AddClockDrift(0.01);
  }
  bed.holder.process.machine().AddClockDrift(-0.01);
  bed.simulator.RunFor(10s);
  bed.simulator.network().filters().Add(
      [&](sim::Transit& transit) { transit.dropped = &transit.from == &bed.holder.process; });
  EXPECT_TRUE(bed.StandbyTakesOverWithin(6s));
  EXPECT_THAT(bed.referee.violations, IsEmpty());
}

TEST(Sessions, ThoseFromBeforeALostMajorityEndAndNoNumberIsReused) {
  Rivals bed;
  bed.simulator.machine(4).PowerOff();
  const uint64_t lost = bed.holder.Await(bed.holder.client.Write("/lost", "", 0)).value();
  for (sim::MachineIndex index = 0; index < 4; ++index) bed.simulator.machine(index).PowerOff();
  bed.simulator.machine(4).PowerOn();
  bed.Force(4);
  bed.holder.Await(bed.holder.session->Ended());

  User& heir = bed.AddUser();
  EXPECT_GT(heir.Open().id().value, lost);
  EXPECT_CODE(kNotFound, heir.Await(heir.client.Read("/lost")));
  EXPECT_OK(heir.Await(heir.session->Acquire("/master", "heir")));
  EXPECT_THAT(bed.referee.violations, IsEmpty());
}

// Takes turns at a lock, and under it adds one to a counter whose every step is accounted for.
Task<> Compete(User& user, std::map<uint64_t, std::string>& counter) {
  Env& env = user.client.env();
  const auto note = [&](uint64_t generation, const std::string& value) {
    EXPECT_EQ(counter.emplace(generation, value).first->second, value);
  };
  for (;;) {
    const std::unique_ptr<Session> session = co_await Session::Open(user.client);
    if (!(co_await session->Acquire("/master", "")).ok()) continue;

    const uint64_t newest_known = counter.rbegin()->first;
    if (const absl::StatusOr<Node> node = co_await user.client.Read("/counter"); node.ok()) {
      EXPECT_GE(node->generation, newest_known);
      note(node->generation, node->contents);
      const std::string next = std::to_string(std::stoi(node->contents) + 1);
      if (const auto written = co_await user.client.Write("/counter", next, node->generation); written.ok()) {
        note(*written, next);
      }
    }
    co_await env.Sleep(env.random().Between(0s, 6s));
    if (env.random().Chance(0.5)) co_await session->Close();
  }
}

// Reads the counter through its cache, now and then under a shared lock, and takes turns at another lock.
Task<> Follow(User& user, const std::map<uint64_t, std::string>& counter) {
  Env& env = user.client.env();
  for (;;) {
    const std::unique_ptr<Session> session = co_await Session::Open(user.client);
    const OpenOptions options{.create = OpenOptions::Create::kIfAbsent,
                              .kind = NodeKind::kEphemeral,
                              .interests = {.lock = true},
                              .lock_delay = 1s};
    const absl::StatusOr<std::unique_ptr<Handle>> turn = co_await session->OpenNode("/turn", options);
    while (turn.ok() && !session->ended()) {
      const uint64_t newest_known = counter.rbegin()->first;
      if (const absl::StatusOr<Node> node = co_await session->Read("/counter"); node.ok()) {
        EXPECT_GE(node->generation, newest_known);
      }
      if (env.random().Chance(0.1)) {
        const LockMode mode = env.random().Chance(0.5) ? LockMode::kShared : LockMode::kExclusive;
        (co_await (*turn)->Release()).IgnoreError();
        (co_await WithTimeout(env, 500ms, (*turn)->Acquire(mode))).IgnoreError();
      }
      co_await env.Sleep(env.random().Between(0s, 300ms));
    }
  }
}

// Again and again, harms one machine for a while.
Task<> Torment(Testbed& bed, uint64_t seed, Time until) {
  Random random(seed);
  Env& env = bed.simulator.director().env();
  sim::Filters<sim::Transit>& network = bed.simulator.network().filters();
  while (env.Now() < until) {
    co_await env.Sleep(random.Between(0s, 8s));
    const sim::MachineIndex anyone = random.Below(bed.simulator.machines().size());
    sim::Machine& machine = bed.simulator.machine(random.Chance(0.4) ? bed.referee.leader : anyone);
    if (machine.kind() == sim::Machine::Kind::kDirector) continue;
    const Duration length = random.Between(100ms, 10s);
    switch (random.Below(machine.kind() == sim::Machine::Kind::kCluster ? 5 : 3)) {
      case 0: {
        const sim::FilterId cut = test::Isolate(bed.simulator, {machine.index()});
        co_await env.Sleep(length);
        network.Remove(cut);
        break;
      }
      case 1: {
        const sim::FilterId noise = network.Add([&](sim::Transit& transit) {
          transit.dropped |= random.Chance(0.15);
          if (random.Chance(0.2)) transit.delay += random.Between(0s, 2s);
          if (random.Chance(0.2)) transit.repeat_after = random.Between(1ms, 15s);
        });
        co_await env.Sleep(length);
        network.Remove(noise);
        break;
      }
      case 2:
        machine.processes().front()->Pause();
        co_await env.Sleep(length);
        machine.processes().front()->Resume();
        break;
      case 3:
        machine.PowerOff();
        co_await env.Sleep(length);
        machine.PowerOn();
        break;
      default:
        machine.drive().AddSlowdown(20'000);
        co_await env.Sleep(length);
        machine.drive().RemoveSlowdown(20'000);
    }
  }
}

// Gives the promises that were broken.
std::vector<std::string> RunUnderRandomFaults(uint64_t seed) {
  SCOPED_TRACE(seed);
  Random random(seed, "choices");
  Settings settings;
  settings.Randomize(random);
  paxos::Settings paxos_settings;
  paxos_settings.Randomize(random);
  std::map<uint64_t, std::string> counter;
  Testbed bed(seed, settings, paxos_settings);

  for (int i = 0; i < 6; ++i) {
    User& user = bed.AddUser();
    if (i == 0) counter[user.Await(user.client.Write("/counter", "0", 0)).value()] = "0";
    user.scope.Spawn(i < 3 ? Compete(user, counter) : Follow(user, counter));
    user.process.Wake();
  }
  for (const auto& machine : bed.simulator.machines()) {
    if (machine->kind() != sim::Machine::Kind::kDirector) machine->AddClockDrift(random.Chance(0.5) ? 0.01 : -0.01);
  }
  const Time until = bed.simulator.Now() + 1min;
  for (int i = 0; i < 3; ++i) bed.simulator.director().Spawn(Torment(bed, random.Next(), until));
  bed.simulator.RunUntil(until + 20s);

  const size_t steps = counter.size();
  EXPECT_TRUE(test::Eventually(bed.simulator, [&] { return counter.size() > steps + 1; }, 1min));
  int expected = 0;
  for (const auto& [generation, value] : counter) EXPECT_EQ(value, std::to_string(expected++));
  return bed.referee.violations;
}

TEST(Sessions, KeepTheirPromisesUnderRandomFaults) {
  // --gtest_repeat with --gtest_shuffle tries other seeds.
  const uint64_t first = GTEST_FLAG_GET(shuffle) ? 100 * testing::UnitTest::GetInstance()->random_seed() : 0;
  for (uint64_t seed = first; seed < first + 15; ++seed) {
    const double rate = seed % 3 == 0 ? 0.3 : 0;
    const faults::Switchboard nudges(seed, "",
                                     {{"lock.keep-alive-not-held", rate},
                                      {"lock.watch-not-held", rate},
                                      {"lock.cache-flushed-early", rate},
                                      {"lock.mail-overflows-early", rate}});
    EXPECT_THAT(RunUnderRandomFaults(seed), IsEmpty()) << "seed " << seed;
  }
}

TEST(Sessions, DeposedLeaderThatExpiresThemIsCaughtUnderRandomFaults) {
  const faults::Switchboard bug(0, "deposed-leader-expires-sessions");
  for (uint64_t seed = 0; seed < 30; ++seed) {
    if (!RunUnderRandomFaults(seed).empty()) return;
  }
  ADD_FAILURE() << "no seed broke a promise";
}

}  // namespace
}  // namespace tabletop::lock
