#include "nodes/host/deployment/role_process.h"

#include "engine/paxos/events.h"
#include "engine/paxos/leader_finder.h"
#include "nodes/client/client.h"
#include "nodes/client/paths.h"
#include "nodes/lock/client/events.h"
#include "nodes/lock/client/messages.h"

namespace tabletop::deployment {
namespace {

// For a role that cannot hand over its work, as when the rest of the cluster is down.
constexpr Duration kStopLimit = 30s;

bool HoldsSession(Job job) { return job == Job::kMaster || job == Job::kTabletServer; }

// Judges a role by its events.
class Pulse {
 public:
  explicit Pulse(Job job) : job_(job) {}

  void Observe(const Event& event) {
    if (const auto* lease = event.As<lock::LeaseHeld>()) lease_end_ = lease->until;
    if (event.As<paxos::ReplicaRecovered>() != nullptr) recovered_ = true;
  }

  absl::Status Check(Time now) const {
    if (HoldsSession(job_) && now >= lease_end_) return absl::UnavailableError("it has no lease from the lock cell");
    if (IsSeated(job_) && !recovered_) return absl::UnavailableError("it has not yet read its state");
    return absl::OkStatus();
  }

 private:
  Job job_;
  Time lease_end_ = Time::min();
  bool recovered_ = false;
};

// This process has the port and the directory, so whoever took a lock from this address is dead. Closing its session
// lets recovery start now, and not when its lease runs out. That in turn lets leases be long.
Task<absl::Status> BuryPredecessors(Env& env, const roles::ClusterConfig& config, Job job) {
  rpc::Endpoint endpoint(env, config.id);
  lock::Client cell(endpoint, config.lock_cell, config.settings.lock);
  paxos::LeaderFinder leader(endpoint, config.lock_cell);
  const std::string path = job == Job::kMaster ? client::kMasterLock : client::kServerLocks;
  for (absl::StatusOr<lock::Listing> locks = co_await cell.List(path);;) {
    CO_RETURN_IF_ERROR(locks.status());
    for (const lock::Listing::Entry& entry : locks->entries) {
      const absl::StatusOr<client::Server> holder = Decode<client::Server>(entry.contents);
      if (!holder.ok() || holder->address != env.address()) continue;
      const lock::CloseSession request{entry.holder};
      CO_RETURN_IF_ERROR((co_await leader.Call(request, config.settings.lock.lock_call_timeout)).status());
    }
    if (job != Job::kMaster || locks->entries.empty()) break;
    // If all the masters have died, the lock is about to pass to the next in its queue, who may be the predecessor.
    locks = co_await WithTimeout(env, 1s, cell.Watch(path, locks->version));
    if (absl::IsDeadlineExceeded(locks.status())) break;
  }
  co_return absl::OkStatus();
}

Task<> StopWithin(Env& env, Duration limit) {
  co_await env.stop_requested().Raised();
  co_await env.Sleep(limit);
}

Task<> Play(Env& env, const Cluster& cluster, const Member& member) {
  const roles::ClusterConfig config = cluster.ForRoles();
  for (absl::Status buried = absl::UnknownError(""); HoldsSession(member.job) && !buried.ok();) {
    co_await Race(env, Into(buried, BuryPredecessors(env, config, member.job)), StopWithin(env, 0s));
    if (co_await env.stop_requested().Raised(env.Now() + (buried.ok() ? 0s : 100ms))) co_return;
  }
  co_await Race(env, roles::Run(env, config, cluster.ForRole(member)),
                StopWithin(env, kStopLimit + config.settings.files.drain_timeout));
}

}  // namespace

absl::Status RunRole(const Cluster& cluster, const Member& member) {
  Pulse pulse(member.job);
  const Env* running = nullptr;
  host::Options options = cluster.OptionsFor(member);
  options.on_event = [&](const Event& event) { pulse.Observe(event); };
  options.health = [&] { return pulse.Check(running->Now()); };
  ASSIGN_OR_RETURN(const std::unique_ptr<host::Process> process, host::Process::Create(options));
  return process->Run([&](Env& env) {
    running = &env;
    return Play(env, cluster, member);
  });
}

}  // namespace tabletop::deployment
