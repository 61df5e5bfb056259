#include <gmock/gmock.h>
#include <unistd.h>

#include <iostream>

#include "scenarios/checks/check.h"
#include "scenarios/cli/cli.h"

namespace tabletop::cli {
namespace {

template <bool Loops>
class Broken : public checks::Check {
 public:
  using Check::Check;

  void OnEvent(Time now, const sim::Process& /*process*/, const Event& /*event*/) override {
    for (volatile bool broken = now > Time(10ms); broken;) TT_CHECK(Loops);
  }
};

// A death test sees only standard error.
template <typename Check>
void RunWithCheck(std::vector<std::string> options) {
  checks::Kinds().push_back({"broken", checks::New<Check>});
  dup2(STDERR_FILENO, STDOUT_FILENO);
  options.insert(options.begin(), {"run", "zombie-server", "--set", "cluster.machines_per_rack=1"});
  Execute(std::move(options), {std::cout, std::cerr});
}

TEST(GuardDeathTest, ARunThatCrashesSaysSoAndFails) {
  EXPECT_EXIT(RunWithCheck<Broken<false>>({}), ::testing::ExitedWithCode(1), "assertion failed.*FAILED +crash: ");
}

TEST(GuardDeathTest, ARunThatLoopsSaysSoAndFails) {
  EXPECT_EXIT(RunWithCheck<Broken<true>>({"--stall-limit", "100ms", "--json"}), ::testing::ExitedWithCode(1),
              R"("verdict":"fail".*"name":"endless-loop")");
}

}  // namespace
}  // namespace tabletop::cli
