#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/scenarios/history/random_history.h"

namespace tabletop::history {
namespace {

using enum Kind;
using ::testing::HasSubstr;
using ::testing::Not;

Operation Op(int64_t client, Kind kind, Value value, int64_t start, int64_t end, Outcome outcome = Outcome::kOk) {
  return {.client = client,
          .kind = kind,
          .row = "r",
          .value = std::move(value),
          .start = Duration(start),
          .end = Duration(end),
          .outcome = outcome};
}

std::string Listing(const std::vector<Operation>& history) {
  std::string text;
  for (const Operation& operation : history) {
    text += Summarize(operation) + (operation.outcome == Outcome::kFailed ? " failed\n" : "\n");
  }
  return text;
}

// Gives one operation another's answer, or moves it in time. The history may or may not stay linearizable.
void Disturb(std::vector<Operation>& history, Random& random) {
  Operation& victim = random.Pick(history);
  const Operation other = random.Pick(history);
  if (random.Chance(0.4)) {
    victim.start = other.start;
    victim.end = other.end;
  } else if (victim.IsRead()) {
    victim.value = other.result ? other.result : other.value;
  } else if (victim.kind == kCompareAndSet) {
    victim.matched = !victim.matched;
  } else if (victim.result && other.result) {
    victim.result = other.result;
  } else {
    victim.outcome = Outcome::kFailed;
  }
}

TEST(Checker, AgreesWithBruteForceOnRandomHistories) {
  const std::vector<std::vector<Kind>> blends = {{kRead, kWrite},
                                                 {kRead, kWrite, kCompareAndSet},
                                                 {kRead, kCompareAndSet},
                                                 {kRead, kIncrement},
                                                 {kRead, kIncrement, kIncrement, kWrite},
                                                 {kRead, kAppend, kAppend, kWrite},
                                                 {kScan, kWrite, kCompareAndSet, kIncrement, kAppend}};
  int illegal = 0;
  constexpr int kSeeds = 4000;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    Recipe recipe{.kinds = random.Pick(blends)};
    recipe.operations = random.Between(2, 11);
    recipe.clients = random.Between(1, 5);
    recipe.values = random.Between(0, 3);
    recipe.deletes = random.Chance(0.5) ? 0.3 : 0;
    recipe.unknown = 0.2 * static_cast<double>(random.Below(3));
    recipe.longest = random.Chance(0.5) ? 6 : 1000;
    std::vector<Operation> history = MakeHistory(recipe, random);
    for (int64_t left = random.Between(0, 3); left > 0; --left) Disturb(history, random);

    std::set<std::pair<uint32_t, Value>> tried;
    const bool legal = BruteForce(history, tried);
    illegal += legal ? 0 : 1;
    for (const Verdict& verdict : {CheckHistory(history), CheckLive(history)}) {
      ASSERT_EQ(verdict.linearizable(), legal) << "seed " << seed << "\n" << Listing(history);
      ASSERT_TRUE(legal || verdict.violations.front().proven) << "seed " << seed;
    }
  }
  EXPECT_GT(illegal, kSeeds / 10);
}

// Each is what some workload does to a hot row on a bad day.
const Recipe kHardRecipes[] = {
    {.kinds = {kRead, kWrite}, .operations = 8000, .clients = 16, .unknown = 0.5},
    {.kinds = {kRead, kWrite}, .operations = 2000, .clients = 64, .unknown = 0.02, .outage_every = 300},
    {.kinds = {kRead, kCompareAndSet}, .operations = 5000, .clients = 16, .unknown = 0.4, .outage_every = 300},
    {.kinds = {kRead, kIncrement, kIncrement}, .operations = 5000, .clients = 16, .unknown = 0.4, .outage_every = 300},
    {.kinds = {kRead, kIncrement, kIncrement, kIncrement, kIncrement, kIncrement, kIncrement, kWrite},
     .operations = 2000,
     .clients = 16,
     .unknown = 0.02,
     .outage_every = 300},
    {.kinds = {kRead, kCompareAndSet},
     .operations = 2000,
     .clients = 16,
     .deletes = 0.5,
     .unknown = 0.3,
     .outage_every = 300},
    {.kinds = {kRead, kAppend, kAppend, kWrite},
     .operations = 5000,
     .clients = 16,
     .unknown = 0.4,
     .outage_every = 300},
};

TEST(Checker, ThousandsOfUnknownOutcomesDoNotBlowUpTheSearch) {
  for (const Recipe& recipe : kHardRecipes) {
    Random random(1);
    const std::vector<Operation> history = MakeHistory(recipe, random);
    const Verdict verdict = CheckLive(history);
    EXPECT_TRUE(verdict.linearizable()) << "recipe " << &recipe - kHardRecipes << ": " << verdict.Explain();
  }
}

TEST(Checker, NamesTheOperationsBehindAStaleRead) {
  const std::vector<Operation> history = {Op(9, kWrite, "z", 0, 1), Op(1, kWrite, "a", 2, 3), Op(2, kWrite, "b", 4, 5),
                                          Op(3, kRead, "a", 6, 7)};
  for (const Verdict& verdict : {CheckHistory(history), CheckLive(history)}) {
    EXPECT_EQ(verdict.Explain(),
              "not linearizable: 1 of 1 row\n"
              "row \"r\": these operations cannot be ordered\n"
              "  client 1's write of \"a\" [2ns, 3ns]\n"
              "  client 2's write of \"b\" [4ns, 5ns]\n"
              "  client 3's read saw \"a\" [6ns, 7ns]  <- fits nowhere");
  }
}

TEST(Checker, OperationsWhoseTimesTouchAreConcurrent) {
  EXPECT_TRUE(CheckHistory({Op(1, kWrite, "a", 0, 5), Op(2, kRead, {}, 5, 6)}).linearizable());
  EXPECT_FALSE(CheckHistory({Op(1, kWrite, "a", 0, 5), Op(2, kRead, {}, 6, 7)}).linearizable());
}

TEST(Checker, UnknownOutcomeTakesEffectAtAnyLaterTimeButOnlyOnce) {
  std::vector<Operation> history = {Op(1, kWrite, "a", 0, 1, Outcome::kUnknown), Op(2, kWrite, "b", 2, 3),
                                    Op(2, kRead, "a", 100, 101), Op(2, kWrite, "c", 102, 103)};
  EXPECT_TRUE(CheckLive(history).linearizable());
  history.push_back(Op(2, kRead, "a", 104, 105));
  EXPECT_FALSE(CheckLive(history).linearizable());
}

TEST(Checker, FailedWriteIsNeverSeen) {
  EXPECT_FALSE(CheckHistory({Op(1, kWrite, "a", 0, 1, Outcome::kFailed), Op(2, kRead, "a", 2, 3)}).linearizable());
}

TEST(Checker, OneBadRowLeavesTheOthersUnnamed) {
  std::vector<Operation> history = {Op(1, kRead, "a", 0, 1), Op(1, kRead, {}, 2, 3)};
  history[1].row = "good";
  EXPECT_THAT(CheckHistory(history).Explain(), AllOf(HasSubstr("1 of 2 rows"), Not(HasSubstr("good"))));
}

}  // namespace
}  // namespace tabletop::history
