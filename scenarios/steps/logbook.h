#pragma once

#include <list>
#include <vector>

#include "scenarios/history/operation.h"
#include "scenarios/steps/known.h"
#include "scenarios/workloads/figures.h"
#include "sim/simulator.h"

namespace tabletop::steps {

// Puts what steps read and write into the run's history, where the checks judge it. Each cell is a row of its own
// there, since a step changes one cell and leaves the others.
class Logbook {
 public:
  using Entry = std::list<history::Operation>::iterator;

  Logbook(const sim::Simulator& simulator, std::vector<history::Sink*> sinks);

  // Fills in the operation's client, row and start.
  Entry Begin(const Table& table, const std::string& row, const Column& column, history::Operation operation);
  // `status` is what the client library gave.
  void Finish(Entry entry, const absl::Status& status);
  // Ends all that are open as unknown.
  void Abandon();

  const workloads::Meter& meter() const { return meter_; }

 private:
  const sim::Simulator& simulator_;
  std::vector<history::Sink*> sinks_;
  workloads::Meter meter_;
  std::list<history::Operation> open_;
};

}  // namespace tabletop::steps
