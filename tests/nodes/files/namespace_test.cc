// Trees, the trash, snapshots and shadows.
#include "nodes/files/master/namespace.h"

#include <fmt/core.h>

#include "nodes/files/client/master_messages.h"
#include "nodes/files/client/shadow.h"
#include "tests/nodes/files/testbed.h"

namespace tabletop::files {
namespace {

TEST(Trees, ARenameMovesAWholeTreeAndItsWritersAndReadersFollow) {
  Testbed bed({.chunk_size = kKiB});
  for (const char* path : {"a", "a.txt", "a/b/c", "ab"}) bed.Write(path, path);
  const auto writer = bed.Start("a/log", "one ");
  const auto reader = bed.Run(bed.client().Open("a/b/c")).value();
  EXPECT_EQ(bed.Run(bed.client().Rename("a/", "z")).value(), 3);
  EXPECT_EQ(bed.Listing(), "a.txt ab z z/b/c z/log");
  EXPECT_OK(bed.Run(writer->Append(Noise(3000))));
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.Read("z/log").value(), "one " + Noise(3000));
  EXPECT_EQ(bed.Run(reader->Read(0, 5)).value(), "a/b/c");
}

TEST(Trees, ACallThatIsRefusedChangesNothing) {
  Testbed bed;
  for (const char* path : {"a/1", "a/22", "b/x"}) bed.Write(path, path);
  Client& client = bed.client();
  EXPECT_CODE(kNotFound, bed.Run(client.Rename("c", "d")));
  EXPECT_CODE(kAlreadyExists, bed.Run(client.Rename("a", "b")));
  EXPECT_CODE(kAlreadyExists, bed.Run(client.Snapshot("a", "a")));
  EXPECT_CODE(kInvalidArgument, bed.Run(client.Rename("a", "a/inner")));
  EXPECT_CODE(kInvalidArgument, bed.Run(client.Rename("a", std::string(kMaxPathSize - 2, 'x'))));
  EXPECT_CODE(kInvalidArgument, bed.Run(client.Rename("a/1", "/")));
  EXPECT_CODE(kInvalidArgument, bed.Run(client.Delete("")));
  EXPECT_CODE(kNotFound, bed.Run(client.Undelete("a")));
  EXPECT_CODE(kNotFound, bed.Run(client.Purge("a")));
  EXPECT_EQ(bed.Listing(), "a/1 a/22 b/x");
}

TEST(Trees, EachCallTakesEffectOnceThroughLostRepliesAndLateRepeats) {
  Testbed bed;
  bed.Write("a", "x");
  bed.simulator().network().filters().Add([answers = 0](sim::Transit& transit) mutable {
    if (Asks<MakeEdit>(transit)) transit.repeat_after = 4s;
    if (Answers<MakeEdit>(transit)) transit.dropped = ++answers % 2 == 1;
  });
  Client& client = bed.client();
  EXPECT_CODE(kNotFound, bed.Run(client.Rename("b", "never")));
  EXPECT_OK(bed.Run(client.Rename("a", "b")));
  EXPECT_OK(bed.Run(client.Snapshot("b", "a")));
  EXPECT_OK(bed.Run(client.Delete("a")));
  EXPECT_OK(bed.Run(client.Undelete("a")));
  EXPECT_OK(bed.Run(client.CreateRecords("r")));
  EXPECT_OK(bed.Run(client.Remove({"r"})));
  bed.leader().Kill();
  bed.simulator().RunFor(10s);
  EXPECT_EQ(bed.Listing(), "a b");
  EXPECT_EQ(bed.Listing(true), "");
}

TEST(LargeTrees, PastTheLimitACallIsRefusedAndARestoredMasterIsTheSame) {
  sim::Simulator simulator(1, {1, 1, 1});
  Namespace names(test::AddClient(simulator).env());
  uint64_t edits = 0;
  const auto make = [&](Edit edit) {
    const Amend amend{.ticket = {{{1}, ++edits}}, .edit = std::move(edit), .trash_period = 1s};
    return Decode<Packed>(names.Apply(Enclose(Command(amend)), {})).value().As<Outcome>();
  };
  for (size_t file = 0; file < kMaxTreeSize; ++file) {
    ASSERT_OK(make(CreateFile{"a/" + std::to_string(file), FileKind::kRecords}));
  }
  EXPECT_EQ(make(CopyTree{"a", "a/copy"}).value().files, kMaxTreeSize);
  EXPECT_CODE(kOutOfRange, make(DeleteTree{"a"}));
  EXPECT_EQ(make(DeleteTree{"a/copy"}).value().files, kMaxTreeSize);
  EXPECT_OK(names.Restore(names.Snapshot()));
  EXPECT_EQ(make(RenameTree{"a", "b"}).value().files, kMaxTreeSize);
  EXPECT_EQ(make(UndeleteTree{"a"}).value().files, kMaxTreeSize);
}

TEST(Trees, AMasterForcedPastALostMajorityUsesNoIdAgain) {
  sim::Simulator simulator(1, {1, 1, 1});
  Namespace names(test::AddClient(simulator).env());
  const auto create = [&](uint64_t number, paxos::Ballot ballot) {
    const Amend amend{{{{1}, number}}, CreateFile{std::to_string(number)}};
    return Decode<Packed>(names.Apply(Enclose(Command(amend)), ballot)).value().As<Outcome>().value().chunk;
  };
  const std::string survivor = names.Snapshot();
  const OpenChunk lost = create(1, {1});
  EXPECT_OK(names.Restore(survivor));
  const OpenChunk later = create(2, paxos::FirstBallotOf(1));
  EXPECT_GT(later.file, lost.file);
  EXPECT_TRUE(names.IsGone(lost.id));
}

TEST(Trash, UndeleteUndoesTheLatestDeletion) {
  Testbed bed;
  Client& client = bed.client();
  bed.Write("d/a", "old");
  bed.Write("d/b", "b");
  EXPECT_EQ(bed.Run(client.Delete("d")).value(), 2);
  bed.Write("d/a", "new");
  EXPECT_CODE(kAlreadyExists, bed.Run(client.Undelete("d")));
  EXPECT_OK(bed.Run(client.Delete("d/a")));
  EXPECT_EQ(bed.Listing(true), "d/a d/a d/b");
  EXPECT_EQ(bed.Run(client.Undelete("d")).value(), 1);
  EXPECT_EQ(bed.Read("d/a").value(), "new");
  EXPECT_OK(bed.Run(client.Undelete("d/b")));
  EXPECT_EQ(bed.Run(client.Purge("d")).value(), 1);
  EXPECT_EQ(bed.Listing(), "d/a d/b");
  EXPECT_TRUE(bed.Heals());
  EXPECT_EQ(bed.census().chunks().size(), 2);
}

TEST(Trash, AFileIsKeptForItsPeriodWhateverClocksAndLeadersDo) {
  Testbed bed({.trash_period = 40s});
  bed.Write("a", "x");
  const auto writer = bed.Start("log", "kept");
  for (const char* path : {"a", "log"}) EXPECT_OK(bed.Run(bed.client().Delete(path)));
  EXPECT_CODE(kPermissionDenied, bed.Run(writer->Close()));
  for (sim::Process* master : bed.masters()) master->machine().StepWallClock(24h);
  bed.simulator().RunFor(20s);
  bed.leader().Kill();
  bed.simulator().RunFor(19s);
  EXPECT_OK(bed.Run(bed.client().Undelete("log")));
  EXPECT_EQ(bed.Run(bed.client().Seal("log")).value(), 4);
  EXPECT_EQ(bed.Listing(true), "a");
  bed.simulator().RunFor(16s);
  EXPECT_EQ(bed.Listing(true), "");
  EXPECT_TRUE(bed.Heals());
  EXPECT_EQ(bed.census().chunks().size(), 1);
}

TEST(Snapshots, ACopySharesChunksAndOutlivesItsOriginal) {
  Testbed bed;
  const ChunkId shared = bed.Write("d/closed", "closed");
  const auto writer = bed.Start("d/open", "before ");
  EXPECT_EQ(bed.Run(bed.client().Snapshot("d", "e")).value(), 2);
  EXPECT_OK(bed.Run(writer->Append("after")));
  EXPECT_OK(bed.Run(writer->Close()));
  EXPECT_EQ(bed.Read("d/open").value(), "before after");
  EXPECT_EQ(bed.LastChunk("e/closed"), shared);
  EXPECT_EQ(bed.Run(bed.admin().Inspect("e/closed")).value().chunks.at(0).files, 2);

  EXPECT_OK(bed.Run(bed.client().Remove({"d/closed", "d/open"})));
  EXPECT_TRUE(bed.Heals());
  EXPECT_EQ(bed.Read("e/closed").value(), "closed");
  EXPECT_EQ(bed.Read("e/open").value(), "before ");
}

Task<> AppendInTurn(Writer& first, Writer& second, const bool& stop) {
  while (!stop) {
    CO_ASSERT_OK(co_await first.Append("x"));
    CO_ASSERT_OK(co_await second.Append("x"));
  }
}

TEST(Snapshots, ATreeIsCopiedAsOfOneInstantWhileItIsWritten) {
  Testbed bed;
  const auto first = bed.Start("d/1", "");
  const auto second = bed.Start("d/2", "");
  bool stop = false;
  bed.user().process.Spawn(AppendInTurn(*first, *second, stop));
  for (int round = 0; round < 10; ++round) {
    bed.simulator().RunFor(5ms);
    const ByteCount acknowledged = second->size();
    const std::string copy = fmt::format("copy-{}", round);
    ASSERT_OK(bed.Run(bed.client().Snapshot("d", copy)));
    const std::vector<FileInfo> files = bed.Run(bed.client().List(copy)).value();
    EXPECT_GE(files[1].size, acknowledged);
    EXPECT_LE(files[0].size - files[1].size, 1);
  }
  stop = true;  // NOLINT(clang-analyzer-deadcode.DeadStores): the coroutine reads it.
  bed.simulator().RunFor(1s);
  EXPECT_GT(second->size(), 20);
}

TEST(Snapshots, AFileThatCannotBeSealedFailsTheSnapshotAndNotTheOtherWriters) {
  Testbed bed({.chunk_size = kKiB});
  bed.Start("d/stuck", "x");
  for (const int link : {0, 1}) bed.machine(bed.ChainOf("d/stuck")[link]).PowerOff();
  const auto writer = bed.Start("d/log", "x");
  Testbed::User& other = bed.AddUser();
  absl::StatusOr<size_t> copied;
  other.process.Spawn(Into(copied, other.client.Snapshot("d", "e")));
  bed.simulator().RunFor(100ms);
  EXPECT_OK(bed.Run(writer->Append(Noise(2000))));
  bed.simulator().RunFor(10s);
  EXPECT_CODE(kUnavailable, copied);
  EXPECT_EQ(bed.Listing(), "d/log d/stuck");
}

TEST(Shadows, OneMasterServesReadsAndSaysHowStaleItMayBe) {
  Testbed bed;
  bed.Write("a", "x");
  EXPECT_OK(bed.Run(bed.client().CreateRecords("r")));
  EXPECT_OK(bed.Run(bed.Run(bed.client().AppendTo("r")).value()->Append("record")));
  bed.simulator().RunFor(5s);
  Shadow shadow(bed.client());
  EXPECT_LT(bed.Run(shadow.List("")).value().staleness, 4s);

  sim::Process* survivor = bed.masters()[bed.masters()[0] == &bed.leader()];
  for (sim::Process* master : bed.masters()) {
    if (master != survivor) master->machine().PowerOff();
  }
  bed.simulator().RunFor(20s);
  ASSERT_OK_AND_ASSIGN(const auto file, bed.Run(shadow.Open("a")));
  EXPECT_GE(file.staleness, 20s);
  EXPECT_LT(file.staleness, 25s);
  EXPECT_EQ(bed.Run(file.value->Read(0, 1)).value(), "x");
  Records records;
  EXPECT_OK(bed.Run(ReadOn(*bed.Run(shadow.OpenRecords("r")).value().value, records)));
  EXPECT_EQ(records, Records{"record"});
  EXPECT_CODE(kNotFound, bed.Run(shadow.Open("absent")));
  EXPECT_CODE(kUnavailable, bed.Run(Shadow(bed.client(), 10s).Open("a")));
  EXPECT_CODE(kUnavailable, bed.Read("a"));

  survivor->Kill();
  bed.simulator().RunFor(1s);
  EXPECT_EQ(bed.Run(shadow.Open("a")).value().staleness, kForever);
}

TEST(Shadows, AFollowerThatIsCutOffIsPassedOverForOneThatKnowsMore) {
  Testbed bed;
  const sim::Process* behind = bed.masters()[bed.masters()[0] == &bed.leader()];
  bed.simulator().network().filters().Add(
      [&](sim::Transit& transit) { transit.dropped = &transit.to == behind && transit.from.name() == behind->name(); });
  bed.Write("a", "x");
  bed.simulator().RunFor(8s);
  for (int users = 0; users < 8; ++users) {
    Testbed::User& user = bed.AddUser();
    EXPECT_EQ(test::Await(user.process, Shadow(user.client).List("")).value().value.size(), 1);
  }
}

TEST(Shadows, AChunkThatHasLeftAllItsFirstHomesIsFound) {
  Testbed bed;
  bed.Write("a", "x");
  for (const sim::MachineIndex index : bed.ChainOf("a")) {
    bed.machine(index).PowerOff();
    ASSERT_TRUE(bed.Heals());
  }
  const auto reader = bed.Run(Shadow(bed.client()).Open("a")).value().value;
  for (sim::Process* master : {&bed.leader(), bed.masters()[bed.masters()[0] == &bed.leader()]})
    master->machine().PowerOff();
  EXPECT_EQ(bed.Run(reader->Read(0, 1)).value(), "x");
}

}  // namespace
}  // namespace tabletop::files
