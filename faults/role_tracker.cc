#include "faults/role_tracker.h"

#include "engine/paxos/events.h"
#include "nodes/client/events.h"
#include "nodes/lock/client/events.h"
#include "nodes/lock/server/server.h"

namespace tabletop::faults {
namespace {

Role LeaderOf(std::string_view group) { return group == lock::kGroupName ? Role::kLockLeader : Role::kFileLeader; }

}  // namespace

void RoleTracker::Observe(const sim::Process& process, const Event& event) {
  if (const auto* elected = event.As<paxos::LeaderElected>()) {
    Claim(LeaderOf(elected->group), process);
  } else if (const auto* deposed = event.As<paxos::LeaderSteppedDown>()) {
    GiveUp(LeaderOf(deposed->group), process);
  } else if (event.As<client::MasterElected>() != nullptr) {
    Claim(Role::kMaster, process);
  } else if (event.As<lock::SessionAbandoned>() != nullptr) {
    GiveUp(Role::kMaster, process);
    GiveUp(Role::kRootTablet, process);
    tablet_servers_.erase(process.address());
  } else if (const auto* serving = event.As<client::TabletServing>()) {
    if (serving->table == client::kRootTable) Claim(Role::kRootTablet, process);
    if (serving->table >= client::kFirstUserTable) AddUserTablet(process, serving->tablet.value);
  } else if (const auto* split = event.As<client::TabletSplit>()) {
    if (split->table >= client::kFirstUserTable) AddUserTablet(process, split->left.value);
  } else if (const auto* stopped = event.As<client::TabletStopped>()) {
    if (stopped->table == client::kRootTable) GiveUp(Role::kRootTablet, process);
    const auto server = tablet_servers_.find(process.address());
    if (server != tablet_servers_.end() && stopped->table >= client::kFirstUserTable) {
      server->second.user_tablets.erase(stopped->tablet.value);
      if (server->second.user_tablets.empty()) tablet_servers_.erase(server);
    }
  }
}

void RoleTracker::ObserveEnd(const sim::Process& process) {
  std::erase_if(holders_, [&](const auto& held) { return held.second == &process; });
  tablet_servers_.erase(process.address());
}

void RoleTracker::SampleLoad() {
  for (auto& [address, server] : tablet_servers_) server.received = {server.received[1], server.process->received()};
}

const sim::Process* RoleTracker::HolderOf(Role role) const {
  if (role != Role::kBusiestTablet) return holders_.contains(role) ? holders_.at(role) : nullptr;
  const auto busiest = std::ranges::max_element(tablet_servers_, {}, [](const auto& entry) {
    return entry.second.process->received() - entry.second.received[0];
  });
  return busiest == tablet_servers_.end() ? nullptr : busiest->second.process;
}

size_t RoleTracker::UserTabletsOf(const sim::Process& process) const {
  const auto server = tablet_servers_.find(process.address());
  return server == tablet_servers_.end() ? 0 : server->second.user_tablets.size();
}

void RoleTracker::Claim(Role role, const sim::Process& process) {
  holders_[role] = &process;
  filled_.NotifyAll();
}

void RoleTracker::GiveUp(Role role, const sim::Process& process) {
  if (HolderOf(role) == &process) holders_.erase(role);
}

void RoleTracker::AddUserTablet(const sim::Process& process, uint64_t tablet) {
  const TabletServer fresh{.process = &process, .received = {process.received(), process.received()}};
  tablet_servers_.try_emplace(process.address(), fresh).first->second.user_tablets.insert(tablet);
  filled_.NotifyAll();
}

}  // namespace tabletop::faults
