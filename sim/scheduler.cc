#include "sim/scheduler.h"

namespace tabletop::sim {

Scheduler::Scheduler() {
  for (Queue* queue : {&soon_, &later_}) queue->push({kNever, UINT64_MAX, nullptr});
}

bool Scheduler::Step(Time limit) {
  Queue& queue = soon_.top() > later_.top() ? later_ : soon_;
  const Entry next = queue.top();
  if (next.job == nullptr || next.due > limit) {
    now_ = std::max(now_, limit);
    return false;
  }
  queue.pop();
  now_ = next.due;
  next.job->Run();
  return true;
}

}  // namespace tabletop::sim
