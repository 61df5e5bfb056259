#include "engine/paxos/transport.h"

namespace tabletop::paxos {

Transport::Transport(rpc::Endpoint& endpoint, const Group& group, std::function<void(Message)> receive)
    : endpoint_(endpoint), group_(Checksum(group.name)), book_(endpoint.env(), group.replicas), service_(endpoint) {
  book_.RefreshAll();
  service_.Serve<Envelope>([this, receive = std::move(receive)](Envelope envelope) {
    if (envelope.group == group_) receive(std::move(envelope.message));
  });
}

void Transport::Send(Message message, const Roster& roster) {
  const Envelope envelope{group_, std::move(message)};
  if (envelope.message.address) return endpoint_.Tell(envelope.message.address, envelope);
  book_.RefreshAll();
  book_.Remember(roster.Everyone());
  for (const Address address : book_.addresses()) {
    if (address && address != endpoint_.env().address()) endpoint_.Tell(address, envelope);
  }
}

}  // namespace tabletop::paxos
