#include "scenarios/cli/scenario_arguments.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "scenarios/spec/mystery.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::cli {
namespace {

// An empty name takes away the bug that the file gives.
absl::StatusOr<spec::Scenario> Plant(absl::StatusOr<spec::Scenario> scenario, const std::optional<std::string>& bug) {
  if (!scenario.ok() || !bug) return scenario;
  if (!bug->empty()) RETURN_IF_ERROR(spec::CheckBug(*bug));
  scenario->bug = *bug;
  return scenario;
}

}  // namespace

absl::StatusOr<spec::Scenario> ScenarioArguments::Load(const std::string& path_or_name) const {
  return Plant(spec::Load(path_or_name, overrides), bug);
}

absl::StatusOr<spec::Scenario> ScenarioArguments::Apply(const spec::Scenario& scenario) const {
  return Plant(spec::Parse(spec::Format(scenario), "scenario", overrides), bug);
}

std::string ScenarioArguments::Format() const {
  std::string words;
  for (const std::string& assignment : overrides) words += " --set " + ShellWord(assignment);
  return bug ? words + " --bug " + ShellWord(*bug) : words;
}

std::string ShellWord(const std::string& word) {
  const auto is_plain = [](char letter) {
    return absl::ascii_isalnum(letter) || std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

}  // namespace tabletop::cli
