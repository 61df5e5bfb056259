#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "nodes/roles/config.h"
#include "scenarios/steps/step.h"
#include "scenarios/steps/verbs.h"

namespace tabletop::steps {

// Takes steps one after another, from a client on an outside machine that it adds at the first.
//
// Steps begin and end only between instants, when the simulator has nothing more to do at that time. So it makes no
// difference whether a step was known from the start or added just now, and a replay is exact. Whoever runs the
// simulator stops it at NextDue, and at the end of the instant in which `answered` turns true, and calls Attend.
class Performer {
 public:
  // How long the client library keeps trying.
  static constexpr Duration kPatience = 30s;

  // Times count from now. The simulator must not run once it is destroyed.
  Performer(sim::Simulator& simulator, const roles::ClusterConfig& config, faults::Injector& injector, Known known,
            std::vector<history::Sink*> sinks);

  // A step that is refused changes nothing.
  absl::Status Add(Step step);
  bool idle() const { return waiting_.empty(); }
  const std::vector<Record>& records() const { return records_; }
  const Known& known() const { return known_; }

  // Never before now.
  Time NextDue() const;
  bool answered() const { return began_ && (answer_ || !process_->running()); }
  // Begins or ends a step, if one is due. Says whether it did, and then the simulator must run before the next call.
  bool Attend();

  // Once it is idle: starts to read each cell that steps wrote, and gives up on those not served within `limit`.
  void ReadBack(Duration limit);
  bool reading_back() const { return reading_back_; }
  // Ends the operations in flight as unknown, for a run that is cut short.
  void Abandon() { logbook_.Abandon(); }
  workloads::Figures figures() const;

 private:
  struct Planned {
    Step step;
    Act act;
  };

  void Begin(const Act& act);
  void End(const Answer& answer);
  Task<> BeClient(Env& env);
  Task<> Run(const Errand& errand);
  Task<> ReadEveryRow(Env& env, Duration limit);

  sim::Simulator& simulator_;
  const roles::ClusterConfig& config_;
  faults::Injector& injector_;
  Known known_;
  Logbook logbook_;
  const Time origin_ = simulator_.Now();

  sim::Process* process_ = nullptr;
  client::Client* client_ = nullptr;  // Valid while that process runs.
  std::deque<Planned> waiting_;
  std::optional<Time> began_;  // When the first of those did.
  std::optional<Answer> answer_;
  std::vector<Record> records_;
  bool reading_back_ = false;
};

}  // namespace tabletop::steps
