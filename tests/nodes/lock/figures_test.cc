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
  for (int spell = 0; spell < 15; ++spell) {
    for (double& rate : trouble) rate = random.Pick(std::array{0.0, 0.5, 1.0});
    if (random.Chance(0.3)) flaky.Kill();
    bed.simulator.RunFor(3s);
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

// Opens so many sessions within ten seconds, loses the leader, and then sees all but a few of them die.
void CarrySessions(size_t count, const Settings& settings, Duration stretched) {
  Testbed bed(1, settings);
  const test::EventLog<LeasesStretched> stretches(bed.simulator);
  std::vector<std::unique_ptr<Session>> sessions;
  Random random(1);
  for (int machine = 0; machine < 30; ++machine) {
    User& user = bed.AddUser();
    for (size_t index = 0; index < count / 30; ++index) {
      user.scope.Spawn(Join(user.client, sessions, random.Between(0s, 10s)));
    }
    user.process.Wake();
  }
  bed.simulator.RunFor(11s);
  ASSERT_EQ(sessions.size(), count);
  EXPECT_EQ(stretches.entries().back().event.lease, stretched);

  User& writer = bed.AddUser();
  bed.simulator.machine(bed.referee.leader).PowerOff();
  const Time lost = bed.simulator.Now();
  EXPECT_OK(writer.Await(writer.client.Write("/f", "", 0)));
  testing::Test::RecordProperty("outage", FormatDuration(bed.simulator.Now() - lost));
  EXPECT_LT(bed.simulator.Now() - lost, 1200ms);
  bed.simulator.RunFor(stretched);
  const uint64_t messages = bed.simulator.counters().messages;
  bed.simulator.RunFor(stretched / 2);
  const double rate = static_cast<double>(bed.simulator.counters().messages - messages) / 2 / Seconds(stretched / 2);
  testing::Test::RecordProperty("exchanges_a_second", static_cast<int>(rate));
  EXPECT_LT(rate, settings.session_renewal_rate + 20);
  EXPECT_EQ(bed.referee.jeopardies, 0);
  EXPECT_THAT(bed.referee.ended_at, testing::IsEmpty());

  sessions.resize(10);
  bed.simulator.RunFor(2 * stretched);
  EXPECT_EQ(bed.referee.ended_at.size(), count - 10);
  EXPECT_EQ(stretches.entries().back().event.lease, 0s);
  EXPECT_TRUE(std::ranges::all_of(sessions, &Session::leased));
  EXPECT_THAT(bed.referee.violations, testing::IsEmpty());
}

TEST(Figures, LeasesLengthenUnderLoadAndShortenAfterIt) { CarrySessions(300, {.session_renewal_rate = 50}, 16s); }

TEST(LargeFigures, NinetyThousandSessionsRideOutALeaderChange) { CarrySessions(90'000, {}, 32s); }

}  // namespace
}  // namespace tabletop::lock
