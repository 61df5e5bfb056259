#pragma once

#include <functional>
#include <iosfwd>
#include <vector>

#include "scenarios/history/operation.h"
#include "scenarios/runner/result.h"
#include "scenarios/spec/scenario.h"
#include "sim/observer.h"

namespace tabletop::runner {

struct Progress {
  enum class Stage { kBooting, kRunning, kRecovering };

  Stage stage = Stage::kBooting;
  Duration elapsed{};  // Since the cluster first served; while it boots, since power-on.
};

// Ways to watch a run. None of them changes what happens in it.
struct Options {
  std::ostream* history = nullptr;  // Gets each operation, as JSON Lines.
  std::ostream* trace = nullptr;    // Gets each event, as JSON Lines.
  bool trace_messages = false;      // Whether the trace also gets each message.
  std::vector<sim::Observer*> observers;
  sim::MessageObserver* message_observer = nullptr;
  std::vector<history::Sink*> sinks;
  // Called every few thousand steps of the simulator.
  std::function<void(const Progress&)> progress;
  // Ends the run soon after a check fails. The result then holds only the failed checks, and figures so far.
  bool stop_at_failure = false;
};

// Boots the cluster, runs the workloads and faults, lifts the faults, reads every row back, and judges. The scenario
// must be valid, with no part left random. Equal scenarios give equal results.
//
// A project adds its own workloads to workloads::Kinds(), and its own checks to the table in scenarios/checks/check.h.
Result Run(const spec::Scenario& scenario, const Options& options = {});

// The "probes" check of a regression scenario, which `first` is a run of. It passes once this seed and the next few
// have between them reached each of `expect.probes`, and passed. `run` runs those others.
Verdict CheckProbes(const spec::Scenario& scenario, const Result& first,
                    const std::function<Result(const spec::Scenario&)>& run);

}  // namespace tabletop::runner
