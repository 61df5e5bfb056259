#include <map>
#include <set>

#include "engine/paxos/events.h"
#include "faults/kind.h"
#include "nodes/client/events.h"
#include "tests/faults/testbed.h"

namespace tabletop::faults {
namespace {

void FillRoles(Testbed& bed) {
  bed.Tell(1, client::MasterElected{});
  bed.Tell(2, paxos::LeaderElected{.group = "lock"});
  bed.Tell(3, paxos::LeaderElected{.group = "files"});
  bed.Tell(4, client::TabletServing{.table = client::kRootTable});
  bed.Tell(5, client::TabletServing{.table = client::kFirstUserTable});
}

// Whether anything at all is amiss with the machine, its disk or the messages that it sends.
bool IsAfflicted(Testbed& bed, sim::MachineIndex index) {
  sim::Machine& machine = bed.simulator.machine(index);
  const sim::Process& process = bed.At(index);
  sim::DiskCall call{.kind = sim::DiskCall::Kind::kWrite, .process = process};
  machine.drive().filters().Apply(call);
  // A fault of a link shows from both its ends, so the far one must be beyond reach. A partition spares that one.
  std::string bytes = "intact";
  sim::Transit to_director{process, bed.simulator.director(), bytes};
  bed.simulator.network().filters().Apply(to_director);
  sim::Transit to_neighbour{process, bed.At((index + 1) % 8), bytes};
  if (bed.injector.strikes().at(0).kind == "partition") bed.simulator.network().filters().Apply(to_neighbour);

  return !process.running() || process.paused() || bed.injector.misconfigured(index) || !machine.resolves_names() ||
         machine.clock().drift() != 0 || process.env().WallNow() > bed.simulator.director().env().WallNow() + 1min ||
         call.failed || call.full || machine.drive().broken() || machine.drive().slowdown() > 1 ||
         to_director.dropped || to_director.delay > 0s || to_neighbour.dropped || bytes != "intact";
}

TEST(Target, EveryKindAfflictsJustTheMachinesOfEveryTargetUntilItIsLifted) {
  const std::map<std::string, MachineList> targets = {{"pdu:1", {4, 5, 6, 7}},
                                                      {"rack:1", {2, 3}},
                                                      {"machine:6", {6}},
                                                      {"machines:8", {0, 1, 2, 3, 4, 5, 6, 7}},
                                                      {"machines:90%", {0, 1, 2, 3, 4, 5, 6, 7}},
                                                      {"all", {0, 1, 2, 3, 4, 5, 6, 7}},
                                                      {"clients", {Testbed::kOutside}},
                                                      {"role:master", {1}},
                                                      {"role:lock-leader", {2}},
                                                      {"role:file-leader", {3}},
                                                      {"role:root-tablet", {4}},
                                                      {"role:busiest-tablet", {5}},
                                                      {"machine:7, rack:0, role:master", {0, 1, 7}}};
  const std::map<std::string_view, std::string> surely = {{"partition", "; peer=all; direction=out"},
                                                          {"packet-loss", "; rate=1"},
                                                          {"flaky-disk", "; rate=1"},
                                                          {"corruption", "; rate=1"},
                                                          {"bad-memory", "; rate=1"}};
  for (const Kind* kind : Kinds()) {
    for (const auto& [target, expected] : targets) {
      const std::string text = std::string(kind->name) + "; for=1m; target=" + target +
                               (surely.contains(kind->name) ? surely.at(kind->name) : "");
      Testbed bed;
      FillRoles(bed);
      for (const sim::MachineIndex machine : Testbed::kEveryMachine) bed.Store(machine, "file", "intact");
      bed.Inject(text);
      bed.RunFor(1s);
      MachineList afflicted;
      for (const sim::MachineIndex machine : Testbed::kEveryMachine) {
        const auto file = bed.At(machine).directory().Find("file");
        if (IsAfflicted(bed, machine) || file->damaged()) afflicted.push_back(machine);
      }
      EXPECT_EQ(afflicted, expected) << text;
      bed.RunFor(2min);
      for (const sim::MachineIndex machine : expected) EXPECT_FALSE(IsAfflicted(bed, machine)) << text;
    }
  }
}

TEST(Target, RandomOnesAreDrawnAnewAtEachArrival) {
  struct Case {
    std::string target;
    size_t size;
    size_t choices;
  };
  for (const Case& given : {Case{"pdu:random", 4, 2}, Case{"rack:random", 2, 4}, Case{"machine:random", 1, 8},
                            Case{"machines:7", 7, 8}, Case{"machines:5%", 1, 8}}) {
    Testbed bed;
    bed.Inject("dns-outage; every=1s; times=100; for=1ms; target=" + given.target);
    bed.RunFor(1h);
    std::set<MachineList> drawn;
    for (const Strike& strike : bed.injector.strikes()) {
      drawn.insert(strike.machines);
      EXPECT_EQ(strike.machines.size(), given.size);
      EXPECT_FALSE(strike.target.ends_with("random"));
    }
    EXPECT_EQ(drawn.size(), given.choices) << given.target;
  }
}

TEST(Target, AVacantRoleDelaysTheStrike) {
  Testbed bed;
  FillRoles(bed);
  bed.At(1).Kill();
  bed.Tell(2, paxos::LeaderSteppedDown{.group = "lock"});
  bed.Inject("pause; target=role:master");
  bed.Inject("pause; target=role:lock-leader");
  bed.RunFor(5s);
  bed.Tell(6, client::MasterElected{});
  bed.RunFor(2s);
  bed.Tell(7, paxos::LeaderElected{.group = "lock"});
  EXPECT_EQ(bed.Victims(), (std::vector<MachineList>{{6}, {7}}));
  EXPECT_EQ(bed.StrikeTimes(), (std::vector<Duration>{5s, 7s}));
}

TEST(Target, ALeaderThatStepsDownLateDoesNotUnseatItsSuccessor) {
  Testbed bed;
  FillRoles(bed);
  bed.Tell(6, paxos::LeaderElected{.group = "lock"});
  bed.Tell(2, paxos::LeaderSteppedDown{.group = "lock"});
  bed.Inject("pause; target=role:lock-leader");
  EXPECT_EQ(bed.Victims(), (std::vector<MachineList>{{6}}));
}

TEST(Target, TheBusiestTabletIsJudgedByRecentLoad) {
  Testbed bed;
  for (const sim::MachineIndex machine : {1, 2, 3}) {
    bed.Tell(machine, client::TabletServing{.table = client::kFirstUserTable, .tablet = {machine}});
  }
  bed.Inject("pause; target=role:busiest-tablet; at=20500ms");
  bed.Send(0, 1, 100);
  bed.Send(0, 2, 10);
  EXPECT_EQ(bed.Victims(), (std::vector<MachineList>{{2}}));
}

}  // namespace
}  // namespace tabletop::faults
