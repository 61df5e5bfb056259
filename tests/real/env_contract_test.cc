#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include <atomic>
#include <set>

#include "engine/runtime/scope.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Task<> NoteAt(Env& env, Time time, int note, std::vector<int>& notes) {
  co_await env.SleepUntil(time);
  EXPECT_GE(env.Now(), time);
  notes.push_back(note);
}

Task<std::string> ContentsOf(File& file) { co_return (co_await file.Read(0, kGiB)).value(); }

Task<std::unique_ptr<File>> CreateWith(Disk& disk, std::string name, std::string contents) {
  std::unique_ptr<File> file = (co_await disk.Create(std::move(name))).value();
  EXPECT_OK(co_await file->Write(0, std::move(contents)));
  co_return file;
}

TEST_P(Contract, TimersFireInOrderNeverEarlyAndNotOnceCancelled) {
  std::vector<int> notes;
  Run([&](Env& env) -> Task<> {
    const Time start = env.Now();
    Scope kept(env);
    Scope cancelled(env);
    kept.Spawn(NoteAt(env, start + 30ms, 3, notes));
    cancelled.Spawn(NoteAt(env, start + 5ms, -1, notes));
    kept.Spawn(NoteAt(env, start + 10ms, 1, notes));
    kept.Spawn(NoteAt(env, start + 10ms, 2, notes));
    cancelled.Cancel();
    co_await kept.Join();
  });
  EXPECT_THAT(notes, ElementsAre(1, 2, 3));
}

TEST_P(Contract, NearTimerIsNotHeldUpByAFarOneSetEarlier) {
  Run([&](Env& env) -> Task<> {
    std::vector<int> notes;
    Scope scope(env);
    scope.Spawn(NoteAt(env, env.Now() + 1min, 1, notes));
    EXPECT_OK(co_await env.disk().List());
    co_await env.Sleep(1ms);
    EXPECT_THAT(notes, IsEmpty());
  });
}

TEST_P(Contract, BothClocksAdvance) {
  Run([](Env& env) -> Task<> {
    const Time start = env.Now();
    const WallTime wall_start = env.WallNow();
    EXPECT_GT(wall_start.time_since_epoch(), 50 * 365 * 24h);
    co_await env.Sleep(20ms);
    EXPECT_GE(env.Now() - start, 20ms);
    EXPECT_GE(env.WallNow() - wall_start, 19ms);
  });
}

TEST_P(Contract, ProcessesDrawDifferentRandomNumbers) {
  uint64_t mine = 0;
  std::atomic<uint64_t> theirs = 0;
  const auto draw = [&](Env& env) -> Task<> {
    theirs = env.random().Next();
    co_await env.stop_requested().Raised();
  };
  Run(
      [&](Env& env) -> Task<> {
        mine = env.random().Next();
        while (theirs == 0) co_await env.Sleep(1ms);
      },
      draw);
  EXPECT_NE(mine, theirs);
}

TEST_P(Contract, MessagesOfEverySizeArriveWholeAndNameTheirSender) {
  Run(
      [&](Env& env) -> Task<> {
        std::multiset<std::string> sent = {"", std::string("\0\xff", 2), std::string(3 * kMiB + 1, 'x')};
        for (int i = 0; i < 1000; ++i) sent.insert(std::string(env.random().Below(300), static_cast<char>(i)));
        std::multiset<std::string> received;
        Signal arrived(env);
        env.SetReceiver([&](Address from, std::string message) {
          EXPECT_EQ(from, peer_);
          received.insert(std::move(message));
          arrived.NotifyAll();
        });
        for (const std::string& message : sent) env.Send(peer_, message);
        while (received.size() < sent.size()) CO_ASSERT_TRUE(co_await arrived.Next(30s));
        EXPECT_TRUE(received == sent);
      },
      Echo);
}

TEST_P(Contract, MessageToOneselfArrivesAfterSendReturns) {
  Run([](Env& env) -> Task<> {
    Flag arrived(env);
    env.SetReceiver([&](Address from, std::string message) {
      EXPECT_EQ(from, env.address());
      EXPECT_EQ(message, "note");
      arrived.Raise();
    });
    env.Send(Address{}, "to nobody");
    env.Send(env.address(), "note");
    EXPECT_FALSE(arrived.raised());
    EXPECT_TRUE(co_await arrived.Raised(env.Now() + 30s));
  });
}

TEST_P(Contract, ResolveFindsAPeerAndRefusesWhatIsNoName) {
  Run([&](Env& env) -> Task<> {
    CO_ASSERT_OK_AND_ASSIGN(const Address found, co_await env.Resolve(peer_name_));
    EXPECT_EQ(found, peer_);
    EXPECT_FALSE((co_await env.Resolve("")).ok());
  });
}

TEST_P(Contract, FileReadsBackWhatWasWrittenWithZerosInGaps) {
  Run([](Env& env) -> Task<> {
    const auto file = co_await CreateWith(env.disk(), "a", "hello");
    EXPECT_OK(co_await file->Write(1, "EL"));
    EXPECT_OK(co_await file->Write(2 * kSectorSize, "end"));
    EXPECT_OK(co_await file->Sync());
    const std::string expected = "hELlo" + std::string(2 * kSectorSize - 5, '\0') + "end";
    EXPECT_EQ(file->size(), expected.size());
    EXPECT_EQ(co_await ContentsOf(*file), expected);
    EXPECT_EQ((co_await file->Read(2, 2)).value(), "Ll");
    EXPECT_EQ((co_await file->Read(file->size() - 1, 10)).value(), "d");
    EXPECT_EQ((co_await file->Read(file->size() + 1, 10)).value(), "");
  });
}

TEST_P(Contract, TruncateCutsAndExtendsWithZeros) {
  Run([](Env& env) -> Task<> {
    const auto file = co_await CreateWith(env.disk(), "a", "hello");
    EXPECT_OK(co_await file->Truncate(2));
    EXPECT_EQ(file->size(), 2);
    EXPECT_OK(co_await file->Truncate(4));
    EXPECT_EQ(co_await ContentsOf(*file), std::string("he\0\0", 4));
  });
}

TEST_P(Contract, TwoOpeningsOfAFileSeeEachOthersWrites) {
  Run([](Env& env) -> Task<> {
    const auto first = co_await CreateWith(env.disk(), "a", "one");
    CO_ASSERT_OK_AND_ASSIGN(const auto second, co_await env.disk().Open("a"));
    EXPECT_OK(co_await second->Write(3, "two"));
    EXPECT_EQ(first->size(), 6);
    EXPECT_EQ(co_await ContentsOf(*first), "onetwo");
  });
}

TEST_P(Contract, CreateAndRenameReplaceAFileButNotUnderItsReaders) {
  Run([](Env& env) -> Task<> {
    Disk& disk = env.disk();
    const auto replaced = co_await CreateWith(disk, "a", "first");
    const auto moved = co_await CreateWith(disk, "a", "2nd");
    const auto displaced = co_await CreateWith(disk, "b", "third");
    EXPECT_OK(co_await disk.Rename("a", "b"));
    EXPECT_OK(co_await disk.SyncDirectory());
    EXPECT_THAT((co_await disk.List()).value(), ElementsAre("b"));
    CO_ASSERT_OK_AND_ASSIGN(const auto reopened, co_await disk.Open("b"));
    EXPECT_EQ(co_await ContentsOf(*reopened), "2nd");
    EXPECT_EQ(co_await ContentsOf(*replaced), "first");
    EXPECT_EQ(co_await ContentsOf(*displaced), "third");
  });
}

TEST_P(Contract, RemovedFileStaysUsableWhileItIsOpen) {
  Run([](Env& env) -> Task<> {
    const auto file = co_await CreateWith(env.disk(), "a", "x");
    EXPECT_OK(co_await env.disk().Remove("a"));
    EXPECT_THAT((co_await env.disk().List()).value(), IsEmpty());
    EXPECT_OK(co_await file->Write(1, "y"));
    EXPECT_OK(co_await file->Sync());
    EXPECT_EQ(co_await ContentsOf(*file), "xy");
  });
}

TEST_P(Contract, MissingFileIsNotFound) {
  Run([](Env& env) -> Task<> {
    EXPECT_CODE(kNotFound, co_await env.disk().Open("a"));
    EXPECT_CODE(kNotFound, co_await env.disk().Rename("a", "b"));
    EXPECT_CODE(kNotFound, co_await env.disk().Remove("a"));
  });
}

TEST_P(Contract, ListIsSortedAndMeasureCountsWhatIsStored) {
  Run([](Env& env) -> Task<> {
    for (const char* name : {"b", "c", "a.10", "a.9"}) co_await CreateWith(env.disk(), name, "x");
    EXPECT_THAT((co_await env.disk().List()).value(), ElementsAre("a.10", "a.9", "b", "c"));
    CO_ASSERT_OK_AND_ASSIGN(const Disk::Space space, co_await env.disk().Measure());
    EXPECT_GT(space.free, 0);
    EXPECT_LT(space.free, space.capacity);
  });
}

TEST_P(Contract, CancelledWriteNeverLandsOnTopOfALaterOne) {
  Run([](Env& env) -> Task<> {
    for (int round = 0; round < 20; ++round) {
      auto file = co_await CreateWith(env.disk(), "a", "");
      absl::Status unfinished;
      Scope scope(env);
      scope.Spawn(Into(unfinished, file->Write(0, std::string(kMiB, 'o'))));
      co_await env.Sleep(round * 20us);
      scope.Cancel();
      file.reset();

      CO_ASSERT_OK_AND_ASSIGN(file, co_await env.disk().Open("a"));
      EXPECT_OK(co_await file->Write(kMiB - 1, "n"));
      co_await env.Sleep(1ms);
      EXPECT_EQ((co_await file->Read(kMiB - 1, 1)).value(), "n");
    }
  });
}

TEST_P(Contract, OffloadedWorkIsDoneWhenItsTaskIs) {
  Run([](Env& env) -> Task<> {
    std::vector<int> squares(10);
    Scope scope(env);
    for (int i = 0; i < 10; ++i) scope.Spawn(env.Offload(kKiB, [&squares, i] { squares[i] = i * i; }));
    co_await scope.Join();
    EXPECT_THAT(squares, ElementsAre(0, 1, 4, 9, 16, 25, 36, 49, 64, 81));
  });
}

TEST_P(Contract, OffloadedWorkIsNotRunningOnceItsTaskIsDestroyed) {
  Run([](Env& env) -> Task<> {
    std::atomic<int> started = 0;
    std::atomic<int> finished = 0;
    const auto work = [&] {
      ++started;
      std::this_thread::sleep_for(10ms);
      ++finished;
    };
    Scope scope(env);
    for (int i = 1; i <= 100; ++i) scope.Spawn(env.Offload(i * kMiB, work));
    while (started == 0) co_await env.Sleep(1ms);
    scope.Cancel();
    const int done = finished;
    EXPECT_EQ(started, done);

    co_await env.Offload(kKiB, [] {});
    co_await env.Sleep(30ms);
    EXPECT_EQ(started, done);
    EXPECT_LT(done, 100);
  });
}

TEST_P(Contract, ExitUnwindsEveryCoroutineAndResumesNone) {
  std::vector<int> notes;
  const std::string reason = Run([&](Env& env) -> Task<> {
    const absl::Cleanup unwound = [&] { notes.push_back(0); };
    Scope scope(env);
    scope.Spawn(NoteAt(env, env.Now(), 1, notes));
    co_await env.Exit("the disk is on fire");
    notes.push_back(2);
  });
  EXPECT_EQ(reason, "the disk is on fire");
  EXPECT_THAT(notes, ElementsAre(0));
}

}  // namespace
}  // namespace tabletop::test
