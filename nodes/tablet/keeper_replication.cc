// The Keeper's part in replication.
#include <algorithm>

#include "engine/runtime/backoff.h"
#include "nodes/tablet/keeper.h"

namespace tabletop::tablet {

Task<> Keeper::KeepPaired() {
  for (auto table = context_.tables.Cached(descriptor_.table);; table = co_await context_.tables.Changed(table)) {
    if (!table->peer && !descriptor_.standing) continue;
    const uint32_t site = table->peer ? table->peer->site : 0;
    if (!descriptor_.standing || descriptor_.standing->site != site) co_await Join(site);
    co_await Announce();
  }
}

// Takes up the pairing that has `site`, or none if that is 0. First the merges that knew nothing of it end, and all
// that came before is flushed.
Task<> Keeper::Join(uint32_t site) {
  const Semaphore::Permit compacting = co_await compacting_.Acquire();
  const Semaphore::Permit flushing = co_await flushing_.Acquire();
  co_await tablet_->replica().Drain();
  co_await Flush();
  const client::Standing standing{.site = site, .waiting_since = std::max<uint64_t>(1, tablet_->WallMicros())};
  co_await Commit(std::nullopt, [&](client::Descriptor& next) { next.standing = standing; });
  tablet_->replica().Restore(standing);
}

// Starts an exchange with the peer. The tablet's range or standing has changed, so the last one may not have been
// enough.
Task<> Keeper::Announce() {
  for (Backoff backoff(env_, 10ms, 1s);; co_await backoff.Pause()) {
    const TableCache::Table table = context_.tables.Cached(descriptor_.table);
    if (!table->peer || !descriptor_.standing || descriptor_.standing->site != table->peer->site) co_return;
    const replication::TickRequest tick{.link = table->peer->link, .row = tablet_->range().start};
    if ((co_await tablet_->replica().Tick(tick)).ok()) co_return;
  }
}

uint64_t Keeper::SettledInDescriptor() const {
  const std::optional<client::Standing>& standing = descriptor_.standing;
  if (!standing) return 0;
  if (standing->site == 0 || standing->waiting_since == 0) return UINT64_MAX;
  return standing->settled.Least(descriptor_.range);
}

// Once it has held a peer's entries, a tablet's later layers may have the earlier stamps, even if it has no peer now.
std::optional<Keeper::Retention> Keeper::WhatToRetain() const {
  const TableCache::Table table = context_.tables.Cached(descriptor_.table);
  const std::optional<client::Peer>& peer = table->peer;
  const std::optional<client::Standing>& flushed = descriptor_.standing;
  if (!peer) return flushed ? std::optional(Retention{settled_in_files_}) : std::nullopt;
  if (!flushed || flushed->site != peer->site) return Retention{0};

  const uint64_t settled = settled_in_files_;
  const uint64_t waiting_since = tablet_->replica().standing()->waiting_since;
  const uint64_t now = tablet_->WallMicros();
  const uint64_t expired = now - std::min<uint64_t>(now, peer->retention / 1us);
  if (waiting_since != 0 && waiting_since < expired && settled < expired) {
    return Retention{expired, /*gives_up_from=*/settled};
  }
  // Until the peer has answered its list, it may hold cells that are yet to be erased. They must push no version out.
  return Retention{settled < flushed->gave_up ? 0 : settled};
}

}  // namespace tabletop::tablet
