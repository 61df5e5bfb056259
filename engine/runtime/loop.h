#pragma once

#include <coroutine>
#include <cstdint>
#include <vector>

#include "engine/runtime/link.h"
#include "engine/runtime/units.h"

namespace tabletop {

class Loop;

// Orders by time and then by `order`, in one comparison that needs no branch.
constexpr __int128_t RankOf(Time time, uint64_t order) {
  return static_cast<__int128_t>(time.time_since_epoch().count()) << 64 | order;
}

// One suspension of a coroutine, until it is woken or its deadline passes. Awaiting it gives true if it was woken.
class [[nodiscard]] Wait : public Link {
 public:
  Wait(Loop& loop, Link* queue, Time deadline) : loop_(loop), queue_(queue), deadline_(deadline) {}
  ~Wait();

  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> coroutine);
  bool await_resume() const { return woken_; }

  // The coroutine resumes later in this turn of the loop, never inside this call.
  void Wake();

 private:
  friend class Loop;
  static constexpr uint32_t kNoTimer = UINT32_MAX;

  Loop& loop_;
  Link* queue_;
  Time deadline_;
  std::coroutine_handle<> coroutine_;
  uint32_t timer_ = kNoTimer;  // Its place in the loop's heap.
  bool woken_ = false;
};

// One process's runnable coroutines and timers. Whatever drives it (the simulator, or Asio) needs a single alarm,
// so the time-outs that are set and cancelled by the million never reach the driver.
class Loop {
 public:
  Loop() = default;
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  virtual ~Loop() = default;

  virtual Time Now() const = 0;

  Wait Sleep(Duration duration) { return SleepUntil(Now() + duration); }
  Wait SleepUntil(Time deadline) { return {*this, nullptr, deadline}; }

 protected:
  // Runs coroutines until all are waiting. The driver calls it after anything that may have woken one.
  void RunTurn();
  // When the driver must next call RunTurn; kNever if there is no timer.
  Time NextDeadline() const { return timers_.empty() ? kNever : timers_.front().deadline; }
  // No coroutine resumes after this.
  void Halt() { halted_ = true; }
  bool halted() const { return halted_; }

 private:
  friend class Wait;

  struct Timer {
    Time deadline;
    uint64_t order;  // Equal deadlines fire in the order that they were set.
    Wait* wait;

    bool Before(const Timer& other) const { return RankOf(deadline, order) < RankOf(other.deadline, other.order); }
  };

  // Each move in the heap touches a coroutine that may long have left the CPU's cache, so it is shallow.
  static constexpr size_t kArity = 4;

  void AddTimer(Wait& wait);
  void RemoveTimer(Wait& wait);
  void MakeReady(Wait& wait);
  void Settle(Timer timer, uint32_t hole);

  Link ready_;
  std::vector<Timer> timers_;  // A heap.
  uint64_t timers_set_ = 0;
  bool halted_ = false;
};

inline Wait::~Wait() {
  if (timer_ != kNoTimer) loop_.RemoveTimer(*this);
}

}  // namespace tabletop
