#include "scenarios/search/hunt.h"

#include "scenarios/search/random_scenario.h"

namespace tabletop::search {
namespace {

// Sweeps on from where `caught` has got to.
absl::StatusOr<std::optional<Failure>> NextFailure(Lab& lab, const spec::Scenario& outline, const HuntOptions& options,
                                                   Catch& caught) {
  const std::optional<uint64_t> first = options.seeds.At(caught.seeds);
  if (!first) return std::nullopt;
  SweepOptions sweep{.seeds = options.seeds, .fail_fast = true};
  sweep.seeds.first = *first;
  sweep.progress = [&, cpu_before = caught.cpu](const SweepSummary& summary, const runner::Result&) {
    ++caught.seeds;
    caught.cpu = cpu_before + summary.cpu;
    if (options.progress) options.progress(caught);
    return caught.cpu < options.cpu_limit;
  };
  ASSIGN_OR_RETURN(const SweepSummary summary, Sweep(lab, outline, sweep));
  if (summary.failures.empty()) return std::nullopt;
  return summary.failures.front();
}

absl::StatusOr<bool> PassesWithoutBug(Lab& lab, spec::Scenario scenario, const Failure& failure) {
  scenario.bug.clear();
  ASSIGN_OR_RETURN(const runner::Result result, lab.RunOne(scenario, failure.check == kDeterminismCheck));
  return result.passed();
}

}  // namespace

absl::StatusOr<Catch> Hunt(Lab& lab, spec::Scenario outline, std::string_view bug, const HuntOptions& options) {
  outline.bug = bug;
  Catch caught{.bug = outline.bug};
  while (caught.cpu < options.cpu_limit && !caught.failure) {
    ASSIGN_OR_RETURN(std::optional<Failure> failure, NextFailure(lab, outline, options, caught));
    if (!failure) break;
    ASSIGN_OR_RETURN(const spec::Scenario scenario, MakeUp(outline, failure->seed));
    ASSIGN_OR_RETURN(const bool is_the_bug, PassesWithoutBug(lab, scenario, *failure));
    if (!is_the_bug) {
      caught.broken_seeds.push_back(failure->seed);
      continue;
    }
    if (options.shrink) {
      ASSIGN_OR_RETURN(caught.shrunk, Shrink(lab, scenario, *options.shrink));
    }
    ASSIGN_OR_RETURN(failure->file,
                     SaveIn(options.directory, bug, caught.shrunk ? caught.shrunk->best.scenario : scenario));
    caught.failure = std::move(failure);
  }
  return caught;
}

}  // namespace tabletop::search
