#include "scenarios/search/random_scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/runtime/seam.h"
#include "scenarios/search/random_cluster.h"
#include "scenarios/search/random_plan.h"
#include "scenarios/search/random_sites.h"
#include "scenarios/spec/needs.h"
#include "scenarios/spec/scenario_file.h"
#include "scenarios/spec/shipped.h"
#include "scenarios/workloads/replicated.h"

namespace tabletop::search {
namespace {

constexpr int kMaxClusterDraws = 200;

// Copies the keys that `outline` spells out under `table`.
void KeepPinned(const spec::Scenario& outline, std::string_view table, const std::vector<Setting>& from,
                const std::vector<Setting>& to) {
  for (size_t i = 0; i < from.size(); ++i) {
    if (!outline.pinned.contains(fmt::format("{}.{}", table, from[i].name))) continue;
    TT_CHECK(to[i].Parse(from[i].Format()).ok());
  }
}

// Long enough for several leases and repairs to run their course, and longer than the outline's own faults wait.
void MakeUpDuration(spec::Scenario& scenario, Random random) {
  Duration latest{};
  for (const faults::Fault& fault : scenario.faults) latest = std::max(latest, fault.at.most);
  scenario.duration = latest + random.Pick(std::array{15s, 20s, 30s, 30s, 45s, 60s});
}

absl::Status MakeUpCluster(spec::Scenario& scenario, Random random) {
  spec::Cluster given = scenario.cluster;
  const bool uneven = !scenario.pinned.contains("cluster.pdus") && !scenario.pinned.contains("cluster.racks_per_pdu") &&
                      !scenario.pinned.contains("cluster.machines_per_rack");
  std::optional<spec::Problem> problem;
  for (int draw = 0; draw < kMaxClusterDraws; ++draw) {
    spec::Cluster& cluster = scenario.cluster = RandomCluster(random, uneven);
    if (scenario.pinned.contains("cluster.hardware")) cluster.hardware = given.hardware;
    KeepPinned(scenario, "cluster", given.List(), cluster.List());
    if (!given.racks.empty()) cluster.racks = given.racks;
    cluster.seats = given.seats;
    problem = spec::FindProblem(scenario);  // The outline may name a machine that this cluster lacks.
    if (!problem) {
      RandomizeSeats(cluster, random);
      return absl::OkStatus();
    }
  }
  return absl::InvalidArgumentError(
      fmt::format("{}: {}, in every cluster that seed {} made up; give the cluster's shape", problem->key,
                  problem->message, scenario.seed));
}

void MakeUpSettings(spec::Scenario& scenario, Random random) {
  if (random.Chance(0.05)) return;  // The defaults are what most clusters run.
  roles::Settings given = scenario.settings;
  scenario.settings.Randomize(random);
  KeepPinned(scenario, "settings", given.List(), scenario.settings.List());
}

// Most seeds have tables, which use both of the other services. A seed that has none is cheaper, and aims all its
// faults at what is left.
void MakeUpServices(spec::Scenario& scenario, Random random) {
  static constexpr std::array kWithoutTables = {"lock",  "lock",  "lock",  "lock",          "lock",
                                                "files", "files", "files", "lock-and-files"};
  if (!random.Chance(0.33) || scenario.cluster.sites == 2) return;
  const std::string given = std::exchange(scenario.cluster.services, random.Pick(kWithoutTables));
  if (spec::FindUnmetNeed(scenario)) scenario.cluster.services = given;
}

// YCSB's six mixes are of the same few operations, so together they weigh as much as one other kind. Where there are
// tables, the first workload is on them.
spec::Workload PickWorkload(faults::Services running, bool first, Random& random) {
  std::vector<workloads::Kind> kinds = workloads::Kinds();
  std::erase_if(kinds, [](const workloads::Kind& kind) { return kind.name == workloads::Replicated::kKind; });
  for (;;) {
    spec::Workload workload(workloads::Make(random.Pick(kinds).name).value());
    if (!running.Has(workload->service())) continue;
    if (first && running.tables && workload->service() != faults::Service::kTables) continue;
    if (!workload->kind().starts_with("ycsb-") || random.Below(6) == 0) return workload;
  }
}

void MakeUpWorkloads(spec::Scenario& scenario, Random random) {
  const int64_t count = random.Pick(std::array{1, 2, 3, 3, 4});
  const int64_t operations = random.Between(5000, 8500);
  for (int64_t made = 0; made < count; ++made) {
    spec::Workload workload = PickWorkload(scenario.cluster.running(), made == 0, random);
    workload->Randomize(random, scenario.duration, operations / count);
    scenario.workloads.push_back(std::move(workload));
  }
}

void MakeUpFaults(spec::Scenario& scenario, Random random) {
  std::ranges::move(RandomPlan(scenario.cluster.topology(), scenario.cluster.running(), scenario.duration, random),
                    std::back_inserter(scenario.faults));
}

// A nudge draws on a stream of its own, so adding one to a server changes no seed's choice of the others.
void MakeUpNudges(spec::Scenario& scenario, Random random) {
  const double share = random.Pick(std::array{0.0, 0.1, 0.25, 0.5});
  for (const std::string_view name : DeclaredSites(SiteKind::kNudge)) {
    Random own(scenario.seed, fmt::format("scenario/nudge/{}", name));
    if (own.Chance(share)) scenario.nudges.emplace(name, own.Pick(std::array{0.01, 0.05, 0.25}));
  }
}

}  // namespace

spec::Scenario RandomOutline() {
  const auto shipped = std::ranges::find(spec::Shipped(), "random", &spec::ShippedScenario::name);
  return spec::Parse(shipped->text, "random.toml").value();
}

absl::StatusOr<spec::Scenario> MakeUp(spec::Scenario outline, uint64_t seed) {
  spec::Scenario& scenario = outline;
  scenario.seed = seed;
  const spec::RandomParts parts = std::exchange(scenario.random, {});
  const auto stream = [seed](std::string_view part) { return Random(seed, fmt::format("scenario/{}", part)); };

  if (parts.faults && !scenario.pinned.contains("duration")) MakeUpDuration(scenario, stream("duration"));
  if (parts.cluster) RETURN_IF_ERROR(MakeUpCluster(scenario, stream("cluster")));
  if (parts.cluster && parts.workloads && !scenario.pinned.contains("cluster.services")) {
    MakeUpServices(scenario, stream("services"));
  }
  if (parts.cluster && parts.workloads && !scenario.pinned.contains("cluster.sites") && scenario.workloads.empty()) {
    MakeUpSites(scenario.cluster, stream("sites"));
  }
  const bool two_sites = scenario.cluster.sites == 2;
  if (parts.settings) MakeUpSettings(scenario, stream("settings"));
  if (parts.workloads) (two_sites ? MakeUpReplicatedWorkload : MakeUpWorkloads)(scenario, stream("workloads"));
  if (parts.nudges) MakeUpNudges(scenario, stream("nudges"));
  if (parts.faults) MakeUpFaults(scenario, stream("faults"));
  if (parts.faults && two_sites) MakeUpDistantFaults(scenario, stream("distant-faults"));
  faults::NameFaults(scenario.faults);
  scenario.pinned.clear();
  if (const std::optional<spec::Problem> problem = spec::FindProblem(scenario)) {
    return absl::InvalidArgumentError(
        fmt::format("{}: {}, with what seed {} made up", problem->key, problem->message, seed));
  }
  return scenario;
}

}  // namespace tabletop::search
