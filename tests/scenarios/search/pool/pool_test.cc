#include "scenarios/search/pool/pool.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <stdexcept>
#include <thread>

#include "engine/runtime/check.h"

namespace tabletop::search {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using How = Ending::How;

// Takes endings until one has the text "last".
std::vector<Ending> RunAll(Pool& pool, const std::vector<Work>& works,
                           Clock::time_point deadline = Clock::time_point::max()) {
  std::vector<Ending> endings;
  const auto take = [&](Ending ending) { return endings.emplace_back(std::move(ending)).text != "last"; };
  size_t given = 0;
  const auto next = [&]() -> std::optional<Pool::Job> {
    if (given == works.size()) return std::nullopt;
    return Pool::Job{works[given++], take};
  };
  EXPECT_TRUE(pool.Run(next, deadline).ok());
  return endings;
}

Work Say(std::string text, Duration after = 0s) {
  return [=] {
    std::this_thread::sleep_for(after);
    return text;
  };
}

void Burn(Duration cpu) {
  const std::clock_t end = std::clock() + Seconds(cpu) * CLOCKS_PER_SEC;
  while (std::clock() < end) continue;
}

auto Ended(How how, const std::string& text) {
  return AllOf(Field(&Ending::how, how), Field(&Ending::text, HasSubstr(text)));
}
auto Said(const std::string& text) { return Ended(How::kReturned, text); }

bool HasChildren() { return waitpid(-1, nullptr, WNOHANG) != -1; }

TEST(PoolTest, TakesEndingsInTheOrderOfTheJobs) {
  for (const size_t jobs : {1, 3}) {
    Pool pool({.jobs = jobs});
    EXPECT_THAT(RunAll(pool, {Say("a", 60ms), Say("b", 30ms), Say("c"), Say("d")}),
                ElementsAre(Said("a"), Said("b"), Said("c"), Said("d")));
  }
}

TEST(PoolTest, ReturnsMoreThanAPipeWouldHold) {
  Pool pool({});
  EXPECT_EQ(RunAll(pool, {Say(std::string(kMiB, 'x'))}).at(0).text.size(), kMiB);
}

TEST(PoolTest, AJobsDeathIsItsOwn) {
  Pool pool({.jobs = 2});
  const Work asserts = []() -> std::string { CheckFailed("the sky is up", "sky.cc", 7); };
  const Work throws = []() -> std::string { throw std::runtime_error("out of cheese"); };
  const Work exits = []() -> std::string { _exit(0); };
  EXPECT_THAT(RunAll(pool, {asserts, throws, exits, Say("fine")}),
              ElementsAre(Ended(How::kCrashed, "the sky is up"), Ended(How::kCrashed, "out of cheese"),
                          Ended(How::kCrashed, "status 0"), Said("fine")));
}

TEST(PoolTest, StopsAnEndlessLoopButNotSlowOrStarvedWork) {
  Pool pool({.jobs = 3, .stall_limit = 100ms});
  const Work endless = [] {
    Burn(1h);
    return "";
  };
  const Work slow = [] {
    for (int step = 0; step < 25; ++step) {
      Burn(10ms);
      ShowProgress();
    }
    return "slow";
  };
  const std::vector<Ending> endings = RunAll(pool, {endless, slow, Say("starved", 300ms)});
  ASSERT_THAT(endings, ElementsAre(Ended(How::kStalled, "100ms"), Said("slow"), Said("starved")));
  EXPECT_GE(endings[1].cpu, 200ms);
  EXPECT_LT(endings[2].cpu, 200ms);
}

TEST(PoolTest, AbandonsLaterJobsWhenTheCallerHasEnough) {
  Pool pool({.jobs = 3});
  EXPECT_THAT(RunAll(pool, {Say("last", 30ms), Say("ended early"), Say("never", 1h)}), ElementsAre(Said("last")));
  EXPECT_FALSE(HasChildren());
}

TEST(PoolTest, KeepsWhatHasEndedAtTheDeadline) {
  Pool pool({.jobs = 2});
  EXPECT_THAT(RunAll(pool, {Say("never", 1h), Say("b")}, Clock::now() + 1s), ElementsAre(Said("b")));
  EXPECT_FALSE(HasChildren());
}

TEST(PoolTest, AnInterruptionStopsThePoolAndIsNobodysCrash) {
  Pool pool({.jobs = 1});
  const Work interrupts = [] {
    raise(SIGINT);
    kill(getppid(), SIGINT);
    return Say("never", 1h)();
  };
  EXPECT_THAT(RunAll(pool, {Say("a"), interrupts, Say("c")}), ElementsAre(Said("a")));
  EXPECT_TRUE(pool.interrupted());
  EXPECT_FALSE(HasChildren());
}

TEST(PoolTest, NoWorkerOutlivesAKilledParent) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const Work parent = [] {
    Pool inner({});
    RunAll(inner, {[] {
             kill(getppid(), SIGKILL);
             return Say("orphan", 30s)();
           }});
    return "";
  };
  Pool pool({});
  EXPECT_THAT(RunAll(pool, {parent}), ElementsAre(Ended(How::kCrashed, "signal 9")));

  close(ends[1]);  // Only the worker could still hold this end open.
  pollfd hung_up = {.fd = ends[0]};
  EXPECT_EQ(poll(&hung_up, 1, 10'000), 1);
  close(ends[0]);
}

}  // namespace
}  // namespace tabletop::search
