#include "engine/paxos/transport.h"

namespace tabletop::paxos {
namespace {

// A replica that has been silent for this long may have moved.
constexpr Duration kSuspiciousSilence = 3s;

struct Envelope {
  static constexpr std::string_view kName = "paxos.Envelope";
  uint32_t group = 0;  // A hash of its name and size, against mistakes in configuration.
  Address from;
  Message message;
  TT_FIELDS(group, from, message);
};

}  // namespace

Transport::Transport(rpc::Endpoint& endpoint, const Group& group, Seat seat, const std::vector<Address>& remembered,
                     std::function<void(Message)> receive)
    : endpoint_(endpoint),
      group_(Checksum(group.name, group.replicas.size())),
      book_(endpoint.env(), group.replicas),
      heard_(book_.size(), Time::min()),
      service_(endpoint) {
  for (Seat other = 0; other < book_.size(); ++other) {
    if (other < remembered.size()) book_.Learn(other, remembered[other]);
    if (other != seat) book_.Refresh(other);
  }
  service_.Serve<Envelope>([this, seat, receive = std::move(receive)](Envelope envelope) {
    const Seat from = envelope.message.from;
    if (envelope.group != group_ || envelope.message.to != seat || from == seat || from >= book_.size()) return;
    book_.Learn(from, envelope.from);
    heard_[from] = endpoint_.env().Now();
    receive(std::move(envelope.message));
  });
}

void Transport::Send(Message message) {
  const Env& env = endpoint_.env();
  if (env.Now() > heard_[message.to] + kSuspiciousSilence) book_.Refresh(message.to);
  const Address to = addresses()[message.to];
  if (to) endpoint_.Tell(to, Envelope{group_, env.address(), std::move(message)});
}

}  // namespace tabletop::paxos
