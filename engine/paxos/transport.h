#pragma once

#include <functional>
#include <vector>

#include "engine/paxos/address_book.h"
#include "engine/paxos/messages.h"
#include "engine/rpc/service.h"

namespace tabletop::paxos {

// Carries messages between seats. It learns where a replica is from its name and from what it sends.
class Transport {
 public:
  // `remembered` are the addresses from before a restart, if any.
  Transport(rpc::Endpoint& endpoint, const Group& group, Seat seat, const std::vector<Address>& remembered,
            std::function<void(Message)> receive);

  void Send(Message message);
  const std::vector<Address>& addresses() const { return book_.addresses(); }

 private:
  rpc::Endpoint& endpoint_;
  uint32_t group_;
  AddressBook book_;
  std::vector<Time> heard_;
  rpc::Service service_;
};

}  // namespace tabletop::paxos
