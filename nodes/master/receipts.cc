#include "nodes/master/receipts.h"

#include <algorithm>

namespace tabletop::master {
namespace {

constexpr size_t kLongestReason = 2000;

bool HasExpired(Ticket ticket, Ticket last) { return ticket.value + kTicketLife <= last.value; }

}  // namespace

std::optional<absl::Status> Recall(const Receipts& receipts, Ticket ticket, Ticket last) {
  if (const auto found = std::ranges::find(receipts, ticket, &client::Receipt::ticket); found != receipts.end()) {
    return absl::Status(found->outcome, found->reason.empty() ? "an earlier attempt was refused" : found->reason);
  }
  if (HasExpired(ticket, last)) return absl::UnknownError("the request's ticket has expired");
  return std::nullopt;
}

void Record(Receipts& receipts, Ticket ticket, const absl::Status& outcome) {
  std::erase_if(receipts, [&](const client::Receipt& receipt) { return receipt.ticket == ticket; });
  if (!receipts.empty()) receipts.back().reason.clear();
  receipts.push_back({ticket, outcome.code(), std::string(MessageOf(outcome).substr(0, kLongestReason))});
}

void DropExpired(Receipts& receipts, Ticket last) {
  std::erase_if(receipts, [&](const client::Receipt& receipt) { return HasExpired(receipt.ticket, last); });
}

}  // namespace tabletop::master
