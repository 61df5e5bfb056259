#include <gmock/gmock.h>

#include "tests/nodes/life_cycle/watched_cluster.h"

namespace tabletop::test {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

roles::Settings MergingAfter(Duration delay) {
  roles::Settings settings;
  settings.tablet.merge_delay = delay;
  settings.tablet.load_report_period = 100ms;
  settings.master.survey_period = 500ms;
  return settings;
}

// Until one tablet is left, and served.
bool MergesIntoOne(WatchedCluster& cluster) {
  for (int tries = 0; tries < 60; ++tries, cluster.simulator().RunFor(500ms)) {
    const std::vector<client::Descriptor> tablets = cluster.Tablets();
    if (tablets.size() == 1 && tablets.front().claimed) return true;
  }
  return false;
}

TEST(Merge, SmallColdNeighboursBecomeOneAndKeepTheirRows) {
  WatchedCluster cluster(MergingAfter(1s));
  ASSERT_OK(cluster.Create(Cluster::kTable, {"b", "c", "d", "e"}));
  for (const char* row : {"a", "b", "c", "d", "e"}) ASSERT_OK(cluster.Put(row, row));
  ASSERT_TRUE(MergesIntoOne(cluster));
  EXPECT_THAT(cluster.Keys(), ElementsAre("a", "b", "c", "d", "e"));
}

TEST(Merge, LeavesLargeOrBusyTabletsAlone) {
  roles::Settings settings = MergingAfter(2s);
  settings.tablet.tablet_split_size = 64 * kKiB;
  WatchedCluster cluster(settings);
  ASSERT_OK(cluster.Create(Cluster::kTable, {"s", "t"}));
  ASSERT_OK(cluster.Put("z", std::string(20 * kKiB, 'v')));
  cluster.ReadFor(8s, 10, 10);
  EXPECT_THAT(cluster.Tablets(), SizeIs(3));
}

TEST(Merge, RevivesNoRowThatASiblingDeleted) {
  WatchedCluster cluster(MergingAfter(2s));
  ASSERT_OK(cluster.Create());
  for (int row = 0; row < 10; ++row) ASSERT_OK(cluster.Put(RowKey(row), "v"));
  ASSERT_OK(cluster.Flush(""));
  cluster.ReadFor(4s, 10, 80);

  // The first row's tombstone is compacted away, while the sibling still has the file with that row in it.
  ASSERT_OK(cluster.Mutate({.row = RowKey(0), .mutations = {DeleteRow{}}}));
  ASSERT_OK(cluster.Flush("", /*major=*/true));
  const std::vector<client::Descriptor> siblings = cluster.Tablets();
  ASSERT_GT(siblings.size(), 1);
  ASSERT_TRUE(siblings.back().sstables.front().range.Contains(RowKey(0)));

  ASSERT_TRUE(MergesIntoOne(cluster));
  EXPECT_EQ(cluster.Get(RowKey(0)), "absent");
  EXPECT_THAT(cluster.Keys(), SizeIs(9));
}

TEST(Merge, RemembersTheLeftTabletsMutationsAndStamps) {
  WatchedCluster cluster(MergingAfter(2s));
  ASSERT_OK(cluster.Create(Cluster::kTable, {"m"}));
  ASSERT_OK(cluster.Put("a", "v"));
  client::MutateRequest append{.id = {{7}, 1, 1},
                               .change = {.row = "b", .mutations = {Append{Cluster::kFamily, "", "x"}}}};
  const auto send = [&] {
    return Await(cluster.process(), cluster.client().CallOwner(Cluster::kTable, "b", append, cluster.Deadline()));
  };
  sim::Machine& machine = cluster.OwnerOf(cluster.Tablets().front()).machine();
  machine.StepWallClock(1h);
  ASSERT_OK(send());
  machine.StepWallClock(-1h);

  ASSERT_TRUE(MergesIntoOne(cluster));
  ASSERT_OK(send());
  EXPECT_EQ(cluster.Get("b"), "x");
  ASSERT_OK(cluster.Mutate({.row = "b", .mutations = {DeleteRow{}}}));
  EXPECT_EQ(cluster.Get("b"), "absent");
}

TEST(Merge, RetiredRowRefusesLateInsertsAndTakesANewSplit) {
  WatchedCluster cluster(MergingAfter(2s));
  ASSERT_OK(cluster.Create(Cluster::kTable, {RowKey(1)}));
  const client::Descriptor left = cluster.Tablets().front();
  ASSERT_TRUE(MergesIntoOne(cluster));

  client::Catalog catalog(cluster.client());
  Await(cluster.process(), catalog.Insert(client::Descriptor::Fresh(left.table, left.table_name, left.id, left.range)));
  EXPECT_THAT(cluster.Tablets(), SizeIs(1));

  cluster.ReadFor(5s, 2, 100);
  const std::vector<client::Descriptor> halves = cluster.Tablets();
  ASSERT_THAT(halves, SizeIs(2));
  EXPECT_EQ(halves.front().range, left.range);
  EXPECT_GT(halves.front().version, left.version);
}

// The master is stopped after each of the messages that it gets in the course of a merge. One that is only paused wakes
// up deposed, with its merge half done.
void InterruptEachStepOfAMerge(bool pause) {
  int64_t rolled_forward = 0;
  int64_t found_prepared = 0;
  for (uint64_t messages = 0;; ++messages) {
    SCOPED_TRACE(messages);
    WatchedCluster cluster(MergingAfter(500ms));
    const EventLog<client::MergeStarted> started(cluster.simulator());
    const EventLog<client::TabletsMerged> merged(cluster.simulator());
    ASSERT_OK(cluster.Create(Cluster::kTable, {"m"}));
    ASSERT_OK(cluster.Put("a", "left"));
    ASSERT_OK(cluster.Put("z", "right"));
    ASSERT_TRUE(Eventually(cluster.simulator(), [&] { return !started.entries().empty(); }));

    const EventLog<client::TabletServing> served(cluster.simulator());
    sim::Process& master = cluster.Master();
    const uint64_t stop_at = master.received() + messages;
    ASSERT_TRUE(Eventually(cluster.simulator(), [&] { return master.received() >= stop_at; }));
    if (!served.entries().empty()) break;
    pause ? master.Pause() : master.Kill();

    EXPECT_EQ(cluster.Get("a"), "left");
    ASSERT_OK(cluster.Put("z", "later"));
    if (pause) master.Resume();
    ASSERT_TRUE(MergesIntoOne(cluster));
    EXPECT_THAT(cluster.Keys(), ElementsAre("a", "z"));
    EXPECT_EQ(cluster.Get("z"), "later");
    rolled_forward += cluster.Reached("master.merge-rolled-forward");
    found_prepared += cluster.Reached("master.merge-found-prepared");
  }
  EXPECT_GE(rolled_forward, 2);
  EXPECT_GE(found_prepared, 1);
}

TEST(Merge, SurvivesTheMastersCrashAtEachStep) { InterruptEachStepOfAMerge(/*pause=*/false); }
TEST(Merge, SurvivesADeposedMasterAtEachStep) { InterruptEachStepOfAMerge(/*pause=*/true); }

}  // namespace
}  // namespace tabletop::test
