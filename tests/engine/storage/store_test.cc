#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "engine/storage/memtable.h"
#include "faults/switchboard/switchboard.h"
#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class StoreTest : public ::testing::Test {
 protected:
  void Mutate(std::vector<Mutation> mutations) { rig.Mutate(store, "row", std::move(mutations)); }

  std::vector<std::string> Values(const ReadOptions& options = {}) {
    const Row row = rig.Await(store.ReadRow("row", options)).value();
    std::vector<std::string> values;
    std::ranges::transform(row.cells, std::back_inserter(values), &Cell::value);
    return values;
  }

  void FillRows(Store& target, int count) {
    for (int row = 0; row < count; ++row) {
      rig.Mutate(target, fmt::format("{:04}", row), {SetCell{"one", "", kServerTime, std::string(100, 'v')}});
    }
  }

  // Leaves a large old SSTable that holds "row", and a tombstone for it in a compaction of the newer ones.
  void DeleteAndCompactWithoutTheOldest() {
    FillRows(store, 50);
    Mutate({SetCell{"all", "", 1, "deleted"}});
    rig.Flush(store);
    for (int file = 0; file < 4; ++file) {
      Mutate({DeleteRow{}});
      rig.Flush(store);
    }
    rig.Compact(store, Compaction::kMerging);
    ASSERT_EQ(store.sstables().size(), 2);
  }

  Rig rig{{.block_size = kKiB, .block_cache_size = 0, .scan_cache_size = 0}};
  Store store = rig.NewStore();
};

TEST_F(StoreTest, DeleteDoesNotMaskLaterOlderWrite) {
  Mutate({SetCell{"all", "", 100, "first"}});
  rig.Flush(store);
  Mutate({DeleteRow{}});
  Mutate({SetCell{"all", "", 1, "second"}});
  EXPECT_THAT(Values(), ElementsAre("second"));
}

TEST_F(StoreTest, MutationsOfOneChangeApplyInOrder) {
  Mutate({SetCell{"all", "a", 1, "lost"}, DeleteFamily{"all"}, SetCell{"all", "b", 1, "x"}, Append{"all", "b", "y"}});
  EXPECT_THAT(Values(), ElementsAre("xy"));
}

TEST_F(StoreTest, DeletingTheNewestVersionDoesNotUncoverOneThatWasPushedOut) {
  for (const Timestamp timestamp : {1, 2, 3}) {
    Mutate({SetCell{"two", "", timestamp, std::to_string(timestamp)}});
    rig.Flush(store);
  }
  Mutate({DeleteCells{"two", "", {3, 4}}});
  EXPECT_THAT(Values(), ElementsAre("2"));
}

TEST_F(StoreTest, ARuleSeesOnlyWhatAWholeChangeLeaves) {
  for (const Timestamp timestamp : {2, 3, 4}) {
    Mutate({SetCell{"two", "", timestamp, std::to_string(timestamp)}});
    rig.Flush(store);
  }
  Mutate({SetCell{"two", "", 5, "5"}, DeleteCells{"two", "", {5, 6}}});
  EXPECT_THAT(Values(), ElementsAre("4", "3"));
  Mutate({SetCell{"two", "", 1, "1"}, DeleteCells{"two", "", {4, 5}}});
  EXPECT_THAT(Values(), ElementsAre("3", "1"));
}

TEST_F(StoreTest, IncrementWrapsAndOverwritesACellFromTheFuture) {
  Mutate({SetCell{"all", "", kNewest, EncodeCounter(INT64_MAX)}});
  ASSERT_OK_AND_ASSIGN(const Resolution done, rig.Change(store, {"row", {}, {Increment{"all", "", 1}}}));
  EXPECT_THAT(done.result.cells, ElementsAre(Cell{"all", "", kNewest, EncodeCounter(INT64_MIN)}));
  EXPECT_THAT(Values(), ElementsAre(EncodeCounter(INT64_MIN)));
}

TEST_F(StoreTest, OneBadMutationAppliesNone) {
  EXPECT_THAT(rig.Change(store, {"row", {}, {Append{"one", "n", "x"}, Increment{"one", "n", 1}}}).status().ToString(),
              HasSubstr(R"(FAILED_PRECONDITION: column one:"n": the cell holds 1 bytes)"));
  EXPECT_THAT(Values(), IsEmpty());
}

TEST_F(StoreTest, ManyAppendsInOneChangeCopyTheValueOnce) {
  Mutate({SetCell{"one", "", 1, std::string(kMiB, 'v')}});
  Mutate(std::vector<Mutation>(2 * kMaxChangeSize / kMiB, Append{"one", "", "x"}));
  EXPECT_EQ(Values().at(0).size(), kMiB + 2 * kMaxChangeSize / kMiB);
}

TEST_F(StoreTest, AChangeMayRewriteOnlySoMuch) {
  Mutate({SetCell{"all", "", 0, std::string(kMiB, 'v')}});
  RowChange change{"row"};
  for (ByteCount copied = 0; copied <= kMaxChangeSize; copied += kMiB) {
    change.mutations.insert(change.mutations.end(), {Append{"all", "", "x"}, DeleteCells{"all", "", {1, 0}}});
  }
  EXPECT_THAT(rig.Change(store, change).status().ToString(), HasSubstr("rewrite more than 256"));
}

TEST_F(StoreTest, OverlappingDeletesEachCoverOnlyTheirOwnTimesAndWhatCameBefore) {
  Mutate({SetCell{"all", "", 2, "before both"}, SetCell{"all", "", 9, "outside both"}});
  rig.Flush(store);
  Mutate({DeleteCells{"all", "", {1, 7}}, SetCell{"all", "", 3, "below the second"}, SetCell{"all", "", 5, "between"}});
  rig.Flush(store);
  Mutate({DeleteCells{"all", "", {4, 9}}, SetCell{"all", "", 6, "after both"}});
  EXPECT_THAT(Values(), ElementsAre("outside both", "after both", "below the second"));
}

TEST_F(StoreTest, JoiningTheHalvesOfASplitRevivesNothingThatOneDeleted) {
  rig.Mutate(store, "left", {SetCell{"all", "", 1, "kept"}});
  Mutate({SetCell{"all", "", 1, "deleted"}});
  rig.Flush(store);
  std::vector<SstableRef> sstables = store.Split("m").sstables();
  Mutate({DeleteRow{}});
  rig.Flush(store);
  rig.Compact(store, Compaction::kMajor);
  sstables.push_back(store.sstables().at(0));
  EXPECT_THAT(rig.Scan(rig.NewStore(sstables)).value(), ElementsAre(Row{"left", {{"all", "", 1, "kept"}}}));
}

TEST_F(StoreTest, RefusesToReadWhatItDoesNotHave) {
  EXPECT_CODE(kNotFound, rig.Await(store.ReadRow("row", {{"three"}})));
  EXPECT_CODE(kNotFound, rig.Scan(store, {{"three"}}));
  EXPECT_CODE(kOutOfRange, rig.Await(store.Split("m").ReadRow("row")));
}

TEST_F(StoreTest, PartialCompactionKeepsATombstone) {
  DeleteAndCompactWithoutTheOldest();
  EXPECT_THAT(Values(), IsEmpty());
}

TEST_F(StoreTest, ThePlantedBugRevivesADeletedRow) {
  const faults::Switchboard switchboard(1, "partial-compaction-drops-tombstone");
  DeleteAndCompactWithoutTheOldest();
  EXPECT_THAT(Values(), ElementsAre("deleted"));
}

TEST_F(StoreTest, MajorCompactionLeavesNothingOfADeletedRowButItsStamp) {
  Mutate({SetCell{"all", "", 1, "secret"}});
  rig.Flush(store);
  Mutate({DeleteRow{}});
  rig.Flush(store);
  rig.Compact(store, Compaction::kMajor);
  EXPECT_EQ(store.total_bytes(), 0);
  EXPECT_EQ(rig.NewStore(store.sstables()).LastStamp(), rig.last_stamp);
}

TEST_F(StoreTest, AReadThatWaitsSeesTheRowAsItWasWhenItStarted) {
  Mutate({SetCell{"all", "", 1, "old"}});
  rig.Flush(store);
  Mutate({SetCell{"one", "", 1, "old"}});
  const ReadOptions everything;
  absl::StatusOr<Row> row;
  Scope scope(rig.env());
  rig.read_latency = 1min;
  scope.Spawn(Into(row, store.ReadRow("row", everything)));
  rig.read_latency = 1ms;
  Mutate({SetCell{"all", "", 1, "new"}, SetCell{"one", "", 1, "new"}});
  rig.Flush(store);
  rig.Compact(store, Compaction::kMajor);
  ASSERT_EQ(scope.running(), 1);
  rig.Await(scope.Join());
  EXPECT_THAT(row->cells, ElementsAre(Cell{"all", "", 1, "old"}, Cell{"one", "", 1, "old"}));
}

TEST_F(StoreTest, ReadsSkipTheBlocksOfVersionsAndFamiliesThatTheyDoNotWant) {
  for (int version = 0; version < 300; ++version) Mutate({SetCell{"all", "", version, std::string(500, 'v')}});
  Mutate({SetCell{"two", "", 1, "last"}});
  rig.Flush(store);
  rig.counters().file_reads = 0;
  EXPECT_EQ(Values({.max_versions = 1}).size(), 2);
  EXPECT_THAT(Values({{"two"}}), ElementsAre("last"));
  EXPECT_EQ(rig.counters().file_reads, 4);
}

TEST_F(StoreTest, AScanOverTombstonesStopsAndResumes) {
  for (uint64_t row = 1; row <= 1500; ++row) {
    store.Apply({fmt::format("{:04}{:4000}", row, ""), {row}, {}, {Tombstone{}}});
  }
  Mutate({SetCell{"all", "", 1, "alive"}});
  ASSERT_OK_AND_ASSIGN(RowStream stream, store.Read(RowSet::All(), {}));
  ASSERT_OK_AND_ASSIGN(const RowBatch first, rig.Await(stream.Next(kMiB)));
  EXPECT_THAT(first.rows, IsEmpty());
  EXPECT_FALSE(stream.done());
  ASSERT_OK_AND_ASSIGN(stream, store.Read(RowSet::Of({KeyAfter(first.last_scanned)}), {}));
  EXPECT_EQ(rig.Await(stream.Next(kMiB))->rows.size(), 1);
  EXPECT_TRUE(stream.done());
}

TEST_F(StoreTest, AStreamFinishesARowAsItWasEvenAfterItsStoreIsGone) {
  std::optional<Store> tablet = rig.NewStore();
  rig.Mutate(*tablet, "row", {SetCell{"one", "a", 1, "old"}, SetCell{"one", "b", 1, "old"}});
  ASSERT_OK_AND_ASSIGN(RowStream stream, tablet->Read(RowSet::All(), {}));
  EXPECT_TRUE(rig.Await(stream.Next(1))->unfinished);
  rig.Mutate(*tablet, "row", {DeleteRow{}, SetCell{"one", "c", 1, "new"}});
  tablet.reset();
  EXPECT_THAT(rig.Await(stream.Next(1))->rows, ElementsAre(Row{"row", {{"one", "b", 1, "old"}}}));
  EXPECT_TRUE(stream.done());
}

TEST_F(StoreTest, ALongKeyIsNotStoredAgainWithEachCell) {
  std::vector<Mutation> mutations;
  mutations.reserve(200);
  for (int column = 0; column < 200; ++column) mutations.emplace_back(SetCell{"all", std::to_string(column)});
  rig.settings.compression_level = 0;
  rig.Mutate(store, std::string(kMaxRowKeySize, 'k'), mutations);
  EXPECT_LT(store.memtable_bytes(), 2 * kMaxRowKeySize);
  rig.Flush(store);
  EXPECT_LT(store.sstables()[0].sstable->file_size(), 6 * kMaxRowKeySize);
}

TEST_F(StoreTest, SizesFollowTheDataFromMemtableToSstable) {
  FillRows(store, 10);
  const ByteCount memory = store.memtable_bytes();
  const ByteCount total = store.total_bytes();
  EXPECT_GT(total, 1000);
  EXPECT_GT(memory, total);
  store.Freeze();
  EXPECT_EQ(store.memtable_bytes(), 0);
  EXPECT_EQ(store.frozen_bytes(), memory);
  rig.Flush(store);
  EXPECT_EQ(store.frozen_bytes(), 0);
  EXPECT_EQ(store.total_bytes(), total);
}

TEST_F(StoreTest, SplitsNearTheMiddleWhereverTheDataIs) {
  for (const int rows : {2, 6, 1000}) {
    for (const bool flushed : {false, true}) {
      SCOPED_TRACE(fmt::format("{} rows, flushed: {}", rows, flushed));
      Store tablet = rig.NewStore();
      FillRows(tablet, rows);
      if (flushed) rig.Flush(tablet);
      const ByteCount total = tablet.total_bytes();
      const std::string key = tablet.SplitKey().value();
      EXPECT_NEAR(std::stoi(key), rows / 2.0, rows / 20.0);
      const Store left = tablet.Split(key);
      EXPECT_EQ(left.range(), (KeyRange{"", key}));
      EXPECT_EQ(left.total_bytes() + tablet.total_bytes(), total);
      EXPECT_NEAR(left.total_bytes(), total / 2.0, total / 20.0);
    }
  }
}

TEST_F(StoreTest, OneRowCannotBeSplit) {
  EXPECT_FALSE(store.SplitKey());
  for (int version = 0; version < 20; ++version) {
    Mutate({SetCell{"all", "", version, std::string(500, 'v')}});
    if (version % 8 == 0) rig.Flush(store);
  }
  EXPECT_FALSE(store.SplitKey());
}

TEST(Memtable, ARowThatIsOverwrittenAgainAndAgainKeepsOnlyItsLastEntries) {
  const FamilyId all = kTestSchema.Find("all")->id;
  const FamilyId one = kTestSchema.Find("one")->id;
  Memtable memtable;
  ByteCount first_bytes = 0;
  for (Timestamp time = 1; time <= 1000; ++time) {
    const Stamp stamp{static_cast<uint64_t>(time)};
    memtable.Apply({"same timestamp", stamp, {{all, "", 0, "v"}}});
    memtable.Apply({"one version", stamp, {{one, "", time, "v", /*evicts_older=*/true}}});
    for (const Tombstone& tombstone : {Tombstone{}, Tombstone{all}, Tombstone{all, ""}}) {
      memtable.Apply({Describe(tombstone), stamp, {{all, "", time, "v"}}, {tombstone}});
    }
    if (time == 1) first_bytes = memtable.bytes();
  }
  EXPECT_EQ(memtable.bytes(), first_bytes);
}

std::optional<SstableRun> Pick(const std::vector<ByteCount>& sizes, const Settings& settings = {}) {
  return PickCompaction(sizes, Compaction::kMerging, settings);
}

TEST(CompactionPicker, MergesFilesOfLikeSizeAndLeavesALargeOneAlone) {
  EXPECT_EQ(Pick({}), std::nullopt);
  EXPECT_EQ(Pick({100, 1, 1, 1}), std::nullopt);
  EXPECT_EQ(Pick({100, 1, 1, 1, 1}), (SstableRun{1, 4}));
  EXPECT_EQ(Pick({4, 4, 4, 4, 100, 1}), (SstableRun{0, 4}));
  EXPECT_EQ(Pick({0, 0, 0, 0}), (SstableRun{0, 4}));
  EXPECT_EQ(Pick({1000, 100, 10, 1}, {.compaction_max_files = 2}), (SstableRun{1, 3}));
}

TEST(CompactionPicker, BoundsBothTheFilesAndTheRewriting) {
  constexpr ByteCount kFlushes = 4096;
  std::vector<ByteCount> sizes;
  ByteCount rewritten = 0;
  for (ByteCount flush = 0; flush < kFlushes; ++flush) {
    sizes.push_back(1);
    while (const auto run = Pick(sizes)) {
      const auto first = sizes.begin() + run->first;
      *first = std::accumulate(first, first + run->count, ByteCount{0});
      rewritten += *first;
      sizes.erase(first + 1, first + run->count);
    }
    ASSERT_LE(sizes.size(), Settings{}.compaction_max_files);
  }
  EXPECT_LE(rewritten, 8 * kFlushes);
}

TEST(Settings, RandomOnesAreWithinTheirLimits) {
  Random random(1);
  for (int round = 0; round < 50; ++round) {
    Settings settings;
    settings.Randomize(random);
    for (const Setting& setting : settings.List()) EXPECT_OK(setting.Parse(setting.Format()));
  }
}

}  // namespace
}  // namespace tabletop::storage
