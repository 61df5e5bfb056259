#include "scenarios/workloads/workload.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "scenarios/workloads/label.h"
#include "scenarios/workloads/table.h"
#include "tests/support/assertions.h"

namespace tabletop::workloads {
namespace {

using ::testing::HasSubstr;

std::vector<std::string> KeysOf(Workload& workload) {
  std::vector<std::string> keys;
  for (const Setting& setting : workload.List()) keys.push_back(setting.Format());
  return keys;
}

TEST(Workload, RandomKeysAreValidAndSurviveCloning) {
  Random random(1);
  for (const Kind& kind : Kinds()) {
    for (int round = 0; round < 20; ++round) {
      const std::unique_ptr<Workload> workload = *Make(kind.name);
      workload->Randomize(random, 30s, 3000);
      EXPECT_OK(workload->Validate());
      for (const Setting& setting : workload->List()) EXPECT_OK(setting.Parse(setting.Format()));
      EXPECT_EQ(KeysOf(*workload->Clone()), KeysOf(*workload));
    }
  }
}

TEST(Workload, RowKeysRiseWithTheirNumbers) {
  for (const Kind& kind : Kinds()) {
    const std::unique_ptr<Workload> workload = kind.make();
    for (const int64_t row : {1, 9, 10, 100, 1'000'000, 9'999'999})
      EXPECT_LT(workload->KeyOf(row - 1), workload->KeyOf(row));
  }
}

TEST(Workload, BadKindOrRateNamesTheCure) {
  EXPECT_THAT(Make("regster").status().ToString(), HasSubstr("did you mean \"register\"?"));
  const std::unique_ptr<Workload> workload = *Make("register");
  for (const char* rate : {"0", "-5", "fast", "nan", "inf", ""}) {
    workload->options.rate = rate;
    EXPECT_THAT(workload->Validate().ToString(), HasSubstr("give operations a second"));
  }
}

TEST(Workload, RowThatNoWriteCouldHaveLeftIsAFlaw) {
  const Cell whole{kFamily, kColumn, 1, Fill("c1-1", 100)};
  EXPECT_EQ(*(*Make("register"))->ValueOf({"r", {whole}}), "c1-1");
  EXPECT_FALSE((*Make("register"))->ValueOf({"r", {whole, whole}}).ok());
  EXPECT_FALSE((*Make("counter"))->ValueOf({"r", {whole}}).ok());
  EXPECT_THAT((*Make("multi-column"))->ValueOf({"r", {{"left", "q00000", 1, whole.value}}}).status().ToString(),
              HasSubstr("not one whole write"));
  EXPECT_THAT((*Make("webtable"))
                  ->ValueOf({"r", {{"crawl", "", 1, "c1-2"}, {"anchor", "news.example", 1, "c1-1"}}})
                  .status()
                  .ToString(),
              HasSubstr("anchors are not those of its crawl"));
}

TEST(Workload, FamiliesAreDealtToTheirGroups) {
  const std::unique_ptr<Workload> workload = *Make("webtable");
  workload->options.groups = "lz4 in-memory, zstd:9 no-bloom 4KiB";
  ASSERT_OK_AND_ASSIGN(const Schema schema, workload->MakeSchema());
  EXPECT_TRUE(schema.Group(schema.Find("anchor")->group).in_memory);
  EXPECT_EQ(schema.Group(schema.Find("contents")->group), (LocalityGroup{.name = "group1",
                                                                         .block_size = 4 * kKiB,
                                                                         .compression = Compression::kZstd,
                                                                         .zstd_level = 9,
                                                                         .bloom_filter = false}));
  workload->options.groups = "lz5";
  EXPECT_THAT(workload->Validate().ToString(), HasSubstr("groups: \"lz5\" is no option"));
}

TEST(Workload, TotalsMustBeThoseOfTheList) {
  const Row row{"r", {{kFamily, kColumn, 1, "c1-1;"}, {"sum", kColumn, 1, EncodeCounter(7)}}};
  EXPECT_THAT((*Make("aggregate"))->ValueOf(row).status().ToString(), HasSubstr("totals are not those of its list"));
}

TEST(Workload, OnlyTheOldestVersionsMayExpire) {
  const auto row = [](const std::vector<Timestamp>& times) {
    Row made;
    for (const char* family : {"lasting", "fleeting"}) {
      for (const Timestamp time : times) made.cells.push_back({family, kColumn, time, Fill("c1-1", 100)});
    }
    return made;
  };
  EXPECT_OK((*Make("expiry"))->ValueOf(row({60'000'000, 55'000'000})).status());
  EXPECT_FALSE((*Make("expiry"))->ValueOf(row({60'000'000, 51'000'000})).ok());
}

TEST(Label, AnyChangeToTheFillerIsNoticed) {
  const std::string value = Fill("c1-1", 50);
  EXPECT_EQ(value.size(), 50);
  EXPECT_FALSE(LabelOf(value.substr(0, 49), 50).ok());
  for (size_t at = 0; at < value.size(); ++at) {
    std::string changed = value;
    changed[at] ^= 1;
    EXPECT_NE(LabelOf(changed, 50).value_or(""), "c1-1") << at;
  }
  EXPECT_EQ(*LabelOf(Fill("c1-1", 2), 2), "c1-1");
}

TEST(Zipfian, RanksHaveTheirWeights) {
  constexpr int kRanks = 20;
  constexpr int kDraws = 40'000;
  double total = 0;
  for (int rank = 1; rank <= kRanks; ++rank) total += std::pow(rank, -0.99);
  Random random(1);
  const Zipfian zipfian(kRanks);
  std::vector<int> counts(kRanks);
  for (int draw = 0; draw < kDraws; ++draw) ++counts.at(zipfian.Draw(random));
  for (int rank = 0; rank < kRanks; ++rank) {
    const double expected = kDraws * std::pow(rank + 1, -0.99) / total;
    EXPECT_NEAR(counts[rank], expected, 4 * std::sqrt(expected)) << rank;
  }
}

TEST(Table, EachWayToPickReachesEveryRow) {
  const std::unique_ptr<Workload> workload = *Make("register");
  workload->options.rows = 30;
  for (const char* keys : {"uniform", "zipfian", "latest"}) {
    workload->options.keys = keys;
    const Table table("t", *workload);
    Random random(1);
    std::set<int64_t> rows;
    for (int draw = 0; draw < 3000; ++draw) rows.insert(table.PickRow(random));
    EXPECT_EQ(rows.size(), 30);
    EXPECT_EQ(*rows.rbegin(), 29);
  }
}

}  // namespace
}  // namespace tabletop::workloads
