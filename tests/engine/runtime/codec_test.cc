#include "engine/runtime/codec.h"

#include <gtest/gtest.h>

#include <map>
#include <protozero/buffer_string.hpp>
#include <set>

#include "engine/runtime/describe.h"
#include "engine/runtime/random.h"

namespace tabletop {
namespace {

struct Inner {
  std::string text;
  int32_t number = 7;
  TT_FIELDS(text, number);
};

struct Everything {
  bool flag = false;
  Id<struct SomeTag> id;
  Duration duration{};
  Time time;
  double share = 0;
  std::optional<Empty> present;
  std::vector<Inner> list;
  std::map<std::string, Inner> map;
  std::set<uint64_t> set;
  std::variant<Empty, Inner> either;
  TT_FIELDS(flag, id, duration, time, share, present, list, map, set, either);
};

Everything Sample() {
  return {true, {9}, -3ms, Time(2s), 0.5, Empty{}, {{"a", 0}, {"", -1}}, {{"k", {"\xff\"", 2}}}, {0, 4}, Inner{"v"}};
}

TEST(Codec, EveryKindOfFieldSurvivesARoundTrip) {
  EXPECT_EQ(Describe(Decode<Everything>(Encode(Sample())).value()),
            R"({"flag":true,"id":9,"duration":"-3ms","time":"2s","share":0.500000,"present":{},)"
            R"("list":[{"text":"a","number":0},{"text":"","number":-1}],"map":[["k",{"text":"\u00ff\"","number":2}]],)"
            R"("set":[0,4],"either":{"text":"v","number":7}})");
}

TEST(Codec, WritesTheProtobufWireFormat) { EXPECT_EQ(Encode(Inner{"hi", -2}), "\x0a\x02hi\x10\x03"); }

TEST(Codec, SkipsUnknownFieldsAndDefaultsAbsentOnes) {
  EXPECT_EQ(Describe(Decode<Inner>("\x0a\x02hi\x18\x01").value()), R"({"text":"hi","number":7})");
}

TEST(Codec, DamagedInputDecodesOrIsDataLoss) {
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes = Encode(Sample());
    char& victim = random.Pick(bytes);
    victim = static_cast<char>(random.Next());
    const absl::Status status = Decode<Everything>(bytes).status();
    ASSERT_TRUE(status.ok() || absl::IsDataLoss(status));
    refused += status.ok() ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
}

struct Tree {
  std::vector<Tree> branches;
  TT_FIELDS(branches);
};

// A tree with one branch at each level. It is written backwards, since each length comes before what it measures.
std::string EncodedStalk(int depth) {
  std::string backwards;
  for (int level = 0; level < depth; ++level) {
    std::string head = "\x0a";
    protozero::add_varint_to_buffer(&head, backwards.size());
    backwards.append(head.rbegin(), head.rend());
  }
  return {backwards.rbegin(), backwards.rend()};
}

TEST(Codec, NestingPastTheLimitIsRefusedRatherThanOverflowingTheStack) {
  EXPECT_TRUE(Decode<Tree>(EncodedStalk(codec::kMaxDepth)).ok());
  EXPECT_TRUE(Decode<Tree>(Encode(Tree{std::vector<Tree>(10 * size_t{codec::kMaxDepth})})).ok());
  for (const int depth : {codec::kMaxDepth + 1, 50'000}) {
    EXPECT_EQ(Decode<Tree>(EncodedStalk(depth)).status(), absl::DataLossError("it is nested too deeply"));
  }
}

struct Crowd {
  std::vector<Everything> members;
  TT_FIELDS(members);
};

TEST(Codec, SmallMessageCannotSwellWithoutBound) {
  const auto empty_items = [](size_t count) { return Encode(Tree{std::vector<Tree>(count)}); };
  EXPECT_EQ(Decode<Crowd>(empty_items(1000)).value().members.size(), 1000);
  EXPECT_EQ(Decode<Crowd>(empty_items(2 * codec::kFreeRoom / sizeof(Everything))).status(),
            absl::DataLossError("it would take too much memory for its size"));
}

}  // namespace
}  // namespace tabletop
