#pragma once

#include <vector>

#include "sim/hardware.h"

namespace tabletop::sim {

// One machine's cores, which all its processes share. Jobs start in the order that they come, each on the core that is
// free first. On hardware that gives no number of cores, none ever waits.
class Processor {
 public:
  explicit Processor(const Hardware& hardware) : busy_until_(hardware.cores) {}

  // Queues a job that takes one core for `work`, and gives the time at which it is done.
  Time Enqueue(Duration work, Time now);

 private:
  std::vector<Time> busy_until_;
};

}  // namespace tabletop::sim
