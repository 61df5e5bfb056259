#pragma once

#include <memory>
#include <vector>

#include "scenarios/history/operation.h"
#include "scenarios/workloads/figures.h"
#include "scenarios/workloads/workload.h"

namespace tabletop::sim {
class Simulator;
}
namespace tabletop::roles {
struct ClusterConfig;
}

namespace tabletop::workloads {

class Venue;

// Runs workloads on a cluster. No call here advances time: start a stage, then run the venue.
//
//   load.Prepare();        run until !load.busy(); the cluster now serves
//   load.Start();          run for the scenario's duration, with faults; lift them
//   load.Finish(limit);    run until !load.busy()
class Load {
 public:
  // All of the arguments must outlive it, and no guest may run once it is destroyed.
  Load(Venue& venue, const roles::ClusterConfig& config, const std::vector<const Workload*>& workloads,
       std::vector<history::Sink*> sinks);
  // The same, in a SimulatedVenue of its own.
  Load(sim::Simulator& simulator, const roles::ClusterConfig& config, const std::vector<const Workload*>& workloads,
       std::vector<history::Sink*> sinks);
  ~Load();

  // Waits for the services, and creates and preloads the tables. It keeps trying, so bound the wait.
  void Prepare();
  // Starts the clients.
  void Start();
  // Lets the operations in flight end, then reads every row back. It gives up on rows not served within `limit`.
  void Finish(Duration limit);
  // Whether Prepare or Finish is still at work. Cheap.
  bool busy() const;
  // Ends the operations in flight as unknown. For a run that is cut short.
  void Abandon();

  // Its times are the venue's.
  Figures figures() const;

 private:
  class Stages;
  std::unique_ptr<Venue> own_venue_;
  std::unique_ptr<Stages> stages_;
};

}  // namespace tabletop::workloads
