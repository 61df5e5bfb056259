#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/model/mutation.h"
#include "scenarios/runner/result.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::search {

// A whole simulated cluster that a test drives one step at a time, with ordinary calls. Simulated time passes only
// inside them. The same calls always give the same run, so a property-testing library can shrink a list of them.
class Testbed {
 public:
  // How long each call keeps trying, in simulated time.
  static constexpr Duration kPatience = 10min;

  // Takes the scenario's seed, cluster, settings, nudges and bug. It must be valid, with no part left random.
  explicit Testbed(const spec::Scenario& scenario);
  ~Testbed();

  // As in nodes/client/client.h, from one client outside the cluster. UNKNOWN if a fault ends that client meanwhile.
  absl::Status CreateTable(const std::string& name, const std::vector<Family>& families,
                           const std::vector<std::string>& splits = {});
  absl::StatusOr<ChangeResult> Mutate(const std::string& table, const RowChange& change);
  absl::StatusOr<Row> ReadRow(const std::string& table, const std::string& row);
  absl::StatusOr<std::vector<Row>> Scan(const std::string& table, const KeyRange& range = {});

  // Its times count from now. It plays out while later calls go on.
  absl::Status Inflict(faults::Fault fault);
  void Wait(Duration duration);

  // Lifts the faults, lets the cluster settle, and gives the checks of a run that it failed. Call it once.
  std::vector<runner::Verdict> Conclude();

 private:
  class Site;
  std::unique_ptr<Site> site_;
};

}  // namespace tabletop::search
