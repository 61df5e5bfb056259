// From one site's entries to a shipment, and from that to edits at the other.
#pragma once

#include <vector>

#include "engine/storage/store.h"
#include "nodes/replication/messages.h"

namespace tabletop::replication {

// Fills in the edits and their families, and the cells if it lists them. It takes its snapshot before it first
// waits, and may end the shipment's rows early.
Task<absl::Status> Pack(Env& env, const storage::Store& store, client::Peer peer, Shipment& shipment);

// The edits to the shipment's rows that are later than `received`, with this table's families and the peer's site.
// FAILED_PRECONDITION if one of their families is missing or differs here.
absl::StatusOr<std::vector<storage::RowEdit>> Unpack(const Shipment& shipment, const Schema& schema,
                                                     const client::Peer& peer, const Frontier& received);

// Edits that erase each cell which the sender once had, and no longer lists. It may end the shipment's rows early.
Task<absl::StatusOr<std::vector<storage::RowEdit>>> FindErasures(Env& env, const storage::Store& store,
                                                                 client::Peer peer, Shipment& shipment);

}  // namespace tabletop::replication
