#include "tests/nodes/lock/testbed.h"

#include <fmt/core.h>

#include "engine/paxos/events.h"
#include "engine/paxos/offline.h"
#include "nodes/lock/server/server.h"

namespace tabletop::lock {

void Referee::OnEvent(Time now, const sim::Process& process, const Event& event) {
  const auto blame = [&](SessionId session, std::string_view what) {
    violations.push_back(fmt::format("at {}, session {} {}", Describe(now), session.value, what));
  };
  if (event.As<paxos::LeaderElected>() != nullptr) {
    leader = process.machine().index();
  } else if (event.As<JeopardyBegan>() != nullptr) {
    ++jeopardies;
  } else if (const auto* held = event.As<LeaseHeld>()) {
    leases_[held->session] = {&process.machine().clock(), held->until};
    if (ended_at.contains(held->session)) blame(held->session, "has a lease after its end");
  } else if (const auto* abandoned = event.As<SessionAbandoned>()) {
    leases_.erase(abandoned->session);
  } else if (const auto* ended = event.As<SessionEnded>()) {
    const bool news = ended_at.emplace(ended->session, now).second;
    if (news && HoldsLease(ended->session, now)) blame(ended->session, "ends before its lease");
  } else if (const auto* acquired = event.As<LockAcquired>()) {
    ++acquisitions;
    for (const LockAcquired& rival : believers_[acquired->path]) {
      const bool conflict = rival.mode == LockMode::kExclusive || acquired->mode == LockMode::kExclusive;
      if (conflict && HoldsLease(rival.session, now) && HoldsLease(acquired->session, now)) {
        blame(rival.session, "shares its lock");
      }
    }
    believers_[acquired->path].push_back(*acquired);
  } else if (const auto* released = event.As<LockReleased>()) {
    std::erase_if(believers_[released->path], [&](const LockAcquired& belief) {
      return belief.session == released->session && belief.handle == released->handle;
    });
  }
}

bool Referee::HoldsLease(SessionId session, Time now) const {
  const auto found = leases_.find(session);
  return found != leases_.end() && found->second.clock->Read(now) < found->second.until;
}

User::User(sim::Process& host, const std::vector<std::string>& replica_names, const Settings& settings,
           std::string principal)
    : process(host),
      endpoint(host.env(), Testbed::kCluster),
      client(endpoint, replica_names, settings, std::move(principal)),
      scope(host.env()) {}

Session& User::Open() {
  session = Await(Session::Open(client));
  return *session;
}

Handle& User::OpenNode(std::string path, OpenOptions options) {
  if (!session) Open();
  return *handles.emplace_back(Await(session->OpenNode(std::move(path), std::move(options))).value());
}

Testbed::Testbed(uint64_t seed, const Settings& settings, const paxos::Settings& paxos_settings)
    : simulator(seed, {kReplicas, 1, 1}), settings_(settings), paxos_settings_(paxos_settings) {
  simulator.AddObserver(referee);
  for (sim::MachineIndex seat = 0; seat < kReplicas; ++seat) names_.push_back(sim::NameOf(seat, "lock"));
  for (sim::MachineIndex seat = 0; seat < kReplicas; ++seat) {
    simulator.AddProcess(seat, "lock", [this, seat](Env& env) { return RunReplica(env, seat); });
  }
  const test::EventLog<paxos::LeaderElected> elections(simulator);
  TT_CHECK(test::Eventually(simulator, [&] { return !elections.entries().empty(); }));
}

User& Testbed::AddUser(std::string principal) {
  return users_.emplace_back(test::AddClient(simulator, fmt::format("user-{}", users_.size())), names_, settings_,
                             std::move(principal));
}

void Testbed::Force(sim::MachineIndex index) {
  to_force_ = index;
  replica(index).Kill();
}

Task<> Testbed::RunReplica(Env& env, sim::MachineIndex seat) {
  if (replica(seat).starts() == 1) EXPECT_OK(co_await Format(env, kCluster, names_, seat));
  if (to_force_ == seat) {
    EXPECT_OK(co_await paxos::ForceSoleVoter(env, kCluster, std::string(kGroupName)));
    to_force_.reset();
  }
  rpc::Endpoint endpoint(env, kCluster);
  co_await RunServer(endpoint, names_, seat, settings_, paxos_settings_);
}

}  // namespace tabletop::lock
