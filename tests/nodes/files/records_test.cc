// Record append.
#include <fmt/core.h>

#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/events.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

std::unique_ptr<Appender> StartRecords(Testbed& bed, const std::string& path, const Records& records) {
  EXPECT_OK(bed.Run(bed.client().CreateRecords(path)));
  std::unique_ptr<Appender> appender = bed.Run(bed.client().AppendTo(path)).value();
  for (const std::string& record : records) EXPECT_OK(bed.Run(appender->Append(record)));
  return appender;
}

Task<> AppendMany(Client& client, std::string name, int count, Records& acknowledged) {
  const auto appender = co_await client.AppendTo("r");
  CO_ASSERT_OK(appender);
  for (int number = 0; number < count; ++number) {
    const std::string record = fmt::format("{} {:03} {}", name, number, std::string(number * 7 % 300, '.'));
    CO_ASSERT_OK(co_await (*appender)->Append(record));
    acknowledged.push_back(record);
  }
}

TEST(Records, ManyAppendersShareBatchesAndChunksAndEachKeepsItsOrder) {
  Testbed bed({.chunk_size = 16 * kKiB});
  StartRecords(bed, "r", {});
  const test::EventLog<AppendSynced> syncs(bed.simulator());
  Records acknowledged;
  for (int users = 0; users < 4; ++users) {
    Testbed::User& user = bed.AddUser();
    for (int task = 0; task < 4; ++task)
      user.process.Spawn(AppendMany(user.client, fmt::format("{}{}", users, task), 30, acknowledged));
  }
  bed.simulator().RunFor(2s);
  ASSERT_EQ(acknowledged.size(), 480);
  EXPECT_LT(syncs.entries().size() / kCopies, 480 / 4);
  EXPECT_GT(bed.census().files().at("r").chunks.size(), 2);

  Records read = bed.ReadRecords("r");
  std::map<std::string, std::string> last;
  for (const std::string& record : read) EXPECT_LT(std::exchange(last[record.substr(0, 2)], record), record);
  std::ranges::sort(read);
  std::ranges::sort(acknowledged);
  EXPECT_EQ(read, acknowledged);
}

TEST(Records, AnySizeUpToTheLimitIsReadWholeAndMisuseIsRefused) {
  Testbed bed({.chunk_size = kKiB});
  const Records records{"", Noise(kMaxRecordSize), "x"};
  const auto appender = StartRecords(bed, "r", records);
  EXPECT_CODE(kInvalidArgument, bed.Run(appender->Append(Noise(kMaxRecordSize + 1))));
  EXPECT_TRUE(bed.ReadRecords("r") == records);
  bed.Write("bytes", "x");
  EXPECT_CODE(kFailedPrecondition, bed.Run(bed.client().AppendTo("bytes")));
  EXPECT_CODE(kFailedPrecondition, bed.Run(bed.client().OpenRecords("bytes")));
  EXPECT_CODE(kAlreadyExists, bed.Run(bed.client().CreateRecords("r")));
  EXPECT_OK(bed.Run(bed.client().Seal("r")));
  EXPECT_CODE(kPermissionDenied, bed.Run(appender->Append("late")));
  EXPECT_TRUE(bed.ReadRecords("r") == records);
}

TEST(Records, AreTakenWhenEveryDiskSuddenlyTurnsSlow) {
  Testbed bed;
  const auto appender = StartRecords(bed, "r", {"quick"});
  for (sim::MachineIndex machine = 0; machine < bed.simulator().topology().machines(); ++machine) {
    bed.machine(machine).drive().AddSlowdown(800);
  }
  EXPECT_OK(bed.Run(appender->Append("slow")));
}

TEST(Records, AReaderFollowsAGrowingFileWithoutSealingIt) {
  Testbed bed;
  const auto appender = StartRecords(bed, "r", {});
  const auto reader = bed.Run(bed.client().OpenRecords("r")).value();
  for (const char* record : {"one", "two", "three"}) {
    EXPECT_EQ(bed.Run(reader->Next()).value(), std::nullopt);
    EXPECT_OK(bed.Run(appender->Append(record)));
    EXPECT_EQ(bed.Run(reader->Next()).value(), record);
    EXPECT_OK(bed.Run(bed.client().Rename(bed.Listing(), record)));
  }
  EXPECT_EQ(bed.census().chunks().size(), 1);
}

TEST(Records, ARecordThatIsStoredTwiceIsReadOnce) {
  Testbed bed;
  const auto appender = StartRecords(bed, "r", {"one"});
  const sim::MachineIndex primary = bed.ChainOf("r")[0];
  bed.simulator().network().filters().Add([&](sim::Transit& transit) {
    transit.dropped = Answers<AppendRecord>(transit) && transit.from.machine().index() == primary;
  });
  EXPECT_OK(bed.Run(appender->Append("two")));
  EXPECT_EQ(bed.Run(bed.client().Seal("r")).value(), 3 * (24 + 3));
  EXPECT_EQ(bed.ReadRecords("r"), (Records{"one", "two"}));
}

TEST(Records, ARecordThatASealCutsShortIsSkipped) {
  Testbed bed;
  const auto appender = StartRecords(bed, "r", {"one"});
  const ChunkId first = bed.LastChunk("r");
  const std::vector<sim::MachineIndex> chain = bed.ChainOf("r");
  const sim::FilterId deaf = bed.simulator().network().filters().Add(
      [](sim::Transit& transit) { transit.dropped = Answers<AppendToChunk>(transit); });
  absl::Status appended = absl::UnknownError("");
  bed.user().process.Spawn(Into(appended, appender->Append(Noise(12'000))));
  bed.simulator().RunFor(10ms);
  bed.simulator().network().filters().Remove(deaf);
  Random random(1);
  for (const sim::MachineIndex index : chain) {  // As if a power cut had torn the batch.
    bed.chunkserver(index).directory().Find(ReplicaName(first))->Rot(20, random);
    bed.chunkserver(index).Kill();
  }
  bed.simulator().RunFor(3s);
  EXPECT_OK(appended);
  EXPECT_EQ(bed.census().chunks().at(first).sealed.value_or(Contents{}).length, 27 + kFullPayload);
  EXPECT_TRUE(bed.ReadRecords("r") == (Records{"one", Noise(12'000)}));
}

TEST(Records, AppendsGoOnWithinASecondOfLosingAnyReplica) {
  for (size_t link = 0; link < kCopies; ++link) {
    Testbed bed;
    const auto appender = StartRecords(bed, "r", {"one"});
    bed.PowerOffPdu(bed.machine(bed.ChainOf("r")[link]).location().pdu);
    const Time start = bed.simulator().Now();
    EXPECT_OK(bed.Run(appender->Append("two")));
    EXPECT_LT(bed.simulator().Now() - start, 1s);
    EXPECT_EQ(bed.ReadRecords("r"), (Records{"one", "two"}));
  }
}

TEST(Records, TheTailIsReadAfterItsPrimaryAndTheLeaderAreLost) {
  Testbed bed;
  StartRecords(bed, "r", {"one", "two"});
  bed.machine(bed.ChainOf("r")[0]).PowerOff();
  bed.leader().machine().PowerOff();
  EXPECT_EQ(bed.ReadRecords("r"), (Records{"one", "two"}));
}

TEST(Records, ALeaseLastsWhileItIsUsedAndOutlivesALeader) {
  Testbed bed({.primary_lease = 10s});
  const test::EventLog<LeaseTaken> leases(bed.simulator());
  const auto appender = StartRecords(bed, "r", {"x"});
  for (int second = 0; second < 30; ++second) {
    if (second == 12) bed.leader().Kill();
    bed.simulator().RunFor(1s);
    EXPECT_OK(bed.Run(appender->Append("x")));
  }
  EXPECT_EQ(leases.entries().size(), 1);
  bed.simulator().RunFor(16s);
  EXPECT_TRUE(bed.census().chunks().at(bed.LastChunk("r")).sealed);

  EXPECT_OK(bed.Run(appender->Append("x")));
  EXPECT_OK(bed.Run(bed.client().Delete("r")));
  bed.simulator().RunFor(6s);
  EXPECT_CODE(kPermissionDenied, bed.Run(appender->Append("refused")));
  EXPECT_OK(bed.Run(bed.client().Undelete("r")));
  EXPECT_EQ(bed.ReadRecords("r"), Records(32, "x"));
}

TEST(Records, ASnapshotAndItsOriginalGrowApart) {
  Testbed bed;
  const auto appender = StartRecords(bed, "r", {"shared"});
  EXPECT_OK(bed.Run(bed.client().Snapshot("r", "copy")));
  EXPECT_OK(bed.Run(appender->Append("original")));
  EXPECT_OK(bed.Run(bed.Run(bed.client().AppendTo("copy")).value()->Append("copy")));
  EXPECT_EQ(bed.ReadRecords("r"), (Records{"shared", "original"}));
  EXPECT_EQ(bed.ReadRecords("copy"), (Records{"shared", "copy"}));
}

}  // namespace
}  // namespace tabletop::files
