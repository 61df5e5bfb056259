#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/cli/command.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::cli {

inline constexpr std::string_view kScenarioHelp = "A scenario's file, or the name of a shipped one";

// The options that change a scenario: --set and --bug.
struct ScenarioArguments {
  std::vector<std::string> overrides;
  std::optional<std::string> bug;

  Argument SetArgument() { return {"--set KEY=VALUE", &overrides, "Override a key, such as cluster.pdus=4"}; }
  Argument BugArgument() {
    return {"--bug NAME", &bug, "Plant one of the bugs that `tabletop bugs` lists, or mystery:NUMBER"};
  }

  // The scenario with these changes. Its random parts are not yet filled in.
  absl::StatusOr<spec::Scenario> Load(const std::string& path_or_name) const;
  // The same for one that has no file.
  absl::StatusOr<spec::Scenario> Apply(const spec::Scenario& scenario) const;
  // As they would be typed, each after a space.
  std::string Format() const;
};

// `word`, quoted if a shell would otherwise change it.
std::string ShellWord(const std::string& word);

}  // namespace tabletop::cli
