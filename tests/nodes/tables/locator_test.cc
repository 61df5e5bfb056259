#include "tests/nodes/tables/support.h"

namespace tabletop::test {
namespace {

// The round trips that `user` makes one after another in `act`.
int64_t RoundTrips(Cluster& cluster, User& user, const std::function<void()>& act) {
  constexpr Duration kLag = 30ms;
  auto& filters = cluster.simulator().network().filters();
  const sim::FilterId lag = filters.Add([&](sim::Transit& transit) {
    if (&transit.from == &user.process) transit.delay = kLag;
  });
  const Time start = cluster.simulator().Now();
  act();
  filters.Remove(lag);
  return (cluster.simulator().Now() - start) / kLag;
}

// It knows which replica leads the lock cell, and nothing else.
User& ColdUser(Cluster& cluster) {
  User& user = cluster.AddUser();
  EXPECT_CODE(kNotFound, Await(user.process, user.client.cell().Read("/nothing")));
  return user;
}

TEST(Locating, TakesThreeRoundTripsWhenColdAndNoneWhenWarmOrPrefetched) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, KeysOf(1, 20)));
  PutAll(cluster, KeysOf(0, 20));
  User& user = ColdUser(cluster);
  const auto lookups = [&](int row) {
    return RoundTrips(cluster, user, [&] { EXPECT_OK(user.Read(kT, KeyOf(row))); }) - 1;
  };
  EXPECT_EQ(lookups(0), 3);
  EXPECT_EQ(lookups(0), 0);
  EXPECT_EQ(lookups(7), 0);
  EXPECT_EQ(lookups(8), 1);
}

TEST(Locating, TakesThreeRoundTripsWhereverMetadataHasSplit) {
  roles::Settings settings;
  settings.tablet.memtable_size = 1 * kKiB;
  settings.tablet.tablet_split_size = 2 * kKiB;
  Cluster cluster(settings);
  const EventLog<client::TabletSplit> splits(cluster.simulator());
  ASSERT_OK(cluster.Create(kT, KeysOf(1, 30)));
  PutAll(cluster, KeysOf(0, 30));
  cluster.simulator().RunFor(10s);
  ASSERT_FALSE(splits.entries().empty());
  for (const std::string& key : KeysOf(0, 30)) {
    User& user = ColdUser(cluster);
    EXPECT_EQ(RoundTrips(cluster, user, [&] { EXPECT_OK(user.Read(kT, key)); }), 3 + 1) << key;
  }
}

TEST(Locating, PassesOverRetiredRowsInTheSameRoundTrip) {
  roles::Settings settings;
  settings.tablet.merge_delay = 2s;
  settings.client.location_prefetch = 1;
  Cluster cluster(settings);
  const EventLog<client::TabletsMerged> merges(cluster.simulator());
  ASSERT_OK(cluster.Create(kT, KeysOf(1, 8)));
  PutAll(cluster, KeysOf(0, 8));
  ASSERT_TRUE(Eventually(cluster.simulator(), [&] { return merges.entries().size() == 7; }));
  cluster.simulator().RunFor(1s);

  User& user = ColdUser(cluster);
  EXPECT_EQ(RoundTrips(cluster, user, [&] { EXPECT_OK(user.Read(kT, KeyOf(0))); }), 3 + 1);
  EXPECT_EQ(cluster.Keys(), KeysOf(0, 8));
}

TEST(Locating, IsSharedByConcurrentCalls) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, KeysOf(100, 1600, 100)));
  PutAll(cluster, KeysOf(0, 1600, 100));
  User& user = ColdUser(cluster);
  const uint64_t before = user.process.received();
  std::vector<absl::StatusOr<Row>> rows(1600);
  RunIn(user.process, [&](Env& env) -> Task<> {
    Scope reading(env);
    for (int row = 0; row < 1600; ++row) {
      reading.Spawn(Into(rows[row], user.client.ReadRow(kT, KeyOf(row), {}, user.Deadline())));
    }
    co_await reading.Join();
  });
  EXPECT_TRUE(std::ranges::all_of(rows, [](const auto& row) { return row.ok(); }));
  // Two of the lock cell, one of the root, and two of METADATA for sixteen tablets.
  EXPECT_EQ(user.process.received() - before, rows.size() + 5);
}

TEST(Locating, NoticesThatItsTableWasDroppedOrMadeAgain) {
  for (const Duration later : {0s, 20s}) {
    Cluster cluster;
    ASSERT_OK(cluster.Create(kT, {"m"}));
    User& early = cluster.AddUser();
    User& late = cluster.AddUser();
    ASSERT_OK(early.Write(kT, Writing("a", "old")));
    ASSERT_OK(late.Write(kT, Writing("z", "old")));

    ASSERT_OK(cluster.Drop());
    cluster.simulator().RunFor(later);
    EXPECT_CODE(kNotFound, early.Write(kT, Writing("a", "lost")));
    EXPECT_CODE(kNotFound, early.Read(kT, "a"));

    ASSERT_OK(cluster.Create());
    EXPECT_OK(late.Write(kT, Writing("b", "new")));
    EXPECT_THAT(KeysIn(early.Scan({kT})), testing::ElementsAre("b"));
  }
}

TEST(Locating, NeverCarriesAScanIntoALaterTable) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, {"m"}));
  PutAll(cluster, {"a", "y"});
  client::Scanner scanner(cluster.client(), {kT});
  EXPECT_THAT(KeysIn(Await(cluster.process(), scanner.Next(cluster.Deadline()))), testing::ElementsAre("a"));
  ASSERT_OK(cluster.Drop());
  ASSERT_OK(cluster.Create());
  PutAll(cluster, {"z"});
  EXPECT_CODE(kNotFound, Await(cluster.process(), scanner.Next(cluster.Deadline())));
}

TEST(Locating, NeverRepeatsInALaterTableAWriteThatMayHaveLanded) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  User& user = cluster.AddUser();
  ASSERT_OK(user.Read(kT, "a"));
  Tap<client::MutateRequest> writes(cluster);
  writes.on_reply = [](sim::Transit& transit) { transit.dropped = true; };
  absl::StatusOr<ChangeResult> outcome = ChangeResult{};
  user.process.Spawn(Into(outcome, user.client.Mutate(kT, Writing("a", "once"), user.Deadline())));
  cluster.simulator().RunFor(100ms);
  ASSERT_EQ(cluster.Get("a"), "once");

  user.process.Pause();
  ASSERT_OK(cluster.Drop());
  ASSERT_OK(cluster.Create());
  writes.on_reply = nullptr;
  cluster.simulator().RunFor(10s);
  user.process.Resume();
  cluster.simulator().RunFor(5s);
  EXPECT_CODE(kUnknown, outcome);
  EXPECT_EQ(cluster.Get("a"), "absent");
}

}  // namespace
}  // namespace tabletop::test
