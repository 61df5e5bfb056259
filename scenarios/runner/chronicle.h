#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "faults/events.h"
#include "faults/role_tracker.h"
#include "scenarios/runner/deeds.h"
#include "scenarios/runner/result.h"

namespace tabletop::runner {

// Turns a run's events into its strikes, counters, probes and reactions. It must observe the run from the start.
class Chronicle : public sim::Observer {
 public:
  explicit Chronicle(sim::Simulator& simulator) : simulator_(simulator), roles_(simulator) {}

  bool root_is_served() const { return roles_.HolderOf(faults::Role::kRootTablet) != nullptr; }
  // The cluster serves. Times count from now, and of what came before only the probes are kept.
  void Open() { origin_ = simulator_.Now(); }
  void WriteTo(Result& result) const;

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;

 private:
  // Deeds of one sort, in close succession.
  struct Spell {
    Reaction reaction;
    int64_t deeds = 1;
  };

  void Record(const Deed& deed, const std::string& who, std::string_view remark = "");
  std::string DescribeVictims(const std::vector<sim::MachineIndex>& machines) const;
  std::vector<std::string> HeldBy(const std::vector<sim::MachineIndex>& machines) const;

  sim::Simulator& simulator_;
  faults::RoleTracker roles_;
  DeedFinder deeds_;
  std::optional<Time> origin_;

  std::vector<Strike> strikes_;
  std::map<std::string_view, int64_t> counters_;
  std::map<std::string, int64_t> probes_;
  std::map<std::string, double> gauges_;
  std::vector<Spell> spells_;
  std::map<std::string, size_t> latest_spells_;  // Of each sort, since the last strike.
};

}  // namespace tabletop::runner
