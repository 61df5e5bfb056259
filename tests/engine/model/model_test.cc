#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "engine/model/key_range.h"
#include "engine/model/mutation.h"
#include "engine/model/row_set.h"
#include "engine/runtime/codec.h"
#include "tests/support/assertions.h"

namespace tabletop {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

const Schema kWebtable{{{.id = {1}, .name = "contents", .rule = Rule::MaxVersions(3)},
                        {FamilyId{2}, "anchor"},
                        {.id = {3}, .name = "visits", .aggregate = Aggregate::kSum}}};

std::string Refusal(const RowChange& change) { return Validate(change, kWebtable).ToString(); }

TEST(KeyRange, IsHalfOpenAndComparesUnsignedBytes) {
  const KeyRange range{"b", "\x80"};
  EXPECT_FALSE(range.Contains("a"));
  EXPECT_TRUE(range.Contains("b"));
  EXPECT_TRUE(range.Contains("\x7f\xff"));
  EXPECT_FALSE(range.Contains("\x80"));
  EXPECT_TRUE(KeyRange{}.Contains("\xff\xff"));
}

TEST(KeyRange, IntersectAndCoversAgreeWithContains) {
  const std::vector<std::string> keys{"", "a", "b", "c"};
  std::vector<KeyRange> ranges;
  for (const std::string& start : keys) {
    for (const std::string& end : keys) ranges.push_back({start, end});
  }
  for (const KeyRange& left : ranges) {
    for (const KeyRange& right : ranges) {
      bool share = false;
      bool covers = true;
      for (const std::string& key : keys) {
        const bool in_both = left.Contains(key) && right.Contains(key);
        EXPECT_EQ(left.Intersect(right).Contains(key), in_both);
        share |= in_both;
        covers &= in_both == right.Contains(key);
      }
      EXPECT_EQ(left.Intersect(right).empty(), !share);
      EXPECT_EQ(left.Covers(right), covers);
    }
  }
}

TEST(KeyRange, OfARowOrAPrefix) {
  EXPECT_EQ(KeyRange::OfRow("a"), (KeyRange{"a", "a\0"s}));
  EXPECT_EQ(KeyRange::OfPrefix("a\xff"), (KeyRange{"a\xff", "b"}));
  EXPECT_EQ(KeyRange::OfPrefix("\x7f"), (KeyRange{"\x7f", "\x80"}));
  EXPECT_EQ(KeyRange::OfPrefix("\xff\xff"), (KeyRange{"\xff\xff", ""}));
  EXPECT_EQ(KeyRange::OfPrefix(""), KeyRange{});
}

TEST(Schema, NeedsDistinctWellFormedFamilies) {
  EXPECT_OK(Validate(kWebtable));
  EXPECT_CODE(kInvalidArgument, Validate(Schema{{{FamilyId{1}, "a:b"}}}));
  EXPECT_CODE(kInvalidArgument, Validate(Schema{{{FamilyId{1}, ""}}}));
  EXPECT_CODE(kInvalidArgument, Validate(Schema{{{FamilyId{1}, std::string(kMaxFamilyNameSize + 1, 'a')}}}));
  EXPECT_CODE(kInvalidArgument, Validate(Schema{{{FamilyId{}, "a"}}}));
  EXPECT_CODE(kInvalidArgument, Validate(Schema{{{FamilyId{1}, "a"}, {FamilyId{1}, "b"}}}));
  EXPECT_CODE(kInvalidArgument, Validate(Schema{{{FamilyId{1}, "a"}, {FamilyId{2}, "a"}}}));

  Schema wide;
  for (uint64_t id = 1; id <= kMaxFamilies; ++id) wide.families.push_back({FamilyId{id}, std::to_string(id)});
  EXPECT_OK(Validate(wide));
  wide.families.push_back({FamilyId{1000}, "more"});
  EXPECT_CODE(kInvalidArgument, Validate(wide));
}

TEST(RowChange, SurvivesTheWire) {
  const RowChange change{"row",
                         Condition{"anchor", "", ""},
                         {SetCell{"anchor", "", 0, ""}, DeleteRow{}, DeleteCells{"anchor", "q", {1, 2}}},
                         {DeleteFamily{"anchor"}, Increment{"anchor", "n", -1}, Append{"contents", "", "\0"s}}};
  EXPECT_OK(Validate(change, kWebtable));
  EXPECT_EQ(Decode<RowChange>(Encode(change)).value(), change);
}

TEST(RowChange, AnUnknownFamilyIsNamedWithItsPlaceAndALikelyCure) {
  EXPECT_EQ(Refusal({"row", {}, {DeleteRow{}, DeleteFamily{"ancor"}}}),
            R"(NOT_FOUND: mutations[1]: the table has no column family "ancor"; did you mean "anchor"?)");
  EXPECT_THAT(Refusal({"row", Condition{"x"}, {DeleteRow{}}}), HasSubstr("NOT_FOUND: condition:"));
  EXPECT_THAT(Refusal({"row", Condition{"anchor"}, {}, {Append{"x"}}}), HasSubstr("NOT_FOUND: otherwise[0]:"));
  EXPECT_CODE(kNotFound, Validate(ReadOptions{{"anchor", "x"}}, kWebtable));
}

TEST(RowChange, MalformedOnesAreRefused) {
  EXPECT_EQ(Refusal({"", {}, {DeleteRow{}}}), "INVALID_ARGUMENT: Row keys must be non-empty");
  EXPECT_EQ(Refusal({"row"}), "INVALID_ARGUMENT: No mutations provided");
  EXPECT_THAT(Refusal({"row", {}, {}, {DeleteRow{}}}), HasSubstr("add a condition"));
  EXPECT_THAT(Refusal({"row", {}, {SetCell{"anchor", "", -2}}}), HasSubstr("timestamp -2"));
  EXPECT_THAT(Refusal({"row", {}, {DeleteCells{"anchor", "", {5, 5}}}}), HasSubstr("[5, 5)"));
  EXPECT_THAT(Refusal({"row", {}, {DeleteCells{"anchor", "", {-1, 0}}}}), HasSubstr("[-1, 0)"));
}

TEST(RowChange, LimitsAreExact) {
  for (const size_t over : {0, 1}) {
    const auto accepts = [](const RowChange& change) { return Validate(change, kWebtable).ok(); };
    EXPECT_EQ(accepts({std::string(kMaxRowKeySize + over, 'k'), {}, {DeleteRow{}}}), over == 0);
    EXPECT_EQ(accepts({"row", {}, {Increment{"anchor", std::string(kMaxQualifierSize + over, 'q')}}}), over == 0);
    EXPECT_EQ(accepts({"row", {}, std::vector<Mutation>(kMaxMutations + over, DeleteRow{})}), over == 0);
    RowChange large{"row"};
    large.mutations.emplace_back(Append{"anchor", "", std::string(kMaxValueSize + over, 'v')});
    EXPECT_EQ(accepts(large), over == 0);
  }
}

TEST(ReadOptions, NameNoMoreFamiliesThanATableCanHave) {
  ReadOptions options{std::vector<std::string>(kMaxFamilies, "anchor")};
  EXPECT_OK(Validate(options, kWebtable));
  options.families.emplace_back("anchor");
  EXPECT_CODE(kInvalidArgument, Validate(options, kWebtable));
}

TEST(RowChange, AggregatesAndPlainFamiliesEachRefuseTheOthersWrites) {
  EXPECT_EQ(Refusal({"row", {}, {AddToCell{"visits"}, MergeToCell{"visits"}, DeleteCells{"visits"}}}), "OK");
  EXPECT_THAT(Refusal({"row", {}, {SetCell{"visits"}}}), HasSubstr("is an aggregate"));
  EXPECT_THAT(Refusal({"row", {}, {Increment{"visits"}}}), HasSubstr("is an aggregate"));
  EXPECT_THAT(Refusal({"row", {}, {AddToCell{"anchor"}}}), HasSubstr("is not an aggregate"));
  EXPECT_THAT(Refusal({"row", {}, {AddToCell{"visits", "", kServerTime}}}), HasSubstr("timestamp -1"));
  EXPECT_THAT(Refusal({"row", {}, {MergeToCell{"visits", "", 0, "abc"}}}), HasSubstr("has 3 bytes"));
}

TEST(RowChange, HasAConditionOrAPredicateButNotBoth) {
  EXPECT_EQ(Refusal({"row", {}, {}, {DeleteRow{}}, Filter{}}), "OK");
  EXPECT_THAT(Refusal({"row", Condition{"anchor"}, {DeleteRow{}}, {}, Filter{}}), HasSubstr("give one"));
  EXPECT_THAT(Refusal({"row", {}, {DeleteRow{}}, {}, Filter{filters::Chain{}}}), HasSubstr("predicate: filter: "));
}

TEST(Schema, RefusesMalformedRulesAndGroupsByName) {
  const auto refusal = [](Rule rule, std::vector<LocalityGroup> groups = {}, std::string group = "") {
    return Validate(Schema{{{.id = {1}, .name = "f", .rule = std::move(rule), .group = std::move(group)}},
                           std::move(groups)})
        .ToString();
  };
  EXPECT_EQ(refusal(Rule::Union({Rule::MaxAge(1ms), Rule::Intersection({Rule::MaxVersions(1)})}), {{"g"}}, "g"), "OK");
  EXPECT_THAT(refusal(Rule::Union({Rule::MaxVersions(0)})), HasSubstr(R"(column family "f": its rule keeps 0)"));
  EXPECT_THAT(refusal(Rule::MaxAge(999us)), HasSubstr("1ms or more"));
  EXPECT_THAT(refusal(Rule::Intersection({})), HasSubstr("need members"));
  EXPECT_THAT(refusal(Rule::Union(std::vector<Rule>(kMaxRuleParts))), HasSubstr("more than 250 parts"));
  EXPECT_THAT(refusal({}, {}, "g"), HasSubstr(R"(no locality group "g")"));
  EXPECT_THAT(refusal({}, {{"g"}, {"g"}}), HasSubstr("another group"));
  EXPECT_THAT(refusal({}, {{"g", kMaxBlockSize + 1}}), HasSubstr("the limit is 64"));
  EXPECT_THAT(refusal({}, {{.zstd_level = 20}}), HasSubstr("no level 20"));
  EXPECT_THAT(refusal({}, {{.long_range = true}}), HasSubstr("only zstd"));
  EXPECT_THAT(refusal({}, std::vector<LocalityGroup>(kMaxGroups + 1)), HasSubstr("17 locality groups"));
}

TEST(Schema, NeverReusesTheIdOfADroppedFamily) {
  Schema schema = kWebtable;
  schema.Drop("visits");
  EXPECT_EQ(schema.NextFamilyId(), FamilyId{4});
  EXPECT_TRUE(schema.Dropped({3}));
  EXPECT_FALSE(schema.Dropped({2}));
  EXPECT_FALSE(schema.Dropped({4}));
}

std::string FilterRefusal(const Filter& filter) { return Validate(filter, kWebtable).ToString(); }

TEST(Filter, AMalformedPartIsRefusedWithItsPlace) {
  namespace f = filters;
  const Filter label{f::ApplyLabel{"x"}};
  EXPECT_EQ(FilterRefusal({f::Interleave{{label, label}}}), "OK");
  EXPECT_THAT(FilterRefusal({f::Interleave{{{}, {f::Chain{{label, {}, label}}}}}}),
              HasSubstr("INVALID_ARGUMENT: filter[1][2]: an earlier member of the chain has a label"));
  EXPECT_THAT(FilterRefusal({f::Conditional{{{}, {f::Sink{}}, {}}}}), HasSubstr("filter[1]: a conditional may not"));
  EXPECT_THAT(FilterRefusal({f::FamilyRegex{"ancor"}}), HasSubstr(R"(NOT_FOUND: filter: the table has no column)"));
  EXPECT_THAT(FilterRefusal({f::ColumnRange{"ancor"}}), HasSubstr("NOT_FOUND"));
  const std::vector<Filter> malformed{{f::RowKeyRegex{}},   {f::FamilyRegex{"(?:a)"}}, {f::RowSample{0}},
                                      {f::RowSample{1}},    {f::SkipCells{-1}},        {f::CellsPerColumn{0}},
                                      {f::ApplyLabel{"A"}}, {f::ApplyLabel{}},         {f::Chain{{label}}},
                                      {f::Interleave{}},    {f::Conditional{}},        {f::TimestampRange{{-1}}}};
  for (const Filter& filter : malformed) EXPECT_CODE(kInvalidArgument, Validate(filter, kWebtable));
}

TEST(Filter, LimitsAreExact) {
  for (const size_t over : {0, 1}) {
    Filter deep;
    for (size_t depth = 0; depth < kMaxFilterDepth + over; ++depth) deep = {filters::Chain{{deep, {}}}};
    const Filter large{filters::ValueRegex{std::string(kMaxFilterSize - 2 + over, 'a')}};
    const Filter doubling{filters::Chain{std::vector(16 + over, Filter{filters::Interleave{std::vector<Filter>(2)}})}};
    EXPECT_THAT(FilterRefusal(deep), HasSubstr(over ? "more than 20 deep" : "OK"));
    EXPECT_THAT(FilterRefusal(large), HasSubstr(over ? "limit of 20" : "OK"));
    EXPECT_THAT(FilterRefusal(doubling), HasSubstr(over ? "65536 copies" : "OK"));
    Filter toilsome{filters::Chain{std::vector<Filter>(over ? 8 : 2)}};
    std::vector<Filter>& members = std::get<filters::Chain>(toilsome.kind).members;
    members.insert(members.begin(), 16, Filter{filters::Interleave{std::vector<Filter>(2)}});
    EXPECT_THAT(FilterRefusal(toilsome), HasSubstr(over ? "524288 steps" : "OK"));
    EXPECT_EQ(Decode<Filter>(Encode(deep)).value(), deep);
  }
}

TEST(RowSet, BecomesAscendingRangesThatDoNotTouch) {
  const RowSet rows{{"z", "c", "c", "a"}, {{"d", "f"}, {"b", "d"}, {"x", ""}}};
  EXPECT_OK(Validate(rows));
  EXPECT_THAT(rows.Ranges(), ::testing::ElementsAre(KeyRange::OfRow("a"), KeyRange{"b", "f"}, KeyRange{"x", ""}));
  EXPECT_THAT(rows.Ranges({"e", "y"}), ::testing::ElementsAre(KeyRange{"e", "f"}, KeyRange{"x", "y"}));
}

TEST(RowSet, MalformedOnesAreRefused) {
  EXPECT_THAT(Validate(RowSet{{"a", ""}}).ToString(), HasSubstr("keys[1]: Row keys must be non-empty"));
  EXPECT_THAT(Validate(RowSet::Of({"b", "b"})).ToString(), HasSubstr("ranges[0]: it ends at or before"));
  EXPECT_CODE(kInvalidArgument, Validate(RowSet{.ranges = std::vector<KeyRange>(kMaxRowSetSize + 1)}));
}

TEST(Condition, LooksAtTheNewestCellOnly) {
  const Row row{"row", {{"anchor", "q", 2, ""}, {"anchor", "q", 1, "old"}}};
  EXPECT_TRUE((Condition{"anchor", "q", ""}.Holds(row)));
  EXPECT_FALSE((Condition{"anchor", "q", "old"}.Holds(row)));
  EXPECT_FALSE((Condition{"anchor", "q"}.Holds(row)));
  EXPECT_TRUE((Condition{"contents", "q"}.Holds(row)));
  EXPECT_FALSE((Condition{"contents", "q", ""}.Holds(row)));
}

TEST(Counter, IsEightBigEndianBytes) {
  EXPECT_EQ(EncodeCounter(258), "\0\0\0\0\0\0\1\2"s);
  EXPECT_EQ(DecodeCounter(std::string(8, '\xff')).value(), -1);
  EXPECT_CODE(kFailedPrecondition, DecodeCounter("1"));
}

}  // namespace
}  // namespace tabletop
