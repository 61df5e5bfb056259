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

  // Those of the names, by seat, and then any others that it remembers. Zero where none is known.
  const std::vector<Address>& addresses() const { return addresses_; }

  // Replaces the others with those of `members` that no name leads to.
  void Remember(const std::vector<Member>& members);
  // Looks the names up in the background, unless that was done lately.
  void RefreshAll();
  // One of `addresses`. It waits for the look-up if there is nothing to go on with.
  Task<Address> Find(size_t index);

 private:
  void Refresh(Seat seat);
  Task<> LookUp(Seat seat);

  Env& env_;
  std::vector<std::string> names_;
  std::vector<Address> addresses_;
  std::vector<Time> next_lookup_;  // kNever while one is under way.
  Signal looked_up_;
  Scope lookups_;
};

}  // namespace tabletop::paxos
