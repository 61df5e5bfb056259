// Each refinement earns its place, by the counters.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

std::string PageKey(int number) { return fmt::format("page-{:05}", number); }

std::string Noise(Random& random, size_t size) {
  std::string bytes;
  while (bytes.size() < size) AppendFixed(bytes, random.Next());
  return bytes;
}

// Family "all" has large values and is in the default group; "one" has small ones and is in `small`.
Store Pages(Rig& rig, int rows, LocalityGroup small = {"small"}) {
  rig.schema.families[1].group = small.name;
  rig.schema.groups.push_back(std::move(small));
  Store store = rig.NewStore();
  Random random(1);
  for (int row = 0; row < rows; ++row) {
    rig.Mutate(store, PageKey(row), {SetCell{"all", "", 1, Noise(random, 1000)}, SetCell{"one", "", 1, "en"}});
  }
  rig.Flush(store);
  rig.counters() = {};
  return store;
}

constexpr Settings kNoCaches{.block_cache_size = 0, .scan_cache_size = 0};

TEST(LocalityGroups, AFamilyListOrAFilterReadsOnlyTheGroupsThatItNeeds) {
  Rig rig(kNoCaches);
  const Store store = Pages(rig, 300);
  const auto bytes_read = [&](const ReadOptions& options) {
    rig.counters() = {};
    EXPECT_EQ(rig.Scan(store, options)->size(), 300);
    return rig.counters().bytes_read;
  };
  const ByteCount small = bytes_read({{"one"}});
  const Filter first{filters::CellsPerRow{2}};
  const Filter family{filters::FamilyRegex{"o.*"}};
  EXPECT_LT(small, bytes_read({}) / 50);
  EXPECT_EQ(bytes_read({.filter = {{filters::ColumnRange{"one"}}}}), small);
  EXPECT_EQ(bytes_read({.filter = {{filters::Chain{{family, first}}}}}), small);
  EXPECT_EQ(bytes_read({.filter = {{filters::Chain{{first, family}}}}}), bytes_read({}));
}

TEST(LocalityGroups, ARowTombstoneCoversEveryGroup) {
  Rig rig;
  Store store = Pages(rig, 1);
  rig.Mutate(store, PageKey(0), {DeleteRow{}, SetCell{"all", "", 1, "new"}});
  rig.Flush(store);
  EXPECT_TRUE(rig.Scan(store, {{"one"}})->empty());
}

TEST(LocalityGroups, OneInMemoryReadsNothingOnceLoaded) {
  Rig rig(kNoCaches);
  rig.schema.groups = {{.in_memory = true}};
  const Store store = Pages(rig, 300);
  for (int row = 0; row < 300; ++row) EXPECT_EQ(rig.Await(store.ReadRow(PageKey(row), {{"all"}}))->cells.size(), 1);
  EXPECT_EQ(rig.Scan(store, {{"all"}})->size(), 300);
  EXPECT_EQ(rig.counters().file_reads, 0);
  EXPECT_GT(rig.counters().in_memory_hits, 300);
  EXPECT_OK(rig.Scan(store, {{"one"}}));
  EXPECT_GT(rig.counters().file_reads, 0);
}

TEST(LocalityGroups, EachHasItsOwnBlockSize) {
  const auto blocks = [](ByteCount block_size) {
    Rig rig(kNoCaches);
    EXPECT_OK(rig.Scan(Pages(rig, 100, {"small", block_size}), {{"one"}}));
    return rig.counters().block_reads;
  };
  EXPECT_EQ(blocks(0), 1);
  EXPECT_GT(blocks(400), 8);
}

ByteCount FileSize(const LocalityGroup& group, const std::vector<std::string>& values) {
  Rig rig;
  rig.schema.groups = {group};
  Store store = rig.NewStore();
  for (size_t row = 0; row < values.size(); ++row)
    rig.Mutate(store, PageKey(row), {SetCell{"all", "", 1, values[row]}});
  rig.Flush(store);
  const std::vector<Row> rows = rig.Scan(store).value();
  EXPECT_TRUE(std::ranges::equal(rows, values, {}, [](const Row& row) { return row.cells.at(0).value; }));
  return store.sstables()[0].sstable->file_size();
}

TEST(Compression, EachStepSavesMore) {
  Random random(1);
  std::vector<std::string> texts(20);
  for (std::string& text : texts) {
    while (text.size() < 2000)
      text += random.Pick(std::array{"row ", "column ", "cell ", "tablet ", "server ", "log "});
  }
  const ByteCount lz4 = FileSize({.compression = Compression::kLz4}, texts);
  const ByteCount zstd = FileSize({.compression = Compression::kZstd, .zstd_level = 1}, texts);
  EXPECT_LT(lz4, FileSize({.compression = Compression::kNone}, texts) * 2 / 3);
  EXPECT_LT(zstd, lz4);
  EXPECT_LT(FileSize({.compression = Compression::kZstd, .zstd_level = 19}, texts), zstd);
}

TEST(Compression, LongRangeMatchingFindsSimilarPagesThatAreFarApart) {
  Random random(1);
  const std::string page = Noise(random, 700 * kKiB);
  const std::vector<std::string> pages{page + "a", page + "b", page + "c"};
  LocalityGroup group{.block_size = 4 * kMiB, .compression = Compression::kZstd, .zstd_level = 1};
  const ByteCount without = FileSize(group, pages);
  group.long_range = true;
  EXPECT_LT(FileSize(group, pages), without * 2 / 5);
}

TEST(BloomFilters, SpareNinetyNinePercentOfBlockReadsForAbsentRows) {
  constexpr int kRowCount = 3000;
  const auto read_absent_rows = [](bool bloom_filter) {
    Rig rig(kNoCaches);
    const Store store = Pages(rig, kRowCount, {.name = "small", .block_size = kKiB, .bloom_filter = bloom_filter});
    for (int row = 0; row < kRowCount; ++row) {
      EXPECT_TRUE(rig.Await(store.ReadRow(PageKey(row) + "x", {{"one"}}))->cells.empty());
    }
    return rig.counters();
  };
  const Counters with = read_absent_rows(true);
  EXPECT_LE(with.block_reads * 100, read_absent_rows(false).block_reads);
  EXPECT_GE(with.bloom_skips, kRowCount * 99 / 100);
}

TEST(Caches, TheScanCacheServesScatteredHotRowsWhoseBlocksDoNotFit) {
  const auto reread = [](ByteCount scan_cache_size) {
    Rig rig({.block_cache_size = 32 * kKiB, .scan_cache_size = scan_cache_size});
    const Store store = Pages(rig, 300);
    for (int pass = 0; pass < 3; ++pass) {
      for (int row = 0; row < 300; row += 15)
        EXPECT_EQ(rig.Await(store.ReadRow(PageKey(row), {{"all"}}))->cells.size(), 1);
    }
    EXPECT_LE(rig.cache.rows().used(), scan_cache_size);
    return rig.counters();
  };
  EXPECT_EQ(reread(4 * kKiB).block_reads, 60);
  const Counters roomy = reread(32 * kKiB);
  EXPECT_EQ(roomy.block_reads, 20);
  EXPECT_EQ(roomy.scan_cache_hits + roomy.block_cache_hits, 40);
  EXPECT_GT(roomy.scan_cache_hits, 30);
}

TEST(Caches, TheBlockCacheServesNeighboursAndBothLetGoOfAClosedFile) {
  Rig rig;
  {
    const Store store = Pages(rig, 300);
    for (int row = 0; row < 300; ++row) EXPECT_OK(rig.Await(store.ReadRow(PageKey(row), {{"all"}})));
    EXPECT_LT(rig.counters().block_reads, 50);
    EXPECT_EQ(rig.counters().block_reads + rig.counters().block_cache_hits, 300);
  }
  EXPECT_EQ(rig.cache.blocks().used() + rig.cache.rows().used(), 0);
}

TEST(Caches, ALongScanLeavesTheHotBlocksInTheCache) {
  Rig rig({.block_cache_size = 2 * kMiB, .scan_cache_size = 0});
  const Store store = Pages(rig, 7000);
  const auto read_hot_rows = [&] {
    rig.counters() = {};
    for (int row = 6900; row < 7000; ++row) EXPECT_OK(rig.Await(store.ReadRow(PageKey(row), {{"all"}})));
    return rig.counters().block_reads;
  };
  const auto scan_3_mebibytes = [&](int first) {
    RowStream stream = store.Read(RowSet::Of({PageKey(first), PageKey(first + 3000)}), {{"all"}}).value();
    EXPECT_EQ(rig.Await(rig.Drain(stream, kMiB))->size(), 3000);
  };
  scan_3_mebibytes(0);
  EXPECT_GT(read_hot_rows(), 10);
  scan_3_mebibytes(3000);
  EXPECT_EQ(read_hot_rows(), 0);
}

TEST(Compaction, TheLargeFilesOfASortedLoadAreMergedOnlyOnceThereAreTooMany) {
  Rig rig({.compression_level = 0, .compaction_max_files = 5});
  const auto flush = [&](Store& store, int row) {
    rig.Mutate(store, PageKey(row), {SetCell{"all", "", kServerTime, std::string(kMiB, 'v')}});
    rig.Flush(store);
    return store.PlanCompaction().has_value();
  };
  Store sorted = rig.NewStore();
  for (int row = 0; row < 6; ++row) EXPECT_EQ(flush(sorted, row), row == 5);
  Store overlapping = rig.NewStore();
  for (int row = 0; row < 4; ++row) EXPECT_EQ(flush(overlapping, row % 3), row == 3);
}

TEST(KeySamples, CutATabletIntoRoughlyEqualPartsWithoutReadingIt) {
  Rig rig(kNoCaches);
  EXPECT_THAT(rig.NewStore({}, {"a", "b"}).SampleKeys(1), ::testing::ElementsAre(KeySample{"b", 0}));
  const Store store = Pages(rig, 1000);
  const std::vector<KeySample> samples = store.SampleKeys(store.total_bytes() / 5);
  EXPECT_NEAR(samples.size(), 5, 1);
  EXPECT_EQ(samples.back(), (KeySample{"", store.total_bytes()}));
  for (const KeySample& sample : std::span(samples).first(samples.size() - 1)) {
    EXPECT_NEAR(std::stoi(sample.key.substr(5)), 1000.0 * sample.offset / store.total_bytes(), 70);
  }
  EXPECT_EQ(rig.counters().file_reads, 0);
}

}  // namespace
}  // namespace tabletop::storage
