#include "sim/process.h"

#include <gmock/gmock.h>

#include "tests/sim/programs.h"
#include "tests/support/simulation.h"

namespace tabletop::sim {
namespace {

class ProcessTest : public ::testing::Test {
 protected:
  Simulator simulator_{1, {1, 1, 2}};
  test::EventLog<Said> said_{simulator_};
};

TEST_F(ProcessTest, CrashFreesCoroutinesAndRunsNoMoreOfTheirLogic) {
  bool freed = false;
  Process& process = simulator_.AddProcess(
      0, "doomed",
      [&](Env& env) -> Task<> {
        const std::shared_ptr<void> last_words(nullptr, [&](void*) {
          freed = true;
          env.Emit(Said{"from a destructor"});
          env.Send(MakeAddress(2, 1), "from a destructor");
        });
        co_await env.Sleep(2s);
        env.Emit(Said{"survived"});
      },
      Restart::kNever);
  simulator_.AddProcess(1, "listener", Listen);
  simulator_.RunFor(1s);
  process.Kill();
  EXPECT_TRUE(freed);
  simulator_.RunFor(10s);
  EXPECT_TRUE(said_.entries().empty());
  EXPECT_FALSE(process.running());
}

TEST_F(ProcessTest, SupervisorRestartsItAfterADelayWithANewRandomStream) {
  Process& process = simulator_.AddProcess(0, "quitter", [](Env& env) -> Task<> {
    env.Emit(Said{std::to_string(env.random().Next())});
    co_await env.Exit("had enough");
    env.Emit(Said{"unreachable"});
  });
  ASSERT_TRUE(test::Eventually(simulator_, [&] { return said_.entries().size() == 2; }));
  EXPECT_EQ(process.starts(), 2);
  EXPECT_NE(said_.entries()[0].event.text, said_.entries()[1].event.text);
  EXPECT_GE(said_.entries()[1].time, Time(100ms));
  EXPECT_LE(said_.entries()[1].time, Time(140ms));
}

TEST_F(ProcessTest, StaysDownUntilEveryHoldIsReleased) {
  Process& process = simulator_.AddProcess(0, "listener", Listen);
  process.Hold();
  process.Hold();
  process.RequestStop();
  process.Release();
  simulator_.RunFor(1min);
  EXPECT_FALSE(process.running());
  process.Release();
  simulator_.RunFor(1ms);
  EXPECT_TRUE(process.running());
}

TEST_F(ProcessTest, BootsOnlyOnceEveryPowerCutHasEnded) {
  const Process& process = simulator_.AddProcess(0, "listener", Listen);
  Machine& machine = simulator_.machine(0);
  machine.PowerOff();
  machine.PowerOff();
  machine.PowerOn();
  simulator_.RunFor(1min);
  machine.PowerOn();
  simulator_.RunFor(999ms);
  EXPECT_FALSE(process.running());
  simulator_.RunFor(402ms);
  EXPECT_TRUE(process.running());
}

TEST_F(ProcessTest, PauseHoldsTimersAndMessagesWhileTheClockRunsOn) {
  Process& ticker = simulator_.AddProcess(0, "ticker", Tick);
  Process& listener = simulator_.AddProcess(1, "listener", Listen);
  simulator_.RunFor(1ms);
  const Time before = ticker.env().Now();
  ticker.Pause();
  listener.Pause();
  test::AddClient(simulator_).env().Send(listener.address(), "hello");
  simulator_.RunFor(1min);
  EXPECT_TRUE(said_.entries().empty());
  EXPECT_NEAR(Seconds(ticker.env().Now() - before), 60, 0.01);

  ticker.Resume();
  listener.Resume();
  simulator_.RunFor(1ms);
  ASSERT_EQ(said_.entries().size(), 2);
  EXPECT_EQ(said_.entries()[0].event.text, "tick");
  EXPECT_EQ(said_.entries()[1].event.text, "hello");
}

TEST_F(ProcessTest, APausedProcessKeepsABoundedNumberOfMessages) {
  Process& listener = simulator_.AddProcess(1, "listener", Listen);
  simulator_.RunFor(1ms);
  listener.Pause();
  Env& sender = test::AddClient(simulator_).env();
  for (int sent = 0; sent < 5000; ++sent) sender.Send(listener.address(), "hello");
  simulator_.RunFor(1s);
  listener.Resume();
  simulator_.RunFor(1s);
  EXPECT_EQ(listener.received(), 4096);
}

TEST_F(ProcessTest, OffloadedWorkTakesTimeInProportionToItsBytes) {
  Process& client = test::AddClient(simulator_);
  Time done;
  test::Await(client, client.env().Offload(300 * kMiB, [&] { done = simulator_.Now(); }));
  EXPECT_GE(done, Time(999ms));
  EXPECT_LE(done, Time(1401ms));
}

TEST_F(ProcessTest, EachMachineHasItsOwnClocks) {
  const Env& first = simulator_.AddProcess(0, "idle", nullptr).env();
  const Env& second = simulator_.AddProcess(1, "idle", nullptr).env();
  const Duration apart = first.Now() - second.Now();
  EXPECT_GT(abs(apart), 1s);
  EXPECT_LE(abs(first.WallNow() - second.WallNow()), 10ms);
  simulator_.RunFor(1000s);
  EXPECT_NE(first.Now() - second.Now(), apart);
  EXPECT_LE(abs(first.Now() - second.Now() - apart), 100ms);
}

TEST_F(ProcessTest, TimersFollowAClockThatStartsToDrift) {
  simulator_.AddProcess(0, "ticker", Tick);
  simulator_.RunFor(500ms);
  simulator_.machine(0).AddClockDrift(1);
  simulator_.RunFor(300ms);
  ASSERT_EQ(said_.entries().size(), 1);
  EXPECT_NEAR(Seconds(said_.entries()[0].time - Time{}), 0.75, 0.001);
}

TEST(Clock, NeverRetreatsAndFindsTheFirstInstantOfAReading) {
  Random random(1);
  Clock clock(Random(2), 1e-4);
  Time now;
  for (int change = 0; change < 1000; ++change) {
    const Time before = clock.Read(now);
    clock.AddDrift(random.Fraction() - 0.5 - clock.drift(), now);
    clock.StepWall(random.Between(-1h, 1h));
    ASSERT_EQ(clock.Read(now), before);
    const Time wanted = before + random.Between(1ns, 1h);
    now = clock.WhenItReads(wanted, now);
    ASSERT_GE(clock.Read(now), wanted);
    ASSERT_LT(clock.Read(now - 1ns), wanted);
  }
}

}  // namespace
}  // namespace tabletop::sim
