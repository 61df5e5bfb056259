#include "scenarios/checks/scene.h"

#include <algorithm>

#include "nodes/files/client/events.h"
#include "nodes/files/client/rest.h"

namespace tabletop::checks {

void Scene::Observe(Time now, const sim::Process& process, const Event& event) {
  leases.Observe(process, event);
  groups.Observe(now, process, event);
  troubles.Observe(now, event);
  census_changed = census.Observe(event);
  session_ended = session_ends.Observe(event);
  if (const auto* admitted = event.As<files::DiskAdmitted>()) disks[process.address()] = admitted->disk;
}

void Scene::ObserveEnd(const sim::Process& process) {
  leases.ObserveEnd(process);
  groups.ObserveEnd(process);
}

std::vector<const sim::Process*> Scene::ProcessesOf(roles::Role role) const {
  std::vector<const sim::Process*> processes;
  for (const auto& machine : simulator.machines()) {
    if (const sim::Process* process = machine->FindProcess(roles::NameOf(role))) processes.push_back(process);
  }
  return processes;
}

faults::Services Scene::running() const {
  return {!config.lock_cell.empty(), !config.file_masters.empty(), !ProcessesOf(roles::Role::kMaster).empty()};
}

bool Scene::StillHas(const files::Server& server) const {
  const auto latest = disks.find(server.address);
  return latest == disks.end() || latest->second == server.disk;
}

// Each time-out that recovery may have to sit through, one after the other.
Duration Scene::RecoveryLimit() const {
  const roles::Settings& settings = config.settings;
  return 10s + 2 * (simulator.hardware().boot_time + simulator.hardware().restart_delay) + 6 * settings.paxos.lease +
         settings.paxos.disk_timeout + 3 * settings.lock.session_lease + settings.files.chunkserver_timeout +
         2 * settings.files.patience + settings.master.survey_period + settings.tablet.log_stall_limit;
}

Duration Scene::SettlingLimit() const {
  const files::Settings& files = config.settings.files;
  ByteCount stored = 0;
  for (const auto& [id, chunk] : census.chunks()) stored += chunk.sealed ? chunk.replicas * chunk.sealed->length : 0;
  const auto passes = static_cast<double>(stored);
  return RecoveryLimit() + 3 * config.settings.master.collection_period + 3 * files.heartbeat + files.repair_delay +
         files::LongestRest(simulator.topology().machines(), files.heartbeat) +
         Scale(1s, passes / static_cast<double>(std::min(files.repair_rate, files.scrub_rate))) +
         (AwaitsScrub() ? 2 * files.scrub_interval : 0s) + (AwaitsTrash() ? 2 * files.trash_period : 0s);
}

bool Scene::AwaitsScrub() const { return !troubles.damaged().empty() && config.settings.files.scrub_interval <= 1h; }

bool Scene::AwaitsTrash() const { return config.settings.files.trash_period <= 1min; }

}  // namespace tabletop::checks
