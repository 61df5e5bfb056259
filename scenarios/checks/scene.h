#pragma once

#include <map>
#include <vector>

#include "faults/services.h"
#include "nodes/files/client/census.h"
#include "nodes/roles/config.h"
#include "nodes/roles/role.h"
#include "scenarios/checks/groups.h"
#include "scenarios/checks/leases.h"
#include "scenarios/checks/session_ends.h"
#include "scenarios/checks/troubles.h"
#include "scenarios/history/unread_rows.h"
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
  history::UnreadRows unread;
  files::Census census;
  std::map<Address, files::DiskId> disks;  // The latest that each chunkserver has admitted.
  SessionEnds session_ends;

  // The news that the event at hand brings.
  bool census_changed = false;
  const lock::SessionEnded* session_ended = nullptr;

  void Observe(Time now, const sim::Process& process, const Event& event);
  void ObserveEnd(const sim::Process& process);

  std::vector<const sim::Process*> ProcessesOf(roles::Role role) const;
  faults::Services running() const;
  // Whether the chunkserver has admitted no other disk since it was described so.
  bool StillHas(const files::Server& server) const;

  // How long the cluster may take to serve every row, once nothing keeps it from that.
  Duration RecoveryLimit() const;
  // How long it may take, after that, to repair and tidy up.
  Duration SettlingLimit() const;
  // Whether that is long enough for scrubbing to find all silent damage.
  bool AwaitsScrub() const;
  // Whether it is long enough for the trash to empty.
  bool AwaitsTrash() const;
};

}  // namespace tabletop::checks
