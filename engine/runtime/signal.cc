#include "engine/runtime/signal.h"

#include <absl/cleanup/cleanup.h>

namespace tabletop {

Task<bool> Flag::Raised(Time deadline) {
  while (!raised_) {
    if (!co_await changed_.Next(deadline)) break;
  }
  co_return raised_;
}

void Semaphore::Release::operator()(Semaphore* semaphore) const {
  ++semaphore->free_;
  semaphore->freed_.NotifyOne();
}

Task<Semaphore::Permit> Semaphore::Acquire() {
  // A waiter that is cancelled after its wake-up passes the wake-up on.
  const absl::Cleanup pass_on = [this] {
    --queued_;
    if (free_ > 0) freed_.NotifyOne();
  };
  if (++queued_ > free_) co_await freed_.Next();
  while (free_ == 0) co_await freed_.Next();
  --free_;
  co_return Permit(this);
}

}  // namespace tabletop
