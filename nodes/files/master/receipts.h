#pragma once

#include <map>
#include <optional>

#include "nodes/files/client/master_messages.h"

namespace tabletop::files {

// The result of the latest edit in each of the lanes that were used most recently. Errors are kept too, so that a stray
// copy of a request that was refused cannot succeed later.
class Receipts {
 public:
  static constexpr size_t kMaxLanes = 16'384;

  // What to answer in place of making the edit, unless it surely has not been made.
  std::optional<Packed> Find(const Ticket& ticket) const;
  // Each tick is later than the last.
  void Keep(const Ticket& ticket, Tick tick, Packed result);

  TT_FIELDS(by_lane_, by_tick_, forgotten_);

 private:
  struct Receipt {
    uint64_t number = 0;
    Tick tick;
    Packed result;
    TT_FIELDS(number, tick, result);
  };

  std::map<LaneId, Receipt> by_lane_;
  std::map<Tick, LaneId> by_tick_;
  Tick forgotten_;  // Of the last receipt that made way for another lane's.
};

}  // namespace tabletop::files
