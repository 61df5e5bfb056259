#include "engine/runtime/scope.h"

namespace tabletop {

void internal::PromiseBase::LeaveScope() {
  --scope->running_;
  scope->finished_.NotifyAll();
  Unlink();
  using Spawned = Task<>::promise_type;
  std::coroutine_handle<Spawned>::from_promise(static_cast<Spawned&>(*this)).destroy();
}

void Scope::Spawn(Task<> task) {
  const auto handle = std::exchange(task.handle_, nullptr);
  handle.promise().scope = this;
  tasks_.PushBack(handle.promise());
  ++running_;
  handle.resume();
}

void Scope::Cancel() {
  while (!tasks_.empty()) static_cast<internal::PromiseBase&>(tasks_.back()).LeaveScope();
}

Task<> Scope::Join(size_t at_most) {
  while (running_ > at_most) co_await finished_.Next();
}

Task<> Race(Loop& loop, Task<> first, Task<> second) {
  Scope scope(loop);
  scope.Spawn(std::move(first));
  if (scope.running() == 0) co_return;
  scope.Spawn(std::move(second));
  co_await scope.Join(1);
}

}  // namespace tabletop
