// Ways for one process's coroutines to wait for each other.
#pragma once

#include <cstdint>
#include <memory>

#include "engine/runtime/loop.h"
#include "engine/runtime/task.h"

namespace tabletop {

// A condition variable. It remembers nothing, so wait in a loop: `while (!ready) co_await changed.Next();`
class Signal {
 public:
  explicit Signal(Loop& loop) : loop_(loop) {}
  ~Signal() {
    while (!waiting_.empty()) waiting_.front().Unlink();
  }

  // Waits for the next notice; gives false if the time ran out first.
  Wait Next(Time deadline = kNever) { return {loop_, &waiting_, deadline}; }
  Wait Next(Duration timeout) { return Next(loop_.Now() + timeout); }

  void NotifyOne() {
    if (!waiting_.empty()) static_cast<Wait&>(waiting_.front()).Wake();
  }
  void NotifyAll() {
    while (!waiting_.empty()) NotifyOne();
  }

 private:
  Loop& loop_;
  Link waiting_;
};

// A signal that remembers: a notice given while nobody waits is kept for the next waiter.
class Flag {
 public:
  explicit Flag(Loop& loop) : changed_(loop) {}

  bool raised() const { return raised_; }
  void Raise() {
    raised_ = true;
    changed_.NotifyAll();
  }
  void Lower() { raised_ = false; }

  // Waits until it is raised; gives false if the deadline came first.
  Task<bool> Raised(Time deadline = kNever);

 private:
  Signal changed_;
  bool raised_ = false;
};

// Bounds how many coroutines are in a section at once; with one permit it is a mutex. Newcomers go behind those who
// are waiting. It must outlive its permits.
class Semaphore {
  struct Release {
    void operator()(Semaphore* semaphore) const;
  };

 public:
  using Permit = std::unique_ptr<Semaphore, Release>;

  Semaphore(Loop& loop, int64_t permits) : free_(permits), freed_(loop) {}

  Task<Permit> Acquire();

 private:
  int64_t free_;
  int64_t queued_ = 0;
  Signal freed_;
};

}  // namespace tabletop
