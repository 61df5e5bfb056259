#pragma once

#include <memory>
#include <string>
#include <vector>

#include "scenarios/checks/close_call.h"
#include "scenarios/history/operation.h"

namespace tabletop::sim {
class Simulator;
}
namespace tabletop::roles {
struct ClusterConfig;
}

namespace tabletop::checks {

struct Result {
  std::string name;
  bool passed = false;
  std::string detail;  // Empty if it passed. May have several lines.
};

// Every check of the table in check.h, watching one run. Make it before the simulator first runs, and give it to the
// workloads as a sink.
//
//   panel.ClusterServes();     when the faults and the load start
//   panel.FaultsLifted();      at the scenario's duration, before the read-back
//   panel.Conclude();          after the read-back
class Panel : public history::Sink {
 public:
  // Both must outlive it, and the simulator must not run once it is destroyed.
  Panel(sim::Simulator& simulator, const roles::ClusterConfig& config);
  ~Panel() override;

  void Begin(const history::Operation& operation) override;
  void Finish(const history::Operation& operation) override;

  void ClusterServes();
  void FaultsLifted();
  // How long the cluster may take to serve again once faults stop, given its settings: pass it to Load::Finish.
  Duration recovery_limit() const;
  // Whether a check has failed already, for a caller that wants only a verdict. Cheap.
  bool failed() const;
  const std::optional<CloseCall>& closest_call() const;

  // Runs the simulator until no check says "not yet", or for a bounded time, and gives a result for each. Those
  // that could not decide come last, so the first failure is the one that explains most.
  std::vector<Result> Conclude();
  // For a run that is cut short: only the checks that have failed already.
  std::vector<Result> Failures() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tabletop::checks
