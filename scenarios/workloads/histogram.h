#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/units.h"

namespace tabletop::workloads {

// Latencies, in memory that does not grow with their number.
class Histogram {
 public:
  void Add(Duration latency);

  // Within 1%. Zero while it is empty.
  Duration Percentile(int64_t percent) const;
  Duration longest() const { return longest_; }

 private:
  std::vector<int64_t> buckets_;
  Duration longest_{};
};

}  // namespace tabletop::workloads
