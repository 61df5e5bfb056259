// Stand-ins for runner::Run, so that a test decides which scenarios fail.
#pragma once

#include <filesystem>
#include <string>

#include "scenarios/search/lab.h"
#include "scenarios/spec/scenario_file.h"
#include "tests/support/assertions.h"

namespace tabletop::search {

// A run that fails `check`, or with none, passes.
inline runner::Result Outcome(const spec::Scenario& scenario, const std::string& check = "") {
  return {.seed = scenario.seed,
          .digest = Checksum(spec::Format(scenario)),
          .ok = 10,
          .checks = {{check.empty() ? "all" : check, check.empty(), check.empty() ? "" : "it broke"}}};
}

// A lab whose runs are `run`, a function of the scenario alone.
inline Lab FakeLab(std::function<runner::Result(const spec::Scenario&)> run, size_t jobs = 2) {
  return Lab({.jobs = jobs, .stall_limit = 300ms},
             [run = std::move(run)](const spec::Scenario& scenario, const runner::Options&) { return run(scenario); });
}

inline spec::Scenario ScenarioOf(std::string_view text) { return spec::Parse(text, "test.toml").value(); }

class ScratchDirectory {
 public:
  ScratchDirectory() { TT_CHECK(mkdtemp(path_.data()) != nullptr); }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string operator/(std::string_view name) const { return std::filesystem::path(path_) / name; }

 private:
  std::string path_ = testing::TempDir() + "search-XXXXXX";
};

}  // namespace tabletop::search
