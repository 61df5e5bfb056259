#include "nodes/master/roster.h"

#include "nodes/client/events.h"
#include "nodes/client/paths.h"

namespace tabletop::master {
namespace {

absl::StatusOr<Servers> ServersIn(const lock::Listing& listing) {
  Servers servers;
  for (const lock::Listing::Entry& entry : listing.entries) {
    ASSIGN_OR_RETURN(servers[entry.holder], Decode<Server>(entry.contents));
  }
  return servers;
}

}  // namespace

Task<absl::StatusOr<Servers>> ListServers(lock::Client& cell) {
  CO_ASSIGN_OR_RETURN(const lock::Listing listing, co_await cell.List(client::kServerLocks));
  co_return ServersIn(listing);
}

Task<> Roster::Follow(std::function<void()> on_change) {
  for (uint64_t version = 0;;) {
    const absl::StatusOr<lock::Listing> listing = co_await cell_.Watch(client::kServerLocks, version);
    absl::StatusOr<Servers> now = listing.ok() ? ServersIn(*listing) : listing.status();
    if (!now.ok()) {
      co_await cell_.env().Sleep(100ms);
      continue;
    }
    for (const auto& [id, server] : servers_) {
      if (!now->contains(id)) cell_.env().Emit(client::ServerLost{server});
    }
    servers_ = *std::move(now);
    version = listing->version;
    on_change();
  }
}

}  // namespace tabletop::master
