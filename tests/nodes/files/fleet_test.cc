// Operators' calls, disk use, and chunkservers that come and go.
#include <fmt/core.h>

#include "faults/switchboard/switchboard.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/events.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

using Level = Domain::Level;

TEST(Fleet, ADrainedRackIsSwitchedOffWithNothingShortAndTakesChunksOnceReturned) {
  Testbed bed;
  bed.WriteMany(12);
  const auto writer = bed.Start("log", "one ");
  const Location moved = bed.machine(bed.ChainOf("log")[0]).location();
  const Domain rack{Level::kRack, moved.rack};
  EXPECT_FALSE(bed.Survey().Drained(rack));
  EXPECT_OK(bed.Run(bed.admin().Drain(rack)));
  EXPECT_FALSE(bed.Survey().Drained(rack));
  bed.leader().Kill();
  bed.simulator().RunFor(5s);
  ASSERT_TRUE(bed.Survey().Drained(rack));

  const auto machines = bed.simulator().topology().MachinesInRack(moved.rack);
  for (const sim::MachineIndex index : machines) bed.machine(index).PowerOff();
  EXPECT_TRUE(bed.Heals(3, 0s));
  EXPECT_OK(bed.Run(writer->Append("two")));

  for (const sim::MachineIndex index : machines) bed.machine(index).PowerOn();
  EXPECT_CODE(kFailedPrecondition, bed.Run(bed.admin().Return({Level::kMachine, moved.machine})));
  EXPECT_OK(bed.Run(bed.admin().Return({Level::kPdu, moved.pdu})));
  EXPECT_TRUE(bed.Heals());
  EXPECT_EQ(std::ranges::count(bed.Survey().chunkservers, true, &ChunkserverState::draining), 0);
  EXPECT_CODE(kNotFound, bed.Run(bed.admin().Drain({Level::kRack, 99})));
}

TEST(Fleet, ADrainWithNowhereToGoIsNeverCalledDone) {
  Testbed bed({}, {1, 1, 3});
  bed.WriteMany(2);
  EXPECT_OK(bed.Run(bed.admin().Drain({Level::kMachine, 0})));
  bed.simulator().RunFor(30s);
  const FleetState state = bed.Survey();
  EXPECT_FALSE(state.Drained({Level::kMachine, 0}));
  EXPECT_EQ(state.chunkservers[0].to_move, 2);
  bed.Write("during", "x");
}

TEST(Fleet, ANewLeaderDoesNotCallDrainedWhatItHasNeverHeardFrom) {
  Testbed bed;
  bed.Write("file", "x");
  const std::vector<sim::MachineIndex> holders = bed.HoldersOf(bed.LastChunk("file"));
  const Domain first{Level::kMachine, holders.front()};
  for (const sim::MachineIndex index : holders) bed.machine(index).PowerOff();
  EXPECT_OK(bed.Run(bed.admin().Drain(first)));
  bed.leader().Kill();
  bed.simulator().RunFor(2min);
  ASSERT_TRUE(bed.Survey().surveyed);
  EXPECT_FALSE(bed.Survey().Drained(first));

  bed.machine(holders.back()).PowerOn();
  bed.simulator().RunFor(2min);
  EXPECT_TRUE(bed.Survey().Drained(first));
}

TEST(Fleet, ASurveyCountsWhatIsAtRisk) {
  Testbed bed({}, {1, 1, 3});
  bed.WriteMany(4);
  bed.machine(0).PowerOff();
  bed.machine(1).PowerOff();
  bed.simulator().RunFor(20s);
  const FleetState state = bed.Survey();
  EXPECT_EQ(std::tuple(state.files, state.chunks_short, state.chunks_endangered, state.chunks_unreadable),
            std::tuple(4, 4, 4, 0));
  EXPECT_EQ(state.chunkservers[0].contact, ChunkserverState::Contact::kDead);
  EXPECT_EQ(state.chunkservers[2].stored, 4000);
  const ChunkHealth chunk = bed.Run(bed.admin().Inspect("file-0")).value().chunks.at(0);
  EXPECT_EQ(std::ranges::count(chunk.holders, Fitness::kAway, &Holder::fitness), 2);
}

TEST(Fleet, AChunkserverIsForgottenWhenRemovedOrLongDeadAndMayJoinAgain) {
  Testbed bed({.chunkserver_expiry = 1min});
  bed.WriteMany(6);
  const auto writer = bed.Start("log", "one ");
  const std::vector<sim::MachineIndex> chain = bed.ChainOf("log");
  EXPECT_CODE(kFailedPrecondition, bed.Run(bed.admin().Forget({Level::kMachine, chain[0]})));
  bed.machine(chain[0]).PowerOff();
  EXPECT_OK(bed.Run(bed.admin().Forget({Level::kMachine, chain[0]})));
  EXPECT_EQ(bed.Survey().chunkservers.size(), 11);
  EXPECT_TRUE(bed.Heals());

  bed.machine(chain[1]).PowerOff();
  bed.simulator().RunFor(90s);
  bed.leader().Kill();
  EXPECT_EQ(bed.Survey().chunkservers.size(), 10);
  for (const int link : {0, 1}) bed.machine(chain[link]).PowerOn();
  EXPECT_TRUE(bed.Heals());
  bed.simulator().RunFor(2s);
  EXPECT_EQ(bed.Survey().chunkservers.size(), 12);
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.Read("log").value(), "one ");
}

TEST(Fleet, AnEmptyDiskDrawsMoreNewChunksButNotAll) {
  Testbed bed({.chunk_size = kKiB, .balance_tolerance = 1000}, {1, 1, 12});
  bed.machine(0).PowerOff();
  bed.Write("old", Noise(400 * kKiB));
  bed.machine(0).PowerOn();
  bed.simulator().RunFor(1min);
  bed.Write("new", Noise(200 * kKiB));
  const uint64_t share = 200 * kCopies / 12;
  const uint64_t drawn = bed.Survey().chunkservers[0].replicas;
  EXPECT_GT(drawn, share * 5 / 4);
  EXPECT_LT(drawn, share * 5 / 2);
}

TEST(Fleet, ChunksMoveToAnEmptyDiskUntilUseIsEvenAndThenStay) {
  Testbed bed({.chunk_size = kKiB}, {3, 1, 2});
  bed.machine(0).PowerOff();
  bed.Write("a", Noise(60 * kKiB));
  bed.machine(0).PowerOn();
  bed.simulator().RunFor(1min);
  const test::EventLog<RepairStarted> later(bed.simulator());
  bed.simulator().RunFor(1min);
  EXPECT_TRUE(later.entries().empty());
  EXPECT_TRUE(bed.Heals(3, 0s));
  for (const ChunkserverState& server : bed.Survey().chunkservers) EXPECT_NEAR(server.replicas, 30, 3);
  EXPECT_TRUE(bed.Read("a").value() == Noise(60 * kKiB));
}

TEST(Fleet, AReportComesInPagesAndGoesOnWhereOneWasLost) {
  const faults::Switchboard switchboard(1, "", {{"files.report-short-page", 1}});
  Testbed bed({}, {1, 1, 3});
  bed.WriteMany(30);
  const test::EventLog<RepairStarted> repairs(bed.simulator());
  bed.simulator().network().filters().Add([answers = 0](sim::Transit& transit) mutable {
    if (Answers<Poll>(transit)) transit.dropped = ++answers % 4 == 0;
  });
  bed.leader().Kill();
  bed.simulator().RunFor(30s);
  for (const ChunkserverState& server : bed.Survey().chunkservers) EXPECT_EQ(server.stored, 30'000);
  EXPECT_TRUE(repairs.entries().empty());
}

TEST(Fleet, ARestartReadsLittleAndSetsOffNoRepairsHoweverLongItTakes) {
  Testbed bed({.chunk_size = 128 * kKiB}, {1, 1, 4});
  bed.Write("a", Noise(2 * kMiB));
  const test::EventLog<RepairStarted> repairs(bed.simulator());
  const ByteCount stored = bed.Survey().chunkservers[0].stored;
  bed.machine(0).drive().AddSlowdown(30'000);  // A glance at a replica takes 3 s, and reading all of it 10.
  bed.chunkserver(0).Kill();
  bed.leader().Kill();
  bed.simulator().RunFor(30s);
  EXPECT_LT(bed.Survey().chunkservers[0].stored, stored);
  bed.simulator().RunFor(40s);
  EXPECT_EQ(bed.Survey().chunkservers[0].stored, stored);
  EXPECT_TRUE(repairs.entries().empty());
}

TEST(Fleet, ASlowScrubFindsRotInTheMiddleOfALargeReplica) {
  Testbed bed({.scrub_interval = 20s}, {1, 1, 3});
  const ChunkId chunk = bed.Write("a", Noise(kMiB));
  Random random(1);
  bed.chunkserver(0).directory().Find(ReplicaName(chunk))->Rot(600, random);
  bed.chunkserver(0).Kill();
  EXPECT_FALSE(bed.Heals(1, 5s));
  EXPECT_TRUE(bed.Heals(1));
}

}  // namespace
}  // namespace tabletop::files
