#pragma once

#include <memory>

#include "nodes/tablet/tablet.h"

namespace tabletop::tablet {

struct Recovered {
  std::shared_ptr<Tablet> tablet;
  uint64_t replayed = 0;
};

// Rebuilds a tablet that this server has claimed, from its SSTables and its earlier owners' logs. It changes neither,
// so a crash in the middle costs nothing.
Task<absl::StatusOr<Recovered>> Recover(const Context& context, const client::Descriptor& descriptor);

}  // namespace tabletop::tablet
