// The disk as a process sees it. tests/real holds the contract that it shares with Linux.
#include <gmock/gmock.h>

#include "tests/support/simulation.h"

namespace tabletop::sim {
namespace {

class DiskTest : public ::testing::Test {
 protected:
  Disk& disk() { return process_.env().disk(); }
  std::unique_ptr<File> Create(const std::string& name) { return *Do(disk().Create(name)); }

  template <typename T>
  T Do(Task<T> task) {
    return test::Await(process_, std::move(task));
  }

  double SecondsFor(Task<absl::Status> task) {
    const Time start = simulator_.Now();
    EXPECT_OK(Do(std::move(task)));
    return Seconds(simulator_.Now() - start);
  }

  Simulator simulator_{
      1, {1, 1, 1}, {.disk_capacity = 2 * kMiB, .disk_bandwidth = kMiB, .jitter = 0, .clock_error = 0}};
  Machine& machine_ = simulator_.machine(0);
  Process& process_ = simulator_.AddProcess(0, "user", nullptr);
};

TEST_F(DiskTest, AWriteGoesToTheCacheAndItsSyncPaysForTheBytes) {
  const auto file = Create("a");
  EXPECT_DOUBLE_EQ(SecondsFor(file->Write(0, std::string(kMiB, 'x'))), 5e-6);
  EXPECT_NEAR(SecondsFor(file->Sync()), 1.00016, 1e-6);
  EXPECT_NEAR(SecondsFor(file->Sync()), 0.00016, 1e-6);
}

TEST_F(DiskTest, CallsQueueBehindEachOther) {
  const auto file = Create("a");
  ASSERT_OK(Do(file->Write(0, std::string(kMiB, 'x'))));
  absl::Status synced;
  process_.Spawn(Into(synced, file->Sync()));
  EXPECT_GT(SecondsFor(disk().SyncDirectory()), 1);
}

TEST_F(DiskTest, ThePageCacheOutlivesACrashAndEachProcessHasItsOwnFiles) {
  ASSERT_OK(Do(Create("a")->Write(0, "unsynced")));
  process_.Kill();
  simulator_.RunFor(1s);
  ASSERT_OK_AND_ASSIGN(const auto file, Do(disk().Open("a")));
  EXPECT_EQ(*Do(file->Read(0, 100)), "unsynced");
  EXPECT_EQ(process_.directory().Find("a")->durable_size(), 0);

  Process& neighbour = simulator_.AddProcess(0, "neighbour", nullptr);
  EXPECT_CODE(kNotFound, test::Await(neighbour, neighbour.env().disk().Open("a")));
}

TEST_F(DiskTest, FillsUpAndHasRoomAgainAfterARemoval) {
  ASSERT_OK(Do(Create("a")->Truncate(2 * kMiB)));
  EXPECT_EQ(Do(disk().Measure())->free, 0);
  const auto file = Create("b");
  EXPECT_CODE(kResourceExhausted, Do(file->Write(0, "x")));
  ASSERT_OK(Do(disk().Remove("a")));
  EXPECT_OK(Do(file->Write(0, "x")));
}

TEST_F(DiskTest, AStalledCallFinishesSoonAfterTheDiskRecovers) {
  machine_.drive().AddSlowdown(1e9);
  absl::Status synced = absl::UnknownError("pending");
  process_.Spawn(Into(synced, disk().SyncDirectory()));
  simulator_.RunFor(1min);
  EXPECT_CODE(kUnknown, synced);
  machine_.drive().RemoveSlowdown(1e9);
  simulator_.RunFor(300ms);
  EXPECT_OK(synced);
}

TEST_F(DiskTest, AFailedCallMayStillHaveItsEffect) {
  machine_.drive().filters().Add([](DiskCall& call) { call.failed = true; });
  for (int name = 0; name < 40; ++name) EXPECT_CODE(kInternal, Do(disk().Create(std::to_string(name))));
  EXPECT_GT(process_.directory().files().size(), 0);
  EXPECT_LT(process_.directory().files().size(), 40);
  EXPECT_CODE(kInternal, Do(disk().Open("missing")));
}

TEST_F(DiskTest, ADeadDiskFailsCallsInProgressAndComesBackEmpty) {
  const Process& diskless = simulator_.AddProcess(0, "diskless", nullptr);
  Create("a");
  absl::Status synced;
  process_.Spawn(Into(synced, disk().SyncDirectory()));
  simulator_.RunFor(1us);
  machine_.BreakDisk();
  simulator_.RunFor(1s);
  EXPECT_CODE(kInternal, synced);
  EXPECT_CODE(kInternal, Do(disk().List()));

  machine_.ReplaceDisk();
  simulator_.RunFor(1s);
  EXPECT_EQ(process_.starts(), 2);
  EXPECT_EQ(diskless.starts(), 1);
  EXPECT_TRUE(Do(disk().List())->empty());
}

}  // namespace
}  // namespace tabletop::sim
