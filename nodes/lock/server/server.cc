#include "nodes/lock/server/server.h"

#include <absl/cleanup/cleanup.h>

#include <optional>

#include "engine/runtime/seam.h"
#include "nodes/lock/server/term.h"

namespace tabletop::lock {
namespace {

Task<> Lead(std::optional<Term>& term) {
  const absl::Cleanup stop_timers = [&] {
    if (!Planted<"deposed-leader-expires-sessions">()) term.reset();
  };
  co_await term->Serve();
}

}  // namespace

Task<absl::Status> Format(Env& env, rpc::ClusterId cluster, std::vector<std::string> replica_names, paxos::Seat seat,
                          paxos::Seat spares) {
  return paxos::Format(env, cluster, {std::string(kGroupName), std::move(replica_names), spares}, seat);
}

Task<> RunServer(rpc::Endpoint& endpoint, std::vector<std::string> replica_names, paxos::Seat seat, Settings settings,
                 paxos::Settings paxos_settings) {
  const paxos::Group group{std::string(kGroupName), std::move(replica_names)};
  Cell cell(endpoint.env());
  paxos::Replica replica(endpoint, group, seat, paxos_settings, cell);
  std::optional<Term> term;
  Scope scope(endpoint.env());
  scope.Spawn(replica.WhileLeading([&](paxos::Ballot /*ballot*/) {
    term.emplace(endpoint, group, settings, replica, cell);
    return Lead(term);
  }));
  co_await replica.Run();
}

}  // namespace tabletop::lock
