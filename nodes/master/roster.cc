#include "nodes/master/roster.h"

#include "nodes/client/events.h"
#include "nodes/client/paths.h"

namespace tabletop::master {

Task<> Roster::Follow(std::function<void()> on_change) {
  for (uint64_t version = 0;;) {
    const absl::StatusOr<lock::Listing> listing = co_await cell_.Watch(client::kServerLocks, version);
    absl::StatusOr<Servers> now = listing.ok() ? client::ServersIn(*listing) : listing.status();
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
    // Servers come and go in crowds, and each listing names them all. This keeps the cost of a second's listings the
    // same for any number.
    co_await cell_.env().Sleep(std::ssize(servers_) * 50us);
  }
}

}  // namespace tabletop::master
