#include "engine/runtime/loop.h"

#include <algorithm>
#include <span>

namespace tabletop {

void Wait::await_suspend(std::coroutine_handle<> coroutine) {
  coroutine_ = coroutine;
  if (queue_ != nullptr) queue_->PushBack(*this);
  if (deadline_ != kNever) loop_.AddTimer(*this);
}

void Wait::Wake() {
  woken_ = true;
  if (coroutine_) loop_.MakeReady(*this);
}

void Loop::RunTurn() {
  const Time now = Now();
  while (!halted_) {
    if (ready_.empty()) {
      if (NextDeadline() > now) return;
      MakeReady(*timers_.front().wait);
    }
    auto& wait = static_cast<Wait&>(ready_.front());
    wait.Unlink();
    std::exchange(wait.coroutine_, nullptr).resume();
  }
}

void Loop::MakeReady(Wait& wait) {
  if (wait.timer_ != Wait::kNoTimer) RemoveTimer(wait);
  ready_.PushBack(wait);
}

void Loop::AddTimer(Wait& wait) {
  timers_.emplace_back();
  Settle({wait.deadline_, timers_set_++, &wait}, timers_.size() - 1);
}

void Loop::RemoveTimer(Wait& wait) {
  const uint32_t hole = std::exchange(wait.timer_, Wait::kNoTimer);
  const Timer last = timers_.back();
  timers_.pop_back();
  if (hole < timers_.size()) Settle(last, hole);
}

// Puts `timer` into the heap, moving `hole` up or down to where it belongs.
void Loop::Settle(Timer timer, uint32_t hole) {
  const auto fill = [&](const Timer& with) {
    timers_[hole] = with;
    with.wait->timer_ = hole;
  };
  const auto parent = [&] { return (hole - 1) / kArity; };
  for (; hole > 0 && timer.Before(timers_[parent()]); hole = parent()) fill(timers_[parent()]);
  for (size_t first = kArity * hole + 1; first < timers_.size(); first = kArity * hole + 1) {
    const std::span children = std::span(timers_).subspan(first, std::min(kArity, timers_.size() - first));
    const auto least = std::ranges::min_element(children, &Timer::Before);
    if (!least->Before(timer)) break;
    fill(*least);
    hole = first + (least - children.begin());
  }
  fill(timer);
}

}  // namespace tabletop
