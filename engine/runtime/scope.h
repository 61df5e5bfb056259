#pragma once

#include <cstddef>
#include <optional>

#include "engine/runtime/signal.h"
#include "engine/runtime/task.h"

namespace tabletop {

// Owns coroutines that run side by side, and cancels them when it is destroyed. Declare it after everything that they
// use, so that they go first. A coroutine must not cancel or destroy the scope that it is running in.
class Scope {
 public:
  explicit Scope(Loop& loop) : finished_(loop) {}
  ~Scope() { Cancel(); }

  // Runs `task` here and now until it first waits.
  void Spawn(Task<> task);
  // Destroys the running tasks, newest first.
  void Cancel();
  // Waits until no more than `at_most` tasks are running.
  Task<> Join(size_t at_most = 0);

  size_t running() const { return running_; }

 private:
  friend struct internal::PromiseBase;

  Link tasks_;
  size_t running_ = 0;
  Signal finished_;
};

// Runs both until one finishes, and cancels the other.
Task<> Race(Loop& loop, Task<> first, Task<> second);

// Awaits `task` and stores what it gives: `scope.Spawn(Into(result, Compute()))`.
template <typename Result, typename T>
Task<> Into(Result& result, Task<T> task) {
  result = co_await task;
}

// Runs `task`, which gives a Status or a StatusOr, and cancels it with DEADLINE_EXCEEDED if it is not done in time.
template <typename T>
Task<T> WithDeadline(Loop& loop, Time deadline, Task<T> task) {
  std::optional<T> result;
  Wait finished(loop, nullptr, deadline);
  Scope scope(loop);
  scope.Spawn([](Task<T> work, std::optional<T>& out, Wait& done) -> Task<> {
    out.emplace(co_await work);
    done.Wake();
  }(std::move(task), result, finished));
  if (!result) co_await finished;
  if (!result) co_return absl::DeadlineExceededError("timed out");
  co_return std::move(*result);
}

template <typename T>
Task<T> WithTimeout(Loop& loop, Duration timeout, Task<T> task) {
  return WithDeadline(loop, loop.Now() + timeout, std::move(task));
}

}  // namespace tabletop
