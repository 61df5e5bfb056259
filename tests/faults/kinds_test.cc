// What each kind of fault looks like to the programs that meet it.
#include <bit>
#include <set>

#include "faults/events.h"
#include "tests/faults/testbed.h"

namespace tabletop::faults {
namespace {

class KindTest : public ::testing::Test, protected Testbed {
 protected:
  bool Reaches(sim::MachineIndex from, sim::MachineIndex to) { return !Send(from, to).empty(); }

  // Adds a sector to a file, and syncs it.
  absl::Status Append(sim::MachineIndex machine, const std::string& name) {
    return test::RunIn(At(machine), [&](Env& env) -> Task<absl::Status> {
      CO_ASSIGN_OR_RETURN(const auto file, co_await env.disk().Open(name));
      CO_RETURN_IF_ERROR(co_await file->Write(file->size(), std::string(kSectorSize, 'x')));
      co_return co_await file->Sync();
    });
  }
};

TEST_F(KindTest, PowerLossStopsMachinesAndEmptiesTheirCaches) {
  sim::StoredFile& file = Store(0, "log", "synced");
  file.Write(kSectorSize, "not synced");
  Inject("power-loss; target=rack:0; for=1m");
  EXPECT_FALSE(At(1).running());
  EXPECT_FALSE(file.has_unsynced_writes());
  EXPECT_EQ(file.Read(0, 6), "synced");
  RunFor(62s);
  EXPECT_EQ(At(1).starts(), 2);
  EXPECT_EQ(At(2).starts(), 1);
}

TEST_F(KindTest, CrashKillsTheNamedProcessSparesTheCacheAndRestartsAtOnce) {
  sim::StoredFile& file = Store(0, "log", "");
  file.Write(0, "not synced");
  Inject("crash; target=machine:0; process=chunkserver");
  EXPECT_FALSE(At(0).running());
  EXPECT_TRUE(file.has_unsynced_writes());
  RunFor(200ms);
  EXPECT_EQ(At(0).starts(), 2);
  EXPECT_EQ(At(0, "tablet-server").starts(), 1);
}

TEST_F(KindTest, PauseDelaysMessagesUntilItEnds) {
  Inject("pause; target=machine:0; for=5s");
  EXPECT_EQ(Send(1, 0).at(0).time, Time(5s));
  EXPECT_EQ(At(0).starts(), 1);
}

TEST_F(KindTest, DrainAsksFirstThenSwitchesOffThenReturns) {
  const sim::Process& stubborn = simulator.AddProcess(0, "stubborn", nullptr);
  Inject("drain; target=machine:0; warning=10s; for=20s");
  RunFor(9s);
  EXPECT_FALSE(At(0).running());
  EXPECT_TRUE(stubborn.running());
  RunFor(20s);
  EXPECT_FALSE(stubborn.running());
  RunFor(3s);
  EXPECT_TRUE(At(0).running() && stubborn.running());
}

TEST_F(KindTest, PartitionSparesTheTargetsOwnLinksAndOutsideClients) {
  Inject("partition; target=rack:0");
  EXPECT_FALSE(Reaches(0, 2) || Reaches(2, 0));
  EXPECT_TRUE(Reaches(0, 1) && Reaches(2, 4) && Reaches(kOutside, 0) && Reaches(0, kOutside));
}

TEST_F(KindTest, PartitionCanCutOneDirectionOrOnePeer) {
  Inject("partition; target=machine:0; direction=in");
  Inject("partition; target=machine:2; direction=out; peer=machine:3, clients");
  EXPECT_FALSE(Reaches(1, 0) || Reaches(2, 3) || Reaches(2, kOutside));
  EXPECT_TRUE(Reaches(0, 1) && Reaches(3, 2) && Reaches(2, 4));
}

TEST_F(KindTest, PacketLossDropsItsShareAndRepeatsSome) {
  Inject("packet-loss; target=machine:0; rate=0.3");
  const auto heard = Send(1, 0, 1000);
  std::set<std::string> distinct;
  for (const auto& entry : heard) distinct.insert(entry.event.text);
  EXPECT_NEAR(distinct.size(), 700, 50);
  EXPECT_GT(heard.size(), distinct.size());
  EXPECT_EQ(Send(1, 2, 100).size(), 100);
}

TEST_F(KindTest, LatencyDelaysAndReorders) {
  Inject("latency; target=machine:0; delay=2s");
  const auto heard = Send(0, 1, 50);
  ASSERT_EQ(heard.size(), 50);
  EXPECT_GT(heard.front().time, Time(1s));
  EXPECT_LT(heard.back().time, Time(3001ms));
  EXPECT_FALSE(std::ranges::is_sorted(heard, {}, [](const auto& entry) { return entry.event.text; }));
}

TEST_F(KindTest, DnsOutageBreaksNamesButNotAddresses) {
  Inject("dns-outage; target=machine:0");
  EXPECT_CODE(kUnavailable, test::Await(At(0), At(0).env().Resolve(At(1).full_name())));
  EXPECT_OK(test::Await(At(1), At(1).env().Resolve(At(0).full_name())));
  EXPECT_TRUE(Reaches(0, 1));
}

TEST_F(KindTest, BadMemoryFlipsOneBitOfWhatTheMachineSends) {
  Inject("bad-memory; target=machine:0; rate=1");
  const std::string text = Send(0, 1).at(0).event.text;
  EXPECT_EQ(std::popcount(LoadFixed<uint32_t>(text) ^ LoadFixed<uint32_t>("1000")), 1);
  EXPECT_EQ(Send(1, 0).at(0).event.text, "1000");
}

TEST_F(KindTest, FlakyDiskFailsItsShareOfCallsAndDropsPages) {
  const sim::StoredFile& file = Store(0, "log", "");
  Inject("flaky-disk; target=machine:0; rate=0.2");
  int succeeded = 0;
  for (int round = 0; round < 200; ++round) succeeded += Append(0, "log").ok() ? 1 : 0;
  EXPECT_NEAR(succeeded, 200 * 0.8 * 0.8 * 0.8, 25);
  EXPECT_FALSE(file.DroppedSectors().empty());
  EXPECT_FALSE(file.damaged());
}

TEST_F(KindTest, SlowDiskMultipliesTheTimeOfASync) {
  Store(0, "log", "");
  Inject("slow-disk; target=machine:0; factor=10000");
  ASSERT_OK(Append(0, "log"));
  EXPECT_GT(simulator.Now(), Time(1600ms));
  EXPECT_LT(simulator.Now(), Time(2300ms));
}

TEST_F(KindTest, DiskFullRefusesGrowthButAllowsRemoval) {
  Store(0, "log", "");
  Inject("disk-full; target=machine:0");
  Disk& disk = At(0).env().disk();
  EXPECT_CODE(kResourceExhausted, Append(0, "log"));
  EXPECT_CODE(kResourceExhausted, test::Await(At(0), disk.Create("another")));
  EXPECT_EQ(test::Await(At(0), disk.Measure())->free, 0);
  EXPECT_OK(test::Await(At(0), disk.Remove("log")));
}

TEST_F(KindTest, DiskLossFailsEveryCallAndBringsBackAnEmptyDisk) {
  Store(0, "log", "synced");
  Inject("disk-loss; target=machine:0; for=5s");
  EXPECT_CODE(kInternal, Append(0, "log"));
  RunFor(6s);
  EXPECT_CODE(kNotFound, Append(0, "log"));
}

TEST_F(KindTest, CorruptionDamagesItsShareOfWritesInEveryMannerAndReportsNoError) {
  const test::EventLog<FileDamaged> damages(simulator);
  const sim::StoredFile& file = Store(0, "log", "");
  Inject("corruption; target=machine:0; rate=0.25");
  for (int round = 0; round < 200; ++round) ASSERT_OK(Append(0, "log"));
  std::set<std::string> manners;
  for (const auto& entry : damages.entries()) manners.insert(entry.event.manner);
  EXPECT_THAT(manners, ::testing::ElementsAre("lost write", "misdirected write", "rot"));
  EXPECT_NEAR(damages.entries().size(), 50, 20);
  EXPECT_NE(file.ReadDurable(), std::string(200 * kSectorSize, 'x'));
}

TEST_F(KindTest, CorruptionAtATinyRateRotsStoredDataOnJustOneMachine) {
  std::vector<const sim::StoredFile*> files;
  files.reserve(8);
  for (sim::MachineIndex machine = 0; machine < 8; ++machine) files.push_back(&Store(machine, "log", "synced"));
  Inject("corruption; target=all; rate=1e-9");
  EXPECT_EQ(std::ranges::count_if(files, [](const sim::StoredFile* file) { return file->Read() != "synced"; }), 1);
}

TEST_F(KindTest, MisconfigurationRestartsAMachineOnTheWayInAndOnTheWayOut) {
  std::vector<bool> wrong_at_start;
  simulator.AddProcess(0, "careful", [&](Env& env) -> Task<> {
    wrong_at_start.push_back(injector.misconfigured(0));
    co_await env.Sleep(kForever);
  });
  Inject("misconfiguration; target=machine:0; at=1s; for=5s");
  Inject("misconfiguration; target=rack:0; at=2s; for=2s");
  RunFor(1min);
  EXPECT_THAT(wrong_at_start, ::testing::ElementsAre(false, true, false));
}

TEST_F(KindTest, WrongSettingsLeaveTheClusterIdAlone) {
  Inject("misconfiguration; target=machine:0; wrong=settings; at=1s; for=5s");
  RunFor(2s);
  EXPECT_TRUE(injector.mistuned(0));
  EXPECT_FALSE(injector.misconfigured(0) || injector.mistuned(1));
  RunFor(5s);
  EXPECT_FALSE(injector.mistuned(0));
}

TEST_F(KindTest, ClockDriftLeavesTheClockOffByWhatItGained) {
  const Time before = At(0).env().Now();
  Inject("clock-drift; target=machine:0; rate=-0.005; for=1000s");
  RunFor(2000s);
  EXPECT_NEAR(Seconds(At(0).env().Now() - before), 1995, 0.06);
}

TEST_F(KindTest, ClockJumpStepsOnlyTheWallClockAndStepsBack) {
  const Env& env = At(0).env();
  const auto offset = [&] { return env.WallNow().time_since_epoch() - env.Now().time_since_epoch(); };
  const Duration before = offset();
  Inject("clock-jump; target=machine:0; by=-1h; for=5s");
  EXPECT_EQ(offset(), before - 1h);
  RunFor(5s);
  EXPECT_EQ(offset(), before);
}

}  // namespace
}  // namespace tabletop::faults
