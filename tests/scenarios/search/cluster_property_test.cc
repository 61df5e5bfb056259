// To one patient client, a cluster under any faults within the budget is a sorted map.
#include <fmt/core.h>
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <map>
#include <sstream>

#include "engine/runtime/seam.h"
#include "faults/kind.h"
#include "scenarios/search/random_scenario.h"
#include "scenarios/search/testbed.h"
#include "scenarios/spec/mystery.h"
#include "tests/scenarios/search/fake_runs.h"

namespace tabletop::search {
namespace {

using Model = std::map<std::string, std::string>;
using Step = rc::state::Command<Model, Testbed>;

constexpr const char* kTable = "t";
constexpr const char* kFamily = "f";

// RapidCheck's ranges start narrow, and these are small already.
int AnyBelow(int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); }
std::string AnyKey() { return fmt::format("k{}", AnyBelow(6)); }

template <typename T>
T Answered(absl::StatusOr<T> answer) {
  RC_ASSERT(answer.status().ToString() == "OK");
  return *std::move(answer);
}

Model ModelOf(const std::vector<Row>& rows) {
  Model model;
  for (const Row& row : rows) {
    RC_ASSERT(row.cells.size() == 1U);
    RC_ASSERT(model.lower_bound(row.key) == model.end());
    model[row.key] = row.cells.front().value;
  }
  return model;
}

std::optional<std::string> Lookup(const Model& model, const std::string& key) {
  return model.contains(key) ? std::optional(model.at(key)) : std::nullopt;
}

// An append shows a change that is lost, and one that is made twice.
struct AppendText : Step {
  std::string key = AnyKey();
  std::string text = std::string(1 + AnyBelow(400), 'a' + AnyBelow(26));

  void apply(Model& model) const override { model[key] += text; }
  void run(const Model& model, Testbed& cluster) const override {
    const ChangeResult result =
        Answered(cluster.Mutate(kTable, {.row = key, .mutations = {Append{kFamily, "", text}}}));
    RC_ASSERT(result.cells.at(0).value == nextState(model).at(key));
  }
  void show(std::ostream& out) const override { out << "append " << text.size() << " bytes to " << key; }
};

struct DeleteIfUnchanged : Step {
  std::string key = AnyKey();

  void apply(Model& model) const override { model.erase(key); }
  void run(const Model& model, Testbed& cluster) const override {
    const RowChange change{key, Condition{kFamily, "", Lookup(model, key)}, {DeleteRow{}}};
    RC_ASSERT(Answered(cluster.Mutate(kTable, change)).matched);
  }
  void show(std::ostream& out) const override { out << "delete " << key; }
};

struct ReadOne : Step {
  std::string key = AnyKey();

  void run(const Model& model, Testbed& cluster) const override {
    const Row row = Answered(cluster.ReadRow(kTable, key));
    RC_ASSERT((row.cells.empty() ? "" : row.cells.front().value) == Lookup(model, key).value_or(""));
  }
  void show(std::ostream& out) const override { out << "read " << key; }
};

struct ScanFrom : Step {
  std::string key = AnyKey();

  void run(const Model& model, Testbed& cluster) const override {
    RC_ASSERT(ModelOf(Answered(cluster.Scan(kTable, {key}))) == Model(model.lower_bound(key), model.end()));
  }
  void show(std::ostream& out) const override { out << "scan from " << key; }
};

// It strikes a moment from now, so often in the middle of the next operation.
struct InflictFault : Step {
  static constexpr std::array kTargets = {"role:busiest-tablet", "role:root-tablet", "role:master", "role:lock-leader",
                                          "role:file-leader",    "pdu:random",       "all"};
  faults::Fault fault = *faults::Fault::Make(faults::Kinds()[AnyBelow(faults::Kinds().size())]->name);

  InflictFault() {
    Random random(AnyBelow(1000));
    faults::FindKind(fault.kind)->randomize(fault, random);
    fault.target = *faults::Target::Parse(kTargets[AnyBelow(kTargets.size())]);
    fault.at = {AnyBelow(20) * 100us};
    fault.lasts = faults::Span{(1 + AnyBelow(12)) * 500ms};
    fault.keep_budget = true;
  }
  void run(const Model& /*model*/, Testbed& cluster) const override { RC_ASSERT(cluster.Inflict(fault).ok()); }
  void show(std::ostream& out) const override {
    for (const faults::Fault::Entry& entry : fault.Entries()) out << entry.key << '=' << entry.value << ' ';
  }
};

struct LetTimePass : Step {
  Duration time = AnyBelow(30) * 100ms;

  void run(const Model& /*model*/, Testbed& cluster) const override { cluster.Wait(time); }
  void show(std::ostream& out) const override { out << "wait " << FormatDuration(time); }
};

void ActsAsAMap(const std::string& bug) {
  spec::Scenario outline = ScenarioOf(R"(
    random = ["settings", "nudges"]
    cluster = {pdus = 3, racks_per_pdu = 1, machines_per_rack = 2}
    settings = {memtable_size = 512, tablet_split_size = "1KiB"})");
  outline.bug = bug;
  Testbed cluster(*MakeUp(outline, AnyBelow(1000)));
  RC_ASSERT(cluster.CreateTable(kTable, {{.name = kFamily, .rule = Rule::MaxVersions(1)}}, {"k3"}).ok());

  const auto any_step = rc::state::gen::execOneOfWithArgs<AppendText, AppendText, AppendText, DeleteIfUnchanged,
                                                          ReadOne, ScanFrom, InflictFault, LetTimePass>();
  const auto steps = *rc::state::gen::commands(Model(), any_step);
  rc::state::runAll(steps, Model(), cluster);
  Model last;
  rc::state::applyAll(steps, last);
  RC_ASSERT(ModelOf(Answered(cluster.Scan(kTable))) == last);
  for (const runner::Verdict& failure : cluster.Conclude()) RC_FAIL(failure.name + ": " + failure.detail);
}

// Each case boots a cluster, so there are few unless RC_PARAMS asks for more than the usual hundred.
rc::detail::TestResult CheckCluster(const std::string& bug, int cases, bool shrink) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  if (parameters.maxSuccess == 100) parameters.maxSuccess = cases;
  parameters.disableShrinking = !shrink;
  return rc::detail::checkTestable([&] { ActsAsAMap(bug); }, rc::detail::TestMetadata(), parameters);
}

TEST(ClusterPropertyTest, ActsAsAMapUnderAnyOperationsAndFaults) {
  const rc::detail::TestResult result = CheckCluster("", 12, true);
  std::ostringstream story;
  rc::detail::printResultMessage(result, story);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << story.str();
}

TEST(ClusterPropertyTest, PlantsTheBugThatAMysteryStandsFor) {
  const Testbed cluster({.bug = "mystery:7"});
  EXPECT_TRUE(seam::IsPlanted(spec::Unmask("mystery:7")));
}

TEST(ClusterPropertyTest, CatchesAPlantedBug) {
  EXPECT_TRUE(CheckCluster("partial-compaction-drops-tombstone", 1000, false).is<rc::detail::FailureResult>());
}

}  // namespace
}  // namespace tabletop::search
