// The checks of the file service, and of what is kept in it.
#include "nodes/client/admin_events.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "tests/scenarios/checks/bench.h"

namespace tabletop::checks {
namespace {

using Files = Bench;

TEST_F(Files, AcknowledgingWhatAFailedSyncDroppedFails) {
  Watch("replica-durability");
  sim::StoredFile& file = StoreReplica(0, 1, "abc");
  files::RecordIndex index = files::ScanReplica({1}, file.Read()).index;
  Emit(0, files::AppendSynced{{1}, 3});
  for (const bool fails : {false, true}) {
    EXPECT_EQ(failure(), "");
    const ByteCount position = index.end.position();
    file.Write(position, files::EncodeRecords({1}, "de", 0, index));
    if (fails) file.FailSync(file.BeginSync());
    file.FinishSync(file.BeginSync());
    Emit(0, files::AppendSynced{{1}, index.end.offset});
  }
  EXPECT_THAT(failure(), HasSubstr("acknowledged 7 bytes of chunk 1, but a power cut would leave it only 5"));
}

TEST_F(Files, AcknowledgingBeforeTheNameIsDurableFails) {
  Watch("replica-durability");
  const std::string records = StoreReplica(0, 1, "abc").Read();
  sim::StoredFile& file = *Node(1).directory().Create(files::ReplicaName({1}));
  file.Write(0, records);
  file.FinishSync(file.BeginSync());
  Emit(1, files::AppendSynced{{1}, 3});
  EXPECT_THAT(failure(), HasSubstr("only 0"));
}

TEST_F(Files, CorruptionNeedsAFaultToBlame) {
  Watch("replica-durability");
  Emit(0, faults::FileDamaged{Node(0).full_name()});
  Emit(0, files::ReplicaCorrupt{{1}, 0, 3});
  EXPECT_EQ(failure(), "");
  Emit(1, files::ReplicaCorrupt{{1}, 0, 3});
  EXPECT_THAT(failure(), HasSubstr("no fault has damaged its files"));
}

TEST_F(Files, ReplicasMayDifferOnlyInLength) {
  Watch("replicas-agree");
  StoreReplica(0, 1, "ab");
  StoreReplica(2, 1, "abcd");
  AddFile("/f", 1, 4);
  EXPECT_EQ(Verdict(), "");
  StoreReplica(5, 1, "abXd");
  EXPECT_THAT(Verdict(), HasSubstr("differ at byte 2 of chunk 1, of /f"));
}

TEST_F(Files, OnlyWholeCopiesOnEachPduRestoreTheSpread) {
  Watch("spread");
  AddFile("/f", 1, 4);
  for (const sim::MachineIndex machine : {0, 1, 2}) StoreReplica(machine, 1, "abcd");
  EXPECT_THAT(Verdict(), HasSubstr("should have 3 copies over 3 racks and 3 PDUs"));
  StoreReplica(4, 1, "ab");
  EXPECT_THAT(Verdict(), HasSubstr("a stale or damaged one on machine 4"));
  StoreReplica(5, 1, "abcd");
  EXPECT_EQ(Verdict(), "");
}

TEST_F(Files, SharedChunkNeedsTheMostReplicasThatAnyOfItsFilesAsksFor) {
  Watch("spread");
  AddFile("/f", 1, 4);
  Emit(0, files::FileCopied{NextChange(), "/copy", "/f", 4});
  Emit(0, files::ReplicasSet{NextChange(), "/copy", 4});
  Emit(0, files::FileDeleted{NextChange(), "/copy"});
  for (const sim::MachineIndex machine : {0, 2, 4}) StoreReplica(machine, 1, "abcd");
  EXPECT_THAT(Verdict(), HasSubstr("should have 4 copies"));
  StoreReplica(5, 1, "abcd");
  EXPECT_EQ(Verdict(), "");
}

TEST_F(Files, OpenChunkThatLostADiskMustBeSealed) {
  Watch("spread");
  AddFile("/f", 1);
  for (const sim::MachineIndex machine : {2, 4}) StoreReplica(machine, 1, "abcd");
  EXPECT_EQ(Verdict(), "");
  Emit(0, files::DiskAdmitted{{9}});
  EXPECT_THAT(Verdict(), HasSubstr("has lost a disk and is still open"));
}

TEST_F(Files, SurplusReplicaIsGarbage) {
  Watch("garbage");
  AddFile("/f", 1, 4);
  for (const sim::MachineIndex machine : {0, 2, 4}) StoreReplica(machine, 1, "abcd");
  EXPECT_EQ(Verdict(), "");
  Emit(0, files::ReplicasSet{NextChange(), "/f", 2});
  EXPECT_THAT(Verdict(), HasSubstr("more replicas than the 2"));
}

TEST_F(Files, TrashIsGarbageOnlyPastItsTime) {
  Watch("garbage");
  AddFile("/f", 1, 4);
  StoreReplica(0, 1, "abcd");
  Emit(0, files::FileDeleted{NextChange(), "/f"});
  EXPECT_EQ(Verdict(), "");
  config_.settings.files.trash_period = 1s;
  EXPECT_THAT(Verdict(), HasSubstr("/f is in the trash past its time"));
}

TEST_F(Files, MissingSstableOrLogSegmentFails) {
  Watch("referenced-files");
  const client::LogId log{{9}};
  const client::Descriptor tablet{.table_name = "t", .sstables = {{"/sstables/1"}}, .redo = {{log, {3, 0}}}};
  EXPECT_THAT(Verdict({tablet}), HasSubstr("need the file /sstables/1"));
  AddFile("/sstables/1", 1);
  EXPECT_EQ(Verdict({tablet}), "");
  AddFile(client::SegmentName{log, 4}.Path(), 2);
  EXPECT_THAT(Verdict({tablet}), HasSubstr(client::SegmentName{log, 3}.Path()));
}

TEST_F(Files, SegmentAfterTheFenceFails) {
  Watch("fencing");
  const client::LogId log{{9}};
  AddFile(client::SegmentName{log, 0}.Path(), 1);
  Emit(0, client::LogFenced{log, 1});
  AddFile(client::SegmentName{{{10}}, 0}.Path(), 2);
  EXPECT_EQ(failure(), "");
  AddFile(client::SegmentName{log, 1}.Path(), 3);
  EXPECT_THAT(failure(), HasSubstr("was created after the master had fenced that log"));
}

TEST_F(Files, TabletThatReturnsToAnEarlierEpochFails) {
  Watch("fencing");
  Emit(0, client::DescriptorStored{{7}, 5, {4}});
  Emit(1, client::DescriptorStored{{7}, 3, {2}});  // Its reply was late.
  EXPECT_EQ(failure(), "");
  Emit(1, client::DescriptorStored{{7}, 6, {2}});
  EXPECT_THAT(failure(), HasSubstr("back from epoch 4 to epoch 2"));
}

TEST_F(Files, UnnamedSstableIsGarbage) {
  Watch("garbage");
  AddFile("/sstables/1", 1);
  EXPECT_EQ(Verdict({{.sstables = {{"/sstables/1"}}}}), "");
  EXPECT_THAT(Verdict(), HasSubstr("no tablet or snapshot names /sstables/1"));
}

TEST_F(Files, SnapshotsFilesAreGarbageOnlyOnceItIsGone) {
  Watch("garbage");
  AddFile("/snapshots/1", 1);
  AddFile("/sstables/1", 2);
  snapshot_files_["s"] = {"/snapshots/1", "/sstables/1"};
  EXPECT_EQ(Verdict(), "");
  snapshot_files_.clear();
  EXPECT_THAT(Verdict(), HasSubstr("names /snapshots/1"));
}

TEST_F(Files, SnapshotMustKeepItsFilesUntilItIsDeleted) {
  Watch("referenced-files");
  snapshot_files_["s"] = {"/sstables/3"};
  EXPECT_THAT(Verdict(), HasSubstr("snapshot \"s\" needs the file /sstables/3"));

  AddFile("/sstables/1", 1);
  AddFile("/sstables/2", 2);
  Emit(0, client::SnapshotTaken{{1}, "old", {"/sstables/1"}});
  Emit(0, client::SnapshotTaken{{2}, "new", {"/sstables/2"}});
  Emit(0, client::SnapshotDeleteStarted{{1}});
  Emit(0, files::FileRemoved{5, "/sstables/1"});
  EXPECT_EQ(failure(), "");
  Emit(0, files::FileRemoved{6, "/sstables/2"});
  EXPECT_THAT(failure(), HasSubstr("snapshot \"new\" needs it"));
}

TEST_F(Files, FreshGarbageLateInTheQuietHasTwoRoundsToGo) {
  Watch("garbage");
  EXPECT_EQ(Verdict(), "");
  simulator_.RunFor(scene_.SettlingLimit() / 2);
  AddFile("/sstables/1", 1);
  EXPECT_EQ(Verdict(), "");
  simulator_.RunFor(3 * config_.settings.master.collection_period);
  EXPECT_THAT(Verdict(), HasSubstr("names /sstables/1"));
}

TEST_F(Files, LongLogOrDeadServersLogIsGarbage) {
  Watch("garbage");
  GrantLease(1, 9);
  for (const uint64_t segment : {1, 2, 3}) {
    EXPECT_EQ(Verdict(), "");
    AddFile(client::SegmentName{{{9}}, segment}.Path(), segment);
  }
  EXPECT_THAT(Verdict(), HasSubstr("more than 2 segments"));
  Node(1).Kill();
  EXPECT_THAT(Verdict(), HasSubstr("its server is gone"));
}

TEST_F(Files, ReplicaOfNoFileIsGarbage) {
  Watch("garbage");
  StoreReplica(3, 8, "abc");
  EXPECT_THAT(Verdict(), HasSubstr("machine-3:chunkserver keeps a replica of chunk 8"));
}

TEST_F(Files, ChecksThatCannotReadTheDescriptorsFail) {
  for (const char* check : {"referenced-files", "garbage", "metadata-tiling", "recovery"}) {
    Watch(check);
    EXPECT_THAT(Verdict({}, absl::UnavailableError("no root")),
                AllOf(HasSubstr("cannot decide"), HasSubstr("no root")));
  }
}

}  // namespace
}  // namespace tabletop::checks
