#include "nodes/lock/client/change_queue.h"

namespace tabletop::lock {

Task<absl::StatusOr<Result>> ChangeQueue::Make(Operation operation) {
  const std::shared_ptr<Change> change = Enqueue(std::move(operation));
  if (!stopped_) co_await change->done.Raised();
  co_return std::move(change->result);
}

std::shared_ptr<ChangeQueue::Change> ChangeQueue::Enqueue(Operation operation) {
  auto change = std::make_shared<Change>(client_.env(), std::move(operation));
  if (!stopped_) waiting_.push_back(change);
  posted_.NotifyAll();
  return change;
}

Task<> ChangeQueue::Run() {
  for (uint64_t sequence = 1;; ++sequence) {
    while (waiting_.empty()) co_await posted_.Next();
    if (const auto& farewell = waiting_.front()->farewell) client_.env().Emit(*farewell);
    const Perform request{std::move(waiting_.front()->operation), sequence, session_};
    absl::StatusOr<Result> result = co_await client_.Call(request);
    while (IsTransient(result.status())) result = co_await client_.Call(request);
    if (stopped_ || absl::IsCancelled(result.status())) co_return;
    waiting_.front()->result = std::move(result);
    waiting_.front()->done.Raise();
    waiting_.pop_front();
  }
}

void ChangeQueue::Stop() {
  stopped_ = true;
  for (const std::shared_ptr<Change>& change : std::exchange(waiting_, {})) change->done.Raise();
}

}  // namespace tabletop::lock
