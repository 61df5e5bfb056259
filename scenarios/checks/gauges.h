#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scenarios/checks/scene.h"
#include "scenarios/history/operation.h"
#include "scenarios/workloads/histogram.h"

namespace tabletop::checks {

// One of spec::Figures, in its unit. The director tells of each as the faults are lifted.
struct FigureMeasured {
  static constexpr std::string_view kName = "run.figure";
  std::string figure;
  double value = 0;
  TT_FIELDS(figure, value);
};

// The figures of the lock cell and the file service, which take the scene to measure. docs/checks.md defines them.
class Gauges {
 public:
  explicit Gauges(const Scene& scene) : scene_(scene) {}

  // Both come after the scene has heard the same.
  void Observe(Time now, const sim::Process& process, const Event& event);
  void Finish(const history::Operation& operation);

  std::vector<FigureMeasured> Read() const;

 private:
  struct Renewal {
    const sim::Process* owner = nullptr;
    uint64_t run = 0;  // Of the owner.
    Time at;
  };

  void ObserveLeader(Time now, const sim::Process& process, const Event& event);
  void ObserveSessions(Time now, const sim::Process& process, const Event& event);
  void ObserveRepair(Time now, const Event& event);
  void FindEndangered();

  const Scene& scene_;

  const sim::Process* leader_ = nullptr;  // Of the lock cell.
  std::optional<Time> leader_struck_;
  std::optional<Time> failing_over_;  // Since then. There is a new leader, which has taken no write yet.
  workloads::Histogram failovers_;

  absl::flat_hash_map<lock::SessionId, Renewal> sessions_;
  size_t most_sessions_ = 0;
  int64_t sessions_lost_ = 0;

  std::set<Address> dead_;  // As the file master has it.
  bool fleet_changed_ = false;
  std::set<files::ChunkId> copying_;
  std::set<files::ChunkId> endangered_;  // Those that no copy has started for.
  size_t most_endangered_ = 0;
  int64_t out_of_turn_ = 0;

  Time repair_began_ = kNever;  // The latest spell of it.
  Time repair_seen_;
  workloads::Histogram healthy_;
  workloads::Histogram during_repair_;
};

}  // namespace tabletop::checks
