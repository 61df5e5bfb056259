#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "engine/paxos/settings.h"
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
  std::map<std::string, std::vector<SessionId>> holders_;
};

// A process outside the cell, with a client. It must not be killed while this lives.
struct User {
  User(sim::Process& host, const std::vector<std::string>& replica_names, const Settings& settings);

  template <typename T>
  T Await(Task<T> task) {
    return test::Await(process, std::move(task));
  }
  // Opens `session`.
  Session& Open();

  sim::Process& process;
  rpc::Endpoint endpoint;
  Client client;
  std::unique_ptr<Session> session;
  Scope scope;
};

// A formatted cell of five replicas, on machines 0 to 4, that has elected a leader.
class Testbed {
 public:
  static constexpr rpc::ClusterId kCluster{1};
  static constexpr sim::MachineIndex kReplicas = 5;

  explicit Testbed(uint64_t seed = 1, const Settings& settings = {}, const paxos::Settings& paxos_settings = {});

  User& AddUser();
  sim::Process& replica(sim::MachineIndex index) const { return *simulator.machine(index).FindProcess("lock"); }

  Referee referee;
  sim::Simulator simulator;

 private:
  Task<> RunReplica(Env& env, sim::MachineIndex seat);

  Settings settings_;
  paxos::Settings paxos_settings_;
  std::vector<std::string> names_;
  std::deque<User> users_;
};

}  // namespace tabletop::lock
