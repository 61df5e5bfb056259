#include "scenarios/search/random_scenario.h"

#include <gmock/gmock.h>

#include "engine/runtime/seam.h"
#include "faults/kind.h"
#include "scenarios/spec/needs.h"
#include "tests/scenarios/search/fake_runs.h"

namespace tabletop::search {
namespace {

TEST(RandomScenarioTest, EachIsValidAndSurvivesItsFile) {
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    ASSERT_OK_AND_ASSIGN(spec::Scenario made, MakeUp(RandomOutline(), seed));
    ASSERT_OK_AND_ASSIGN(spec::Scenario read, spec::Parse(spec::Format(made), "made.toml"));
    EXPECT_EQ(spec::Format(read), spec::Format(made));
    EXPECT_TRUE(read.faults == made.faults) << spec::Format(made);
  }
}

TEST(RandomScenarioTest, SeedsBetweenThemUseEveryKindFormAndNudge) {
  std::set<std::string> fault_kinds;
  std::set<std::string_view> workload_kinds;
  std::set<std::string_view> keys;
  std::set<std::string> nudges;
  const spec::Scenario outline = RandomOutline();
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    ASSERT_OK_AND_ASSIGN(const spec::Scenario made, MakeUp(outline, seed));
    for (const faults::Fault& fault : made.faults) {
      EXPECT_TRUE(fault.keep_budget);
      fault_kinds.insert(fault.kind);
      for (const faults::Fault::Entry& entry : fault.Entries()) keys.insert(entry.key);
    }
    for (const spec::Workload& workload : made.workloads) workload_kinds.insert(workload->kind());
    for (const auto& [nudge, rate] : made.nudges) nudges.insert(nudge);
  }
  EXPECT_EQ(fault_kinds.size(), faults::Kinds().size());
  EXPECT_EQ(workload_kinds.size(), workloads::Kinds().size());
  EXPECT_EQ(nudges.size(), DeclaredSites(SiteKind::kNudge).size());
  EXPECT_THAT(keys, testing::IsSupersetOf({"at", "every", "on", "roll", "flap"}));
}

TEST(RandomScenarioTest, PlantedBugChangesNothingElse) {
  spec::Scenario outline = RandomOutline();
  outline.bug = DeclaredSites(SiteKind::kBug).front();
  ASSERT_OK_AND_ASSIGN(spec::Scenario planted, MakeUp(outline, 7));
  EXPECT_EQ(std::exchange(planted.bug, ""), outline.bug);
  EXPECT_EQ(spec::Format(planted), spec::Format(*MakeUp(RandomOutline(), 7)));
}

TEST(RandomScenarioTest, PinnedPartsAreKept) {
  const spec::Scenario outline = ScenarioOf(R"(
    duration = "7s"
    random = ["cluster", "settings", "workloads", "faults"]
    cluster.pdus = 3
    settings.session_lease = "4s"
    workload = [{kind = "counter", rows = 3}]
    fault = [{kind = "pause", target = "machine:8", at = "1s"}])");
  for (uint64_t seed = 1; seed <= 30; ++seed) {
    ASSERT_OK_AND_ASSIGN(const spec::Scenario made, MakeUp(outline, seed));
    EXPECT_EQ(made.duration, 7s);
    EXPECT_EQ(made.cluster.topology().pdus(), 3);
    EXPECT_GT(made.cluster.machines(), 8);
    EXPECT_EQ(made.settings.lock.session_lease, 4s);
    EXPECT_EQ(made.workloads.front()->options.rows, 3);
    EXPECT_EQ(made.faults.front().target.Format(), "machine:8");
    EXPECT_GT(made.faults.size(), 1);
    EXPECT_TRUE(made.nudges.empty());
  }
}

TEST(RandomScenarioTest, SeedsRunEachServiceAloneAndBesideTables) {
  std::set<std::pair<std::string, faults::Service>> uses;
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    ASSERT_OK_AND_ASSIGN(const spec::Scenario made, MakeUp(RandomOutline(), seed));
    EXPECT_FALSE(spec::FindUnmetNeed(made)) << spec::Format(made);
    for (const spec::Workload& workload : made.workloads) uses.emplace(made.cluster.services, workload->service());
  }
  EXPECT_EQ(uses.size(), 3 + 1 + 1 + 2);
}

TEST(RandomScenarioTest, WorkloadOrFaultThatNeedsAMissingServiceIsRefused) {
  const auto refusal = [](const std::string& text) {
    const absl::StatusOr<spec::Scenario> read = spec::Parse("cluster.services = 'lock'\n" + text, "test.toml");
    return (read.ok() ? MakeUp(*read, 1) : read).status().ToString();
  };
  using testing::HasSubstr;
  EXPECT_THAT(refusal("workload = [{kind = 'register'}]"),
              HasSubstr(R"(needs tables, which services = "lock" leaves out)"));
  EXPECT_THAT(refusal("fault = [{kind = 'crash', target = 'role:file-leader'}]"), HasSubstr("needs the file service"));
  EXPECT_THAT(refusal("fault = [{kind = 'crash', process = 'master'}]"), HasSubstr("needs tables"));
  EXPECT_THAT(refusal("fault = [{kind = 'crash', on = 'files.chunk-sealed'}]"), HasSubstr("needs the file service"));
  EXPECT_EQ(refusal("fault = [{kind = 'crash', target = 'role:lock-leader'}]"), "OK");
}

TEST(RandomScenarioTest, FaultsFitInAVeryShortRun) {
  const spec::Scenario outline = ScenarioOf("duration = '5ms'\nrandom = 'faults'");
  for (uint64_t seed = 1; seed <= 30; ++seed) EXPECT_OK(MakeUp(outline, seed));
}

}  // namespace
}  // namespace tabletop::search
