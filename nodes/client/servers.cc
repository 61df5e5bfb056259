#include "nodes/client/servers.h"

#include "nodes/client/paths.h"

namespace tabletop::client {

Task<absl::StatusOr<Servers>> ListServers(lock::Client& cell) {
  CO_ASSIGN_OR_RETURN(const lock::Listing listing, co_await cell.List(kServerLocks));
  co_return ServersIn(listing);
}

absl::StatusOr<Servers> ServersIn(const lock::Listing& listing) {
  Servers servers;
  for (const lock::Listing::Entry& entry : listing.entries) {
    ASSIGN_OR_RETURN(servers[entry.holder], Decode<Server>(entry.contents));
  }
  return servers;
}

}  // namespace tabletop::client
