// How a request takes effect at most once. Its outcome, even a refusal, is stored in the same write as its change, and
// is kept until its ticket has expired; from then on no master will act on that ticket.
#pragma once

#include <optional>
#include <vector>

#include "nodes/client/entry.h"

namespace tabletop::master {

using client::Ticket;
using Receipts = std::vector<client::Receipt>;

// A ticket expires once this many later ones have been given out. No clock is involved.
inline constexpr uint64_t kTicketLife = 1024;

// What a repeat must be answered: the first outcome, or UNKNOWN if that may have been forgotten. Nothing if the request
// is new. `last`, the last ticket given out, must have been read after the receipts.
std::optional<absl::Status> Recall(const Receipts& receipts, Ticket ticket, Ticket last);

// Adds the ticket's receipt, or replaces it.
void Record(Receipts& receipts, Ticket ticket, const absl::Status& outcome);

void DropExpired(Receipts& receipts, Ticket last);

}  // namespace tabletop::master
