// Work grows in step with the job, and memory does not grow with it.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

namespace f = filters;

constexpr ByteCount kBatchSize = 64 * kKiB;
// A batch that ends in a piece of a row, and for each of a few SSTables a window and a block.
constexpr ByteCount kBufferBound = 2 * kBatchSize + 3 * (kMiB + 16 * kKiB);
constexpr Settings kUncached{.block_cache_size = 0, .scan_cache_size = 0, .compression_level = 0};

std::string Numbered(int64_t number) { return fmt::format("{:08}", number); }

struct Effort {
  uint64_t cells = 0;
  ReadCost cost;
  Counters counters;
};

// Reads the whole Store, and keeps none of it.
Effort Measure(Rig& rig, const Store& store, const ReadOptions& options = {}, Order order = Order::kAscending) {
  rig.counters() = {};
  RowStream stream = store.Read(RowSet::All(), options, order).value();
  uint64_t cells = 0;
  while (!stream.done()) {
    const RowBatch batch = rig.Await(stream.Next(kBatchSize)).value();
    for (const Row& row : batch.rows) cells += row.cells.size();
  }
  EXPECT_LE(stream.cost().peak_buffered_bytes, kBufferBound);
  return {cells, stream.cost(), rig.counters()};
}

void ExpectInStep(const Effort& small, const Effort& tenfold) {
  EXPECT_LE(tenfold.cost.entries, 11 * small.cost.entries);
  EXPECT_LE(tenfold.counters.block_reads, 11 * small.counters.block_reads);
  EXPECT_LE(tenfold.counters.bytes_read, 11 * small.counters.bytes_read);
}

// Three SSTables, whose rows alternate.
Store ManyRows(Rig& rig, int rows) {
  Store store = rig.NewStore();
  for (int file = 0; file < 3; ++file) {
    for (int row = file; row < rows; row += 3) {
      store.Apply({Numbered(row), {++rig.last_stamp.time}, {{FamilyId{1}, "", 1, std::string(100, 'v')}}});
    }
    rig.Flush(store);
  }
  return store;
}

TEST(LargeScan, TenTimesTheRowsTakeTenTimesTheWorkInEitherOrder) {
  Rig rig(kUncached);
  const Store small = ManyRows(rig, 15'000);
  const Store large = ManyRows(rig, 150'000);
  for (const Order order : {Order::kAscending, Order::kDescending}) {
    const Effort tenfold = Measure(rig, large, {}, order);
    EXPECT_EQ(tenfold.cells, 150'000);
    EXPECT_LT(tenfold.counters.file_reads, 60);
    ExpectInStep(Measure(rig, small, {}, order), tenfold);
  }
}

struct Writing {
  ByteCount memory = 0;
  Counters counters;
};

// Ten changes that each add a tenth of the columns. They also increment the last column so far, which reads the row.
Writing WriteWideRow(Rig& rig, Store& store, int columns) {
  Writing writing;
  rig.counters() = {};
  for (int first = 0; first < columns; first += columns / 10) {
    std::vector<Mutation> mutations;
    for (int column = first; column < first + columns / 10; ++column) {
      mutations.emplace_back(SetCell{"all", Numbered(column), 1, EncodeCounter(column)});
    }
    rig.Mutate(store, "wide", std::move(mutations));
    if (first % (columns / 2) == columns * 4 / 10) {
      writing.memory += store.memtable_bytes();
      rig.Flush(store);
    }
    rig.Mutate(store, "wide", {Increment{"all", Numbered(first), 0}, DeleteCells{"all", Numbered(first), {2, 0}}});
  }
  writing.counters = rig.counters();
  return writing;
}

TEST(LargeRow, AMillionColumnsAreWrittenAndReadInStepAndInBoundedMemory) {
  constexpr int kColumns = 1'000'000;
  Rig rig(kUncached);
  Store small = rig.NewStore();
  Store large = rig.NewStore();
  const Writing tenth = WriteWideRow(rig, small, kColumns / 10);
  const Writing whole = WriteWideRow(rig, large, kColumns);
  EXPECT_LE(whole.memory, 10 * tenth.memory);
  EXPECT_LE(whole.counters.block_reads, 30);

  const Filter last_column{f::ValueRange{ByteRange::Only(EncodeCounter(kColumns - 1))}};
  const Filter twice{f::Interleave{{{f::StripValue{}}, {f::SkipCells{1}}}}};
  const ReadOptions filtered{.filter = {{f::Conditional{{last_column, twice, twice}}}}};
  for (const auto& [options, order] : {std::pair(ReadOptions{}, Order::kAscending), {filtered, Order::kDescending}}) {
    const Effort tenfold = Measure(rig, large, options, order);
    EXPECT_EQ(tenfold.cells, options.filter ? 2 * kColumns - 1 : kColumns);
    ExpectInStep(Measure(rig, small, options, order), tenfold);
  }

  const Effort one = Measure(rig, large, {.filter = {{f::ColumnRange{"all", ByteRange::Only(Numbered(765'432))}}}});
  EXPECT_EQ(one.cells, 1);
  EXPECT_LT(one.cost.entries, 10);
}

TEST(LargeRow, AListOfColumnsOrOneNamedByAPatternIsFoundBySeeking) {
  Rig rig(kUncached);
  Store store = rig.NewStore();
  WriteWideRow(rig, store, 10'000);
  f::Interleave list;
  for (int column = 9999; column >= 0; column -= 100) {
    list.members.push_back({f::ColumnRange{"all", ByteRange::Only(Numbered(column))}});
  }
  const Effort listed = Measure(rig, store, {.filter = {{list}}});
  EXPECT_EQ(listed.cells, 100);
  EXPECT_LT(listed.cost.entries, 250);
  const Effort named = Measure(rig, store, {.filter = {{f::QualifierRegex{Numbered(7654)}}}});
  EXPECT_EQ(named.cells, 1);
  EXPECT_LT(named.cost.entries, 10);
}

TEST(LargeRow, WhatATombstoneCoversInAnOlderFileIsNotWalked) {
  for (const Mutation& deletion : std::vector<Mutation>{DeleteRow{}, DeleteFamily{"all"}, DeleteCells{"all", ""}}) {
    Rig rig(kUncached);
    Store store = rig.NewStore();
    for (Timestamp time = 0; time < 1000; ++time) rig.Mutate(store, "row", {SetCell{"all", "", time, "old"}});
    rig.Flush(store);
    rig.Mutate(store, "row", {deletion, SetCell{"all", "", 500, "new"}});
    const Effort effort = Measure(rig, store);
    EXPECT_EQ(effort.cells, 1);
    EXPECT_LT(effort.cost.entries, 5);
  }
}

TEST(LargeColumn, AnOldVersionIsReadOrAddedToWithoutPassingTheNewerOnes) {
  Rig rig(kUncached);
  rig.schema.families[0].aggregate = Aggregate::kSum;
  Store store = rig.NewStore();
  for (Timestamp time = 3000; time > 0; --time) {
    const RowChange change{"row", {}, {AddToCell{"all", "", time, 1}, AddToCell{"all", "", time + 1, 1}}};
    ASSERT_LE(rig.Await(store.ReadBasis(change))->row.cells.size(), 2);
    ASSERT_OK(rig.Change(store, change));
    if (time % 1000 == 500) rig.Flush(store);
  }
  const ReadOptions options{.filter = {{f::TimestampRange{{700, 701}}}}};
  EXPECT_THAT(rig.Await(store.ReadRow("row", options))->cells,
              ::testing::ElementsAre(Cell{"all", "", 700, EncodeCounter(2)}));
  EXPECT_LT(Measure(rig, store, options).cost.entries, 5);
}

TEST(LargeRow, OneThatPassesTheLimitIsRefusedWholeButCanBeStreamed) {
  Rig rig;
  Store store = rig.NewStore();
  rig.Mutate(store, "row", {SetCell{"all", "", 1, std::string(kMiB, 'v')}});
  const size_t copies = kMaxRowSize / kMiB + 1;
  const ReadOptions options{.filter = {{f::Interleave{std::vector<Filter>(copies)}}}};
  EXPECT_THAT(rig.Await(store.ReadRow("row", options)).status().ToString(),
              ::testing::HasSubstr("FAILED_PRECONDITION: more than 256"));
  EXPECT_EQ(Measure(rig, store, options).cells, copies);
}

// A producer adds rows at the tail, and a consumer scans from the start for the first hundred, and deletes them. Gives
// the entries that the scans passed, and the bytes that the merges wrote.
std::pair<uint64_t, ByteCount> RunQueue(int items) {
  constexpr int kTaken = 100;
  constexpr int kBacklog = 2000;
  Rig rig(kUncached);
  Store store = rig.NewStore();
  uint64_t entries = 0;
  for (int item = 0; item < items; ++item) {
    rig.Mutate(store, Numbered(item), {SetCell{"all", "", 1, "job"}});
    if (item < kBacklog || item % kTaken != 0) continue;
    RowStream stream = store.Read(RowSet::All(), {}, Order::kAscending, kTaken).value();
    const std::vector<Row> head = rig.Await(rig.Drain(stream, kBatchSize)).value();
    EXPECT_EQ(head.at(0).key, Numbered(item - kBacklog));
    EXPECT_LE(stream.cost().peak_buffered_bytes, kBufferBound);
    entries += stream.cost().entries;
    for (const Row& row : head) rig.Mutate(store, row.key, {DeleteRow{}});
    if (store.memtable_bytes() < 64 * kKiB) continue;
    rig.Flush(store);
    while (store.PlanCompaction()) rig.Compact(store, Compaction::kMerging);
  }
  ByteCount written = 0;
  for (const auto& [name, bytes] : rig.files) written += bytes.size();
  return {entries, written};
}

TEST(LargeQueue, TombstonesDoNotMakeTakingFromItsHeadQuadratic) {
  const auto [entries, written] = RunQueue(12'000);
  const auto [tenfold_entries, tenfold_written] = RunQueue(102'000);
  EXPECT_LE(tenfold_entries, 12 * entries);
  EXPECT_LE(tenfold_written, 12 * written);
}

TEST(LargeQueue, AScanPassesEachTombstoneOnceAndInBoundedBatches) {
  Rig rig(kUncached);
  for (const int rows : {15'000, 150'000}) {
    Store store = ManyRows(rig, rows);
    for (int row = 0; row < rows - 1; ++row) store.Apply({Numbered(row), {++rig.last_stamp.time}, {}, {Tombstone{}}});
    const Effort effort = Measure(rig, store);
    EXPECT_EQ(effort.cells, 1);
    EXPECT_EQ(effort.cost.entries, 2 * rows - 1);
  }
}

}  // namespace
}  // namespace tabletop::storage
