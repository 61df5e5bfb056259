// A scenario's run, taken a stage at a time by a caller who decides when time passes.
//
//   Experiment experiment(scenario);
//   if (experiment.Boot().ok()) {
//     experiment.AdvanceTo(experiment.origin() + 10s);
//     experiment.injector().Start({fault});
//     experiment.AdvanceTo(experiment.origin() + 1min);
//   }
//   const Result result = experiment.Conclude();
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "faults/injector.h"
#include "nodes/roles/config.h"
#include "scenarios/runner/run.h"
#include "scenarios/steps/performer.h"
#include "sim/simulator.h"

namespace tabletop::runner {

// What a scenario does not say about its run.
struct Terms {
  // What a true wall clock reads at power-on.
  WallTime wall_start = sim::kUsualWallStart;
  // Once it has booted, nothing is judged or remembered, so it may run for ever. It cannot be concluded.
  bool endless = false;
};

// It plants the scenario's bug for its thread, so use it only on the thread that made it, and not while a younger
// experiment lives there.
class Experiment {
 public:
  // The scenario must be valid, with no part left random. Nothing has run yet.
  explicit Experiment(spec::Scenario scenario, Options options = {}, Terms terms = {});
  ~Experiment();

  // Runs until the cluster serves its tables, then starts the workloads, faults and steps. After an error, all that is
  // left to do is to conclude.
  absl::Status Boot();
  // When Boot returned. A scenario's times count from it.
  Time origin() const;

  // Runs until `limit`, in the simulator's time, or to the end of the instant at which `done` first holds. It asks
  // after every step, and gives the last answer. The scenario's duration is no limit, and cutting a run into slices
  // does not change it.
  bool AdvanceTo(Time limit, const std::function<bool()>& done = nullptr);

  // The checks that have failed so far.
  std::vector<Verdict> Failures() const;
  // Finishes the steps, lifts the faults, reads every row back, and judges. Nothing may follow it.
  Result Conclude();

  const spec::Scenario& scenario() const;
  const roles::ClusterConfig& config() const;
  // Between advances, the caller may add machines and processes, wake them, and start and lift faults. Whatever those
  // processes use must outlive the experiment, unless they are killed first.
  sim::Simulator& simulator();
  faults::Injector& injector();
  // Once it has booted. An advance takes the steps that fall due, the scenario's and any that are added.
  steps::Performer& performer();

  // The simulator's time in the youngest experiment on this thread, if there is one. For a watchdog: a signal handler
  // may call it.
  static std::optional<Time> NowOnThisThread();

 private:
  class Stages;

  std::unique_ptr<Stages> stages_;
  const sim::Simulator* older_;
};

}  // namespace tabletop::runner
