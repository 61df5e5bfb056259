#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "faults/switchboard/switchboard.h"
#include "tests/engine/paxos/model_group.h"

namespace tabletop::paxos {
namespace {

// Each number is one step, so RapidCheck shrinks a failure by dropping steps.
void Play(ModelGroup& group, const std::vector<uint32_t>& steps) {
  group.Run(1s, 0);
  for (const uint32_t step : steps) {
    Random random(step);
    const Seat seat = random.Below(group.size());
    const uint64_t kind = random.Below(12);
    if (kind <= 1) group.Partition(random.Next());
    if (kind == 2) group.Partition(0);
    if (kind == 3) group.Restart(seat);
    if (kind == 4) group.RestartAll();
    if (kind == 5) group.Wipe(seat);
    if (kind == 6 || kind == 7) group.Compact(seat);
    const double trouble = random.Pick(std::array{0.0, 0.05, 0.3});
    for (uint64_t bursts = random.Below(6); bursts > 0; --bursts) {
      group.Propose();
      group.Run(random.Pick(std::array<Duration, 4>{1ms, 50ms, 200ms, 1500ms}), trouble);
    }
  }
}

bool Heals(ModelGroup& group) {
  group.Partition(0);
  for (int tries = 0; tries < 120 && !group.Converged(); ++tries) group.Run(500ms, 0);
  return group.Converged();
}

// Again and again: one replica is cut off, and all restart just after the others have met.
void CutPowerDuringCatchUp(ModelGroup& group, uint64_t seed) {
  Random random(seed);
  for (int round = 0; round < 10; ++round) {
    group.Partition(1 << random.Below(group.size()));
    const size_t chosen = group.chosen();
    for (int waits = 0; waits < 300 && group.chosen() == chosen; ++waits) group.Run(10ms, 0);
    group.RestartAll();
  }
}

TEST(Core, KeepsItsPromisesUnderAnyOrderOfMessagesAndThenHeals) {
  size_t chosen = 0;
  size_t leaders = 0;
  EXPECT_TRUE(rc::check([&](uint64_t seed) {
    const auto steps = *rc::gen::scale(0.4, rc::gen::container<std::vector<uint32_t>>(
                                                rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint32_t>())));
    const Seat voters = *rc::gen::element<Seat>(5, 5, 3, 3, 4, 2, 1);
    ModelGroup group(voters, *rc::gen::element<Seat>(0, 1, 2), seed);
    Play(group, steps);
    const bool healed = Heals(group);
    RC_ASSERT(group.violation() == "");  // NOLINT(readability-container-size-empty): this form prints it.
    RC_ASSERT(healed);
    chosen += group.chosen();
    leaders += group.leaders();
  }));
  // Chaos in which nothing is ever decided would prove nothing.
  EXPECT_GT(chosen, 1000);
  EXPECT_GT(leaders, 200);
}

TEST(Core, AcknowledgingCatchUpBeforeItIsDurableLosesWhatWasChosen) {
  for (const std::string bug : {"", "catchup-acked-before-durable"}) {
    const faults::Switchboard switchboard(1, bug);
    std::string violation;
    for (uint64_t seed = 1; seed <= 30 && violation.empty(); ++seed) {
      ModelGroup group(3, 0, seed);
      CutPowerDuringCatchUp(group, seed);
      violation = group.violation();
    }
    EXPECT_EQ(violation, bug.empty() ? "" : "a slot has one value");
  }
}

}  // namespace
}  // namespace tabletop::paxos
