// A ferry carries one cluster's changes to another. It is a client of both, and keeps nothing that it could lose: any
// number may run at once, and one may stop at any point.
#pragma once

#include <functional>
#include <string>

#include "nodes/client/client.h"
#include "nodes/replication/messages.h"

namespace tabletop::replication {

// How long Deliver keeps trying, apart from the time that the shipment's size calls for.
inline constexpr Duration kDeliveryPatience = 10s;

// Takes a table's shipment to the other cluster, and has it delivered there. It must end in bounded time.
using Carrier = std::function<Task<absl::Status>(std::string table, Shipment shipment)>;

// Ships every table of `source` whose peer is in `cluster`, as such tables come and go. Never returns.
Task<> RunFerry(client::Client& source, std::string cluster, Carrier carrier);

// Hands a shipment to each of the tablets that have its rows. After an error, some may have taken theirs.
Task<absl::Status> Deliver(client::Client& destination, std::string table, Shipment shipment);

}  // namespace tabletop::replication
