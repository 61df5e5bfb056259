// What the service does by itself.
#include <fmt/core.h>

#include "faults/switchboard/switchboard.h"
#include "nodes/files/client/events.h"
#include "nodes/files/master/repairer.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

void FailAll(sim::Machine& machine, sim::DiskCall::Kind kind) {
  machine.drive().filters().Add([kind](sim::DiskCall& call) { call.failed = call.kind == kind; });
}

TEST(Repair, AShortAbsenceCostsNoCopies) {
  Testbed bed;
  bed.WriteMany(12);
  const test::EventLog<ChunkRepaired> repairs(bed.simulator());
  bed.machine(0).PowerOff();
  bed.leader().Kill();
  bed.simulator().RunFor(20s);
  bed.machine(0).PowerOn();
  bed.simulator().RunFor(1min);
  EXPECT_TRUE(repairs.entries().empty());
}

TEST(Repair, SpreadIsRestoredWhenAPduReturns) {
  Testbed bed;
  bed.WriteMany(6);
  const auto pdu = bed.simulator().topology().MachinesOnPdu(1);
  for (const sim::MachineIndex index : pdu) bed.machine(index).PowerOff();
  bed.Write("during", "x");
  const auto writer = bed.Start("log", "one ");
  EXPECT_TRUE(bed.Heals(2));

  for (const sim::MachineIndex index : pdu) bed.machine(index).PowerOn();
  EXPECT_TRUE(bed.Heals(3));
  EXPECT_OK(bed.Run(writer->Append("two")));
  EXPECT_EQ(bed.PdusOf(bed.ChainOf("log")), 3);
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.Read("log").value(), "one two");
}

TEST(Repair, LastCopiesAndHighPriorityGoFirst) {
  Testbed bed({.repair_delay = 0s, .repair_streams = 1}, {1, 1, 6});
  bed.WriteMany(20);
  const ChunkId urgent = bed.Write("urgent", "x", Priority::kHigh);
  bed.machine(bed.ChainOf("urgent")[0]).PowerOff();
  bed.machine(bed.ChainOf("urgent")[1]).PowerOff();
  bed.leader().Kill();  // So that both are found dead at once.
  std::map<ChunkId, size_t> copies;
  for (const auto& [chunk, record] : bed.census().chunks()) copies[chunk] = bed.HoldersOf(chunk).size();

  const test::EventLog<ChunkRepaired> repairs(bed.simulator());
  ASSERT_TRUE(bed.Heals(1));
  EXPECT_EQ(repairs.entries().front().event.chunk, urgent);
  std::vector<size_t> copies_before;
  for (const auto& entry : repairs.entries()) copies_before.push_back(copies[entry.event.chunk]++);
  EXPECT_TRUE(std::ranges::is_sorted(copies_before)) << Describe(copies_before);
}

// With no delay, and a time-out so short that the master finds one dead before it has missed the other.
TEST(Repair, WhenTwoChunkserversDieTogetherChunksWithOneCopyGoFirst) {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    const Settings hasty{.chunkserver_timeout = 500ms, .repair_delay = 0s, .repair_streams = 4};
    Testbed bed(seed % 2 == 0 ? hasty : Settings{}, {3, 1, 2}, seed);
    bed.WriteMany(40, 100);
    bed.machine(0).PowerOff();
    bed.machine(2).PowerOff();
    std::map<ChunkId, size_t> copies;
    for (const auto& [chunk, record] : bed.census().chunks()) copies[chunk] = bed.HoldersOf(chunk).size();

    const test::EventLog<RepairStarted> repairs(bed.simulator());
    ASSERT_TRUE(bed.Heals());
    std::vector<size_t> copies_before;
    for (const auto& entry : repairs.entries()) {
      if (entry.event.reason == CopyReason::kShortage) copies_before.push_back(copies[entry.event.chunk]++);
    }
    EXPECT_EQ(copies_before.front(), 1);
    EXPECT_TRUE(std::ranges::is_sorted(copies_before)) << seed << Describe(copies_before);
  }
}

TEST(Repair, CopiesIntoOneChunkserverShareItsRate) {
  Testbed bed({.repair_rate = 64 * kKiB}, {1, 1, 4});
  bed.machine(3).PowerOff();
  bed.WriteMany(6, 64 * kKiB);
  bed.machine(3).PowerOn();
  bed.machine(0).PowerOff();
  const test::EventLog<ChunkRepaired> repairs(bed.simulator());
  ASSERT_TRUE(bed.Heals(1));
  ASSERT_EQ(repairs.entries().size(), 6);
  EXPECT_GE(repairs.entries().back().time - repairs.entries().front().time, 4900ms);
}

TEST(Repair, AFileHasAsManyReplicasAsItOrAnyCopyOfItAsksFor) {
  Testbed bed;
  for (const size_t replicas : {1, 5}) {
    const auto writer =
        bed.Run(bed.client().Create(std::to_string(replicas), kWriter, Priority::kNormal, replicas)).value();
    EXPECT_OK(bed.Run(writer->Append("x")));
    EXPECT_EQ(bed.ChainOf(writer->path()).size(), std::max(replicas, kCopies));
    EXPECT_OK(bed.Run(writer->Close()));
  }
  const auto copies_of = [&](const std::string& path) {
    EXPECT_TRUE(bed.Heals());
    return bed.HoldersOf(bed.LastChunk(path)).size();
  };
  EXPECT_EQ(copies_of("1"), 1);
  EXPECT_OK(bed.Run(bed.client().Snapshot("5", "copy")));
  EXPECT_OK(bed.Run(bed.client().SetReplicas("5", 2)));
  EXPECT_EQ(copies_of("5"), 5);
  EXPECT_OK(bed.Run(bed.client().Remove({"copy"})));
  EXPECT_EQ(copies_of("5"), 2);
  EXPECT_OK(bed.Run(bed.client().SetReplicas("1", 4)));
  EXPECT_EQ(copies_of("1"), 4);
  EXPECT_CODE(kInvalidArgument, bed.Run(bed.client().SetReplicas("1", 0)));
  EXPECT_CODE(kInvalidArgument, bed.Run(bed.client().CreateRecords("9", kMaxCopies + 1)));
}

TEST(Repair, RemovedFilesAreCollectedEvenFromAnAbsentDisk) {
  Testbed bed;
  bed.Write("sealed", "x");
  bed.Start("open", "x");
  const sim::MachineIndex absent = bed.ChainOf("sealed")[0];
  bed.machine(absent).PowerOff();
  EXPECT_OK(bed.Run(bed.client().Remove({"sealed", "open"})));
  bed.leader().Kill();
  bed.simulator().RunFor(30s);
  bed.machine(absent).PowerOn();
  bed.simulator().RunFor(2s);
  EXPECT_TRUE(bed.Heals());
}

TEST(Repair, ScrubbingFindsRotThatNobodyReads) {
  Testbed bed({.scrub_interval = 20s});
  const ChunkId chunk = bed.Write("a", Noise(2000));
  const test::EventLog<ReplicaCorrupt> found(bed.simulator());
  bed.Rot(bed.ChainOf("a")[0], chunk);
  EXPECT_TRUE(bed.Heals());
  EXPECT_EQ(found.entries().size(), 1);
}

TEST(Repair, ASurplusReplicaIsNotTrimmedInFavourOfARottenOne) {
  Testbed bed({.scrub_interval = 24h});
  const ChunkId chunk = bed.Write("a", Noise(2000));
  const sim::MachineIndex absent = bed.ChainOf("a")[0];
  bed.machine(absent).PowerOff();
  ASSERT_TRUE(bed.Heals());
  for (const sim::MachineIndex index : bed.HoldersOf(chunk)) bed.Rot(index, chunk);
  bed.machine(absent).PowerOn();
  EXPECT_TRUE(bed.Heals());
  EXPECT_EQ(bed.Read("a").value(), Noise(2000));
}

TEST(Repair, AnIdleOpenChunkOutlivesItsDisksOneByOne) {
  Testbed bed;
  const auto writer = bed.Start("log", "one ");
  const test::EventLog<DiskAdmitted> admitted(bed.simulator());
  for (const sim::MachineIndex index : bed.ChainOf("log")) {
    bed.machine(index).BreakDisk();
    bed.simulator().RunFor(1s);
    bed.machine(index).ReplaceDisk();
    bed.simulator().RunFor(30s);
  }
  EXPECT_EQ(admitted.entries().size(), 3);
  EXPECT_OK(bed.Run(writer->Append("two")));
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.Read("log").value(), "one two");
}

TEST(Repair, FailingTargetsNeitherCaptureAChunkNorKeepATraceOfIt) {
  Testbed bed({}, {3, 1, 3});
  bed.Write("a", Noise(2000));
  const test::EventLog<ReplicaTrimmed> trimmed(bed.simulator());
  sim::Machine& holder = bed.machine(bed.ChainOf("a")[0]);
  holder.PowerOff();
  for (const sim::MachineIndex index : bed.simulator().topology().MachinesOnPdu(holder.location().pdu)) {
    FailAll(bed.machine(index), sim::DiskCall::Kind::kWrite);
  }
  EXPECT_TRUE(bed.Heals(2));
  holder.PowerOn();
  bed.simulator().RunFor(10s);
  EXPECT_TRUE(bed.Heals(3));
  EXPECT_EQ(trimmed.entries().size(), 1);
}

TEST(Repair, ALateOrderDoesNotShortenAReplica) {
  Testbed bed({.scrub_interval = 1s});
  bed.Start("log", Noise(110));
  const ChunkId chunk = bed.LastChunk("log");
  const std::vector<Server> chain = bed.census().chunks().at(chunk).chain;
  EXPECT_OK(bed.Run(bed.client().Seal("log")));
  Testbed::User& sender = bed.AddUser();
  const auto send = [&](RunId run, paxos::Ballot epoch) {
    const CopyChunk order{chunk, {{2}, 100}, kFirstVersion, {chain[1].address}, false, run, epoch};
    return test::RunIn(sender.process, [&](Env&) -> Task<absl::Status> {
      co_return (co_await sender.endpoint.Call(chain[0].address, order, 1s)).status();
    });
  };
  ASSERT_TRUE(bed.Heals());
  constexpr paxos::Ballot kLatest{UINT64_MAX};
  EXPECT_OK(send(chain[0].run, kLatest));
  EXPECT_CODE(kAborted, send(chain[0].run.Next(), kLatest));
  EXPECT_CODE(kAborted, send(chain[0].run, {}));

  FailAll(bed.machine(chain[0].location.machine), sim::DiskCall::Kind::kRead);
  bed.simulator().RunFor(3s);
  EXPECT_FALSE(send(chain[0].run, kLatest).ok());
  EXPECT_EQ(bed.HoldersOf(chunk).size(), kCopies);
}

TEST(Repair, AnIdleOpenChunkIsSealedIfAReplicaRestartsOrStaysUnreadable) {
  for (const bool restarts : {true, false}) {
    Testbed bed({.scrub_interval = 1s});
    bed.Start("log", Noise(400));
    const sim::MachineIndex weak = bed.ChainOf("log")[0];
    if (restarts) {
      bed.Rot(weak, bed.LastChunk("log"));  // It will look like a torn write.
      bed.chunkserver(weak).Kill();
    } else {
      FailAll(bed.machine(weak), sim::DiskCall::Kind::kRead);
    }
    const auto sealed = [&] { return bed.census().chunks().at(bed.LastChunk("log")).sealed.has_value(); };
    EXPECT_FALSE(test::Eventually(bed.simulator(), sealed, 5s));
    EXPECT_TRUE(test::Eventually(bed.simulator(), sealed, 20s));
  }
}

TEST(Repair, AReviewOfEveryChunkIsSpreadOverManyTurns) {
  constexpr size_t kChunks = 2000;
  sim::Simulator simulator(1, {1, 1, 1});
  Env& env = test::AddClient(simulator).env();
  rpc::Endpoint endpoint(env, {1});
  const Settings settings;
  Namespace names(env);
  for (size_t file = 0; file < kChunks; ++file) {
    names.Apply(Enclose(Command(Amend{{{{1}, file + 1}}, CreateFile{std::to_string(file)}})), {});
  }
  Office office(endpoint, settings, names, {}, nullptr);
  Agenda& agenda = office.agenda;
  Sealer sealer(office);
  Repairer repairer(office, sealer);

  size_t peak = 0;
  test::RunIn(*simulator.FindProcess(env.address()), [&](Env&) -> Task<> {
    Scope running(env);
    running.Spawn(repairer.Run());
    agenda.AddEverything();
    for (const Time end = env.Now() + 60ms; env.Now() < end;) {
      const int64_t before = std::ssize(agenda.chunks);
      co_await env.Sleep(50us);
      EXPECT_LT(std::abs(std::ssize(agenda.chunks) - before), kChunks / 4);
      peak = std::max(peak, agenda.chunks.size());
    }
  });
  EXPECT_GT(peak, kChunks / 2);
  EXPECT_TRUE(agenda.chunks.empty());
}

TEST(Repair, ADrainingChunkserverStaysUntilItsChunksAreElsewhere) {
  Testbed bed;
  bed.WriteMany(12);
  bed.Start("log", "x");
  sim::Process& leaving = bed.chunkserver(bed.ChainOf("log")[0]);
  leaving.Hold();
  leaving.RequestStop();
  ASSERT_TRUE(test::Eventually(bed.simulator(), [&] { return !leaving.running(); }, 3s));
  EXPECT_TRUE(bed.census().chunks().at(bed.LastChunk("log")).sealed);
  for (const auto& [chunk, record] : bed.census().chunks()) EXPECT_EQ(bed.PdusOf(bed.HoldersOf(chunk)), 3);
}

TEST(Repair, AWrongClusterIdCostsNoReplicaAndClaimsNoDisk) {
  Testbed bed;
  const ChunkId chunk = bed.Write("a", "x");
  const sim::MachineIndex holder = bed.ChainOf("a")[0];
  const sim::MachineIndex blank = holder ^ 1;
  bed.machine(blank).BreakDisk();
  bed.machine(blank).ReplaceDisk();
  for (const bool wrong : {true, false}) {
    for (const sim::MachineIndex index : {holder, blank}) {
      bed.Misconfigure(index, wrong);
      bed.chunkserver(index).Kill();
    }
    bed.simulator().RunFor(8s);
    EXPECT_EQ(bed.chunkserver(blank).directory().files().empty(), wrong);
  }
  EXPECT_EQ(std::ranges::count(bed.HoldersOf(chunk), holder), 1);
}

// Each of these goes well unless the bug that it is given is its own.
bool StaleReplicaIsReplaced(const std::string& bug) {
  const faults::Switchboard switchboard(1, bug);
  Testbed bed;
  bed.Start("log", "x");
  sim::Machine& absent = bed.machine(bed.ChainOf("log")[0]);
  absent.PowerOff();
  EXPECT_OK(bed.Run(bed.client().Seal("log")));
  absent.PowerOn();
  return bed.Heals();
}

bool FailedSyncIsNotAcknowledged(const std::string& bug) {
  const faults::Switchboard switchboard(1, bug);
  Testbed bed;
  const auto writer = bed.Start("log", "one ");
  bed.machine(bed.ChainOf("log")[1]).drive().filters().Add([failures = 1](sim::DiskCall& call) mutable {
    call.failed = call.kind == sim::DiskCall::Kind::kSync && failures-- > 0;
  });
  EXPECT_OK(bed.Run(writer->Append("two")));
  return bed.false_acknowledgements() == 0;
}

bool DrainKeepsTheSpread(const std::string& bug) {
  const faults::Switchboard switchboard(1, bug);
  Testbed bed;
  bed.WriteMany(12);
  bed.chunkserver(0).Hold();
  bed.chunkserver(0).RequestStop();
  bed.simulator().RunFor(5s);
  return bed.Heals();
}

TEST(PlantedBugs, EachBreaksWhatHoldsWithoutIt) {
  EXPECT_TRUE(StaleReplicaIsReplaced(""));
  EXPECT_FALSE(StaleReplicaIsReplaced("stale-replica-counted-live"));
  EXPECT_TRUE(FailedSyncIsNotAcknowledged(""));
  EXPECT_FALSE(FailedSyncIsNotAcknowledged("fsync-error-ignored"));
  EXPECT_TRUE(DrainKeepsTheSpread(""));
  EXPECT_FALSE(DrainKeepsTheSpread("repair-collapses-into-one-rack"));
}

}  // namespace
}  // namespace tabletop::files
