#include "scenarios/search/compare.h"

#include <algorithm>

#include "scenarios/search/random_scenario.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::search {
namespace {

using Pair = std::array<runner::Result, 2>;

enum class Better { kLower, kHigher, kNeither };

struct Quantity {
  std::string_view figure;
  Better better = Better::kLower;
};

constexpr Quantity kQuantities[] = {{"availability", Better::kHigher},
                                    {"outage"},
                                    {"p50"},
                                    {"p99"},
                                    {"latency"},
                                    {"repair_bytes"},
                                    {"chunks_repaired", Better::kNeither},
                                    {"faults", Better::kNeither}};

// Something bad that happens in a run, or does not.
struct Mishap {
  std::string_view name;
  bool (*happened)(const runner::Result&);
};

constexpr Mishap kMishaps[] = {
    {"data_loss", [](const runner::Result& result) { return FindFailure(result, "durability") != nullptr; }},
    {"beyond_budget", [](const runner::Result& result) { return result.beyond_budget; }}};

Contrast Judge(Contrast contrast, Better better) {
  if (better != Better::kNeither && contrast.difference.Excludes(0)) {
    contrast.better = (contrast.difference.mean > 0) == (better == Better::kHigher) ? 1 : 0;
  }
  return contrast;
}

struct QuantityTally {
  std::array<Sample, 2> sides;
  Sample difference;

  void Add(double first, double second) {
    sides[0].Add(first);
    sides[1].Add(second);
    difference.Add(second - first);
  }

  Contrast Read(const Quantity& quantity) const {
    Contrast contrast{*spec::FindFigure(quantity.figure), {sides[0].Mean(), sides[1].Mean()}, difference.Mean()};
    for (Estimate& side : contrast.sides) {
      side.low = std::max(side.low, 0.0);
      if (contrast.figure.unit == spec::Figure::Unit::kShare) side.high = std::min(side.high, 1.0);
    }
    return Judge(contrast, quantity.better);
  }
};

struct MishapTally {
  int64_t seeds[2][2] = {};  // By whether it happened on the first side, and on the second.

  Contrast Read(const Mishap& mishap, int64_t pairs) const {
    return Judge({{mishap.name, spec::Figure::Unit::kShare},
                  {Chance(seeds[1][0] + seeds[1][1], pairs), Chance(seeds[0][1] + seeds[1][1], pairs)},
                  ChanceDifference(seeds[1][0], seeds[0][1], pairs)},
                 Better::kLower);
  }
};

bool SameIncidents(const Pair& pair) {
  return std::ranges::equal(pair[0].strikes, pair[1].strikes, [](const runner::Strike& a, const runner::Strike& b) {
    return a.kind == b.kind && a.at == b.at;
  });
}

std::string LoadOf(const spec::Scenario& scenario) {
  return spec::Format({.duration = scenario.duration,
                       .workloads = scenario.workloads,
                       .random = {.workloads = scenario.random.workloads}});
}

class Scoreboard {
 public:
  void Add(const Pair& pair) {
    for (size_t side = 0; side < pair.size(); ++side) {
      const runner::Verdict* failed = pair[side].FirstFailure();
      if (failed == nullptr || pair[side].beyond_budget) continue;
      comparison_.failures[side].push_back({pair[side].seed, failed->name, failed->detail});
    }
    if (!std::ranges::all_of(pair, RanToEnd)) return;
    ++comparison_.seeds;
    comparison_.same_incidents += SameIncidents(pair);
    for (size_t i = 0; i < quantities_.size(); ++i) {
      quantities_[i].Add(pair[0].Measure(kQuantities[i].figure), pair[1].Measure(kQuantities[i].figure));
    }
    for (size_t i = 0; i < mishaps_.size(); ++i) {
      ++mishaps_[i].seeds[kMishaps[i].happened(pair[0])][kMishaps[i].happened(pair[1])];
    }
  }

  Comparison Read() const {
    Comparison comparison = comparison_;
    for (size_t i = 0; i < quantities_.size(); ++i) comparison.contrasts.push_back(quantities_[i].Read(kQuantities[i]));
    for (size_t i = 0; i < mishaps_.size(); ++i) {
      comparison.contrasts.push_back(mishaps_[i].Read(kMishaps[i], comparison.seeds));
    }
    return comparison;
  }

 private:
  Comparison comparison_;
  std::array<QuantityTally, std::size(kQuantities)> quantities_;
  std::array<MishapTally, std::size(kMishaps)> mishaps_;
};

}  // namespace

absl::StatusOr<Comparison> Compare(Lab& lab, const std::array<spec::Scenario, 2>& scenarios, const Seeds& seeds,
                                   const std::function<void(uint64_t)>& progress) {
  Scoreboard scoreboard;
  Pair pair;
  absl::Status trouble;
  uint64_t started = 0;
  const auto next = [&]() -> std::optional<Trial> {
    const uint64_t index = started / 2;
    const size_t side = started++ % 2;
    const std::optional<uint64_t> seed = seeds.At(index);
    if (!seed) return std::nullopt;
    absl::StatusOr<spec::Scenario> made = MakeUp(scenarios[side], *seed);
    trouble.Update(made.status());
    if (!made.ok()) return std::nullopt;
    const auto take = [&, index, side](const spec::Scenario&, const runner::Result& result, Duration) {
      pair[side] = result;
      // After an interruption, a second side may come without its first.
      if (side == 0 || pair[0].checks.empty() || pair[0].seed != pair[1].seed) return true;
      scoreboard.Add(pair);
      if (progress) progress(index + 1);
      return true;
    };
    return Trial{.scenario = *std::move(made), .take = take};
  };
  RETURN_IF_ERROR(lab.Run(next));
  RETURN_IF_ERROR(trouble);

  Comparison comparison = scoreboard.Read();
  comparison.same_load = LoadOf(scenarios[0]) == LoadOf(scenarios[1]);
  comparison.interrupted = lab.interrupted();
  return comparison;
}

}  // namespace tabletop::search
