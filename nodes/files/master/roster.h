#pragma once

#include <map>
#include <set>

#include "nodes/files/client/edit.h"

namespace tabletop::files {

// The chunkservers that have joined, and the drains that operators have ordered. It is replicated, so that a new
// leader can poll them all at once.
struct Roster {
  std::map<Address, Location> chunkservers;
  std::set<Domain> drains;
  TT_FIELDS(chunkservers, drains);

  bool Drains(const Location& location) const;
  // Changes nothing if it fails. `answering` says whether any chunkserver in the domain does.
  absl::Status Obey(const OrderDomain& order, bool answering);
};

}  // namespace tabletop::files
