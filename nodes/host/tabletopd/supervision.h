#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "nodes/host/deployment/held_signals.h"
#include "nodes/host/deployment/supervisor.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

// The life of a process that supervises others: all that `up` and `node` share. From the moment it is made, SIGINT and
// SIGTERM are kept for its Env. A second one cuts the orderly stop short.
class Supervision {
 public:
  struct Duties {
    std::vector<Member> members;
    // Runs until the Env is asked to stop. After an error the members are just killed.
    std::function<Task<absl::Status>(host::Process&, Connection&)> attend;
    Task<> (*stop)(Connection&, deployment::Supervisor&, Time deadline);
    Duration stop_limit;
  };

  explicit Supervision(const Console& console) : console_(console) {}

  // Runs as the supervisor of `machine`. It fails if a member cannot start even once.
  absl::Status Run(const Cluster& cluster, const Machine& machine, const Duties& duties);

  // Whether a signal came while it was stopping.
  bool hurried() const { return hurried_; }

 private:
  Task<> Supervise(Env& env, const Cluster& cluster, const Duties& duties, std::string program);
  void Note(const deployment::MemberEnded& ended);

  const Console& console_;
  std::optional<deployment::HeldSignals> held_{std::in_place};
  std::unique_ptr<host::Process> process_;
  deployment::Supervisor* supervisor_ = nullptr;
  std::set<std::string> restarted_;
  absl::Status outcome_;
  bool hurried_ = false;
};

}  // namespace tabletop::tabletopd
