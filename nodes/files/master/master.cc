#include "nodes/files/master/master.h"

#include "nodes/files/master/shadow_master.h"
#include "nodes/files/master/term.h"

namespace tabletop::files {
namespace {

Task<> Lead(rpc::Endpoint& endpoint, const Settings& settings, paxos::Replica& replica, Namespace& names) {
  Term term(endpoint, settings, replica, names);
  co_await term.Run();
}

}  // namespace

Task<> RunMaster(rpc::Endpoint& endpoint, std::vector<std::string> masters, paxos::Seat seat, Settings settings,
                 paxos::Settings paxos_settings) {
  Namespace names(endpoint.env());
  paxos::Replica replica(endpoint, MasterGroup(masters), seat, paxos_settings, names);
  ShadowMaster shadow(endpoint, std::move(masters), settings, replica, names);
  Scope scope(endpoint.env());
  scope.Spawn(replica.WhileLeading([&](paxos::Ballot) { return Lead(endpoint, settings, replica, names); }));
  co_await replica.Run();
}

}  // namespace tabletop::files
