#include "scenarios/history/judge.h"

#include <fmt/core.h>

#include <utility>

namespace tabletop::history {

std::string Stamped(Duration now, std::string_view detail) {
  return fmt::format("at {:.3f}s, {}", Seconds(now), detail);
}

void Judge::Fail(std::string detail) {
  if (failure_.empty()) failure_ = std::move(detail);
}

}  // namespace tabletop::history
