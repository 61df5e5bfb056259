#include "nodes/files/master/receipts.h"

namespace tabletop::files {

// An edit is made after the tick on its ticket. So if no receipt since that tick is forgotten, nor is this one's.
std::optional<Packed> Receipts::Find(const Ticket& ticket) const {
  const auto unknown = [] {
    return Packed{absl::StatusCode::kAborted, "the request is too old to be told from a repeat"};
  };
  const auto found = by_lane_.find(ticket.serial.lane);
  if (found == by_lane_.end()) return ticket.seen < forgotten_ ? std::optional(unknown()) : std::nullopt;
  const Receipt& last = found->second;
  if (ticket.serial.number > last.number) return std::nullopt;
  return ticket.serial.number == last.number ? last.result : unknown();
}

void Receipts::Keep(const Ticket& ticket, Tick tick, Packed result) {
  Receipt& receipt = by_lane_[ticket.serial.lane];
  by_tick_.erase(receipt.tick);
  receipt = {ticket.serial.number, tick, std::move(result)};
  by_tick_.emplace_hint(by_tick_.end(), tick, ticket.serial.lane);
  if (by_lane_.size() <= kMaxLanes) return;
  const auto oldest = by_tick_.extract(by_tick_.begin());
  by_lane_.erase(oldest.mapped());
  forgotten_ = oldest.key();
}

}  // namespace tabletop::files
