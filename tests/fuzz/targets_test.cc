// Keeps the targets honest in builds that have no fuzzer.
#include "tests/fuzz/targets.h"

#include <gtest/gtest.h>

#include "engine/runtime/describe.h"
#include "engine/runtime/random.h"

namespace tabletop::fuzz {
namespace {

std::string Mutated(Random& random, std::string input) {
  const size_t at = random.Below(input.size());
  const size_t length = 1 + random.Below(8);
  const double choice = random.Fraction();
  if (choice < 0.1) return input.erase(at, length);
  if (choice < 0.2) return input.insert(at, input.substr(random.Below(input.size()), length));
  input[at] = static_cast<char>(input[at] ^ 1 << random.Below(8));
  return input;
}

class Fuzz : public testing::TestWithParam<const Target*> {};

TEST_P(Fuzz, EverySeedIsPutToUse) {
  for (const std::string& seed : GetParam()->seeds()) EXPECT_TRUE(GetParam()->run(seed)) << Quote(seed);
}

// If a checksum stood in the way, hardly any would get through.
TEST_P(Fuzz, OfDamagedSeedsSomeGetThroughAndSomeAreRefused) {
  constexpr int kTrials = 150;
  const std::vector<std::string> seeds = GetParam()->seeds();
  Random random(1);
  int used = 0;
  for (int trial = 0; trial < kTrials; ++trial) used += GetParam()->run(Mutated(random, random.Pick(seeds))) ? 1 : 0;
  EXPECT_GT(used, kTrials / 20);
  EXPECT_LT(used, kTrials);
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzz, testing::ValuesIn(kTargets),
                         [](const auto& test) { return std::string(test.param->name); });

}  // namespace
}  // namespace tabletop::fuzz
