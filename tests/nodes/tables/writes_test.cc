#include "nodes/files/client/events.h"
#include "tests/nodes/tables/support.h"

namespace tabletop::test {
namespace {

TEST(Batches, EachRowHasItsOwnStatusAndEachServerOneMessage) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, KeysOf(10, 300, 10)));
  PutAll(cluster, KeysOf(0, 300, 10));
  cluster.simulator().RunFor(10s);
  ASSERT_EQ(cluster.Keys().size(), 30);

  std::vector<RowChange> changes;
  for (const std::string& key : KeysOf(0, 300)) changes.push_back(Writing(key, "v"));
  changes[1] = Writing(KeyOf(1), "v", "no-such-family");
  changes[2] = Writing("", "v");
  const Tap<client::BatchRequest> batches(cluster);
  const std::vector<absl::Status> statuses = Batch(cluster.user(), std::move(changes));
  EXPECT_CODE(kNotFound, statuses[1]);
  EXPECT_CODE(kInvalidArgument, statuses[2]);
  EXPECT_EQ(std::ranges::count(statuses, absl::OkStatus()), 298);
  EXPECT_EQ(cluster.Keys().size(), 298);
  EXPECT_LE(batches.requests, std::ssize(cluster.ProcessesOf(roles::Role::kTabletServer)));
}

TEST(Batches, EachChangeLandsOnceThroughLostRepliesAndACrash) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, KeysOf(1, 10)));
  std::vector<RowChange> changes;
  changes.reserve(200);
  for (int i = 0; i < 200; ++i) changes.push_back({.row = KeyOf(i % 10), .mutations = {Increment{kF, "", 1}}});
  Tap<client::BatchRequest> batches(cluster);
  batches.on_reply = DropEveryOther();
  batches.on_request = [](sim::Transit& transit) { transit.repeat_after = 1ms; };

  std::vector<absl::Status> statuses;
  cluster.process().Spawn(Into(statuses, cluster.client().MutateRows(kT, changes, cluster.Deadline())));
  ASSERT_TRUE(Eventually(cluster.simulator(), [&] { return batches.requests > 0; }));
  cluster.simulator().RunFor(5ms);
  cluster.simulator().FindProcess(batches.server)->Kill();
  ASSERT_TRUE(Eventually(cluster.simulator(), [&] { return !statuses.empty(); }));
  EXPECT_THAT(statuses, testing::Each(absl::OkStatus()));
  for (const std::string& key : KeysOf(0, 10)) EXPECT_EQ(cluster.Get(key), EncodeCounter(20));
}

TEST(Batches, WritesToOneRowShareASyncAndEachLandsOnce) {
  Cluster cluster;
  ASSERT_OK(cluster.CreateAs({.families = {{.name = kF}}}));
  ASSERT_OK(cluster.Put("other", "v"));
  Tap<client::BatchRequest> batches(cluster);
  batches.on_request = [](sim::Transit& transit) { transit.repeat_after = 1us; };
  const EventLog<files::AppendSynced> syncs(cluster.simulator());

  EXPECT_THAT(Batch(cluster.user(), std::vector(50, Writing("a", "v"))), testing::Each(absl::OkStatus()));
  EXPECT_LE(syncs.entries().size(), 2 * files::kCopies);
  EXPECT_EQ(cluster.user().Read(kT, "a").value().cells.size(), 50);
}

TEST(Batches, FirstTryByACachedRouteIsRepeatedUnderItsOwnId) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("a", EncodeCounter(0)));
  Tap<client::BatchRequest> batches(cluster);
  batches.on_reply = DropEveryOther();
  const RowChange increment{.row = "a", .mutations = {Increment{kF, "", 1}}};
  EXPECT_THAT(Batch(cluster.user(), std::vector(3, increment)), testing::Each(absl::OkStatus()));
  EXPECT_GE(batches.requests, 2);
  EXPECT_EQ(cluster.Get("a"), EncodeCounter(3));
}

TEST(Batches, IncrementSeesAWriteThatIsStillOnItsWayToTheLog) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  const RowChange increment{.row = "a", .mutations = {Increment{kF, "", 1}}};
  EXPECT_THAT(Batch(cluster.user(), {Writing("a", EncodeCounter(10)), increment}), testing::Each(absl::OkStatus()));
  EXPECT_THAT(cluster.Get("a"), testing::AnyOf(EncodeCounter(10), EncodeCounter(11)));
}

TEST(Batches, RowsOutOfReachDoNotHoldUpTheRest) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, {"z"}));
  PutAll(cluster, {"a", "z"});
  cluster.simulator().RunFor(10s);
  Tap<client::BatchRequest> batches(cluster);
  PutAll(cluster, {"z"});
  const Address reachable = batches.server;
  batches.on_request = [&](sim::Transit& transit) { transit.dropped = transit.to.address() != reachable; };

  std::vector<RowChange> changes(5000, Writing("a", "lost"));
  changes.push_back(Writing("z", "v"));
  const Time deadline = cluster.process().env().Now() + 1s;
  const auto statuses = Await(cluster.process(), cluster.client().MutateRows(kT, std::move(changes), deadline));
  EXPECT_CODE(kDeadlineExceeded, statuses.front());
  EXPECT_OK(statuses.back());
}

TEST(Batches, OnePastTheLimitIsRefusedWhole) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  const RowChange full{.row = "b", .mutations = std::vector<Mutation>(kMaxMutations, DeleteRow{})};
  for (const absl::Status& status : Batch(cluster.user(), {Writing("a", "v"), full}))
    EXPECT_CODE(kInvalidArgument, status);
  EXPECT_EQ(cluster.Get("a"), "absent");
}

TEST(Writes, PrefixIsDeletedAcrossTabletsAndCanBeWrittenAgain) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, {KeyOf(150)}));
  PutAll(cluster, KeysOf(99, 201));
  const auto drop = [&](std::string prefix) {
    return Await(cluster.process(), cluster.client().DeletePrefix(kT, std::move(prefix), cluster.Deadline()));
  };
  EXPECT_CODE(kInvalidArgument, drop(""));
  EXPECT_OK(drop("row0001"));
  EXPECT_THAT(cluster.Keys(), testing::ElementsAre(KeyOf(99), KeyOf(200)));
  EXPECT_OK(cluster.Put(KeyOf(150), "again"));
  EXPECT_EQ(cluster.Get(KeyOf(150)), "again");
}

TEST(Writes, CompactionThatFillsTheDisksIsTriedEverMoreRarely) {
  roles::Settings settings;
  settings.files.chunk_size = settings.tablet.log_segment_size = 64 * kKiB;
  settings.tablet.memtable_size = kMiB;
  settings.storage.compression_level = 0;
  Cluster cluster(settings, {.disk_capacity = 4 * kMiB});
  const EventLog<client::TabletCompacted> compacted(cluster.simulator());
  const EventLog<client::CompactionStarted> tried(cluster.simulator());
  ASSERT_OK(cluster.Create());
  for (int row = 0; tried.entries().empty(); ++row) {
    ASSERT_OK(cluster.Put(KeyOf(row * 37 % 1000), std::string(32 * kKiB, 'v')));  // So that the files overlap.
    cluster.simulator().RunFor(1s);
  }
  cluster.simulator().RunFor(10min);
  ASSERT_THAT(compacted.entries(), testing::IsEmpty());
  EXPECT_EQ(tried.entries().size(), 4);
  EXPECT_OK(cluster.Put("row", std::string(kMiB / 2, 'v')));
}

TEST(Writes, ServerTimestampsRiseThroughClockJumpsMovesAndCrashes) {
  Cluster cluster;
  const EventLog<client::TabletServing> served(cluster.simulator());
  ASSERT_OK(cluster.Create());
  Timestamp last = 0;
  const auto write = [&](const std::string& value) {
    ASSERT_OK(cluster.Put("a", value));
    const Cell cell = cluster.user().Read(kT, "a").value().cells.at(0);
    EXPECT_EQ(cell.value, value);
    EXPECT_GT(cell.timestamp, std::exchange(last, cell.timestamp));
  };
  write("first");
  LastOwner(cluster, served).machine().StepWallClock(1h);
  write("ahead");
  LastOwner(cluster, served).machine().StepWallClock(-2h);
  write("behind");
  LastOwner(cluster, served).RequestStop();
  cluster.simulator().RunFor(1s);
  write("moved");
  LastOwner(cluster, served).Kill();
  write("recovered");
}

TEST(Writes, LongestKeysWorkInEveryCall) {
  Cluster cluster;
  std::vector<std::string> keys;
  for (const char last : {'a', 'b', 'c', '\xff'}) keys.push_back(std::string(kMaxRowKeySize - 1, 'k') + last);
  ASSERT_OK(cluster.Create(kT, {keys[1], keys[2]}));
  PutAll(cluster, keys);
  ASSERT_OK(cluster.Compact());
  User& user = cluster.AddUser();
  EXPECT_TRUE(KeysIn(user.Scan({kT, {.keys = keys}, {}, true})) == std::vector(keys.rbegin(), keys.rend()));
  EXPECT_TRUE(cluster.Get(keys[2]) == keys[2]);
  EXPECT_OK(Await(user.process, user.client.DeletePrefix(kT, keys[3], user.Deadline())));
  EXPECT_EQ(cluster.Keys().size(), 3);
}

TEST(Writes, LargeResultIsSentOnlyOnceTheClientHasAllowedTimeForIt) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  const std::string value(200 * kKiB, 'x');
  ASSERT_OK(cluster.Put("a", value));
  const Tap<client::MutateRequest> writes(cluster);
  EXPECT_TRUE(cluster.Mutate({.row = "a", .mutations = {Append{kF, "", "!"}}}).value().cells.at(0).value ==
              value + "!");
  EXPECT_EQ(writes.requests, 2);
  EXPECT_TRUE(cluster.Get("a") == value + "!");
}

TEST(LargeWrites, LargestCellIsWrittenInOneTryAndSurvivesACrashAndAFlush) {
  Cluster cluster;
  const EventLog<client::TabletServing> served(cluster.simulator());
  const EventLog<client::TabletFlushed> flushes(cluster.simulator());
  ASSERT_OK(cluster.Create());
  ASSERT_OK(cluster.Put("a", "small"));
  std::string value;
  for (Random random(1); value.size() < kMaxValueSize;) AppendFixed(value, random.Next());
  EXPECT_CODE(kInvalidArgument, cluster.Put("a", value + "!"));
  {
    const Tap<client::MutateRequest> writes(cluster);
    ASSERT_OK(cluster.Put("a", value));
    EXPECT_EQ(writes.requests, 1);
  }
  LastOwner(cluster, served).Kill();
  const size_t flushed = flushes.entries().size();
  EXPECT_TRUE(cluster.Get("a") == value);
  cluster.simulator().RunFor(20s);
  ASSERT_GT(flushes.entries().size(), flushed);

  const Tap<client::MoreOfRowRequest> pieces(cluster);
  EXPECT_TRUE(cluster.user().Scan({kT}).value().at(0).cells.at(0).value == value);
  EXPECT_LT(pieces.largest_reply, 2 * kMiB);
  EXPECT_TRUE(cluster.Get("a") == value);
}

}  // namespace
}  // namespace tabletop::test
