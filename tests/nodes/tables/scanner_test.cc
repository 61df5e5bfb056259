#include "nodes/tablet/scans.h"
#include "tests/nodes/tables/support.h"

namespace tabletop::test {
namespace {

constexpr ByteCount kLargestReply = 4 * kMiB;

TEST(Scanning, RandomRowSetsComeInOrderInEitherDirection) {
  roles::Settings settings;
  settings.client.scan_batch_rows = 7;
  Cluster cluster(settings);
  ASSERT_OK(cluster.Create(kT, KeysOf(50, 700, 75)));
  const std::vector<std::string> keys = KeysOf(0, 700, 2);
  PutAll(cluster, keys);

  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    client::Query query{kT, {}, {}, random.Chance(0.5), random.Pick(std::array<uint64_t, 4>{0, 0, 1, 30})};
    for (int left = random.Pick(std::array{0, 3, 500}); left > 0; --left)
      query.rows.keys.push_back(KeyOf(random.Between(0, 700)));
    for (int left = random.Between(0, 3); left > 0; --left) {
      const int start = 25 * random.Between(0, 27);
      const int end = start + 25 * random.Between(1, 5);
      query.rows.ranges.push_back({start == 0 ? "" : KeyOf(start), end >= 700 ? "" : KeyOf(end)});
    }
    std::vector<std::string> expected;
    std::ranges::copy_if(keys, std::back_inserter(expected), [&](const std::string& key) {
      return std::ranges::count(query.rows.keys, key) > 0 ||
             std::ranges::any_of(query.rows.ranges, [&](const KeyRange& range) { return range.Contains(key); });
    });
    if (query.reversed) std::ranges::reverse(expected);
    if (query.row_limit != 0 && expected.size() > query.row_limit) expected.resize(query.row_limit);
    ASSERT_EQ(KeysIn(cluster.user().Scan(query)), expected) << "trial " << trial;
  }
}

TEST(Scanning, KeepsItsPlaceWhileTabletsMergeUnderIt) {
  for (const bool reversed : {false, true}) {
    roles::Settings settings;
    settings.client.scan_batch_rows = 3;
    settings.tablet.merge_delay = 2s;
    Cluster cluster(settings);
    const EventLog<client::TabletsMerged> merges(cluster.simulator());
    ASSERT_OK(cluster.Create(kT, KeysOf(5, 60, 5)));
    PutAll(cluster, KeysOf(0, 60));

    std::vector<std::string> keys;
    for (client::Scanner scanner(cluster.client(), {.table = kT, .reversed = reversed}); !scanner.done();) {
      std::ranges::move(KeysIn(Await(cluster.process(), scanner.Next(cluster.Deadline()))), std::back_inserter(keys));
      cluster.simulator().RunFor(2s);
    }
    if (reversed) std::ranges::reverse(keys);
    EXPECT_EQ(keys, KeysOf(0, 60));
    EXPECT_GT(merges.entries().size(), 3);
  }
}

TEST(Scanning, FilterRunsInTheServerAndTheLimitCountsWhatPasses) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, {KeyOf(15)}));
  PutAll(cluster, KeysOf(0, 100), 1000);
  const Tap<client::ScanRequest> scans(cluster);
  const Filter sevens{filters::ValueRegex{"row[0-9]*7 *"}};
  EXPECT_EQ(KeysIn(cluster.user().Scan({.table = kT, .options = {.filter = sevens}, .row_limit = 3})),
            KeysOf(7, 28, 10));
  EXPECT_LT(scans.largest_reply, 3000);
}

TEST(Scanning, BadQueriesAreRefusedEvenByAnEmptyTable) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  User& user = cluster.user();
  const ReadOptions bad_pattern{.filter = Filter{filters::ValueRegex{"("}}};
  EXPECT_CODE(kInvalidArgument, user.Scan({.table = kT, .options = bad_pattern}));
  EXPECT_CODE(kInvalidArgument, user.Read(kT, "a", bad_pattern));
  EXPECT_CODE(kInvalidArgument,
              user.Write(kT, {.row = "a", .mutations = {DeleteRow{}}, .predicate = bad_pattern.filter}));
  EXPECT_CODE(kInvalidArgument, user.Read(kT, ""));
  EXPECT_CODE(kInvalidArgument, user.Scan({kT, RowSet::Of({"b", "a"})}));
  EXPECT_CODE(kNotFound, user.Scan({.table = kT, .options = {.families = {"g"}}}));
}

// Table "t" has the rows "a", "wide" and "z". The second takes several replies, and so does its last cell.
class WideRow : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(cluster_.Create());
    PutAll(cluster_, {"a", "z"});
    old_ = Rewrite('1');
  }

  std::vector<Row> Rewrite(char letter) {
    RowChange change{.row = "wide"};
    for (const ByteCount size : {600 * kKiB, 600 * kKiB, 600 * kKiB, 2100 * kKiB}) {
      change.mutations.emplace_back(SetCell{kF, std::to_string(change.mutations.size()), 1, std::string(size, letter)});
    }
    EXPECT_OK(cluster_.Mutate(std::move(change)));
    User& user = cluster_.user();
    return {user.Read(kT, "a").value(), user.Read(kT, "wide").value(), user.Read(kT, "z").value()};
  }

  // Puts the pieces together. It calls `meanwhile` once, when the wide row has begun.
  std::vector<Row> ReadInPieces(const std::function<void()>& meanwhile, bool reversed = false) {
    std::vector<Row> rows;
    bool open = false;
    bool interrupted = false;
    for (client::Scanner scanner(cluster_.client(), {.table = kT, .reversed = reversed}); !scanner.done();) {
      client::Piece piece = Await(cluster_.process(), scanner.NextPiece(cluster_.Deadline())).value();
      if (piece.reset) ++resets_, rows.pop_back(), open = false;
      for (Row& row : piece.rows) {
        if (!std::exchange(open, false)) rows.push_back({row.key});
        std::ranges::move(row.cells, std::back_inserter(rows.back().cells));
      }
      open = piece.open;
      if (open && !std::exchange(interrupted, true)) meanwhile();
    }
    EXPECT_TRUE(interrupted);
    if (reversed) std::ranges::reverse(rows);
    return rows;
  }

  Cluster cluster_;
  EventLog<client::TabletServing> served_{cluster_.simulator()};
  std::vector<Row> old_;
  int resets_ = 0;
};

TEST_F(WideRow, StaysAtomicThroughWritesAndLostMessages) {
  Tap<client::ScanRequest> scans(cluster_);
  Tap<client::MoreOfRowRequest> pieces(cluster_);
  scans.on_reply = [drop = DropEveryOther()](sim::Transit& transit) mutable {
    if (transit.bytes.size() > 100 * kKiB) drop(transit);
  };
  pieces.on_reply = [&](sim::Transit& transit) { transit.dropped = pieces.requests == 1; };
  std::vector<Row> latest;
  EXPECT_TRUE(ReadInPieces([&] { latest = Rewrite('2'); }) == old_);
  EXPECT_TRUE(ReadInPieces([&] { Rewrite('3'); }, /*reversed=*/true) == latest);
  EXPECT_EQ(resets_, 0);
  EXPECT_LT(std::max(scans.largest_reply, pieces.largest_reply), 2 * kMiB);
}

TEST_F(WideRow, StartsAgainIfItsServerIsLost) {
  std::vector<Row> latest;
  const std::vector<Row> read = ReadInPieces([&] {
    latest = Rewrite('2');
    LastOwner(cluster_, served_).Hold();
    LastOwner(cluster_, served_).Kill();
  });
  EXPECT_TRUE(read == latest);
  EXPECT_EQ(resets_, 1);
}

TEST_F(WideRow, StartsAgainWhereItHasMovedTo) {
  const std::vector<Row> read = ReadInPieces(
      [&] {
        sim::Process& owner = LastOwner(cluster_, served_);
        owner.RequestStop();
        cluster_.simulator().RunFor(2s);
        owner.Kill();
      },
      /*reversed=*/true);
  EXPECT_TRUE(read == old_);
  EXPECT_EQ(resets_, 1);
}

TEST_F(WideRow, IsNotHeldForAClientThatHasGoneQuiet) {
  std::vector<Row> latest;
  const std::vector<Row> read = ReadInPieces([&] {
    latest = Rewrite('2');
    cluster_.simulator().RunFor(tablet::Scans::kHoldTime + 1s);
  });
  EXPECT_TRUE(read == latest);
  EXPECT_EQ(resets_, 1);
}

TEST_F(WideRow, ComesWholeFromNextDespiteAReset) {
  Tap<client::MoreOfRowRequest> pieces(cluster_);
  pieces.on_request = [&](sim::Transit& transit) { transit.dropped = pieces.requests >= 2 && pieces.requests <= 4; };
  EXPECT_TRUE(cluster_.user().Scan({kT}).value() == old_);
  EXPECT_THAT(KeysIn(cluster_.user().Scan({.table = kT, .row_limit = 2})), testing::ElementsAre("a", "wide"));
}

TEST(Scanning, InMemoryGroupNeedsNoFileOnceLoaded) {
  roles::Settings settings;
  settings.storage.block_cache_size = settings.storage.scan_cache_size = 0;
  Cluster cluster(settings);
  ASSERT_OK(cluster.CreateAs(
      {.families = {{.name = kF, .group = "hot"}, {.name = "cold"}}, .groups = {{.name = "hot", .in_memory = true}}}));
  const std::vector<std::string> keys = KeysOf(0, 300);
  PutAll(cluster, keys, 200);
  User& user = cluster.user();
  ASSERT_OK(user.Write(kT, Writing(keys[0], "v", "cold")));
  ASSERT_OK(cluster.Compact());

  for (sim::Process* chunkserver : cluster.ProcessesOf(roles::Role::kChunkserver)) chunkserver->Pause();
  const Time start = cluster.simulator().Now();
  EXPECT_EQ(KeysIn(user.Scan({.table = kT, .options = {.families = {kF}}})), keys);
  EXPECT_EQ(user.Read(kT, keys[0], {.filter = Filter{filters::ColumnRange{kF}}}).value().cells.size(), 1);
  EXPECT_LT(cluster.simulator().Now() - start, 50ms);
  EXPECT_CODE(kDeadlineExceeded, user.Read(kT, keys[0]));
}

TEST(Scanning, SamplesAreTheTabletsEndsAndEvenCutsWithinThem) {
  Cluster cluster;
  ASSERT_OK(cluster.Create(kT, {KeyOf(100), "x"}));
  const auto sample = [&] {
    return Await(cluster.process(), cluster.client().SampleKeys(kT, cluster.Deadline(), 50 * kKiB)).value();
  };
  EXPECT_THAT(sample(), testing::ElementsAre(KeySample{KeyOf(100)}, KeySample{"x"}, KeySample{""}));

  PutAll(cluster, KeysOf(0, 500), kKiB);
  const std::vector<KeySample> samples = sample();
  ASSERT_GE(samples.size(), 8);
  EXPECT_EQ(samples.back().key, "");
  EXPECT_TRUE(std::ranges::is_sorted(samples.begin(), samples.end() - 1, {}, &KeySample::key));
  for (const auto& [key, offset] : samples) {
    const int rows = key.starts_with("row") ? std::stoi(key.substr(3)) : 500;
    EXPECT_NEAR(offset, rows * kKiB, (rows / 4.0 + 10) * kKiB) << key;
  }
}

TEST(LargeReads, RowOfAMillionColumnsComesInBoundedReplies) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  constexpr int kColumns = 1'000'000;
  for (int column = 0; column < kColumns;) {
    RowChange change{.row = "wide"};
    change.mutations.reserve(kMaxMutations);
    while (change.mutations.size() < kMaxMutations)
      change.mutations.emplace_back(SetCell{kF, EncodeCounter(column++), 1, "v"});
    ASSERT_OK(cluster.Mutate(std::move(change)));
  }

  const Tap<client::ScanRequest> scans(cluster);
  const Tap<client::MoreOfRowRequest> pieces(cluster);
  int seen = 0;
  for (client::Scanner scanner(cluster.client(), {kT}); !scanner.done();) {
    const client::Piece piece = Await(cluster.process(), scanner.NextPiece(cluster.Deadline())).value();
    if (piece.reset) seen = 0;
    if (piece.rows.empty()) continue;
    ASSERT_LT(piece.rows.front().cells.size(), kColumns / 10);
    for (const Cell& cell : piece.rows.front().cells) ASSERT_TRUE(cell.qualifier == EncodeCounter(seen++));
  }
  EXPECT_EQ(seen, kColumns);
  EXPECT_LT(std::max(scans.largest_reply, pieces.largest_reply), kLargestReply);

  // A filter that rejects it all must not leave a row behind, however many replies that takes.
  const Filter none{filters::ValueRegex{"w"}};
  EXPECT_THAT(KeysIn(cluster.user().Scan({.table = kT, .options = {.filter = none}})), testing::IsEmpty());
}

TEST(LargeReads, HeadOfAQueueIsFoundPastItsTombstonesInBoundedSteps) {
  roles::Settings settings;
  settings.tablet.memtable_size = 64 * kMiB;  // So that no compaction clears them away.
  Cluster cluster(settings);
  ASSERT_OK(cluster.Create());
  constexpr int kConsumed = 100'000;
  PutAll(cluster, KeysOf(0, kConsumed));
  ASSERT_OK(Await(cluster.process(), cluster.client().DeletePrefix(kT, "row", cluster.Deadline())));
  PutAll(cluster, KeysOf(kConsumed, kConsumed + 2));

  const Tap<client::ScanRequest> scans(cluster);
  EXPECT_THAT(cluster.Keys({}, 1), testing::ElementsAre(KeyOf(kConsumed)));
  EXPECT_THAT(scans.requests, testing::AllOf(testing::Gt(1), testing::Lt(200)));
  EXPECT_LT(scans.largest_reply, kKiB);
}

}  // namespace
}  // namespace tabletop::test
