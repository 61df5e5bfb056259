#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/storage/rig.h"

namespace tabletop::storage {
namespace {

namespace f = filters;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class FilterTest : public ::testing::Test {
 protected:
  FilterTest() {
    rig.Mutate(store, "row",
               {SetCell{"all", "a", 2, "a2"}, SetCell{"all", "a", 1, "a1"}, SetCell{"all", "b", 1, "line\n\xff"},
                SetCell{"two", "c", 1, "c1"}});
  }

  // Each cell as "qualifier@timestamp", and then its label.
  std::vector<std::string> Cells(Filter filter) {
    const Row row = rig.Await(store.ReadRow("row", {.filter = std::move(filter)})).value();
    std::vector<std::string> cells;
    cells.reserve(row.cells.size());
    for (const Cell& cell : row.cells) {
      cells.push_back(fmt::format("{}@{}{}", cell.qualifier, cell.timestamp, cell.label));
    }
    return cells;
  }

  std::string Refusal(Filter filter) {
    return rig.NewStore().Read(RowSet::All(), {.filter = std::move(filter)}).status().ToString();
  }

  Rig rig;
  Store store = rig.NewStore();
};

TEST_F(FilterTest, PatternsMatchWholeTextsByteByByte) {
  EXPECT_THAT(Cells({f::ValueRegex{"a"}}), IsEmpty());
  EXPECT_THAT(Cells({f::ValueRegex{"line.*"}}), IsEmpty());
  EXPECT_THAT(Cells({f::ValueRegex{"line\\C\xff"}}), ElementsAre("b@1"));
  EXPECT_THAT(Cells({f::ValueRegex{"line\n."}}), ElementsAre("b@1"));
}

TEST_F(FilterTest, TheOrderOfAChainMatters) {
  const Filter first{f::CellsPerRow{1}};
  const Filter old{f::TimestampRange{{0, 2}}};
  EXPECT_THAT(Cells({f::Chain{{old, first}}}), ElementsAre("a@1"));
  EXPECT_THAT(Cells({f::Chain{{first, old}}}), IsEmpty());
}

TEST_F(FilterTest, AnInterleaveKeepsDuplicatesAndLimitsCountThem) {
  const Filter twice{f::Interleave{{{f::ApplyLabel{"x"}}, {f::ApplyLabel{"y"}}}}};
  EXPECT_THAT(Cells({f::Chain{{twice, {f::StripValue{}}, {f::CellsPerRow{3}}}}}), ElementsAre("a@2x", "a@2y", "a@1x"));
}

TEST_F(FilterTest, ASinkBypassesTheRestOfItsChain) {
  const Filter tap{f::Interleave{{{f::Chain{{{f::ApplyLabel{"s"}}, {f::Sink{}}}}}, {f::PassAll{}}}}};
  EXPECT_THAT(Cells({f::Chain{{{f::CellsPerColumn{1}}, tap, {f::FamilyRegex{"two"}}}}}),
              ElementsAre("a@2s", "b@1s", "c@1s", "c@1"));
}

TEST_F(FilterTest, AConditionalGivesItsArmTheWholeRowEvenIfTheLastCellDecides) {
  const auto choose = [&](const char* value) {
    return Cells({f::Conditional{{{f::ValueRegex{value}}, {f::CellsPerRow{1}}, {f::SkipCells{3}}}}});
  };
  EXPECT_THAT(choose("c1"), ElementsAre("a@2"));
  EXPECT_THAT(choose("c2"), ElementsAre("c@1"));
}

TEST_F(FilterTest, ALimitAfterAConditionalDoesNotCutItsPredicateShort) {
  const Filter choice{f::Conditional{{{f::ValueRegex{"c1"}}, {f::ApplyLabel{"yes"}}, {f::ApplyLabel{"no"}}}}};
  EXPECT_THAT(Cells({f::Chain{{{f::Interleave{{choice, {f::PassAll{}}}}}, {f::CellsPerRow{1}}}}}),
              ElementsAre("a@2yes"));
}

TEST_F(FilterTest, ASampleFollowsFromItsSeed) {
  for (int row = 0; row < 1000; ++row) rig.Mutate(store, std::to_string(row), {SetCell{"one"}});
  const auto sample = [&](uint64_t seed) { return rig.Scan(store, {.filter = {{f::RowSample{0.2, seed}}}}).value(); };
  EXPECT_NEAR(sample(1).size(), 200, 50);
  EXPECT_EQ(sample(1), sample(1));
  EXPECT_NE(sample(1), sample(2));
}

TEST_F(FilterTest, APredicateChoosesBetweenTwoListsOfMutations) {
  for (const bool present : {true, false}) {
    const RowChange change{.row = "row",
                           .mutations = {DeleteCells{"two", "c"}},
                           .otherwise = {SetCell{"two", "d", 1}},
                           .predicate = {{f::ValueRegex{"c."}}}};
    EXPECT_EQ(rig.Change(store, change)->result.matched, present);
  }
  EXPECT_THAT(Cells({f::FamilyRegex{"two"}}), ElementsAre("d@1"));
}

TEST_F(FilterTest, ALimitOnVersionsCountsThoseThatALaterRangeOfTimesDrops) {
  rig.Mutate(store, "row", {SetCell{"all", "a", 3, "a3"}});
  const Filter oldest{f::TimestampRange{{0, 2}}};
  EXPECT_THAT(Cells({f::Chain{{{f::CellsPerColumn{2}}, oldest}}}), ElementsAre("b@1", "c@1"));
  EXPECT_THAT(Cells({f::Chain{{oldest, {f::CellsPerColumn{2}}}}}), ElementsAre("a@1", "b@1", "c@1"));
}

TEST_F(FilterTest, EvenAnEmptyTabletRefusesABadPattern) {
  EXPECT_THAT(Refusal({f::ValueRegex{"a("}}),
              HasSubstr(R"(INVALID_ARGUMENT: filter: the pattern "a(" is not valid RE2)"));
  EXPECT_THAT(Refusal({f::Chain{std::vector(101, Filter{f::ValueRegex{"a{1000}"}})}}), HasSubstr("RE2 instructions"));
  EXPECT_THAT(Refusal({f::CellsPerRow{0}}), HasSubstr("give 1 or more"));

  const ByteCount before = store.memtable_bytes();
  EXPECT_CODE(kInvalidArgument,
              rig.Change(store, {.row = "new", .mutations = {DeleteRow{}}, .predicate = {{f::ValueRegex{"("}}}}));
  EXPECT_EQ(store.memtable_bytes(), before);
}

}  // namespace
}  // namespace tabletop::storage
