#include "scenarios/real/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/console/text.h"
#include "nodes/host/deployment/local_cluster.h"

namespace tabletop::real {
namespace {

constexpr std::string_view kRealFaults[] = {"crash", "pause", "power-loss", "disk-loss"};
constexpr std::string_view kClientFigures[] = {"outage", "availability", "p50",     "p99",   "latency",
                                               "ok",     "failed",       "unknown", "faults"};

void NoteObstacles(const faults::Fault& fault, std::set<std::string>& obstacles) {
  const faults::Target::Term busiest{.form = faults::Target::Form::kRole, .role = faults::Role::kBusiestTablet};
  if (std::ranges::count(kRealFaults, fault.kind) == 0) obstacles.insert(fmt::format("the fault {:?}", fault.kind));
  if (fault.target.Has(faults::Target::Form::kClients) || fault.process == "client")
    obstacles.insert("faults on clients");
  if (std::ranges::count(fault.target.terms, busiest) > 0) obstacles.insert("the target role:busiest-tablet");
  if (!fault.on.empty()) obstacles.insert("faults that wait for an event (`on`)");
  if (fault.keep_budget && fault.kind == "disk-loss") obstacles.insert("keep_budget on a disk-loss");
}

}  // namespace

absl::Status CheckFeasible(const spec::Scenario& scenario) {
  std::set<std::string> obstacles;
  for (const faults::Fault& fault : scenario.faults) NoteObstacles(fault, obstacles);
  for (const spec::Bound& bound : scenario.expect.bounds) {
    const std::string_view figure = bound.figure;
    if (std::ranges::count(kClientFigures, figure) == 0) obstacles.insert(fmt::format("a bound on {}", figure));
  }
  if (!scenario.expect.probes.empty()) obstacles.insert("expected probes");
  if (!scenario.bug.empty()) obstacles.insert("a planted bug");
  if (!scenario.nudges.empty()) obstacles.insert("nudges");
  if (scenario.cluster.sites > 1) obstacles.insert("a second site");
  if (!scenario.steps.empty()) obstacles.insert("steps");
  if (!scenario.cluster.has_tables()) obstacles.insert("a cluster without tables");
  if (scenario.cluster.tablet_servers > 0) obstacles.insert("a set number of tablet servers");
  if (scenario.cluster.machines() > kMaxMachines) obstacles.insert(fmt::format("over {} machines", kMaxMachines));
  if (obstacles.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "--real cannot make {}. Its faults are {}; change the scenario, or run it in the simulator",
      Listed({obstacles.begin(), obstacles.end()}), Listed({std::begin(kRealFaults), std::end(kRealFaults)})));
}

deployment::Cluster PlanCluster(const spec::Scenario& scenario) {
  using deployment::Job;
  const sim::Topology topology = scenario.cluster.topology();
  const spec::Seats seats = scenario.cluster.Place();
  deployment::Cluster plan = deployment::LoopbackPlan(static_cast<int>(topology.machines()));
  for (sim::MachineIndex index = 0; index < topology.machines(); ++index) {
    deployment::Machine& machine = plan.machines[index];
    machine.name = fmt::format("machine-{}", index);
    machine.rack = fmt::format("rack-{}", topology.LocationOf(index).rack);
    machine.pdu = fmt::format("pdu-{}", topology.LocationOf(index).pdu);
    machine.jobs = {Job::kChunkserver, Job::kTabletServer};
  }
  for (const sim::MachineIndex index : seats.master) plan.machines[index].jobs.insert(Job::kMaster);
  for (const sim::MachineIndex index : seats.lock) plan.lock_cell.push_back(plan.machines[index].name);
  for (const sim::MachineIndex index : seats.file_master) plan.file_masters.push_back(plan.machines[index].name);
  plan.settings = scenario.settings;
  return plan;
}

}  // namespace tabletop::real
