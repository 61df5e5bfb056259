#include "scenarios/history/climb.h"

#include <algorithm>

namespace tabletop::history {

void Climb::StartFrom(Token state) {
  if (const std::optional<int64_t> start = NumberOf(state); start <= goal_) nearest_ = std::max(nearest_, start);
}

void Climb::AllowIncrements(int64_t amount, int64_t count) {
  if (amount < 0) AllowAnything();
  height_ += __int128_t{amount} * count;
}

void Climb::Allow(const Step& step) {
  if (step.operation.kind == Kind::kIncrement) {
    AllowIncrements(AsNumber(*step.operation.value).value_or(-1), 1);
  } else if (step.operation.kind == Kind::kAppend) {
    AllowAnything();
  } else if (step.effect.writes) {
    StartFrom(step.effect.written);
  }
}

}  // namespace tabletop::history
