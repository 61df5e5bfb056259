#include "nodes/tablet/completions.h"

#include <gtest/gtest.h>

#include "engine/runtime/codec.h"

namespace tabletop::tablet {
namespace {

constexpr size_t kRoomy = 100;

client::MutationId IdOf(uint64_t client, uint64_t sequence, uint64_t watermark = 0) {
  return {{client}, sequence, watermark};
}

void Complete(Completions& completions, const client::MutationId& id, size_t most_clients = kRoomy) {
  completions.Record(id, {.sequence = id.sequence, .result = {.matched = false}}, most_clients);
}

std::string Judge(const Completions& completions, const client::MutationId& id) {
  const auto answer = completions.Recall(id);
  if (!answer) return "new";
  return (*answer)->forgotten ? "too old" : (*answer)->result.matched ? "another answer" : "repeat";
}

TEST(Completions, RepeatGetsTheFirstAnswer) {
  Completions completions;
  Complete(completions, IdOf(1, 10));
  EXPECT_EQ(Judge(completions, IdOf(1, 10)), "repeat");
  EXPECT_EQ(Judge(completions, IdOf(1, 9)), "new");
  EXPECT_EQ(Judge(completions, IdOf(2, 10)), "new");
}

TEST(Completions, LateCopyOfARetiredMutationIsNotTakenForNew) {
  Completions completions;
  Complete(completions, IdOf(1, 10));
  Complete(completions, IdOf(1, 11, 11));
  EXPECT_EQ(Judge(completions, IdOf(1, 10)), "too old");
}

TEST(Completions, ForgottenClientIsNotTakenForNew) {
  Completions completions;
  for (uint64_t client = 1; client <= 5; ++client) Complete(completions, IdOf(client, 10 * client), 4);
  EXPECT_EQ(Judge(completions, IdOf(1, 10)), "too old");
  EXPECT_EQ(Judge(completions, IdOf(5, 50)), "repeat");
  EXPECT_EQ(Judge(completions, IdOf(1, 60)), "new");
}

TEST(Completions, AbridgedCopyDropsAValueButStillKnowsTheMutation) {
  Completions completions;
  completions.Record(IdOf(1, 10), {.sequence = 10, .result = {.cells = {{.value = "secret"}}}}, kRoomy);
  EXPECT_EQ(Encode(completions.Abridged(6)), Encode(completions));
  const Completions abridged = completions.Abridged(5);
  EXPECT_EQ(Encode(abridged).find("secret"), std::string::npos);
  EXPECT_TRUE(absl::IsUnknown(abridged.Recall(IdOf(1, 10))->status()));
}

TEST(Completions, StoredCopiesMergeInAnyOrder) {
  Completions older;
  Complete(older, IdOf(1, 10));
  Complete(older, IdOf(2, 10));
  Completions newer;
  Complete(newer, IdOf(1, 11, 11));

  Completions forwards = *Decode<Completions>(Encode(older));
  forwards.Merge(newer);
  newer.Merge(older);
  EXPECT_EQ(Encode(forwards), Encode(newer));
  EXPECT_EQ(Judge(forwards, IdOf(1, 10)), "too old");
  EXPECT_EQ(Judge(forwards, IdOf(2, 10)), "repeat");
}

}  // namespace
}  // namespace tabletop::tablet
