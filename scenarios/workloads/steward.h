#pragma once

#include <deque>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "engine/runtime/scope.h"
#include "scenarios/workloads/actor.h"
#include "scenarios/workloads/connection.h"
#include "scenarios/workloads/venue.h"

namespace tabletop::workloads {

// Makes the operations that are the run's and no workload's: the preload, the probing reads and the read-back. It lives
// in the director, where no fault reaches it.
class Steward {
 public:
  // Its actors are numbered from `first_id`.
  Steward(Venue& venue, const roles::ClusterConfig& config, Journal& journal, int64_t first_id);

  // Waits until the lock cell and the file service answer, if the cluster runs them.
  Task<> AwaitServices();
  // Sets the table up, and preloads it.
  Task<> Prepare(Table& table);
  // Reads the row until that succeeds.
  void Probe(Table& table, int64_t row);
  // Reads each row once. It waits for rows until `deadline`, and after that gives each one a short last chance.
  // Then the workload has its last look.
  Task<> ReadBack(Table& table, Time deadline);
  // Ends the probes, and whatever a cancelled task of those above left in flight.
  void Abandon();

 private:
  // Many of its operations are in flight at once, and each needs an actor.
  Actor& Hire(Table& table, history::Purpose purpose, Duration deadline);
  void Dismiss(Actor& actor);

  Task<> Preload(Table& table, int64_t row);
  Task<> KeepProbing(Table& table, int64_t row);
  Task<> ReadRowBack(Table& table, int64_t row, Time deadline);

  Env& env_;
  Venue& venue_;
  const roles::ClusterConfig& config_;
  Journal& journal_;
  int64_t first_id_;
  std::map<std::string_view, Connection> connections_;  // By table.
  std::deque<Actor> actors_;
  std::map<std::pair<std::string_view, history::Purpose>, std::vector<Actor*>> idle_;  // By table and purpose.
  std::set<std::pair<std::string_view, int64_t>> probed_;                              // Tables and rows.
  Scope probes_{env_};
};

}  // namespace tabletop::workloads
