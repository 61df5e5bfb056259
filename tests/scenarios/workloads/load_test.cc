// Workloads on a whole cluster.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "scenarios/runner/run.h"
#include "scenarios/spec/scenario_file.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

using ::testing::HasSubstr;
using enum history::Purpose;

struct Recording : history::Sink {
  void Finish(const history::Operation& operation) override { by_purpose[operation.purpose].push_back(operation); }

  std::map<history::Purpose, std::vector<history::Operation>> by_purpose;
  runner::Result result;
};

Recording Record(std::string_view tables) {
  const auto scenario = spec::Parse(fmt::format(R"(duration = "8s"
cluster = {{pdus = 3, racks_per_pdu = 1, machines_per_rack = 2}}
settings = {{memtable_size = "4KiB", tablet_split_size = "16KiB", scan_batch_rows = 7}}
{})",
                                                tables),
                                    "test.toml");
  EXPECT_EQ(scenario.status(), absl::OkStatus());
  Recording recording;
  recording.result = runner::Run(*scenario, {.sinks = {&recording}});
  return recording;
}

std::string FailureOf(const runner::Result& result) {
  return result.passed() ? "" : result.FirstFailure()->name + ": " + result.FirstFailure()->detail;
}

TEST(Load, EveryKindPassesThroughACrashWithDeletesAndUnknownOutcomes) {
  std::string tables = R"(fault = [{kind = "crash", target = "role:busiest-tablet", at = "1s"}])";
  for (const Kind& kind : Kinds()) {
    tables += fmt::format(
        "\n[[workload]]\nkind = '{}'\nclients = 3\nrate = 10\nvalue_size = 20\nrows = 8\ndeadline = '500ms'",
        kind.name);
    if (kind.make()->service() == Service::kTables) tables += "\ngroups = 'lz4, in-memory'\ndeletes = 0.3";
    if (kind.name == "wide-row") tables += "\ncolumns = 20";
  }
  Recording run = Record(tables);
  EXPECT_EQ(FailureOf(run.result), "");
  EXPECT_GT(run.result.unknown, 0);
  EXPECT_EQ(run.by_purpose[kReadBack].size(), 8 * Kinds().size());
  std::set<history::Kind> kinds;
  for (const history::Operation& operation : run.by_purpose[kLoad]) kinds.insert(operation.kind);
  EXPECT_EQ(kinds.size(), std::size(history::kKindNames));
}

TEST(Load, RegisterKeepsItsRateAndNeverRepeatsAValue) {
  Recording run = Record(R"(workload = [{kind = "register", rate = 100, rows = 10, preload = true}])");
  EXPECT_EQ(run.by_purpose[kPreload].size(), 10);
  EXPECT_NEAR(run.by_purpose[kLoad].size(), 800, 60);
  EXPECT_TRUE(run.by_purpose[kProbe].empty());
  std::set<history::Value> values;
  for (const history::Operation& operation : run.by_purpose[kLoad]) {
    EXPECT_TRUE(operation.IsRead() || values.insert(operation.value).second);
  }
  EXPECT_NEAR(values.size(), 400, 60);
}

TEST(Load, CrashedClientLeavesItsOutcomeUnknownAndItsRowIsProbed) {
  Recording run = Record(R"(workload = [{kind = "counter", clients = 8, rate = 20, rows = 4}]
fault = [{kind = "pause", target = "all", at = "1s", for = "2s"}, {kind = "crash", target = "clients", at = "2s"}])");
  EXPECT_EQ(FailureOf(run.result), "");
  EXPECT_GT(run.result.unknown, 0);
  EXPECT_GT(run.result.longest_outage, 1s);
  std::set<std::string> missed;
  std::set<std::string> found;
  for (const history::Operation& operation : run.by_purpose[kLoad]) {
    if (operation.outcome != history::Outcome::kOk) missed.insert(operation.row);
  }
  for (const history::Operation& probe : run.by_purpose[kProbe]) found.insert(probe.row);
  EXPECT_EQ(found, missed);
}

TEST(Load, AdministrationGoesOnThroughCrashesOfTheMaster) {
  const Recording run =
      Record(R"(workload = [{kind = "administration", clients = 4, rate = 20, rows = 20, errands = 0.15}]
fault = [{kind = "crash", target = "role:master", process = "master", at = "2s"}])");
  EXPECT_EQ(FailureOf(run.result), "");
  for (const char* counter : {"alterations", "snapshots", "restores", "tables_dropped", "master_elections"}) {
    EXPECT_GT(run.result.counters.at(counter), 0) << counter;
  }
}

// Tells the history of one value, and stores another.
class Liar : public Workload {
  Task<> Step(Actor& actor) const override { return actor.Write(0, "told", SetTo(Fill("stored", options.value_size))); }
};

TEST(Load, AddedKindIsCheckedLikeAnyOther) {
  Kinds().push_back({"liar", "", New<Liar>});
  const Recording run = Record(R"(workload = [{kind = "liar", rate = 2, rows = 1}])");
  Kinds().pop_back();
  EXPECT_THAT(FailureOf(run.result), AllOf(HasSubstr("linearizability"), HasSubstr("read saw \"stored\"")));
}

}  // namespace
}  // namespace tabletop::workloads
