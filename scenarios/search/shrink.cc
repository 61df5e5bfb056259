#include "scenarios/search/shrink.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <set>

#include "scenarios/search/random_scenario.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::search {
namespace {

struct Pass {
  Cuts (*propose)(const Specimen&);
  uint64_t seeds;  // How many each cut is tried under, at the least effort.
};

// First what makes every later run cheaper, then what a reader cares about most. Those get the most seeds.
constexpr Pass kPasses[] = {{EndSooner, 1},     {DropFaults, 1},        {DropWorkloads, 1}, {DropSteps, 1},
                            {DropNudges, 1},    {DropFaults, 4},        {DropServices, 1},  {DropMachines, 1},
                            {DropWorkloads, 3}, {SimplifyFaults, 1},    {PinFaults, 1},     {ResetKeys, 1},
                            {StartSooner, 1},   {SimplifyWorkloads, 1}, {ShortenFaults, 1}};

// A cut changes the schedule, so a race that it spares may still show only under another seed.
constexpr uint64_t kEfforts[] = {1, 3, 8};

// The same assertion or signal, for a crash; and never by passing the fault budget, which excuses any failure.
bool FailsLike(const runner::Result& result, const runner::Result& original, std::string_view check) {
  const runner::Verdict* failure = FindFailure(result, check);
  if (failure == nullptr || result.beyond_budget != original.beyond_budget) return false;
  const auto first_line = [](const std::string& text) { return text.substr(0, text.find('\n')); };
  return check != kCrashCheck || first_line(failure->detail) == first_line(FindFailure(original, check)->detail);
}

// Bounds that hold have no part in the failure, and a smaller run could break them for no good reason.
void DropIdleExpectations(Specimen& specimen) {
  specimen.scenario.expect.probes.clear();
  std::erase_if(specimen.scenario.expect.bounds, [&](const spec::Bound& bound) {
    return !RanToEnd(specimen.result) || bound.Admits(specimen.result.Measure(bound.figure));
  });
}

class Shrinker {
 public:
  Shrinker(Lab& lab, const ShrinkOptions& options) : lab_(lab), options_(options) {}

  absl::StatusOr<Shrunk> Shrink(const spec::Scenario& scenario) {
    RETURN_IF_ERROR(Reproduce(scenario));
    for (const uint64_t effort : kEfforts) {
      do {
        for (const Pass& pass : kPasses) RETURN_IF_ERROR(Apply(pass.propose(shrunk_.best), pass.seeds * effort));
      } while (std::exchange(improved_, false));
    }
    shrunk_.complete = !stopped();
    shrunk_.wall = Clock::now() - start_;
    return shrunk_;
  }

 private:
  bool stopped() const { return lab_.interrupted() || Clock::now() >= deadline_; }

  absl::Status Reproduce(const spec::Scenario& scenario) {
    ASSIGN_OR_RETURN(Specimen first, RunUntilFailure(scenario));
    shrunk_.check = first.result.FirstFailure()->name;
    shrunk_.original = SizeOf(first.scenario);
    DropIdleExpectations(first);
    first.scenario.description = fmt::format("Fails the {} check", shrunk_.check);
    return Keep(std::move(first));
  }

  // A run that passes may still differ from the next.
  absl::StatusOr<Specimen> RunUntilFailure(const spec::Scenario& outline) {
    ASSIGN_OR_RETURN(spec::Scenario scenario, MakeUp(outline, outline.seed));
    for (const bool twice : {false, true}) {
      ASSIGN_OR_RETURN(runner::Result result, lab_.RunOne(scenario, twice));
      ++shrunk_.runs;
      if (!result.passed()) return Specimen{std::move(scenario), std::move(result)};
    }
    return absl::FailedPreconditionError(fmt::format(
        "every check holds under seed {}, so there is nothing to shrink; sweep it to find a seed that fails",
        scenario.seed));
  }

  absl::Status Keep(Specimen specimen) {
    shrunk_.best = std::move(specimen);
    shrunk_.wall = Clock::now() - start_;
    improved_ = true;
    tried_.insert(Fingerprint(shrunk_.best.scenario));
    return options_.improved ? options_.improved(shrunk_) : absl::OkStatus();
  }

  // Goes through `cuts` once, and keeps each after which the check still fails.
  absl::Status Apply(const Cuts& cuts, uint64_t seeds) {
    for (size_t next = 0; next < cuts.size() && !stopped();) {
      ASSIGN_OR_RETURN(std::optional<Specimen> smaller, FindFailing(cuts, seeds, next));
      if (!smaller) break;
      RETURN_IF_ERROR(Keep(*std::move(smaller)));
    }
    return absl::OkStatus();
  }

  // Tries the cuts from `next` on, each under `seeds` seeds, until one fails. Leaves `next` just past that one.
  absl::StatusOr<std::optional<Specimen>> FindFailing(const Cuts& cuts, uint64_t seeds, size_t& next) {
    std::optional<Specimen> found;
    uint64_t attempt = next * seeds;
    const auto next_trial = [&]() -> std::optional<Trial> {
      while (attempt < cuts.size() * seeds && !stopped()) {
        const size_t index = attempt / seeds;
        std::optional<spec::Scenario> candidate = Candidate(cuts[index], attempt++ % seeds);
        if (!candidate) continue;
        const auto take = [&, index](const spec::Scenario& ran, const runner::Result& result, Duration) {
          ++shrunk_.runs;
          tried_.insert(Fingerprint(ran));
          next = index + 1;
          if (FailsLike(result, shrunk_.best.result, shrunk_.check)) found = {ran, result};
          return !found;
        };
        return Trial{.scenario = *std::move(candidate), .twice = shrunk_.check == kDeterminismCheck, .take = take};
      }
      return std::nullopt;
    };
    RETURN_IF_ERROR(lab_.Run(next_trial, deadline_));
    return found;
  }

  // The best so far after `cut`, unless that is nothing new or cannot run.
  std::optional<spec::Scenario> Candidate(const Cut& cut, uint64_t seed_offset) const {
    spec::Scenario scenario = shrunk_.best.scenario;
    cut(scenario);
    if (spec::FindProblem(scenario)) return std::nullopt;
    if (Fingerprint(scenario) == Fingerprint(shrunk_.best.scenario)) return std::nullopt;
    scenario.seed += seed_offset;
    if (tried_.contains(Fingerprint(scenario))) return std::nullopt;
    return scenario;
  }

  static uint64_t Fingerprint(const spec::Scenario& scenario) { return Checksum(spec::Format(scenario)); }

  Lab& lab_;
  const ShrinkOptions& options_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point deadline_ = start_ + options_.time_limit;
  Shrunk shrunk_;
  bool improved_ = false;
  std::set<uint64_t> tried_;
};

}  // namespace

Size SizeOf(const spec::Scenario& scenario) {
  const std::vector<std::string> lines = absl::StrSplit(spec::Format(scenario), '\n', absl::SkipEmpty());
  return {scenario.faults.size(), scenario.workloads.size(), scenario.cluster.machines(), scenario.duration,
          lines.size()};
}

absl::StatusOr<Shrunk> Shrink(Lab& lab, const spec::Scenario& scenario, const ShrinkOptions& options) {
  return Shrinker(lab, options).Shrink(scenario);
}

}  // namespace tabletop::search
