// The checks that a scenario's [expect] table asks for.
#include "scenarios/runner/expectations.h"

#include <fmt/format.h>

#include "scenarios/runner/run.h"

namespace tabletop::runner {
namespace {

constexpr uint64_t kSeedsForProbes = 8;

}  // namespace

Verdict CheckBounds(const std::vector<spec::Bound>& bounds, const Result& result) {
  std::vector<std::string> held;
  std::vector<std::string> broken;
  for (const spec::Bound& bound : bounds) {
    const double measured = result.Measure(bound.figure);
    const bool holds = bound.Admits(measured);
    const spec::Figure::Unit unit = spec::FindFigure(bound.figure)->unit;
    (holds ? held : broken)
        .push_back(fmt::format("{} is {}, {} the run gave {}", bound.key(), spec::FormatFigure(unit, bound.value),
                               holds ? "and" : "but", spec::FormatFigure(unit, measured)));
  }
  return {"expectations", broken.empty(), fmt::to_string(fmt::join(broken.empty() ? held : broken, "\n"))};
}

Verdict CheckProbes(const spec::Scenario& scenario, const Result& first,
                    const std::function<Result(const spec::Scenario&)>& run) {
  std::vector<std::string> missed = scenario.expect.probes;
  const auto credit = [&missed](const Result& result) {
    std::erase_if(missed, [&](const std::string& probe) { return result.probes.contains(probe); });
  };
  credit(first);

  spec::Scenario nearby = scenario;
  for (uint64_t tried = 1; tried < kSeedsForProbes && !missed.empty(); ++tried) {
    ++nearby.seed;
    const Result result = run(nearby);
    if (const Verdict* failure = result.FirstFailure()) {
      return {"probes", false,
              fmt::format("seed {}, run in search of {}, failed {}: {}", nearby.seed, missed.front(), failure->name,
                          failure->detail)};
    }
    credit(result);
  }
  if (missed.empty()) return {"probes", true};
  return {"probes", false,
          fmt::format("the scenario is stale: seeds {} to {} never reach {}; change it so that they do", scenario.seed,
                      nearby.seed, fmt::join(missed, ", "))};
}

}  // namespace tabletop::runner
