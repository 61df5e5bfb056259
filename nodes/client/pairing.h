// What a replicated table, and each of its tablets, keeps of its peer in another cluster. See docs/replication.md.
#pragma once

#include <cstdint>
#include <string>

#include "nodes/client/frontier.h"

namespace tabletop::client {

// Names one pairing of two tables. It is random, and never used again: each table believes what the other says it has
// had under this name.
using LinkId = Id<struct LinkTag>;

struct Peer {
  LinkId link;
  std::string cluster;     // A name for the other cluster, by which a ferry picks its tables.
  bool wins_ties = false;  // Set at one site only, whose write is the later of two with the same time.
  // How long tombstones wait for the peer. After that they may go, and the tablet is resynchronised.
  Duration retention = 7 * 24h;
  // The site in the stamps of the peer's entries here. The master chooses it: at least 2 above any earlier one.
  uint32_t site = 0;
  TT_FIELDS(link, cluster, wins_ties, retention, site);
};

// How far a tablet has come with its peer. Times are those of stamps.
struct Standing {
  uint32_t site = 0;  // The Peer's. Under any other pairing, the rest counts for nothing.
  Frontier received;  // It has all that the peer wrote up to these times, and the peer will stamp nothing so early.
  // The peer has all that was written here up to these times, and it has all that the peer did before knowing that.
  Frontier settled;
  uint64_t waiting_since = 0;  // When it took the oldest change that may not be settled; 0 if all are.
  // Until the peer has had all up to these times, shipments list their cells.
  uint64_t gave_up = 0;  // It last dropped what was not settled.
  uint64_t asked = 0;    // It last heard that the peer had done so.
  TT_FIELDS(site, received, settled, waiting_since, gave_up, asked);

  // Adds the standing of a neighbour, whose rows it takes over at `now`.
  void Absorb(const Standing& other, uint64_t now);
};

}  // namespace tabletop::client
