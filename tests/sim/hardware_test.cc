// The parts of the hardware that are off by default, and the profiles that turn them on.
#include "sim/hardware.h"

#include <gmock/gmock.h>

#include "sim/profiles.h"
#include "tests/sim/programs.h"
#include "tests/support/simulation.h"

namespace tabletop::sim {
namespace {

using ::testing::ElementsAre;

// Two racks of two machines, on which nothing takes a millisecond unless `hardware` says so.
class TwoRacks {
 public:
  explicit TwoRacks(Hardware hardware) : simulator_(1, {1, 2, 2}, Steady(hardware)) {
    for (MachineIndex machine = 0; machine < 4; ++machine) simulator_.AddProcess(machine, "listener", Listen);
    simulator_.RunFor(1s);
  }

  Process& At(MachineIndex machine) { return *simulator_.FindProcess(NameOf(machine, "listener")); }
  Process& Outsider(std::string name) { return test::AddClient(simulator_, std::move(name)); }
  void Send(Process& from, MachineIndex to, ByteCount size = 0) {
    from.env().Send(At(to).address(), std::string(size, 'x'));
  }
  void Send(MachineIndex from, MachineIndex to, ByteCount size = 0) { Send(At(from), to, size); }
  void Offload(MachineIndex machine, ByteCount size) {
    At(machine).Spawn([](Env& env, ByteCount bytes) -> Task<> {
      co_await env.Offload(bytes, [] {});
      env.Emit(Said{});
    }(At(machine).env(), size));
    simulator_.RunFor(1us);
  }

  // In how many milliseconds each of the messages and jobs under way is done.
  std::vector<int64_t> Finish() {
    const test::EventLog<Said> said(simulator_);
    const Time start = simulator_.Now();
    simulator_.RunFor(1min);
    std::vector<int64_t> times;
    times.reserve(said.entries().size());
    for (const auto& entry : said.entries()) times.push_back((entry.time - start) / 1ms);
    return times;
  }

 private:
  static Hardware Steady(Hardware hardware) {
    hardware.jitter = hardware.clock_error = 0;
    return hardware;
  }

  Simulator simulator_;
};

TEST(Cores, MessagesQueueForThemAtEitherEnd) {
  TwoRacks racks({.cores = 2, .message_cpu_time = 10ms});
  for (const MachineIndex to : {1, 2, 3}) racks.Send(0, to);
  EXPECT_THAT(racks.Finish(), ElementsAre(10, 10, 20));
  for (const MachineIndex from : {1, 2, 3}) racks.Send(from, 0);
  EXPECT_THAT(racks.Finish(), ElementsAre(10, 10, 20));
}

TEST(Cores, BytesCostTimeEvenWithinAMachine) {
  TwoRacks racks({.cores = 1, .message_cpu_time = 10ms, .message_bandwidth = 100 * kKiB});
  racks.Send(0, 1, 50 * kKiB);
  racks.Send(2, 2, 50 * kKiB);
  EXPECT_THAT(racks.Finish(), ElementsAre(510, 1020));
}

TEST(Cores, OffloadedWorkHoldsUpOtherWorkAndMessages) {
  TwoRacks racks({.cores = 1, .message_cpu_time = 10ms, .offload_bandwidth = kMiB});
  racks.Offload(0, kMiB);
  racks.Offload(0, kMiB);
  racks.Send(1, 0);
  EXPECT_THAT(racks.Finish(), ElementsAre(1000, 2000, 2010));
}

TEST(Cores, WithoutANumberOfThemNothingQueues) {
  TwoRacks racks({.message_cpu_time = 10ms, .offload_bandwidth = kMiB});
  racks.Offload(0, kMiB);
  racks.Offload(0, kMiB);
  racks.Send(1, 0);
  EXPECT_THAT(racks.Finish(), ElementsAre(0, 1000, 1000));
}

TEST(Uplink, IsSharedByWhatCrossesItInOneDirection) {
  TwoRacks racks({.uplink_bandwidth = 100 * kKiB});
  racks.Send(0, 2, 100 * kKiB);
  racks.Send(1, 3, 100 * kKiB);
  racks.Send(2, 0, 100 * kKiB);
  racks.Send(0, 1, 100 * kKiB);
  EXPECT_THAT(racks.Finish(), ElementsAre(0, 1000, 1000, 2000));
}

TEST(Uplink, OutsideMachinesShareOne) {
  TwoRacks racks({.uplink_bandwidth = 100 * kKiB});
  racks.Send(racks.Outsider("a"), 0, 100 * kKiB);
  racks.Send(racks.Outsider("b"), 2, 100 * kKiB);
  EXPECT_THAT(racks.Finish(), ElementsAre(1000, 2000));
}

TEST(Caches, SpareTheirShareOfSeeks) {
  const auto seeks = [](Hardware hardware, DiskCall::Kind kind) {
    hardware.disk_seek_time = 1s;
    Drive drive(hardware, Random(1));
    Time done;
    for (int call = 0; call < 1000; ++call) done = std::max(done, drive.Enqueue(kind, 0, Time()));
    return done.time_since_epoch() / 1s;
  };
  EXPECT_EQ(seeks({.disk_write_cache = true}, DiskCall::Kind::kRead), 1000);
  EXPECT_EQ(seeks({.disk_write_cache = true}, DiskCall::Kind::kSync), 0);
  EXPECT_NEAR(seeks({.page_cache_hits = 0.75}, DiskCall::Kind::kRead), 250, 50);
  EXPECT_EQ(seeks({.page_cache_hits = 0.75}, DiskCall::Kind::kSync), 1000);
}

TEST(Profiles, KeepToTheLimitsOfEachKeyAndAllButPlainHaveCoresAndUplinks) {
  for (const std::string_view name : ProfileNames()) {
    Hardware hardware = ProfileNamed(name);
    for (const Setting& key : hardware.List()) EXPECT_OK(key.Parse(key.Format()));
    EXPECT_EQ(hardware.cores > 0, name != kPlainProfile) << name;
    EXPECT_EQ(hardware.uplink_bandwidth > 0, name != kPlainProfile) << name;
  }
}

}  // namespace
}  // namespace tabletop::sim
