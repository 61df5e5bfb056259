#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "tests/nodes/life_cycle/watched_cluster.h"

namespace tabletop::test {
namespace {

TEST(Balancing, PlannedMoveKeepsRowsOutOfReachForUnder100ms) {
  WatchedCluster cluster;
  cluster.KeepOneServer();
  ASSERT_OK(cluster.Create(Cluster::kTable, {RowKey(50)}));
  for (int row = 0; row < 100; ++row) ASSERT_OK(cluster.Put(RowKey(row), std::string(60 * kKiB, 'v')));

  const EventLog<client::MoveStarted> moves(cluster.simulator());
  cluster.RestartServers();
  Duration longest = 0s;
  for (int write = 0; write < 600; ++write, cluster.simulator().RunFor(5ms)) {
    const Time start = cluster.simulator().Now();
    ASSERT_OK(cluster.Put(RowKey(write % 2 * 50), "v"));
    longest = std::max(longest, cluster.simulator().Now() - start);
  }
  EXPECT_GE(moves.entries().size(), 1);
  EXPECT_LT(longest, 100ms);
}

TEST(Balancing, HotRangeIsSpreadAndThenLeftAlone) {
  constexpr int kRows = 600;
  WatchedCluster cluster;
  std::vector<std::string> cold_splits;
  cold_splits.reserve(30);
  for (int split = 0; split < 30; ++split) cold_splits.push_back("s" + std::to_string(split));
  ASSERT_OK(cluster.Create(Cluster::kTable, cold_splits));
  cluster.ReadFor(25s, kRows, 600);

  std::map<client::ServerId, int> hot_rows;
  for (const client::Descriptor& tablet : cluster.Tablets()) {
    for (int row = 0; row < kRows; ++row) hot_rows[tablet.owner.id] += tablet.range.Contains(RowKey(row)) ? 1 : 0;
  }
  const auto mean = kRows / std::ssize(cluster.ProcessesOf(roles::Role::kTabletServer));
  for (const auto& [server, rows] : hot_rows) EXPECT_LE(rows, 2 * mean);

  cluster.ReadFor(25s, kRows, 600);
  const EventLog<client::MoveStarted> moves(cluster.simulator());
  const EventLog<client::TabletSplit> splits(cluster.simulator());
  cluster.ReadFor(20s, kRows, 600);
  EXPECT_LE(moves.entries().size() + splits.entries().size(), 2);
}

TEST(Balancing, OneHotRowIsNeitherSplitNorChasedAround) {
  WatchedCluster cluster;
  ASSERT_OK(cluster.Create());
  const EventLog<client::MoveStarted> moves(cluster.simulator());
  cluster.ReadFor(12s, 1, 200);
  EXPECT_EQ(cluster.Tablets().size(), 1);
  EXPECT_EQ(moves.entries().size(), 0);
}

TEST(Balancing, ClusterThatHasGoneQuietSendsNoReports) {
  WatchedCluster cluster;
  const EventLog<client::LoadReported> reports(cluster.simulator());
  ASSERT_OK(cluster.Create());
  cluster.ReadFor(6s, 1, 100);
  EXPECT_TRUE(std::ranges::any_of(reports.entries(), [](const auto& report) { return report.event.rate > 50; }));

  cluster.simulator().RunFor(20s);
  const size_t before = reports.entries().size();
  cluster.simulator().RunFor(60s);
  EXPECT_EQ(reports.entries().size(), before);
}

TEST(Balancing, TabletGoesToAMachineThatHoldsItsData) {
  WatchedCluster cluster;
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("a", "v"));
  ASSERT_OK_AND_ASSIGN(const client::Descriptor before, cluster.Flush("a"));
  ASSERT_EQ(before.homes.size(), 3);

  cluster.OwnerOf(before).Hold();
  cluster.OwnerOf(before).RequestStop();
  cluster.simulator().RunFor(1s);
  const client::Server owner = cluster.Tablets().front().owner;
  EXPECT_NE(owner.id, before.owner.id);
  EXPECT_THAT(before.homes, ::testing::Contains(HostOf(owner.address)));
}

}  // namespace
}  // namespace tabletop::test
