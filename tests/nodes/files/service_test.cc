// What clients see.
#include <absl/strings/match.h>

#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/master_messages.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

TEST(Files, AnyRangeOfAFileOfManyChunksReadsBack) {
  Testbed bed({.chunk_size = 20 * kKiB});
  const std::string bytes = Noise(70 * kKiB);
  bed.Write("a", bytes);
  EXPECT_EQ(bed.census().files().at("a").chunks.size(), 4);
  ASSERT_OK_AND_ASSIGN(const auto reader, bed.Run(bed.client().Open("a")));
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const ByteCount offset = random.Below(bytes.size() + 1);
    const ByteCount length = random.Below(bytes.size() - offset + 1);
    ASSERT_TRUE(bed.Run(reader->Read(offset, length)).value() == bytes.substr(offset, length));
  }
  EXPECT_CODE(kOutOfRange, bed.Run(reader->Read(bytes.size(), 1)));
  EXPECT_TRUE(bed.Heals(3, 0s));
}

TEST(Files, MisuseIsRefusedWithItsCause) {
  Testbed bed;
  const auto open = bed.Start("open", "x");
  EXPECT_CODE(kAlreadyExists, bed.Run(bed.client().Create("open", kWriter)));
  EXPECT_CODE(kInvalidArgument, bed.Run(bed.client().Create("", kWriter)));
  EXPECT_CODE(kInvalidArgument, bed.Run(bed.client().Create(std::string(kMaxPathSize + 1, 'x'), kWriter)));
  EXPECT_CODE(kFailedPrecondition, bed.Read("open"));
  EXPECT_CODE(kNotFound, bed.Read("absent"));
  EXPECT_CODE(kNotFound, bed.Run(bed.client().Seal("absent")));
  EXPECT_OK(bed.Run(open->Close()));
  EXPECT_CODE(kFailedPrecondition, bed.Run(open->Append("late")));
}

TEST(Files, ListingGivesThePrefixInOrder) {
  Testbed bed;
  bed.Write("log/2", "four");
  bed.Start("log/1", "x");
  bed.Write("logs", "x");
  EXPECT_EQ(Describe(bed.Run(bed.client().List("log/")).value()),
            Describe(std::vector<FileInfo>{{"log/1", kWriter, false, 0}, {"log/2", kWriter, true, 4}}));
}

TEST(Files, ALongListingComesInPages) {
  Testbed bed;
  std::vector<std::string> paths;
  for (size_t file = 0; file <= ListFiles::kMaxFiles; ++file) {
    paths.push_back("f" + std::to_string(10'000 + file));
    ASSERT_OK(bed.Run(bed.client().Create(paths.back(), kWriter)));
  }
  bed.Write("g", "x");
  int pages = 0;
  bed.simulator().network().filters().Add([&](sim::Transit& transit) { pages += Asks<ListFiles>(transit); });
  ASSERT_OK_AND_ASSIGN(const auto listed, bed.Run(bed.client().List("f")));
  EXPECT_TRUE(std::ranges::equal(listed, paths, {}, &FileInfo::path));
  EXPECT_EQ(pages, 2);
}

TEST(Files, AnEmptyFileHasNoChunks) {
  Testbed bed;
  EXPECT_OK(bed.Run(bed.Start("closed", "")->Close()));
  bed.Start("sealed", "");
  EXPECT_EQ(bed.Run(bed.client().Seal("sealed")).value(), 0);
  EXPECT_EQ(bed.Read("closed").value(), "");
  EXPECT_TRUE(bed.census().chunks().empty());
}

TEST(Files, RepeatedRequestsDoNotUndoLaterOnes) {
  Testbed bed;
  bed.simulator().network().filters().Add([](sim::Transit& transit) { transit.repeat_after = 1s; });
  bed.Write("gone", "x");
  bed.Write("reused", "old");
  EXPECT_OK(bed.Run(bed.client().Seal("reused")));
  EXPECT_OK(bed.Run(bed.client().Remove({"gone", "reused", "never"})));
  const auto writer = bed.Start("reused", "new");
  bed.simulator().RunFor(3s);
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.Read("reused").value(), "new");
  EXPECT_CODE(kNotFound, bed.Read("gone"));
}

TEST(Files, AFencedWriterIsAcknowledgedNothingMore) {
  Testbed bed;
  const auto writer = bed.Start("log", "before");
  EXPECT_OK(bed.Run(bed.client().Bar(kWriter)));
  EXPECT_CODE(kPermissionDenied, bed.Run(bed.client().Create("log2", kWriter)));
  EXPECT_EQ(bed.Run(bed.client().Seal("log")).value(), 6);
  for (const sim::MachineIndex index : bed.ChainOf("log")) bed.chunkserver(index).Kill();
  bed.simulator().RunFor(1s);
  EXPECT_CODE(kPermissionDenied, bed.Run(writer->Append("after")));
  EXPECT_EQ(bed.Read("log").value(), "before");
}

TEST(Files, AWriterMovesPastAnyDeadReplicaInHalfASecond) {
  for (size_t link = 0; link < kCopies; ++link) {
    Testbed bed;
    const auto writer = bed.Start("log", "one ");
    bed.PowerOffPdu(bed.machine(bed.ChainOf("log")[link]).location().pdu);
    const Time start = bed.simulator().Now();
    EXPECT_OK(bed.Run(writer->Append("two")));
    EXPECT_LT(bed.simulator().Now() - start, 500ms);
    EXPECT_OK(bed.Run(writer->Close()));
    EXPECT_EQ(bed.Read("log").value(), "one two");
  }
}

TEST(Files, AWriterLeavesAPduThatAnswersPollsButCannotSync) {
  Testbed bed({}, {3, 2, 4});
  const auto writer = bed.Start("log", "one ");
  for (const sim::MachineIndex index : bed.simulator().topology().MachinesOnPdu(1)) {
    bed.machine(index).drive().AddSlowdown(1e6);
  }
  EXPECT_OK(bed.Run(writer->Append("two")));
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.Read("log").value(), "one two");
}

TEST(Files, ALogIsSealedAndReadSoonAfterLosingAPduAndTheLeader) {
  Testbed bed;
  bed.Start("log", Noise(3000));
  bed.PowerOffPdu(0);
  bed.leader().machine().PowerOff();
  const Time start = bed.simulator().Now();
  EXPECT_EQ(bed.Run(bed.client().Seal("log")).value(), 3000);
  EXPECT_EQ(bed.Read("log").value(), Noise(3000));
  EXPECT_LT(bed.simulator().Now() - start, 3s);
}

TEST(Files, SealingKeepsWhatOneReplicaHasSilentlyLost) {
  Testbed bed;
  bed.Start("log", Noise(400));
  const auto chain = bed.ChainOf("log");
  bed.Rot(chain[0], bed.LastChunk("log"));
  bed.chunkserver(chain[0]).Kill();  // Now nothing tells the damage from a torn write.
  bed.machine(chain[1]).PowerOff();
  EXPECT_EQ(bed.Run(bed.client().Seal("log")).value(), 400);
  EXPECT_EQ(bed.Read("log").value(), Noise(400));
}

TEST(Files, SealingWaitsForASecondReplica) {
  Testbed bed;
  bed.Start("log", "kept");
  const auto chain = bed.ChainOf("log");
  bed.machine(chain[0]).PowerOff();
  bed.machine(chain[1]).PowerOff();
  EXPECT_CODE(kUnavailable, bed.Run(bed.client().Seal("log")));
  bed.machine(chain[1]).PowerOn();
  EXPECT_EQ(bed.Run(bed.client().Seal("log")).value(), 4);
}

TEST(Files, FullDisksAreWrittenAndSealedAround) {
  Testbed bed;
  const auto writer = bed.Start("a", "one ");
  bed.Start("b", "sealed");
  for (const sim::MachineIndex index : {bed.ChainOf("a")[1], bed.ChainOf("b")[0], bed.ChainOf("b")[1]}) {
    bed.machine(index).drive().filters().Add([](sim::DiskCall& call) { call.full = true; });
  }
  EXPECT_OK(bed.Run(writer->Append("two")));
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_OK(bed.Run(bed.client().Seal("b")));
  EXPECT_EQ(bed.Read("a").value(), "one two");
  EXPECT_EQ(bed.Read("b").value(), "sealed");
  EXPECT_TRUE(bed.Heals());
}

TEST(Files, WritersLeaveRoomForRecovery) {
  Testbed bed({.chunk_size = 16 * kKiB}, {1, 1, 3}, 1, {.disk_capacity = 256 * kKiB});
  bed.Start("log", Noise(15 * kKiB));
  const auto filler = bed.Start("filler", "");
  const auto trickle = bed.Start("trickle", "");  // Its chunk is open already, so the master cannot hold it back.
  EXPECT_CODE(kUnavailable, bed.Run(filler->Append(Noise(256 * kKiB))));
  while (bed.Run(trickle->Append(Noise(400))).ok()) continue;
  EXPECT_OK(bed.Run(bed.client().Seal("log")));
  EXPECT_EQ(bed.Read("log").value(), Noise(15 * kKiB));
  bed.Write("metadata", Noise(2000), Priority::kHigh);
  EXPECT_OK(bed.Run(bed.client().Remove({"filler", "trickle"})));
  bed.Write("after", Noise(64 * kKiB));
}

TEST(Files, FullDisksRefuseWritesByNameServeReadsAndRecover) {
  Testbed bed({.chunk_size = 16 * kKiB}, {1, 1, 4}, 1, {.disk_capacity = 256 * kKiB});
  bed.Write("kept", "fine");
  EXPECT_OK(bed.Run(bed.client().CreateRecords("records")));
  const auto appender = bed.Run(bed.client().AppendTo("records")).value();
  const absl::Status refused = bed.Run(bed.Start("filler", "")->Append(Noise(kMiB)));
  EXPECT_TRUE(absl::StrContains(refused.message(), "the disks are full")) << refused;
  EXPECT_TRUE(absl::StrContains(bed.Run(appender->Append("refused")).message(), "the disks are full"));
  EXPECT_GE(std::ranges::count(bed.Survey().chunkservers, true, &ChunkserverState::full), 2);
  EXPECT_EQ(bed.Read("kept").value(), "fine");

  EXPECT_OK(bed.Run(bed.client().Delete("filler")));
  EXPECT_OK(bed.Run(bed.client().Purge("filler")));
  EXPECT_OK(bed.Run(appender->Append("taken")));
  EXPECT_EQ(bed.ReadRecords("records"), Records{"taken"});
  EXPECT_TRUE(bed.Heals(1));
}

TEST(Files, WhatASealKeptOfAFailedAppendIsNotWrittenAgain) {
  Testbed bed;
  const auto writer = bed.Start("log", "one ");
  const ChunkId first = bed.LastChunk("log");
  const sim::FilterId deaf = bed.simulator().network().filters().Add(
      [](sim::Transit& transit) { transit.dropped = Answers<AppendToChunk>(transit); });
  Testbed::User& other = bed.AddUser();
  absl::Status appended = absl::UnknownError("");
  bed.user().process.Spawn(Into(appended, writer->Append("two")));
  bed.simulator().RunFor(10ms);
  bed.simulator().network().filters().Remove(deaf);
  EXPECT_OK(test::Await(other.process, other.client.Snapshot("log", "copy")));
  bed.simulator().RunFor(1s);
  EXPECT_OK(appended);
  EXPECT_OK(bed.Run(writer->Append(" three")));
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.census().chunks().at(first).sealed.value_or(Contents{}).length, 7);
  EXPECT_EQ(bed.Read("log").value(), "one two three");
  EXPECT_EQ(bed.Read("copy").value(), "one two");
}

TEST(Files, AReadGoesToTheNearestReplicaAndIsHedgedWhenThatIsSlow) {
  Testbed bed;
  const sim::MachineIndex near = bed.HoldersOf(bed.Write("a", Noise(2000))).back();
  Testbed::User& user = bed.AddUser(bed.machine(near).location());
  const auto reader = test::Await(user.process, user.client.Open("a")).value();
  std::vector<sim::MachineIndex> asked;
  bed.simulator().network().filters().Add([&](sim::Transit& transit) {
    if (Asks<ReadChunk>(transit)) asked.push_back(transit.to.machine().index());
  });
  const auto read = [&] {
    asked.clear();
    const Time start = bed.simulator().Now();
    EXPECT_EQ(test::Await(user.process, reader->Read(0, 2000)).value(), Noise(2000));
    EXPECT_LT(bed.simulator().Now() - start, 4ms);
    return std::pair(asked.front() == near, asked.size());
  };
  EXPECT_EQ(read(), std::pair(true, 1UL));
  bed.machine(near).drive().AddSlowdown(500);
  EXPECT_EQ(read(), std::pair(true, 2UL));
  EXPECT_EQ(read(), std::pair(false, 1UL));
  bed.machine(near).drive().RemoveSlowdown(500);
  bed.simulator().RunFor(Settings().chunkserver_timeout);
  EXPECT_EQ(read(), std::pair(true, 1UL));
}

TEST(Files, OnlyARemovedFileIsReportedRemoved) {
  Testbed bed;
  const ChunkId chunk = bed.Write("a", "x");
  ASSERT_OK_AND_ASSIGN(const auto reader, bed.Run(bed.client().Open("a")));
  for (const sim::MachineIndex index : bed.HoldersOf(chunk)) bed.Rot(index, chunk);
  const rpc::ClusterId cluster = bed.AddUser().endpoint.cluster();
  const sim::FilterId garble = bed.simulator().network().filters().Add([&](sim::Transit& transit) {
    if (!Asks<LocateChunk>(transit)) return;
    const rpc::Header header = HeaderOf(transit);
    transit.bytes += '\xff';
    rpc::WriteHeader(transit.bytes, header, cluster);
  });
  EXPECT_CODE(kInvalidArgument, bed.Run(reader->Read(0, 1)));
  bed.simulator().network().filters().Remove(garble);
  EXPECT_OK(bed.Run(bed.client().Remove({"a"})));
  EXPECT_CODE(kNotFound, bed.Run(reader->Read(0, 1)));
  bed.Start("a", "another");
  EXPECT_CODE(kNotFound, bed.Run(reader->Read(0, 1)));
}

TEST(Files, AReaderThatHasGivenUpChecksOnlyOnce) {
  Testbed bed;
  const ChunkId chunk = bed.Write("a", "x");
  const auto holders = bed.HoldersOf(chunk);
  ASSERT_OK_AND_ASSIGN(const auto reader, bed.Run(bed.client().Open("a")));
  const auto fails_again_within = [&](absl::StatusCode code, Duration limit) {
    EXPECT_EQ(bed.Run(reader->Read(0, 1)).status().code(), code);
    const Time start = bed.simulator().Now();
    EXPECT_EQ(bed.Run(reader->Read(0, 1)).status().code(), code);
    EXPECT_LT(bed.simulator().Now() - start, limit);
  };
  for (const sim::MachineIndex index : holders) bed.machine(index).PowerOff();
  fails_again_within(absl::StatusCode::kUnavailable, 350ms);
  for (const sim::MachineIndex index : holders) bed.machine(index).PowerOn();
  bed.simulator().RunFor(5s);
  EXPECT_EQ(bed.Run(reader->Read(0, 1)).value(), "x");
  for (const sim::MachineIndex index : holders) bed.Rot(index, chunk);
  fails_again_within(absl::StatusCode::kDataLoss, 10ms);
}

TEST(Files, AReadPassesOverDamagedReplicas) {
  Testbed bed;
  const ChunkId chunk = bed.Write("a", Noise(2000));
  bed.Rot(bed.ChainOf("a")[0], chunk);
  bed.Rot(bed.ChainOf("a")[2], chunk);
  EXPECT_EQ(bed.Read("a").value(), Noise(2000));
}

TEST(Files, PastTheBudgetItReportsLossAndServesTheRest) {
  Testbed bed;
  const ChunkId lost = bed.Write("lost", Noise(2000));
  bed.Write("kept", "fine");
  bed.Start("open", Noise(2000));
  for (const sim::MachineIndex index : bed.HoldersOf(lost)) bed.Rot(index, lost);
  bed.Rot(bed.ChainOf("open")[0], bed.LastChunk("open"));
  bed.Rot(bed.ChainOf("open")[1], bed.LastChunk("open"));
  EXPECT_CODE(kDataLoss, bed.Run(bed.client().Seal("open")));
  const Time start = bed.simulator().Now();
  EXPECT_CODE(kDataLoss, bed.Read("lost"));
  EXPECT_LT(bed.simulator().Now() - start, 1s);
  EXPECT_EQ(bed.Read("kept").value(), "fine");
}

TEST(Files, ReplicasThatAreOnlyOutOfReachAreNotReportedLost) {
  Testbed bed;
  for (const sim::MachineIndex index : bed.HoldersOf(bed.Write("a", "x"))) bed.machine(index).PowerOff();
  bed.leader().Kill();
  EXPECT_CODE(kUnavailable, bed.Read("a"));
}

TEST(Files, AnAppendCostsSixMessagesAndQuietOneExchangeAHeartbeat) {
  Testbed bed;
  struct Counter : sim::MessageObserver {
    void OnMessage(Time /*now*/, const sim::Process& from, const sim::Process& to,
                   std::string_view /*bytes*/) override {
      messages += from.name() == "chunks" || to.name() == "chunks";
    }
    int messages = 0;
  } counter;
  const auto writer = bed.Start("log", "first");
  bed.simulator().SetMessageObserver(&counter);
  EXPECT_OK(bed.Run(writer->Append("second")));
  EXPECT_EQ(std::exchange(counter.messages, 0), 6);
  bed.simulator().RunFor(10 * Settings().heartbeat);
  EXPECT_NEAR(counter.messages, 12 * 10 * 2, 24);
  bed.simulator().SetMessageObserver(nullptr);
}

}  // namespace
}  // namespace tabletop::files
