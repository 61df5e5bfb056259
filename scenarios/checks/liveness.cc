#include <algorithm>
#include <array>
#include <map>

#include "engine/paxos/events.h"
#include "scenarios/checks/kinds.h"
#include "scenarios/checks/replicas.h"

namespace tabletop::checks {
namespace {

// Rows are served again while a minority of the cluster stays broken: recovery does not wait for the faults to end.
class Liveness : public Check {
 public:
  using Check::Check;

 private:
  // These stop a machine or its disk. Any other may leave it well enough to keep an office, but not to fill it.
  static constexpr auto kClearCut =
      std::to_array<std::string_view>({"power-loss", "crash", "pause", "drain", "flaky-disk", "disk-full", "disk-loss",
                                       "corruption", "misconfiguration", "clock-drift", "clock-jump"});

  void OnEvent(Time now, const sim::Process& process, const Event& event) override {
    if (event.As<paxos::LeaderElected>() != nullptr) leading_until_[process.address()] = kNever;
    if (event.As<paxos::LeaderSteppedDown>() != nullptr) leading_until_[process.address()] = now;
  }

  void OnProcessEnd(Time /*now*/, const sim::Process& process, std::string_view /*reason*/) override {
    leading_until_.erase(process.address());
  }

  // Only the probes count, as faults may be on the workloads' own clients.
  void Finish(const history::Operation& operation) override {
    if (operation.purpose != history::Purpose::kProbe || scene().faults_lifted) return;
    if (operation.outcome == history::Outcome::kOk) return void(stuck_since_.erase(operation.row));
    const Time stuck = stuck_since_.try_emplace(operation.row, operation.start).first->second;
    const Time since = std::max({stuck, scene().troubles.last_change(), excused_});
    if (Time(operation.end) - since <= scene().RecoveryLimit()) return;
    if (scene().troubles.beyond_budget() || HalfBrokenHeldOffice(since) || !EnoughServersAreSpared() ||
        !EnoughReplicasAreSpared()) {
      excused_ = Time(operation.end);
      return;
    }
    Fail("row {} has been out of reach for {:.0f}s with no change in the faults, which spare enough to serve it: {}",
         Quote(operation.row), Seconds(Time(operation.end) - since), operation.error);
  }

  bool HalfBrokenHeldOffice(Time since) const {
    std::vector<const sim::Process*> holders;
    for (const auto& [session, lease] : scene().leases.all()) {
      if (lease.Left() > (since - scene().simulator.Now()) / 2) holders.push_back(lease.owner);
    }
    for (const auto& [address, until] : leading_until_) {
      if (until > since + scene().RecoveryLimit() / 2) holders.push_back(scene().simulator.FindProcess(address));
    }
    for (const auto& [strike, fault] : scene().troubles.in_force()) {
      if (std::ranges::count(kClearCut, fault.kind) > 0) continue;
      for (const sim::Process* holder : holders) {
        if (std::ranges::count(fault.machines, holder->machine().index()) > 0) return true;
      }
    }
    return false;
  }

  bool EnoughServersAreSpared() const {
    const auto spared = [this](roles::Role role) {
      return std::ranges::count_if(scene().ProcessesOf(role), [this](auto* process) { return Spared(*process); });
    };
    const auto votes = [this](const Group::Replica& replica) {
      return Spared(*replica.process) && replica.admitted != kNever;
    };
    const faults::Services running = scene().running();
    return (!running.tables || (spared(roles::Role::kMaster) > 0 && spared(roles::Role::kTabletServer) > 0)) &&
           (!running.files || spared(roles::Role::kChunkserver) >= static_cast<int64_t>(files::kCopies)) &&
           std::ranges::all_of(scene().groups.all(), [&](const auto& group) { return group.second.MajorityIs(votes); });
  }

  // Reading a chunk takes one replica, and sealing one takes two of the disks that it was opened on.
  bool EnoughReplicasAreSpared() const {
    auto replicas = FindReplicas(scene().simulator);
    return std::ranges::all_of(scene().census.chunks(), [&](const auto& entry) {
      const files::ChunkId id = entry.first;
      const files::Census::Chunk& chunk = entry.second;
      const auto readable = [&](const Replica& replica) {
        return Spared(*replica.holder) && replica.IsCurrent(id, *chunk.sealed);
      };
      const auto can_seal = [&](const files::Server& server) {
        const sim::Process& holder = *scene().simulator.FindProcess(server.address);
        const std::optional<Replica> replica = FindReplica(holder, id);
        return Spared(holder) && scene().StillHas(server) && !(replica && replica->file->damaged());
      };
      return chunk.sealed ? std::ranges::any_of(replicas[id], readable)
                          : std::ranges::count_if(chunk.chain, can_seal) >= 2;
    });
  }

  bool Spared(const sim::Process& process) const { return scene().troubles.Spares(process); }

  std::map<std::string, Time> stuck_since_;  // By row.
  Time excused_;
  std::map<Address, Time> leading_until_;
};

}  // namespace

std::unique_ptr<Check> NewLiveness(Scene& scene) { return New<Liveness>(scene); }

}  // namespace tabletop::checks
