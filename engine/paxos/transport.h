#pragma once

#include <functional>

#include "engine/paxos/address_book.h"
#include "engine/paxos/messages.h"
#include "engine/rpc/service.h"

namespace tabletop::paxos {

struct Envelope {
  static constexpr std::string_view kName = "paxos.Envelope";
  uint32_t group = 0;  // A hash of its name, against mistakes in configuration.
  Message message;
  TT_FIELDS(group, message);
};

// Carries messages between a group's replicas.
class Transport {
 public:
  Transport(rpc::Endpoint& endpoint, const Group& group, std::function<void(Message)> receive);

  // A message with no address goes to every replica that the group's names or `roster` lead to.
  void Send(Message message, const Roster& roster);

 private:
  rpc::Endpoint& endpoint_;
  uint32_t group_;
  AddressBook book_;
  rpc::Service service_;
};

}  // namespace tabletop::paxos
