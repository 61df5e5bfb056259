#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "engine/paxos/settings.h"
#include "nodes/lock/client/events.h"
#include "nodes/lock/client/session.h"
#include "tests/support/simulation.h"

namespace tabletop::lock {

// Judges the cell's promises from events and true time, and notes who leads.
class Referee : public sim::Observer {
 public:
  sim::MachineIndex leader = 0;
  std::vector<std::string> violations;
  std::map<SessionId, Time> ended_at;
  int jeopardies = 0;
  int acquisitions = 0;

 private:
  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  bool HoldsLease(SessionId session, Time now) const;

  struct Lease {
    const sim::Clock* clock;
    Time until;
  };
  std::map<SessionId, Lease> leases_;
  std::map<std::string, std::vector<LockAcquired>> believers_;
};

// A process outside the cell, with a client. It must not be killed while this lives.
struct User {
  User(sim::Process& host, const std::vector<std::string>& replica_names, const Settings& settings,
       std::string principal);

  template <typename T>
  T Await(Task<T> task) {
    return test::Await(process, std::move(task));
  }
  // Opens `session`.
  Session& Open();
  // Opens `session` too, if need be. The handle lasts as long as the user.
  Handle& OpenNode(std::string path, OpenOptions options = {.create = OpenOptions::Create::kIfAbsent});
  // Runs `task` in the background.
  template <typename T>
  void Start(std::optional<T>& result, Task<T> task) {
    scope.Spawn(Into(result, std::move(task)));
    process.Wake();
  }

  sim::Process& process;
  rpc::Endpoint endpoint;
  Client client;
  std::unique_ptr<Session> session;
  std::vector<std::unique_ptr<Handle>> handles;
  Scope scope;
};

// A formatted cell of five replicas, on machines 0 to 4, that has elected a leader.
class Testbed {
 public:
  static constexpr rpc::ClusterId kCluster{1};
  static constexpr sim::MachineIndex kReplicas = 5;

  explicit Testbed(uint64_t seed = 1, const Settings& settings = {}, const paxos::Settings& paxos_settings = {});

  User& AddUser(std::string principal = "");
  // Drops all the user's messages, until the filter is removed.
  sim::FilterId CutOff(const User& user) { return test::Isolate(simulator, {user.process.machine().index()}); }
  void Heal(sim::FilterId filter) { simulator.network().filters().Remove(filter); }
  // Restarts the replica as the cell's sole voter.
  void Force(sim::MachineIndex index);
  sim::Process& replica(sim::MachineIndex index) const { return *simulator.machine(index).FindProcess("lock"); }

  Referee referee;
  sim::Simulator simulator;

 private:
  Task<> RunReplica(Env& env, sim::MachineIndex seat);

  Settings settings_;
  paxos::Settings paxos_settings_;
  std::vector<std::string> names_;
  std::optional<sim::MachineIndex> to_force_;
  std::deque<User> users_;
};

}  // namespace tabletop::lock
