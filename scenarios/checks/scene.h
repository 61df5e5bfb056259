#pragma once

#include <vector>

#include "nodes/files/client/census.h"
#include "nodes/roles/config.h"
#include "nodes/roles/role.h"
#include "scenarios/checks/groups.h"
#include "scenarios/checks/leases.h"
#include "scenarios/checks/troubles.h"
#include "scenarios/checks/unread_rows.h"
#include "sim/simulator.h"

namespace tabletop::checks {

// What several checks need to know of a run. It learns of each event and operation just before they do.
struct Scene {
  const sim::Simulator& simulator;
  const roles::ClusterConfig& config;

  bool serving = false;  // The cluster has booted.
  bool faults_lifted = false;
  bool failed = false;  // Some check has.

  Leases leases;
  Groups groups;
  Troubles troubles;
  UnreadRows unread;
  files::Census census;
  bool census_changed = false;  // By the event at hand.

  void Observe(Time now, const sim::Process& process, const Event& event);
  void ObserveEnd(const sim::Process& process);

  std::vector<const sim::Process*> ProcessesOf(roles::Role role) const;

  // How long the cluster may take to serve every row, once nothing keeps it from that.
  Duration RecoveryLimit() const;
  // How long it may take, after that, to repair and tidy up.
  Duration SettlingLimit() const;
  // Whether that is long enough for scrubbing to find all silent damage.
  bool AwaitsScrub() const;
};

}  // namespace tabletop::checks
