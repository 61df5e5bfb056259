#pragma once

#include <cstdint>

#include "engine/runtime/random.h"

namespace tabletop::workloads {

// Ranks in [0, count), where the chance of rank r is in proportion to 1 / (r + 1)^0.99, as in YCSB.
class Zipfian {
 public:
  explicit Zipfian(int64_t count);

  int64_t Draw(Random& random) const;

 private:
  int64_t count_;
  double least_area_;
  double most_area_;
};

}  // namespace tabletop::workloads
