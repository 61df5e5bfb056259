#pragma once

#include <deque>
#include <map>

#include "engine/runtime/env.h"
#include "scenarios/workloads/actor.h"
#include "sim/observer.h"
#include "sim/topology.h"

namespace tabletop::sim {
class Simulator;
}
namespace tabletop::roles {
struct ClusterConfig;
}

namespace tabletop::workloads {

// The workloads' own clients: a process each, which faults may strike like any other.
class Crowd : private sim::Observer {
 public:
  Crowd(sim::Simulator& simulator, const roles::ClusterConfig& config, Journal& journal);
  ~Crowd() override;

  void Add(Table& table);
  int64_t size() const { return std::ssize(members_); }

  void Start();
  // For the director. Waits for the steps under way, and abandons those that outlast `deadline`.
  Task<> Stop(Time deadline);
  void Abandon();

  // How long the clients ran, summed over them.
  double seconds_spent() const;

 private:
  struct Member {
    Actor actor;
    Random pace;
    sim::MachineIndex machine;
    bool stepping = false;
  };

  Task<> Run(Env& env, Member& member);
  void EndStep(Member& member);
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;

  sim::Simulator& simulator_;
  const roles::ClusterConfig& config_;
  Journal& journal_;
  std::deque<Member> members_;
  std::map<Address, Member*> by_address_;

  Time started_ = kNever;
  Time stopped_ = kNever;
  Duration overtime_{};  // Spent on steps after `stopped_`.
  int64_t stepping_ = 0;
  Signal all_idle_;
};

}  // namespace tabletop::workloads
