#pragma once

#include <algorithm>
#include <cstdint>
#include <queue>
#include <vector>

#include "engine/runtime/check.h"
#include "engine/runtime/loop.h"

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

  Scheduler();

  Time now() const { return now_; }
  Time next_due() const { return std::min(soon_.top().due, later_.top().due); }

  // Jobs due at the same time run in the order that they were added. There is no cancelling.
  void Add(Time due, Job& job) {
    TT_CHECK(due >= now_);
    (due - now_ < kSoon ? soon_ : later_).push({due, added_++, &job});
  }

  // Runs the next job if it is due by `limit`. Otherwise moves time on to `limit`, and gives false.
  bool Step(Time limit);

 private:
  struct Entry {
    Time due;
    uint64_t order;
    Job* job;

    bool operator>(const Entry& other) const { return RankOf(due, order) > RankOf(other.due, other.order); }
  };
  using Queue = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  static constexpr Duration kSoon = 20ms;

  Time now_;
  uint64_t added_ = 0;
  // Most jobs are messages and disk calls, which are few at any time. They need not climb past every process's alarm.
  // Each queue ends in an entry that is never due.
  Queue soon_;
  Queue later_;
};

}  // namespace tabletop::sim
