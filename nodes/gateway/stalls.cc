#include "nodes/gateway/stalls.h"

#include <utility>

#include "nodes/gateway/events.h"

namespace tabletop::gateway {
namespace {

constexpr ByteCount kBareCallSize = 32 * kKiB;
// A client that keeps up never waits this long, however large its cells.
constexpr Duration kLeastStall = 1s;

}  // namespace

Stalls::Stall::Stall(Stalls& stalls, ByteCount held, absl::FunctionRef<void()> evict)
    : stalls_(stalls), held_(kBareCallSize + held), evict_(evict), since_(stalls.env_.Now()) {
  stalls_.waiting_.PushBack(*this);
  stalls_.held_ += held_;
  if (stalls_.held_ > kMostBytes) stalls_.overflowed_.NotifyAll();
}

void Stalls::Stall::Leave() {
  stalls_.held_ -= std::exchange(held_, 0);
  Unlink();
}

Task<> Stalls::Evict() {
  for (;;) {
    while (held_ <= kMostBytes) co_await overflowed_.Next();
    auto& oldest = static_cast<Stall&>(waiting_.front());
    const Duration waited = env_.Now() - oldest.since_;
    if (waited < kLeastStall) {
      co_await env_.Sleep(kLeastStall - waited);
      continue;
    }
    env_.Emit(CallEvicted{oldest.held_, waited});
    oldest.Leave();
    oldest.evict_();
  }
}

}  // namespace tabletop::gateway
