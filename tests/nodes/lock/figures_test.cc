// What the cell promises in numbers, with its default settings.
#include <gmock/gmock.h>

#include <algorithm>

#include "engine/paxos/events.h"
#include "tests/nodes/lock/testbed.h"

namespace tabletop::lock {
namespace {

// Adds one to the file, again and again. Each step is conditional on the last, so a lost one would fail the next.
Task<> KeepCounting(Handle& file, Env& env, int& count) {
  for (uint64_t generation = (co_await file.Read())->generation;; co_await env.Sleep(10ms)) {
    CO_ASSERT_OK_AND_ASSIGN(generation, co_await file.Write(std::to_string(count + 1), {.generation = generation}));
    ++count;
    EXPECT_EQ((co_await file.Read())->contents, std::to_string(count));
  }
}

// A cell in which one session holds a lock and counts under it, and another caches the count.
struct Busy : Testbed {
  explicit Busy(uint64_t seed) : Testbed(seed) {
    EXPECT_OK(writer.Await(file.Acquire()));
    writer.scope.Spawn(KeepCounting(file, writer.client.env(), count));
    writer.process.Wake();
    simulator.RunFor(Random(seed).Between(200ms, 2s));
    EXPECT_OK(reader.Await(reader.Open().Read("/count")));
  }

  // Two steps, since the first may have been chosen already.
  Duration UntilItCountsOn() {
    const Time start = simulator.Now();
    const int before = count;
    EXPECT_TRUE(test::Eventually(simulator, [&] { return count > before + 1; }, 1min));
    return simulator.Now() - start;
  }
  void ExpectNothingLost() {
    EXPECT_GE(std::stoi(reader.Await(reader.session->Read("/count")).value().contents), count - 1);
    EXPECT_TRUE(file.held());
    EXPECT_EQ(referee.jeopardies, 0);
    EXPECT_THAT(referee.ended_at, testing::IsEmpty());
  }

  int count = 0;
  User& writer = AddUser();
  User& reader = AddUser();
  Handle& file = writer.OpenNode("/count");
};

TEST(Figures, WritesResumeWithinASecondOfLosingTheLeaderAndNoSessionIsLost) {
  std::vector<Duration> outages;
  for (uint64_t seed = 1; seed <= 21; ++seed) {
    Busy bed(seed);
    bed.simulator.machine(bed.referee.leader).PowerOff();
    outages.push_back(bed.UntilItCountsOn());
    bed.writer.scope.Cancel();
    bed.simulator.RunFor(10s);
    bed.ExpectNothingLost();
  }
  std::ranges::sort(outages);
  RecordProperty("median", FormatDuration(outages[outages.size() / 2]));
  RecordProperty("worst", FormatDuration(outages.back()));
  EXPECT_LT(outages[outages.size() / 2], 950ms);
}

TEST(Figures, ReplacingAllFiveDisksInTurnUnderLoadLosesNothing) {
  Busy bed(1);
  const test::EventLog<paxos::VoterStored> voters(bed.simulator);
  for (sim::MachineIndex index = 0; index < Testbed::kReplicas; ++index) {
    bed.simulator.machine(index).BreakDisk();
    bed.simulator.RunFor(1s);
    bed.simulator.machine(index).ReplaceDisk();
    const auto readmitted = [&] {
      return std::ranges::any_of(voters.entries(), [&](const auto& entry) {
        return entry.event.seat == index && entry.event.member != paxos::FounderOf(index);
      });
    };
    ASSERT_TRUE(test::Eventually(bed.simulator, readmitted, 10s));
    bed.UntilItCountsOn();
  }
  bed.ExpectNothingLost();
}

TEST(Figures, OneFlakyFollowerCausesNoElection) {
  Busy bed(1);
  const test::EventLog<paxos::ElectionStarted> elections(bed.simulator);
  const sim::MachineIndex index = (bed.referee.leader + 1) % Testbed::kReplicas;
  sim::Process& flaky = bed.replica(index);
  Random random(1);
  std::array<double, 3> trouble{};  // For what it hears, what it says, and its disk.
  bed.simulator.network().filters().Add([&](sim::Transit& transit) {
    transit.dropped = random.Chance(&transit.to == &flaky ? trouble[0] : &transit.from == &flaky ? trouble[1] : 0);
  });
  flaky.machine().drive().filters().Add([&](sim::DiskCall& call) { call.failed |= random.Chance(trouble[2]); });
  for (int spell = 0; spell < 12; ++spell) {
    for (double& rate : trouble) rate = random.Pick(std::array{0.0, 0.5, 1.0});
    if (random.Chance(0.3)) flaky.Kill();
    bed.simulator.RunFor(2s);
  }
  EXPECT_EQ(elections.entries().size(), 0);
  bed.ExpectNothingLost();
}

TEST(LargeFigures, AHealthyDayHoldsNoElection) {
  Testbed bed;
  const test::EventLog<paxos::ElectionStarted> elections(bed.simulator);
  User& user = bed.AddUser();
  Handle& file = user.OpenNode("/f");
  for (int minute = 0; minute < 24 * 60; ++minute) {
    ASSERT_OK(user.Await(file.Write(std::to_string(minute))));
    bed.simulator.RunFor(1min);
  }
  EXPECT_EQ(elections.entries().size(), 0);
  EXPECT_EQ(bed.referee.jeopardies, 0);
}

Task<> Join(Client& client, std::vector<std::unique_ptr<Session>>& sessions, Duration after) {
  co_await client.env().Sleep(after);
  std::unique_ptr<Session> session = co_await Session::Open(client);
  sessions.push_back(std::move(session));
}

// A cell whose sessions have all opened within ten seconds.
struct Crowded : Testbed {
  Crowded(size_t count, const Settings& settings) : Testbed(1, settings) {
    Random random(1);
    for (int machine = 0; machine < 30; ++machine) {
      User& user = AddUser();
      for (size_t index = 0; index < count / 30; ++index) {
        user.scope.Spawn(Join(user.client, sessions, random.Between(0s, 10s)));
      }
      user.process.Wake();
    }
    simulator.RunFor(11s);
    EXPECT_EQ(sessions.size(), count);
  }

  Duration stretch() const { return stretches.entries().back().event.lease; }
  Duration OutageOnLosingTheLeader() {
    User& writer = AddUser();
    simulator.machine(referee.leader).PowerOff();
    const Time lost = simulator.Now();
    EXPECT_OK(writer.Await(writer.client.Write("/f", "", 0)));
    return simulator.Now() - lost;
  }

  test::EventLog<LeasesStretched> stretches{simulator};
  std::vector<std::unique_ptr<Session>> sessions;
};

TEST(Figures, LeasesLengthenUnderLoadAndShortenAfterIt) {
  Crowded bed(300, {.session_renewal_rate = 50});
  EXPECT_EQ(bed.stretch(), 16s);
  const test::EventLog<LeaseHeld> renewals(bed.simulator);
  bed.simulator.RunFor(40s);
  EXPECT_LE(renewals.entries().size(), 50 * 40);

  // The next leader must wait out the long leases, though they are no longer wanted.
  bed.sessions.resize(10);
  bed.OutageOnLosingTheLeader();
  bed.simulator.RunFor(15s);
  EXPECT_THAT(bed.referee.ended_at, testing::IsEmpty());
  bed.simulator.RunFor(30s);
  EXPECT_EQ(bed.referee.ended_at.size(), 290);
  EXPECT_EQ(bed.stretch(), 0s);
  EXPECT_LE(renewals.entries().back().event.remaining, 4s);
  EXPECT_EQ(bed.referee.jeopardies, 0);
  EXPECT_THAT(bed.referee.violations, testing::IsEmpty());
}

TEST(LargeFigures, NinetyThousandSessionsRideOutALeaderChange) {
  Crowded bed(90'000, {});
  EXPECT_EQ(bed.stretch(), 32s);
  EXPECT_LT(bed.OutageOnLosingTheLeader(), 1200ms);
  bed.simulator.RunFor(33s);
  EXPECT_TRUE(std::ranges::all_of(bed.sessions, &Session::leased));
  EXPECT_EQ(bed.referee.jeopardies, 0);
  EXPECT_THAT(bed.referee.ended_at, testing::IsEmpty());
}

}  // namespace
}  // namespace tabletop::lock
