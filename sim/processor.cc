#include "sim/processor.h"

#include <algorithm>

namespace tabletop::sim {

Time Processor::Enqueue(Duration work, Time now) {
  if (busy_until_.empty()) return now + work;
  Time& core = *std::ranges::min_element(busy_until_);
  return core = std::max(core, now) + work;
}

}  // namespace tabletop::sim
