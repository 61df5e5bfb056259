#include "sim/simulator.h"

#include <gmock/gmock.h>

#include "tests/sim/programs.h"
#include "tests/support/simulation.h"

namespace tabletop::sim {
namespace {

using ::testing::ElementsAre;

// Passes messages on at random among two machines, by way of its disk.
Task<> Gossip(Env& env, MachineIndex first) {
  env.SetReceiver([&env](Address, std::string message) { env.Emit(Said{std::move(message)}); });
  CO_ASSERT_OK_AND_ASSIGN(const auto file, co_await env.disk().Create("rumours"));
  for (;;) {
    co_await env.Sleep(env.random().Exponential(20ms));
    CO_ASSERT_OK_AND_ASSIGN(const Address to, co_await env.Resolve(NameOf(first + env.random().Below(2), "gossip")));
    const std::string rumour = std::to_string(env.random().Next());
    CO_ASSERT_OK(co_await file->Write(file->size(), rumour));
    CO_ASSERT_OK(co_await file->Sync());
    env.Send(to, rumour);
  }
}

// Machines 0 and 1 talk to each other, and so do 2 and 3.
struct Village {
  explicit Village(uint64_t seed) : simulator(seed, {2, 1, 2}) {
    for (MachineIndex machine = 0; machine < 4; ++machine) {
      simulator.AddProcess(machine, "gossip", [machine](Env& env) { return Gossip(env, machine / 2 * 2); });
    }
  }

  Simulator simulator;
};

uint64_t DigestOfVillage(uint64_t seed, const std::function<void(Simulator&)>& run) {
  Village village(seed);
  run(village.simulator);
  return village.simulator.digest();
}

void RunOneSecond(Simulator& simulator) { simulator.RunFor(1s); }

TEST(Simulator, OneSeedGivesOneDigest) {
  EXPECT_EQ(DigestOfVillage(1, RunOneSecond), DigestOfVillage(1, RunOneSecond));
  EXPECT_NE(DigestOfVillage(1, RunOneSecond), DigestOfVillage(2, RunOneSecond));
}

TEST(Simulator, SlicingAndWatchingARunDoNotChangeIt) {
  EXPECT_EQ(DigestOfVillage(1, RunOneSecond), DigestOfVillage(1, [](Simulator& simulator) {
              const test::EventLog<Said> said(simulator);
              for (int slice = 0; slice < 1000; ++slice) simulator.RunFor(1ms);
              EXPECT_GT(said.entries().size(), 100);
            }));
}

TEST(Simulator, DigestCoversTheContentsAndTimeOfEventsAndMessages) {
  const auto digest = [](const std::string& event, const std::string& message, Duration at) {
    Simulator simulator(1, {1, 1, 1});
    const Process& process = simulator.AddProcess(0, "idle", nullptr);
    simulator.RunFor(at);
    process.env().Emit(Said{event});
    process.env().Send(process.address(), message);
    simulator.RunFor(1s);
    return simulator.digest();
  };
  EXPECT_EQ(digest("a", "a", 1s), digest("a", "a", 1s));
  EXPECT_NE(digest("a", "a", 1s), digest("b", "a", 1s));
  EXPECT_NE(digest("a", "a", 1s), digest("a", "b", 1s));
  EXPECT_NE(digest("a", "a", 1s), digest("a", "a", 2s));
}

TEST(Simulator, AFaultDoesNotDisturbMachinesThatNeverHearOfIt) {
  const auto story_of = [](MachineIndex machine, bool fault) {
    Village village(1);
    const test::EventLog<Said> said(village.simulator);
    village.simulator.RunFor(200ms);
    if (fault) village.simulator.machine(3).PowerOff();
    village.simulator.RunFor(1s);
    std::vector<std::pair<Time, std::string>> story;
    for (const auto& entry : said.entries()) {
      if (entry.process->machine().index() == machine) story.emplace_back(entry.time, entry.event.text);
    }
    return story;
  };
  EXPECT_EQ(story_of(0, false), story_of(0, true));
  EXPECT_NE(story_of(2, false), story_of(2, true));
}

TEST(Simulator, AnIdleYearCostsNothing) {
  Simulator simulator(1, {3, 2, 4});
  for (MachineIndex machine = 0; machine < 24; ++machine) simulator.AddProcess(machine, "listener", Listen);
  simulator.RunFor(1s);
  const uint64_t steps = simulator.counters().steps;
  simulator.RunFor(365 * 24h);
  EXPECT_EQ(simulator.counters().steps, steps);
  EXPECT_EQ(simulator.Now(), Time(365 * 24h + 1s));
}

TEST(Simulator, CancelledTimeOutsCostNoSteps) {
  Simulator simulator(1, {1, 1, 1});
  test::RunIn(test::AddClient(simulator), [](Env& env) -> Task<> {
    Signal arrived(env);
    env.SetReceiver([&](Address, const std::string&) { arrived.NotifyAll(); });
    for (int call = 0; call < 1000; ++call) {
      env.Send(env.address(), "ping");
      CO_ASSERT_TRUE(co_await arrived.Next(1s));
    }
  });
  simulator.RunFor(10s);
  EXPECT_EQ(simulator.counters().messages, 1000);
  EXPECT_LT(simulator.counters().steps, 1010);
}

TEST(Simulator, DirectorActsAtTheInstantOfWhatItSees) {
  struct Lookout : Observer {
    explicit Lookout(Env& env) : seen(env) {}
    void OnEvent(Time, const Process&, const Event&) override { seen.Raise(); }
    Flag seen;
  };
  Simulator simulator(1, {1, 1, 1});
  Process& ticker = simulator.AddProcess(0, "ticker", Tick);
  const test::EventLog<Said> said(simulator);
  Lookout lookout(simulator.director().env());
  simulator.AddObserver(lookout);
  test::RunIn(simulator.director(), [&](Env& env) -> Task<> {
    co_await lookout.seen.Raised();
    ticker.Kill();
    EXPECT_EQ(env.Now(), said.entries().at(0).time);
  });
  EXPECT_FALSE(ticker.running());
}

TEST(Scheduler, RunsJobsByTimeAndThenInTheOrderAdded) {
  struct Note final : Scheduler::Job {
    Note(std::string& out, char own) : log(out), letter(own) {}
    void Run() override { log += letter; }
    std::string& log;
    char letter;
  };
  Scheduler scheduler;
  std::string log;
  std::deque<Note> notes;
  for (const char letter : std::string("abcdef")) {
    scheduler.Add(Time(letter % 2 == 0 ? 1s : 2s), notes.emplace_back(log, letter));
  }
  while (scheduler.Step(Time(1500ms))) continue;
  EXPECT_EQ(log, "bdf");
  EXPECT_EQ(scheduler.now(), Time(1500ms));
  while (scheduler.Step(Time(2s))) continue;
  EXPECT_EQ(log, "bdface");
}

TEST(Topology, NumbersUnevenRacksAcrossTheCluster) {
  const Topology topology({{2, 1}, {3}});
  EXPECT_EQ(topology.pdus(), 2);
  EXPECT_EQ(topology.racks(), 3);
  EXPECT_THAT(topology.MachinesOnPdu(0), ElementsAre(0, 1, 2));
  EXPECT_THAT(topology.MachinesInRack(2), ElementsAre(3, 4, 5));
}

TEST(Topology, SpreadsReplicasOverPdusThenRacksThenIdleMachines) {
  const Topology topology(3, 2, 2);
  const std::vector<MachineIndex> cell = Spread(topology, 5);
  EXPECT_THAT(cell, ElementsAre(0, 4, 8, 2, 6));
  EXPECT_THAT(Spread(topology, 3, cell), ElementsAre(1, 5, 9));
  EXPECT_THAT(Spread({1, 1, 2}, 5), ElementsAre(0, 1));
}

}  // namespace
}  // namespace tabletop::sim
