#pragma once

#include <string>
#include <vector>

#include "engine/paxos/group.h"
#include "engine/runtime/env.h"
#include "engine/runtime/scope.h"

namespace tabletop::paxos {

// Where a group's replicas listen. An address is kept until a better one is known, so names may stop resolving.
class AddressBook {
 public:
  AddressBook(Env& env, std::vector<std::string> names);

  Seat size() const { return names_.size(); }
  // By seat; zero where none is known yet.
  const std::vector<Address>& addresses() const { return addresses_; }

  void Learn(Seat seat, Address address) { addresses_[seat] = address; }
  // Looks the name up in the background, unless that was done lately.
  void Refresh(Seat seat);
  // The same, but waits for the answer if there is no address to go on with.
  Task<Address> Find(Seat seat);

 private:
  Task<> LookUp(Seat seat);

  Env& env_;
  std::vector<std::string> names_;
  std::vector<Address> addresses_;
  std::vector<Time> next_lookup_;  // kNever while one is under way.
  Signal looked_up_;
  Scope lookups_;
};

}  // namespace tabletop::paxos
