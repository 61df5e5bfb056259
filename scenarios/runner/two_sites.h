// A run with two sites is two experiments. The second has a cluster, faults and checks of its own, and the clients of
// the replicated workloads; the first keeps it in step, and speaks for both.
#pragma once

#include <memory>
#include <vector>

#include "scenarios/runner/experiment.h"

namespace tabletop::runner {

spec::Scenario ScenarioOfSecondSite(spec::Scenario scenario);
// The scenario's faults that strike at that site.
std::vector<faults::Fault> FaultsAt(int64_t site, std::vector<faults::Fault> faults);

class TwoSites {
 public:
  // Joins two clusters that serve their tables, and starts replication when each workload asks. Destroy it before them.
  TwoSites(const spec::Scenario& scenario, sim::Simulator& first, const roles::ClusterConfig& config,
           Experiment& second, bool judged);
  ~TwoSites();

  // These come in order. The first is for when the first site's faults are lifted, and the next for when its clients
  // have stopped: it gives the check `convergence`.
  void ConcludeSecondSite();
  Verdict Converge();
  // Adds the second site's part to the first's result.
  void AddTo(Result& result) const;

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace tabletop::runner
