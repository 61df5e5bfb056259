#include "scenarios/search/random_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "faults/needs.h"
#include "faults/random_fault.h"
#include "faults/triggers.h"

namespace tabletop::search {
namespace {

// The kinds that force a fail-over, a recovery or a retry, which is when the harm done by the others comes to light.
constexpr std::array kStapleKinds = {"crash", "power-loss", "pause", "partition", "packet-loss"};

// With every kind in every run, the brutal ones would hide the subtle ones. So most runs have only a few.
std::vector<const faults::Kind*> PickKinds(Random& random) {
  std::vector<const faults::Kind*> kinds(faults::Kinds().begin(), faults::Kinds().end());
  random.Shuffle(kinds);
  kinds.resize(random.Pick(std::array<size_t, 6>{1, 1, 2, 3, 5, kinds.size()}));
  for (int64_t staples = random.Pick(std::array{0, 1, 1, 2, 2, 3}); staples > 0; --staples) {
    kinds.push_back(faults::FindKind(random.Pick(kStapleKinds)));
  }
  return kinds;
}

// Moves `fault` to when the cluster is still coping with `earlier`: while that lasts, or just after it ends.
void Follow(const faults::Fault& earlier, faults::Fault& fault, Duration duration, Random& random) {
  Duration at = earlier.at.least;
  if (earlier.lasts && random.Chance(0.5)) at += earlier.lasts->least;
  const int64_t most_milliseconds = random.Pick(std::array{20, 500, 5000});
  at += random.Between(0, most_milliseconds) * 1ms;
  if (at < duration) fault.at = {at};
}

// Catches a machine in the middle of some routine step, and holds it there until the cluster has given it up.
faults::Fault RandomAmbush(Random& random) {
  faults::Fault fault = *faults::Fault::Make(random.Pick(std::array{"partition", "partition", "pause", "power-loss"}));
  const faults::Trigger* trigger = nullptr;
  while (trigger == nullptr || !trigger->routine) trigger = &random.Pick(faults::Triggers());
  fault.on = trigger->name;
  fault.target = *faults::Target::Parse("trigger");
  fault.skip = random.Below(4);
  fault.after = {0s, random.Pick(std::array{1ms, 10ms})};
  fault.times = 4;
  fault.lasts = faults::Span{3s, 10s};
  fault.keep_budget = true;
  return fault;
}

// Two machines go dark together, and come back with empty disks. To the cluster, both disks died at the start. But the
// ledger judges their loss at the end, when the file master can no longer put a new chunk on both.
void AddDoubleLoss(std::vector<faults::Fault>& plan, const sim::Topology& topology, Duration duration, Random& random) {
  const uint64_t first = random.Below(topology.machines());
  const uint64_t second = (first + 1 + random.Below(topology.machines() - 1)) % topology.machines();
  const Duration at = random.Between(0s, duration / 3) / 1ms * 1ms;
  const Duration dark = std::min<Duration>(15s, duration * 3 / 5);
  for (const auto& [kind, from, lasts] :
       {std::tuple("power-loss", at, dark + 1s), std::tuple("disk-loss", at + dark, Duration(100ms))}) {
    faults::Fault& fault = plan.emplace_back(*faults::Fault::Make(kind));
    fault.target = *faults::Target::Parse(fmt::format("machine:{}, machine:{}", first, second));
    fault.at = {from};
    fault.lasts = faults::Span{lasts};
    fault.keep_budget = true;
  }
}

}  // namespace

std::vector<faults::Fault> RandomPlan(const sim::Topology& topology, faults::Services running, Duration duration,
                                      Random& random) {
  const std::vector<const faults::Kind*> kinds = PickKinds(random);
  const double bunching = random.Pick(std::array{0.0, 0.4, 0.8});
  std::vector<faults::Fault> plan;
  for (const size_t count = random.Between(3, 10); plan.size() < count;) {
    faults::Fault fault = faults::RandomFault(*random.Pick(kinds), topology, duration, random);
    if (faults::FindUnmetNeed(fault, running)) continue;
    if (!plan.empty() && random.Chance(bunching)) Follow(plan.back(), fault, duration, random);
    if (fault.at.least >= duration) fault.at = {};  // In a run of under a second.
    plan.push_back(std::move(fault));
  }
  for (const size_t all = plan.size() + random.Between(0, 2); plan.size() < all;) {
    faults::Fault ambush = RandomAmbush(random);
    if (!faults::FindUnmetNeed(ambush, running)) plan.push_back(std::move(ambush));
  }
  if (random.Chance(0.12)) AddDoubleLoss(plan, topology, duration, random);
  return plan;
}

}  // namespace tabletop::search
