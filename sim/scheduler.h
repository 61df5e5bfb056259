#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "engine/runtime/check.h"
#include "engine/runtime/units.h"

namespace tabletop::sim {

// True time, which starts at Time{}, and the queue of all that is yet to happen.
class Scheduler {
 public:
  class Job {
   public:
    virtual void Run() = 0;

   protected:
    ~Job() = default;
  };

  Time now() const { return now_; }
  Time next_due() const { return queue_.empty() ? kNever : queue_.top().due; }

  // Jobs due at the same time run in the order that they were added. There is no cancelling.
  void Add(Time due, Job& job) {
    TT_CHECK(due >= now_);
    queue_.push({due, added_++, &job});
  }

  // Runs the next job if it is due by `limit`. Otherwise moves time on to `limit`, and gives false.
  bool Step(Time limit);

 private:
  struct Entry {
    Time due;
    uint64_t order;
    Job* job;

    bool operator>(const Entry& other) const { return due != other.due ? due > other.due : order > other.order; }
  };

  Time now_;
  uint64_t added_ = 0;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace tabletop::sim
