#include <gmock/gmock.h>

#include <algorithm>

#include "nodes/client/admin.h"
#include "tests/nodes/life_cycle/watched_cluster.h"

namespace tabletop::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

TEST(Upkeep, FlushOrCompactionOnRequestGivesTheCommittedDescriptor) {
  WatchedCluster cluster;
  ASSERT_OK(cluster.Create(Cluster::kTable, {"m"}));
  ASSERT_OK(cluster.Put("a", "v"));
  ASSERT_OK_AND_ASSIGN(const client::Descriptor flushed, cluster.Flush("a"));
  EXPECT_EQ(flushed.range, (KeyRange{"", "m"}));
  ASSERT_THAT(flushed.sstables, SizeIs(1));
  EXPECT_EQ(Encode(flushed), Encode(cluster.Tablets().front()));

  ASSERT_OK(cluster.Put("b", "v"));
  ASSERT_OK_AND_ASSIGN(const client::Descriptor compacted, cluster.Flush("a", /*major=*/true));
  ASSERT_THAT(compacted.sstables, SizeIs(1));
  EXPECT_NE(compacted.sstables.front().path, flushed.sstables.front().path);
  EXPECT_THAT(cluster.Keys(), ElementsAre("a", "b"));
}

TEST(Upkeep, TabletIsCompactedEachPeriodThatItIsWrittenAndNotOtherwise) {
  roles::Settings settings;
  settings.tablet.major_compaction_period = 4s;
  WatchedCluster cluster(settings);
  const EventLog<client::TabletCompacted> compactions(cluster.simulator());
  const auto majors = [&] {
    const client::TabletId tablet = cluster.Tablets().front().id;
    return std::ranges::count_if(compactions.entries(),
                                 [&](const auto& entry) { return entry.event.major && entry.event.tablet == tablet; });
  };
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("a", "v"));
  ASSERT_OK(cluster.Flush("a"));
  ASSERT_OK(cluster.Put("b", "v"));
  cluster.simulator().RunFor(6s);
  EXPECT_EQ(majors(), 1);
  cluster.simulator().RunFor(60s);
  EXPECT_EQ(majors(), 1);
  ASSERT_OK(cluster.Put("c", "v"));
  cluster.simulator().RunFor(6s);
  EXPECT_EQ(majors(), 2);
}

TEST(Upkeep, DroppedTablesTabletsAreRetiredEvenIfTheirServerIsDead) {
  WatchedCluster cluster;
  ASSERT_OK(cluster.Create(Cluster::kTable, {"b", "c", "d"}));
  ASSERT_OK(cluster.Put("a", "v"));
  cluster.OwnerOf(cluster.Tablets().front()).Kill();
  client::Admin admin(cluster.client());
  ASSERT_OK(Await(cluster.process(), admin.DropTable(std::string(Cluster::kTable), cluster.Deadline())));
  cluster.simulator().RunFor(6s);
  EXPECT_THAT(cluster.Tablets(), IsEmpty());
}

struct Horizon : testing::Test {
  static roles::Settings EverySecond() {
    roles::Settings settings;
    settings.tablet.horizon_period = 1s;
    return settings;
  }

  Horizon() {
    client::Admin admin(cluster.client());
    const client::TableSpec spec{.families = {{.name = Cluster::kFamily, .rule = Rule::MaxAge(10s)}}};
    EXPECT_OK(Await(cluster.process(), admin.CreateTable(std::string(Cluster::kTable), spec, cluster.Deadline())));
    EXPECT_OK(cluster.Put("a", "v"));
  }

  WatchedCluster cluster{EverySecond()};
};

TEST_F(Horizon, DoesNotFollowOneClockThatHasJumpedAhead) {
  cluster.OwnerOf(cluster.Tablets().front()).machine().StepWallClock(24h);
  cluster.simulator().RunFor(5s);
  ASSERT_OK(cluster.Flush("a", /*major=*/true));
  EXPECT_EQ(cluster.Get("a"), "v");
  cluster.simulator().RunFor(7s);
  EXPECT_EQ(cluster.Get("a"), "absent");
}

TEST_F(Horizon, DoesNotRetreatWithTheClocksOrTheOwner) {
  cluster.simulator().RunFor(12s);
  ASSERT_EQ(cluster.Get("a"), "absent");
  for (sim::Process* server : cluster.ProcessesOf(roles::Role::kTabletServer)) server->machine().StepWallClock(-1h);
  cluster.OwnerOf(cluster.Tablets().front()).Kill();
  EXPECT_EQ(cluster.Get("a"), "absent");
}

}  // namespace
}  // namespace tabletop::test
