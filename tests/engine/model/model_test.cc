#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "engine/model/key_range.h"
#include "engine/model/mutation.h"
#include "engine/runtime/codec.h"
#include "tests/support/assertions.h"

namespace tabletop {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

const Schema kWebtable{{{FamilyId{1}, "contents", 3}, {FamilyId{2}, "anchor"}}};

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
