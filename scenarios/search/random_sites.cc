#include "scenarios/search/random_sites.h"

#include <array>

#include "faults/random_fault.h"
#include "scenarios/search/random_plan.h"
#include "scenarios/workloads/replicated.h"

namespace tabletop::search {

void MakeUpSites(spec::Cluster& cluster, Random random) {
  if (!cluster.has_tables() || cluster.machines() > 9 || !random.Chance(0.06)) return;
  cluster.sites = 2;
  cluster.site_latency = random.Pick(std::array{10ms, 40ms, 150ms});
}

void MakeUpReplicatedWorkload(spec::Scenario& scenario, Random random) {
  spec::Workload workload(workloads::Make(workloads::Replicated::kKind).value());
  workload->Randomize(random, scenario.duration, random.Between(400, 1000));
  scenario.workloads.push_back(std::move(workload));
}

void MakeUpDistantFaults(spec::Scenario& scenario, Random random) {
  const sim::Topology topology = scenario.cluster.topology();
  std::vector<faults::Fault> plan = RandomPlan(topology, scenario.cluster.running(), scenario.duration, random);
  plan.resize(random.Between(0, 3));
  for (faults::Fault& fault : plan) {
    fault.site = 1;
    scenario.faults.push_back(std::move(fault));
  }
  for (int64_t left = random.Between(1, 2); left > 0; --left) {
    const char* kind = random.Pick(std::array{"partition", "partition", "partition", "packet-loss", "latency"});
    faults::Fault fault = faults::RandomFault(*faults::FindKind(kind), topology, scenario.duration, random);
    fault.target = *faults::Target::Parse("link");
    fault.peer = {};
    fault.roll.reset();
    if (fault.at.least >= scenario.duration) fault.at = {};
    scenario.faults.push_back(std::move(fault));
  }
}

}  // namespace tabletop::search
