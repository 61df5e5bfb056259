// Each scenario in this folder exposes a bug if it comes back. It must pass, and still reach the probes that it names.
#include <filesystem>
#include <set>

#include "scenarios/runner/run.h"
#include "scenarios/spec/scenario_file.h"
#include "tests/support/assertions.h"

namespace tabletop::runner {
namespace {

std::set<std::filesystem::path> RegressionFiles() {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(TABLETOP_SOURCE_DIR "/tests/scenarios/regressions")) {
    if (entry.path().extension() == ".toml") files.insert(entry.path());
  }
  return files;
}

using Regression = ::testing::TestWithParam<std::filesystem::path>;

TEST_P(Regression, PassesAndIsNotStale) {
  ASSERT_OK_AND_ASSIGN(const spec::Scenario scenario, spec::Load(GetParam()));
  Result result = runner::Run(scenario);
  result.checks.push_back(
      CheckProbes(scenario, result, [](const spec::Scenario& nearby) { return runner::Run(nearby); }));
  for (const Verdict& check : result.checks) EXPECT_TRUE(check.passed) << check.name << ": " << check.detail;
}

INSTANTIATE_TEST_SUITE_P(Files, Regression, ::testing::ValuesIn(RegressionFiles()), [](const auto& file) {
  std::string name = file.param.stem();
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace tabletop::runner
