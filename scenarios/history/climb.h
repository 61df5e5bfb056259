#pragma once

#include <cstdint>
#include <optional>

#include "scenarios/history/step.h"

namespace tabletop::history {

// Whether a row could come to hold some number. An increment of unknown outcome might give any number at all; but while
// increments only count up, the row must start from below, and near enough for all of them together to cover the gap.
class Climb {
 public:
  explicit Climb(Token goal) : goal_(goal == kNull ? std::nullopt : NumberOf(goal)) {}

  void StartFrom(Token state);
  void AllowIncrements(int64_t amount, int64_t count);
  void AllowAnything() { goal_.reset(); }
  void Allow(const Step& step);

  // False only if it surely cannot.
  bool MaySucceed() const { return !goal_ || (nearest_ && *goal_ - *nearest_ <= height_); }

 private:
  std::optional<int64_t> goal_;
  std::optional<int64_t> nearest_;
  __int128_t height_ = 0;
};

}  // namespace tabletop::history
