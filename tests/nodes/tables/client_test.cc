#include <fmt/core.h>
#include <gmock/gmock.h>

#include "nodes/client/events.h"
#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {
namespace {

using testing::_;
using testing::AllOf;
using testing::AnyOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::SizeIs;

roles::Settings TinyTablets() {
  roles::Settings settings;
  settings.tablet.memtable_size = 1 * kKiB;
  settings.tablet.tablet_split_size = 2 * kKiB;
  settings.client.scan_batch_rows = 7;
  return settings;
}

std::vector<std::string> Fill(Cluster& cluster, int rows) {
  std::vector<std::string> keys;
  for (int row = 0; row < rows; ++row) {
    keys.push_back(fmt::format("row{:04}", row));
    EXPECT_OK(cluster.Put(keys.back(), std::string(100, 'x')));
  }
  return keys;
}

TEST(Tables, NameIsTakenOnce) {
  Cluster cluster;
  EXPECT_OK(cluster.Create());
  EXPECT_CODE(kAlreadyExists, cluster.Create());
}

TEST(Tables, BadRequestsAreRefusedAtOnceAndChangeNothing) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("a", "text"));
  const Time start = cluster.simulator().Now();
  const SetCell good{Cluster::kFamily, "", kServerTime, "changed"};

  EXPECT_CODE(kInvalidArgument, cluster.Create("../root"));
  EXPECT_CODE(kInvalidArgument, cluster.Create("u", {""}));
  EXPECT_CODE(kNotFound, cluster.Mutate({.row = "a", .mutations = {good}}, "u"));
  EXPECT_CODE(kNotFound, cluster.Mutate({.row = "a", .mutations = {good, DeleteFamily{"g"}}}));
  EXPECT_CODE(kFailedPrecondition, cluster.Mutate({.row = "a", .mutations = {good, Increment{Cluster::kFamily}}}));
  EXPECT_CODE(kPermissionDenied, cluster.Mutate({.row = "a", .mutations = {DeleteRow{}}}, client::kMetadataName));
  EXPECT_CODE(kInvalidArgument, cluster.Put("", "v"));
  EXPECT_CODE(kInvalidArgument, cluster.Put(std::string(kMaxRowKeySize + 1, 'k'), "v"));

  EXPECT_LT(cluster.simulator().Now() - start, 1s);
  EXPECT_EQ(cluster.Get("a"), "text");
}

TEST(Tables, SplitKeysMayBeBinaryLongUnsortedAndRepeated) {
  Cluster cluster;
  const std::vector<std::string> keys = {std::string(1, '\0'), ":", ";", std::string(kMaxRowKeySize, '\xff')};
  ASSERT_OK(cluster.Create(Cluster::kTable, {keys[3], keys[1], keys[0], keys[2], keys[1]}));
  for (const std::string& key : keys) EXPECT_OK(cluster.Put(key, "v"));
  EXPECT_EQ(cluster.Keys(), keys);
}

TEST(Tables, ScanCrossesTabletsWhileMetadataItselfSplits) {
  Cluster cluster(TinyTablets());
  const EventLog<client::TabletSplit> splits(cluster.simulator());
  ASSERT_OK(cluster.Create());
  const std::vector<std::string> keys = Fill(cluster, 300);

  EXPECT_TRUE(std::ranges::any_of(splits.entries(),
                                  [](const auto& split) { return split.event.table == client::kMetadataTable; }));
  EXPECT_EQ(cluster.Keys(), keys);
  EXPECT_THAT(cluster.Keys({"row0100", "row0102"}), ElementsAre("row0100", "row0101"));
  EXPECT_EQ(cluster.Keys({"row0250", ""}, 30), std::vector(keys.begin() + 250, keys.begin() + 280));
}

TEST(Tables, ReadsWritesAndSplitsGoOnWithoutAMaster) {
  Cluster cluster(TinyTablets());
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("row0000", "v"));
  for (sim::Process* master : cluster.ProcessesOf(roles::Role::kMaster)) master->Hold(), master->Kill();

  const EventLog<client::TabletSplit> splits(cluster.simulator());
  const std::vector<std::string> keys = Fill(cluster, 100);
  EXPECT_EQ(cluster.Keys(), keys);
  EXPECT_FALSE(splits.entries().empty());
}

TEST(Tables, WarmReadIsOneRoundTrip) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("a", "v"));
  const uint64_t before = cluster.process().received();
  EXPECT_EQ(cluster.Get("a"), "v");
  EXPECT_EQ(cluster.process().received() - before, 1);
}

TEST(Tables, StoppingServerHandsOnItsTabletsWithNothingToReplay) {
  Cluster cluster;
  const EventLog<client::TabletServing> served(cluster.simulator());
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("a", "v"));

  const Time start = cluster.simulator().Now();
  cluster.simulator().FindProcess(served.entries().back().process->address())->RequestStop();
  const size_t loads = served.entries().size();
  ASSERT_TRUE(Eventually(cluster.simulator(), [&] { return served.entries().size() > loads; }));
  EXPECT_EQ(cluster.Get("a"), "v");
  EXPECT_FALSE(served.entries().back().event.recovered);
  EXPECT_LT(cluster.simulator().Now() - start, 500ms);
}

// Leaves one tablet server, which then has every tablet of every level.
sim::Process& KeepOneServer(Cluster& cluster) {
  const std::vector<sim::Process*> servers = cluster.ProcessesOf(roles::Role::kTabletServer);
  for (size_t other = 1; other < servers.size(); ++other) servers[other]->Hold(), servers[other]->Kill();
  return *servers.front();
}

TEST(Tables, LastServerStopsCleanly) {
  Cluster cluster;
  sim::Process& server = KeepOneServer(cluster);
  ASSERT_OK(cluster.Create(Cluster::kTable, {"row0005"}));
  Fill(cluster, 10);
  server.RequestStop();
  EXPECT_TRUE(Eventually(cluster.simulator(), [&] { return !server.running(); }, 11s));
}

TEST(Tables, FreeingLogsDoesNotKeepAnIdleServerBusy) {
  roles::Settings settings = TinyTablets();
  settings.tablet.log_segment_size = 256;
  Cluster cluster(settings);
  KeepOneServer(cluster);
  ASSERT_OK(cluster.Create());
  Fill(cluster, 200);
  cluster.simulator().RunFor(2s);

  const EventLog<client::LogRolled> rolls(cluster.simulator());
  cluster.simulator().RunFor(1s);
  EXPECT_EQ(rolls.entries().size(), 0);
}

TEST(Tables, TabletsSpreadEvenlyOverServersThatJoin) {
  Cluster cluster;
  KeepOneServer(cluster);
  std::vector<std::string> splits;
  for (int split = 1; split < 60; ++split) splits.push_back(std::to_string(split));
  ASSERT_OK(cluster.Create(Cluster::kTable, splits));
  cluster.simulator().RunFor(1s);

  const EventLog<client::TabletServing> served(cluster.simulator());
  for (sim::Process* server : cluster.ProcessesOf(roles::Role::kTabletServer)) {
    if (!server->running()) server->Release();
  }
  cluster.simulator().RunFor(10s);
  std::map<client::TabletId, client::ServerId> owners;
  for (const auto& load : served.entries()) owners[load.event.tablet] = load.event.server;
  std::map<client::ServerId, int> counts;
  for (const auto& [tablet, owner] : owners) ++counts[owner];
  EXPECT_THAT(counts, AllOf(SizeIs(5), Each(Pair(_, AnyOf(10, 11)))));
}

TEST(Tables, WriteThatNeverLeftIsAFailureAndNotUnknown) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  for (sim::Process* replica : cluster.ProcessesOf(roles::Role::kLock)) replica->Hold(), replica->Kill();

  const absl::Status status = cluster.Put("a", "v");
  EXPECT_FALSE(status.ok() || client::OutcomeUnknown(status));
  EXPECT_THAT(std::string(status.message()), HasSubstr("the deadline passed"));
}

}  // namespace
}  // namespace tabletop::test
