#include "scenarios/checks/check.h"

#include "scenarios/history/judge.h"

namespace tabletop::checks {

void Check::SetFailure(std::string detail) {
  TT_CHECK(!detail.empty());
  failure_ = std::move(detail);
  scene_.failed = true;
}

std::string Check::Stamped(std::string_view detail) const {
  return history::Stamped(scene_.simulator.Now().time_since_epoch(), detail);
}

}  // namespace tabletop::checks
