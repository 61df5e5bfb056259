// A scenario file. The parts after the first are `--set` overrides.
#include "engine/runtime/check.h"
#include "scenarios/spec/scenario_file.h"
#include "scenarios/spec/shipped.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/targets.h"

namespace tabletop::fuzz {
namespace {

// Whatever is read can be written out, and reads back the same.
bool RunScenario(std::string_view input) {
  const Parts parts = Split(input);
  const auto scenario = spec::Parse(parts.front(), "input.toml", {parts.begin() + 1, parts.end()});
  if (!scenario.ok()) return false;
  const std::string text = spec::Format(*scenario);
  TT_CHECK(spec::Format(spec::Parse(text, "again.toml").value()) == text);
  return true;
}

std::vector<std::string> ScenarioSeeds() {
  std::vector<std::string> seeds;
  for (const spec::ShippedScenario& shipped : spec::Shipped()) {
    seeds.emplace_back(shipped.text);
    seeds.push_back(Join({spec::Format(spec::Parse(shipped.text, shipped.name).value()), "seed=5"}));
  }
  return seeds;
}

}  // namespace

const Target kScenarios{"scenarios", RunScenario, ScenarioSeeds};

}  // namespace tabletop::fuzz
