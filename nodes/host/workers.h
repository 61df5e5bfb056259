#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/runtime/signal.h"
#include "engine/runtime/task.h"

namespace tabletop::host {

// Lets coroutines wait for work that runs on other threads. Work that is cancelled before it starts never runs.
class Workers {
 public:
  using Executor = std::function<void(std::function<void()>)>;

  // What cancelling does to work that has started.
  enum class OnCancel {
    kWait,     // Holds up the loop until the work is done, so the work may borrow from its caller.
    kAbandon,  // Leaves it running, so it must own all that it uses. Later work waits, lest it be overtaken.
  };

  // `pool` runs a function on another thread. `home` runs one on the loop's, and follows it with a turn.
  Workers(Loop& loop, Executor pool, Executor home)
      : loop_(loop), pool_(std::move(pool)), home_(std::move(home)), settled_(loop) {}

  Task<> Run(std::function<void()> work, OnCancel on_cancel);

  // Whether work done on the loop now would overtake none that was abandoned.
  bool settled() const { return abandoned_ == 0; }

  // Gives what `work` returns. Cancelling abandons it.
  template <typename Work, typename Result = std::invoke_result_t<Work>>
  Task<Result> Compute(Work work) {
    const auto result = std::make_shared<std::optional<Result>>();
    co_await Run([result, owned = std::move(work)] { result->emplace(owned()); }, OnCancel::kAbandon);
    co_return std::move(**result);
  }

 private:
  struct Job;

  void Execute(const std::shared_ptr<Job>& job);
  void Finish(Job& job);
  void Cancel(Job& job, OnCancel on_cancel);

  Loop& loop_;
  Executor pool_;
  Executor home_;
  size_t abandoned_ = 0;
  Signal settled_;
};

}  // namespace tabletop::host
