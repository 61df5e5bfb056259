#include "sim/scheduler.h"

#include <algorithm>

namespace tabletop::sim {

bool Scheduler::Step(Time limit) {
  if (queue_.empty() || queue_.top().due > limit) {
    now_ = std::max(now_, limit);
    return false;
  }
  const Entry next = queue_.top();
  queue_.pop();
  now_ = next.due;
  next.job->Run();
  return true;
}

}  // namespace tabletop::sim
