#include "scenarios/runner/step_report.h"

#include <fmt/format.h>

namespace tabletop::runner {
namespace {

constexpr size_t kMostStepsTold = 1000;
constexpr size_t kMostStepsBlamed = 5;

void CountOperations(const workloads::Figures& figures, Result& result) {
  if (result.operations() == 0) {
    result.p50 = figures.p50;
    result.p99 = figures.p99;
    result.availability = figures.availability;
  }
  result.ok += figures.ok;
  result.failed += figures.failed;
  result.unknown += figures.unknown;
  result.max_latency = std::max(result.max_latency, figures.max_latency);
  result.longest_outage = std::max(result.longest_outage, figures.longest_outage.length());
}

}  // namespace

void ReportSteps(const steps::Performer& performer, Result& result) {
  if (performer.records().empty()) return;
  CountOperations(performer.figures(), result);

  std::vector<Reaction> story;
  std::vector<std::string> told;
  std::vector<std::string> blamed;
  for (const steps::Record& record : performer.records()) {
    const std::string line = fmt::format("`{}` gave: {}", record.step.command, record.gist);
    if (told.size() < kMostStepsTold) story.push_back({record.began, record.ended, told.emplace_back(line)});
    if (record.step.gives.value_or(record.gist) != record.gist && blamed.size() < kMostStepsBlamed) {
      blamed.push_back(fmt::format("at {:.3f}s, {}\n  expected: {}", Seconds(record.began), line, *record.step.gives));
    }
  }
  result.reactions.insert(result.reactions.begin(), story.begin(), story.end());
  result.checks.push_back({"steps", blamed.empty(), fmt::to_string(fmt::join(blamed.empty() ? told : blamed, "\n"))});
}

}  // namespace tabletop::runner
