#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "nodes/lock/client/events.h"
#include "tests/nodes/life_cycle/watched_cluster.h"

namespace tabletop::test {
namespace {

// One server takes all the tablets and all the writes, and flushes none. Then the others join.
struct LoadedServer {
  static roles::Settings Keeping(ByteCount segment_size) {
    roles::Settings settings;
    settings.tablet.log_segment_size = segment_size;
    settings.tablet.shared_sort_size = 0;
    settings.master.concurrent_moves = 0;
    return settings;
  }

  LoadedServer(const roles::Settings& settings, int tablets, int rows_each, ByteCount value_size)
      : cluster(settings), rows(tablets * rows_each), value(value_size, 'v') {
    std::vector<std::string> splits;
    for (int tablet = 1; tablet < tablets; ++tablet) splits.push_back(RowKey(int64_t{tablet} * rows_each));
    EXPECT_OK(cluster.Create(Cluster::kTable, splits));
    for (int row = 0; row < rows; ++row) {
      EXPECT_OK(cluster.Put(RowKey(row % tablets * rows_each + row / tablets), value));
    }
    cluster.RestartServers();
    cluster.simulator().RunFor(2s);
  }

  WatchedCluster cluster;
  sim::Process& server = cluster.KeepOneServer();
  int rows;
  std::string value;
};

// What happens to the user tablets of a server that is killed.
struct Aftermath {
  explicit Aftermath(LoadedServer& loaded)
      : simulator(loaded.cluster.simulator()), expiries(simulator), sorts(simulator), served(simulator) {
    loaded.server.Kill();
  }

  // How many tablets each server has recovered.
  std::map<client::ServerId, int> Shares() const {
    std::map<client::ServerId, int> shares;
    for (const auto& load : served.entries()) {
      if (client::LevelOf(load.event.table) == client::Level::kUser) ++shares[load.event.server];
    }
    return shares;
  }

  bool AwaitTablets(int tablets) {
    return Eventually(simulator, [&] {
      int total = 0;
      for (const auto& [server, share] : Shares()) total += share;
      return total >= tablets;
    });
  }

  // The bytes of the user log that were read, and a failure if any were read twice.
  ByteCount SortedOnce() const {
    std::set<uint64_t> segments;
    ByteCount bytes = 0;
    for (const auto& sort : sorts.entries()) {
      if (sort.event.log.level != client::Level::kUser) continue;
      EXPECT_TRUE(segments.insert(sort.event.segment).second) << "segment " << sort.event.segment;
      bytes += sort.event.bytes;
    }
    return bytes;
  }

  sim::Simulator& simulator;
  EventLog<lock::SessionEnded> expiries;
  EventLog<client::SegmentSorted> sorts;
  EventLog<client::TabletServing> served;
};

TEST(Recovery, ReadsTheLogOnceAndSpreadsTheTablets) {
  LoadedServer loaded(LoadedServer::Keeping(16 * kKiB), 12, 10, kKiB);
  Aftermath aftermath(loaded);
  ASSERT_TRUE(aftermath.AwaitTablets(12));
  EXPECT_GT(aftermath.SortedOnce(), 120 * kKiB);
  EXPECT_GE(aftermath.Shares().size(), 5);
  EXPECT_EQ(loaded.cluster.Keys().size(), 120);
}

TEST(Recovery, GoesOnWhenTheServerThatSortsStalls) {
  LoadedServer loaded(LoadedServer::Keeping(16 * kKiB), 12, 10, kKiB);
  const Aftermath aftermath(loaded);
  const sim::Process* sorter = nullptr;
  ASSERT_TRUE(Eventually(aftermath.simulator, [&] {
    const auto& sorts = aftermath.sorts.entries();
    if (!sorts.empty() && sorts.back().event.log.level == client::Level::kUser) sorter = sorts.back().process;
    return sorter != nullptr;
  }));
  const sim::FilterId cut = Isolate(aftermath.simulator, {sorter->machine().index()});
  EXPECT_EQ(loaded.cluster.Keys().size(), 120);
  EXPECT_GT(loaded.cluster.Reached("tablet.sorter-given-up"), 0);
  aftermath.simulator.network().filters().Remove(cut);
}

TEST(Recovery, GoesOnWhenTheSortedSegmentsDoNotFitInMemory) {
  roles::Settings settings = LoadedServer::Keeping(4 * kKiB);
  settings.tablet.sort_memory = 0;
  settings.tablet.shared_sort_size = kMiB;
  LoadedServer loaded(settings, 1, 40, kKiB);
  loaded.server.Kill();
  EXPECT_EQ(loaded.cluster.Keys().size(), 40);
  EXPECT_GT(loaded.cluster.Reached("tablet.sorted-segment-evicted"), 0);
}

TEST(LargeRecovery, HundredTabletsAnd256MiBOfLogAreServedWithin5sOfTheLeaseEnding) {
  LoadedServer loaded(LoadedServer::Keeping(4 * kMiB), 100, 41, 64 * kKiB);
  Aftermath aftermath(loaded);
  ASSERT_TRUE(aftermath.AwaitTablets(100));
  EXPECT_LT(aftermath.simulator.Now() - aftermath.expiries.entries().front().time, 5s);
  EXPECT_GE(aftermath.SortedOnce(), 256 * kMiB);
  for (const auto& [server, share] : aftermath.Shares()) EXPECT_LE(share, 25);
  for (int row = 0; row < loaded.rows; row += 41) EXPECT_TRUE(loaded.cluster.Get(RowKey(row + 40)) == loaded.value);
}

}  // namespace
}  // namespace tabletop::test
