#include "faults/ledger.h"

#include "engine/paxos/events.h"
#include "faults/events.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "tests/faults/testbed.h"

namespace tabletop::faults {
namespace {

constexpr files::ChunkId kChunk{7};
constexpr std::string_view kChunkBytes = "what the chunk holds";

class LedgerTest : public ::testing::Test, protected Testbed {
 protected:
  LedgerTest() {
    for (sim::MachineIndex machine = 0; machine < 8; ++machine) Tell(machine, files::DiskAdmitted{{machine + 1}});
  }

  // On machines 0 to 4.
  void FoundGroup() {
    for (uint32_t seat = 0; seat < 5; ++seat) StoreVoter(seat);
  }
  void StoreVoter(uint32_t seat) {
    Store(seat, "lock.log", "promises");
    Tell(seat, paxos::VoterStored{.group = "lock", .seat = seat, .seats = 5, .member = {seat + 1}});
  }

  sim::StoredFile& StoreReplica(sim::MachineIndex machine, std::string_view bytes = kChunkBytes) {
    files::RecordIndex index{.version = files::kFirstVersion};
    return Store(machine, files::ReplicaName(kChunk), files::EncodeRecords(kChunk, bytes, 0, index));
  }
  // On machines 0 to 2.
  void OpenChunk() {
    files::ChunkOpened opened{.change = 1, .chunk = kChunk, .path = "/log"};
    for (sim::MachineIndex machine = 0; machine < 3; ++machine) {
      opened.replicas.push_back({.address = At(machine).address(), .disk = {machine + 1}});
      StoreReplica(machine);
    }
    Tell(7, opened);
  }
  void SealChunk() {
    OpenChunk();
    Tell(7, files::ChunkSealed{2, kChunk, {files::kFirstVersion, kChunkBytes.size()}});
  }

  // Each of these gives whether the budget still holds.
  bool Suffer(const std::string& fault) {
    Inject(fault);
    RunFor(2s);
    return !injector.beyond_budget();
  }
  bool LoseDisk(sim::MachineIndex machine) {
    return Suffer("disk-loss; for=1s; target=machine:" + std::to_string(machine));
  }
  bool Corrupt(sim::MachineIndex machine) {
    return Suffer("corruption; rate=1; for=1s; target=machine:" + std::to_string(machine));
  }

  bool IsSkipped(const std::string& fault) {
    const uint64_t before = injector.skipped();
    EXPECT_TRUE(Suffer(fault + "; for=1s; keep_budget=true"));
    return injector.skipped() > before;
  }
};

TEST_F(LedgerTest, NoNumberOfFaultsThatSpareStorageCounts) {
  FoundGroup();
  OpenChunk();
  for (const char* kind : {"power-loss", "crash", "pause", "flaky-disk", "disk-full", "clock-jump"}) {
    EXPECT_TRUE(Suffer(std::string(kind) + "; target=all; for=1s"));
  }
}

TEST_F(LedgerTest, APaxosGroupMustKeepAMajorityAndTheFirstExcessIsToldOnce) {
  const test::EventLog<BudgetExceeded> told(simulator);
  FoundGroup();
  EXPECT_TRUE(LoseDisk(0) && Corrupt(1) && LoseDisk(1) && LoseDisk(5));
  EXPECT_FALSE(Corrupt(2));
  EXPECT_FALSE(LoseDisk(3));
  EXPECT_EQ(injector.budget_excess(), R"(only 2 of the 5 replicas of Paxos group "lock" keep their state)");
  EXPECT_EQ(told.entries().size(), 1);
}

TEST_F(LedgerTest, AReplacedVoterCountsAgain) {
  FoundGroup();
  for (const sim::MachineIndex machine : {0, 1}) {
    EXPECT_TRUE(LoseDisk(machine));
    Tell(7, files::ChunkserverDead{At(machine).address()});
  }
  EXPECT_TRUE(IsSkipped("disk-loss; target=machine:2"));
  EXPECT_NE(At(2).directory().Find("lock.log"), nullptr);
  StoreVoter(0);
  EXPECT_FALSE(IsSkipped("disk-loss; target=machine:2"));
}

TEST_F(LedgerTest, AVoteThatIsBeingMovedIsLostWithItsHeir) {
  FoundGroup();
  Store(5, "lock.log", "entries");
  Tell(5, paxos::ReplicaRecovered{.group = "lock", .seat = 5, .member = {6}});
  Tell(2, paxos::VoteShared{"lock", {5}, {6}});
  EXPECT_TRUE(LoseDisk(0) && LoseDisk(1));
  EXPECT_FALSE(LoseDisk(5));
}

TEST_F(LedgerTest, ARetiredVoterDoesNotCount) {
  FoundGroup();
  Tell(0, paxos::VoterRetired{.group = "lock", .slot = 1, .member = {5}});
  StoreVoter(4);
  EXPECT_TRUE(LoseDisk(0));
  EXPECT_FALSE(LoseDisk(1));
}

TEST_F(LedgerTest, KeepingTheBudgetLosesNoDiskOnceAFileTrustsOneReplica) {
  Tell(7, files::FileCreated{.change = 1, .path = "/thin", .replicas = 1});
  Suffer("disk-loss; for=1s; keep_budget=true; target=machine:0");
  EXPECT_EQ(injector.skipped(), 1);
}

TEST_F(LedgerTest, AVoterThatVouchesForDamagedFilesDoesNotCount) {
  FoundGroup();
  EXPECT_TRUE(LoseDisk(0) && Corrupt(1));
  Tell(1, paxos::VoterStored{.group = "lock", .seat = 1, .seats = 5});
  EXPECT_FALSE(LoseDisk(2));
}

TEST_F(LedgerTest, AnOpenChunkMustKeepTwoReplicasEvenIfTheDamageIsCutOff) {
  OpenChunk();
  EXPECT_TRUE(Corrupt(0));
  StoreReplica(0, "what");
  EXPECT_FALSE(LoseDisk(1));
  EXPECT_EQ(injector.budget_excess(), R"(the open chunk 7 of "/log" keeps 1 of its replicas, and needs 2)");
}

TEST_F(LedgerTest, ASealedChunkMustKeepOneReplica) {
  SealChunk();
  EXPECT_TRUE(LoseDisk(0) && Corrupt(1));
  EXPECT_FALSE(LoseDisk(2));
  EXPECT_EQ(injector.budget_excess(), R"(chunk 7 of "/log" has no intact replica left)");
}

TEST_F(LedgerTest, ARepairedCopyCountsByWhatItsDiskHolds) {
  SealChunk();
  StoreReplica(5);
  EXPECT_TRUE(LoseDisk(0) && LoseDisk(1) && LoseDisk(2));
}

TEST_F(LedgerTest, ShortUnsyncedAndTrimmedReplicasDoNotCount) {
  SealChunk();
  StoreReplica(3, "what");
  const std::string whole = StoreReplica(4).Read();
  Tell(7, files::ReplicaTrimmed{kChunk, At(4).address()});
  Store(5, files::ReplicaName(kChunk), "").Write(0, whole);
  EXPECT_FALSE(Suffer("disk-loss; target=rack:0, machine:2"));
}

TEST_F(LedgerTest, ARemovedFileNeedsNoReplica) {
  SealChunk();
  Tell(7, files::FileRemoved{3, "/log"});
  EXPECT_TRUE(Suffer("disk-loss; target=all"));
}

TEST_F(LedgerTest, KeepingTheBudgetSparesTheLastReplicaFromRot) {
  SealChunk();
  EXPECT_TRUE(IsSkipped("corruption; target=all; rate=1"));
  int damaged = 0;
  for (sim::MachineIndex machine = 0; machine < 3; ++machine) {
    damaged += At(machine).directory().Find(files::ReplicaName(kChunk))->damaged() ? 1 : 0;
  }
  EXPECT_EQ(damaged, 2);
}

TEST_F(LedgerTest, KeepingTheBudgetWaitsForTheMasterToNoticeALostDisk) {
  EXPECT_FALSE(IsSkipped("disk-loss; target=machine:0"));
  EXPECT_TRUE(IsSkipped("disk-loss; target=machine:1"));
  Tell(7, files::ChunkserverDead{At(0).address()});
  EXPECT_FALSE(IsSkipped("disk-loss; target=machine:1"));
}

TEST_F(LedgerTest, KeepingTheBudgetLosesTwoDisksAtOnceOnlyIfTheMasterHasGivenThemUp) {
  SealChunk();
  const std::string both = "disk-loss; for=1s; keep_budget=true; target=machine:0,machine:1";
  Suffer("power-loss; target=machine:0,machine:1");
  Suffer(both);
  EXPECT_EQ(injector.skipped(), 1);
  for (const sim::MachineIndex machine : {0, 1}) Tell(7, files::ChunkserverDead{At(machine).address()});
  EXPECT_TRUE(Suffer(both));
  EXPECT_EQ(injector.skipped(), 1);
}

TEST_F(LedgerTest, ASpoiltCopyInProgressIsNoLossOfTheReplicasBesideIt) {
  SealChunk();
  EXPECT_TRUE(LoseDisk(0) && LoseDisk(1));
  Store(2, "scratch-1", "part of another chunk");
  EXPECT_TRUE(IsSkipped("corruption; target=machine:2; rate=1"));
  Random random(1);
  At(2).directory().Find("scratch-1")->Rot(0, random);
  StoreReplica(3);
  EXPECT_TRUE(LoseDisk(3));
  EXPECT_FALSE(LoseDisk(2));
}

TEST_F(LedgerTest, ACopyMayBeSpoiltUnlessItCouldCompleteASetOfBadReplicas) {
  SealChunk();
  Store(5, "scratch-1", "a copy");
  Store(6, "scratch-1", "another");
  EXPECT_TRUE(Corrupt(0));
  EXPECT_FALSE(IsSkipped("corruption; target=machine:5; rate=1"));
  EXPECT_TRUE(IsSkipped("corruption; target=machine:6; rate=1"));
}

TEST_F(LedgerTest, DriftsAddUpToAtMostOnePercent) {
  EXPECT_TRUE(Suffer("clock-drift; target=machine:1; rate=-0.01"));
  EXPECT_TRUE(Suffer("clock-drift; target=machine:0; rate=0.006"));
  EXPECT_TRUE(IsSkipped("clock-drift; target=machine:0; rate=0.006"));
  EXPECT_FALSE(Suffer("clock-drift; target=machine:0; rate=0.006"));
  EXPECT_EQ(injector.budget_excess(), "the clock of machine-0 is off by 1.2%");
}

}  // namespace
}  // namespace tabletop::faults
