#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "engine/runtime/codec.h"
#include "engine/storage/block.h"
#include "engine/storage/bloom_filter.h"
#include "engine/storage/log_record.h"
#include "engine/storage/packing.h"
#include "engine/storage/row_index.h"
#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string ThreeRecords() {
  std::string batch;
  for (const char* payload : {"first", "", "third"}) AppendRecord(batch, payload);
  return batch;
}

TEST(LogRecord, ACutAnywhereKeepsTheWholeRecordsBeforeIt) {
  const std::string batch = ThreeRecords();
  EXPECT_THAT(ParseRecords(batch)->payloads, ElementsAre("first", "", "third"));
  for (size_t size = 0; size <= batch.size(); ++size) {
    ASSERT_OK_AND_ASSIGN(const ParsedRecords parsed, ParseRecords(std::string_view(batch).substr(0, size)));
    const size_t whole = (size >= 21) + (size >= 37) + (size >= 58);
    EXPECT_EQ(parsed.payloads.size(), whole);
    EXPECT_EQ(parsed.consumed, (std::vector<size_t>{0, 21, 37, 58}[whole]));
  }
}

TEST(LogRecord, DamageNeverPassesForACut) {
  for (size_t bit = 0; bit < 8 * ThreeRecords().size(); ++bit) {
    std::string batch = ThreeRecords();
    batch[bit / 8] = static_cast<char>(batch[bit / 8] ^ 1 << bit % 8);
    EXPECT_CODE(kDataLoss, ParseRecords(batch)) << bit;
  }
  EXPECT_CODE(kDataLoss, ParseRecords(std::string(64, '\0')));
}

TEST(BloomFilter, HoldsEveryRowAndFewOthers) {
  std::vector<uint64_t> hashes(10'000);
  for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = HashRow(std::to_string(row));
  const std::string filter = BuildFilter(hashes);
  EXPECT_TRUE(std::ranges::all_of(hashes, [&](uint64_t hash) { return FilterMayHold(filter, hash); }));
  int false_hits = 0;
  for (int row = 1; row <= 50'000; ++row) false_hits += FilterMayHold(filter, HashRow(std::to_string(-row)));
  EXPECT_LT(false_hits, 400);
  EXPECT_FALSE(FilterMayHold(BuildFilter({}), hashes[0]));
}

TEST(CompareBytes, AgreesWithTheStandardOrderWhereverTextsDiffer) {
  std::vector<std::string> texts;
  for (size_t size = 0; size < 19; ++size) {
    texts.emplace_back(size, 'm');
    for (size_t at = 0; at < size; ++at) texts.emplace_back(size, 'm')[at] = at % 2 == 0 ? '\0' : '\xff';
  }
  for (const std::string& left : texts) {
    for (const std::string& right : texts) ASSERT_TRUE(CompareBytes(left, right) == (left <=> right));
  }
}

// Rows that share prefixes of several lengths, and differ before, within and after the eight bytes that follow.
std::vector<std::string> AwkwardRows(const std::string& prefix) {
  std::vector<std::string> rows;
  for (const size_t zeros : {0, 1, 7, 8, 9}) {
    for (const char* end : {"", "\1", "m", "\xff", "\xff\xff\xff\xff\xff\xff\xff\xff\xff"}) {
      rows.push_back(prefix + std::string(zeros, '\0') + end);
    }
  }
  std::ranges::sort(rows);
  return rows;
}

TEST(RowIndex, AgreesWithABinarySearch) {
  const std::vector<std::string> prefixes{"", "m", "mmmmmmm", "mmmmmmmmmm", "z"};
  for (const std::string& prefix : prefixes) {
    std::vector<std::string> rows = AwkwardRows(prefix);
    rows.insert(rows.begin() + 5, 3, std::string(rows[5]));
    const auto row_at = [&](size_t index) { return std::string_view(rows[index]); };
    const RowIndex index(rows.size(), row_at);
    for (const std::string& other : prefixes) {
      for (const std::string& row : AwkwardRows(other)) {
        ASSERT_EQ(index.CountBefore(row, row_at), std::ranges::lower_bound(rows, row) - rows.begin());
      }
    }
  }
}

TEST(Memtable, KeepsItsOrderAsItsRowsComeToShareLess) {
  Rig rig;
  Store store = rig.NewStore();
  std::set<std::string> written;
  for (const size_t shared : {100, 70, 20, 9, 1}) {
    for (const std::string& row : AwkwardRows(std::string(shared, 'm'))) {
      rig.Mutate(store, row, {SetCell{"one", "", kServerTime, row}});
      written.insert(row);
    }
    EXPECT_TRUE(std::ranges::equal(rig.Scan(store).value(), written, {}, &Row::key));
    for (const std::string& row : written) EXPECT_EQ(rig.Await(store.ReadRow(row))->cells.at(0).value, row);
  }
}

std::string OneEntry() {
  BlockBuilder builder;
  builder.Add({{"row", FamilyId{1}, "qualifier", 1, Kind::kCell, {}}, "value"});
  return std::string(builder.bytes());
}

TEST(Block, RefusesAnEntryThatIsCutShort) {
  const std::string bytes = OneEntry();
  for (size_t size = 1; size < bytes.size(); ++size) EXPECT_CODE(kDataLoss, Block::Parse(bytes.substr(0, size)));
}

TEST(Block, ASeekFromAnyEntryOfLongRowsFindsAnyLaterOne) {
  std::vector<Key> keys;
  for (const char* row : {"a", "b"}) {
    for (const char* qualifier : {"", "p", "q"}) {
      for (Timestamp time = 40; time > 0; time -= 2) keys.push_back({row, FamilyId{1}, qualifier, time, Kind::kCell});
    }
  }
  BlockBuilder builder;
  for (const Key& key : keys) builder.Add({key});
  const auto block = Block::Parse(std::string(builder.bytes())).value();
  for (size_t from = 0; from < keys.size(); ++from) {
    for (size_t to = from + 1; to < keys.size(); ++to) {
      BlockReader reader(block);
      Key target = keys[to];
      target.timestamp += static_cast<Timestamp>(from % 2);  // The entry itself, or the gap before it.
      ASSERT_TRUE(reader.Seek(keys[from]) && reader.Seek(target) && (reader.entry().key <=> keys[to]) == 0);
    }
  }
}

TEST(Block, ReadFromTheWrongPlaceIsDamaged) {
  std::string packed;
  Pack(packed, OneEntry(), 100, {});
  EXPECT_EQ(Unpack(packed, 100).value(), OneEntry());
  EXPECT_CODE(kDataLoss, Unpack(packed, 200));
}

TEST(BlockCache, EvictsTheLeastRecentlyUsed) {
  const auto block = Block::Parse(OneEntry()).value();
  RecentBlocks cache(2 * block->memory());
  std::array<RecentBlocks::Slot, 3> slots;
  cache.Insert(slots[0], block);
  cache.Insert(slots[1], block);
  EXPECT_EQ(cache.Find(slots[0]), block);
  cache.Insert(slots[2], block);
  EXPECT_EQ(cache.Find(slots[1]), nullptr);
  EXPECT_EQ(cache.Find(slots[0]), block);
  EXPECT_EQ(cache.used(), 2 * block->memory());
}

std::string RowName(int number) { return fmt::format("row-{:05}", number); }

// Flushes rows that have one cell each.
Store FlushedRows(Rig& rig, int rows, size_t value_size) {
  Store store = rig.NewStore();
  for (int row = 0; row < rows; ++row) {
    rig.Mutate(store, RowName(row), {SetCell{"all", "", kServerTime, std::string(value_size, 'v')}});
  }
  rig.Flush(store);
  return store;
}

TEST(Sstable, DamageToAnyByteIsDataLossAndNeverAWrongRow) {
  for (const Compression compression : {Compression::kNone, Compression::kLz4, Compression::kZstd}) {
    Rig rig;
    rig.schema.groups = {
        {.block_size = 400, .compression = compression, .in_memory = compression == Compression::kLz4}};
    const std::vector<Row> rows = rig.Scan(FlushedRows(rig, 8, 80)).value();
    ASSERT_EQ(rows.size(), 8);
    for (char& byte : rig.files["file-0"]) {
      byte ^= 0x10;
      const absl::StatusOr<SstableRef> ref = rig.Open("file-0");
      absl::Status status = ref.status();
      for (size_t index = 0; ref.ok() && index < rows.size(); ++index) {
        const absl::StatusOr<Row> row = rig.Await(rig.NewStore({*ref}).ReadRow(rows[index].key));
        EXPECT_TRUE(row.ok() ? *row == rows[index] : absl::IsDataLoss(row.status()));
        status.Update(row.status());
      }
      EXPECT_CODE(kDataLoss, status);
      byte ^= 0x10;
    }
  }
}

TEST(Sstable, AFileThatIsCutShortIsDataLoss) {
  Rig rig;
  FlushedRows(rig, 3, 10);
  for (std::string& bytes = rig.files["file-0"]; !bytes.empty();) {
    bytes.pop_back();
    EXPECT_CODE(kDataLoss, rig.Open("file-0"));
  }
}

TEST(Sstable, ADamagedBlockFailsACompactionAndSparesOtherRows) {
  Rig rig({.block_size = 400, .block_cache_size = 0, .scan_cache_size = 0});
  const Store store = FlushedRows(rig, 20, 80);
  rig.files["file-0"][0] ^= 1;
  EXPECT_THAT(rig.Write(*store.PlanCompaction(Compaction::kMajor)).status().ToString(),
              HasSubstr("DATA_LOSS: file-0: the SSTable's block at byte 0"));
  EXPECT_CODE(kDataLoss, rig.Scan(store));
  EXPECT_EQ(rig.Await(store.ReadRow(RowName(19)))->cells.size(), 1);
}

TEST(Sstable, OneThatDoesNotListItsTrimmedRowsStillHidesWhatItDeleted) {
  Rig rig;
  Store store = rig.NewStore();
  rig.Mutate(store, "row", {SetCell{"all", "", 1, "deleted"}, SetCell{"all", "", 9, "newest"}});
  rig.Flush(store);
  rig.Mutate(store, "row", {DeleteCells{"all", "", {0, 5}}});
  rig.Flush(store);

  std::string& file = rig.files["file-1"];
  const ByteCount offset = ParseFooter(file, file.size()).value();
  const std::string packed = file.substr(offset, file.size() - kFooterSize - offset);
  Directory directory = Decode<Directory>(Unpack(packed, offset).value()).value();
  directory.sections.at(0).trimmed_rows.reset();
  file.resize(offset);
  Pack(file, Encode(directory), offset, {});
  AppendFooter(file, offset);

  const Store reopened = rig.NewStore({store.sstables()[0], rig.Open("file-1").value()});
  for (const Store* either : {&std::as_const(store), &reopened}) {
    EXPECT_TRUE(rig.Scan(*either, {.filter = {{filters::TimestampRange{{0, 2}}}}})->empty());
  }
}

TEST(Sstable, AnIoErrorIsNotTakenForTheEnd) {
  Rig rig({.block_cache_size = 0, .scan_cache_size = 0});
  const Store store = FlushedRows(rig, 3, 10);
  rig.io_status = absl::UnavailableError("no replica answers");
  EXPECT_CODE(kUnavailable, rig.Open("file-0"));
  EXPECT_CODE(kUnavailable, rig.Await(store.ReadRow(RowName(1))));
  EXPECT_CODE(kUnavailable, rig.Scan(store));
  EXPECT_CODE(kUnavailable, rig.Write(store.PlanFlush()));
  rig.io_status = absl::NotFoundError("no such file");
  EXPECT_CODE(kUnavailable, rig.Await(store.ReadRow(RowName(1))));
}

TEST(Sstable, MayHoldNothingButAnAttachmentOfAnySize) {
  Rig rig;
  for (const size_t size : {size_t{0}, 100 * kKiB}) {
    const std::string attachment(size, 'a');
    ASSERT_OK_AND_ASSIGN(const SstableRef ref, rig.Write(rig.NewStore().PlanFlush(), attachment));
    EXPECT_EQ(ref.sstable->attachment(), attachment);
    EXPECT_TRUE(rig.Scan(rig.NewStore({ref}))->empty());
  }
}

TEST(Sstable, ASmallOneTakesOneAppendAndOneReadAndLeavesTheCacheWhenClosed) {
  Rig rig;
  {
    const Store store = FlushedRows(rig, 200, 100);
    EXPECT_EQ(rig.Scan(store)->size(), 200);
    EXPECT_EQ(rig.appends, 1);
    EXPECT_EQ(rig.counters().file_reads, 1);
    EXPECT_LT(rig.files["file-0"].size(), 200 * 100 / 2);
  }
  EXPECT_EQ(rig.cache.blocks().used(), 0);
}

TEST(Sstable, ALargeOneMovesInFewLargePieces) {
  Rig rig({.compression_level = 0});
  Store store = FlushedRows(rig, 800, 4000);
  EXPECT_THAT(rig.appends, ::testing::AllOf(::testing::Gt(1), ::testing::Le(4)));
  rig.counters().file_reads = 0;
  rig.Compact(store, Compaction::kMajor);
  EXPECT_LE(rig.counters().file_reads, 5);
  EXPECT_EQ(rig.cache.blocks().used(), 0);
  EXPECT_EQ(rig.files["file-1"], rig.files["file-0"]);
  rig.counters().file_reads = 0;
  EXPECT_EQ(rig.Scan(store)->size(), 800);
  EXPECT_LE(rig.counters().file_reads, 7);
}

TEST(Sstable, ARowTakesOneReadAndAnAbsentRowAlmostNone) {
  Rig rig({.block_size = 300, .block_cache_size = 0, .scan_cache_size = 0});
  const Store store = FlushedRows(rig, 500, 100);
  rig.counters().file_reads = 0;
  for (int row = 0; row < 500; ++row) EXPECT_EQ(rig.Await(store.ReadRow(RowName(row)))->cells.size(), 1);
  EXPECT_EQ(rig.counters().file_reads, 500);
  for (int row = 0; row < 500; ++row) EXPECT_TRUE(rig.Await(store.ReadRow(RowName(row) + "x"))->cells.empty());
  EXPECT_LE(rig.counters().file_reads, 505);
}

}  // namespace
}  // namespace tabletop::storage
