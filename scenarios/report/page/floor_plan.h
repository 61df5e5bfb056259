#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "faults/events.h"
#include "faults/role_tracker.h"
#include "scenarios/report/page/tracker.h"
#include "scenarios/runner/result.h"
#include "scenarios/spec/cluster.h"

namespace tabletop::page {

// The first leaves out the words for its victims, which only the result has.
Fault FaultOf(const faults::FaultStruck& struck);
void AddWords(Fault& fault, const runner::Result& result);

// Records each machine's power, processes, offices and faults.
class FloorPlan : public sim::Observer {
 public:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void OnPower(Time now, const sim::Machine& machine, bool on) override;

  Floor Conclude(const spec::Cluster& cluster, const runner::Result& result);

 private:
  void NoteLeaders(Time now);

  std::optional<faults::RoleTracker> roles_;
  std::map<faults::Role, const sim::Process*> holders_;
  Tracker<uint64_t, Fault> faults_{800 * kKiB};
  Tracker<std::pair<sim::MachineIndex, std::string>, Down> down_{1500 * kKiB};
  Tracker<faults::Role, Leader> leaders_{200 * kKiB};
};

}  // namespace tabletop::page
