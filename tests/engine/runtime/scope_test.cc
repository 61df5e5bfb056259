#include "engine/runtime/scope.h"

#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "engine/runtime/random.h"

namespace tabletop {
namespace {

class ManualLoop : public Loop {
 public:
  Time Now() const override { return now_; }
  void RunToEnd() {
    for (RunTurn(); NextDeadline() != kNever; RunTurn()) now_ = NextDeadline();
  }

 private:
  Time now_;
};

class Coroutines : public testing::Test {
 protected:
  Task<> Note(Duration after, int note) {
    co_await loop_.Sleep(after);
    notes_.push_back(note);
  }
  Task<absl::Status> Succeed(Duration after) {
    const absl::Cleanup unwound = [this] { notes_.push_back(-1); };
    co_await Note(after, 1);
    co_return absl::OkStatus();
  }
  Task<> Hold(Semaphore& semaphore, int note) {
    const auto permit = co_await semaphore.Acquire();
    co_await Note(1s, note);
  }

  ManualLoop loop_;
  std::vector<int> notes_;
  Scope scope_{loop_};
};

TEST_F(Coroutines, TimersFireInOrderWhileOthersAreCancelled) {
  Random random(1);
  Scope doomed(loop_);
  std::vector<int> expected;
  for (int i = 0; i < 1000; ++i) {
    const int second = static_cast<int>(random.Below(50));
    const bool kept = random.Chance(0.5);
    (kept ? scope_ : doomed).Spawn(Note(second * 1s, second * 1000 + i));
    if (kept) expected.push_back(second * 1000 + i);
  }
  doomed.Cancel();
  loop_.RunToEnd();
  std::ranges::sort(expected);
  EXPECT_EQ(notes_, expected);
}

TEST_F(Coroutines, TimeoutUnwindsATaskWithoutRunningMoreOfIt) {
  absl::Status status;
  scope_.Spawn(Into(status, WithTimeout(loop_, 1s, Succeed(2s))));
  loop_.RunToEnd();
  EXPECT_TRUE(absl::IsDeadlineExceeded(status));
  EXPECT_THAT(notes_, testing::ElementsAre(-1));
}

TEST_F(Coroutines, TaskThatFinishesInTimeLeavesNoTimerBehind) {
  absl::Status status = absl::UnknownError("");
  scope_.Spawn(Into(status, WithTimeout(loop_, 5s, Succeed(2s))));
  loop_.RunToEnd();
  EXPECT_TRUE(status.ok());
  EXPECT_EQ(loop_.Now(), Time(2s));
}

TEST_F(Coroutines, RaceCancelsTheLoser) {
  scope_.Spawn(Race(loop_, Note(2s, 2), Note(1s, 1)));
  loop_.RunToEnd();
  EXPECT_THAT(notes_, testing::ElementsAre(1));
  EXPECT_EQ(scope_.running(), 0);
}

TEST_F(Coroutines, HolderThatComesStraightBackGoesBehindAWaiter) {
  Semaphore semaphore(loop_, 1);
  const auto twice = [&]() -> Task<> {
    co_await Hold(semaphore, 1);
    co_await Hold(semaphore, 3);
  };
  scope_.Spawn(twice());
  scope_.Spawn(Hold(semaphore, 2));
  loop_.RunToEnd();
  EXPECT_THAT(notes_, testing::ElementsAre(1, 2, 3));
}

TEST_F(Coroutines, CancelledWaiterPassesItsPermitOn) {
  Semaphore semaphore(loop_, 1);
  Scope holder(loop_);
  Scope woken(loop_);
  holder.Spawn(Hold(semaphore, 1));
  woken.Spawn(Hold(semaphore, 2));
  scope_.Spawn(Hold(semaphore, 3));
  holder.Cancel();
  woken.Cancel();
  loop_.RunToEnd();
  EXPECT_THAT(notes_, testing::ElementsAre(3));
}

}  // namespace
}  // namespace tabletop
