#pragma once

#include <memory>

#include "nodes/tablet/log_sorter.h"
#include "nodes/tablet/peers.h"
#include "nodes/tablet/tablet.h"

namespace tabletop::tablet {

struct Recovered {
  std::shared_ptr<Tablet> tablet;
  uint64_t replayed = 0;
};

// Rebuilds a tablet that this server has claimed, from its SSTables and its earlier owners' logs. It changes neither,
// so a crash in the middle costs nothing. Each large segment of a log is read and sorted by one of the peers, the same
// for every tablet that needs it; `sorter` does the small ones, and any for which the peer fails.
Task<absl::StatusOr<Recovered>> Recover(const Context& context, Peers& peers, LogSorter& sorter,
                                        const client::Descriptor& descriptor);

}  // namespace tabletop::tablet
