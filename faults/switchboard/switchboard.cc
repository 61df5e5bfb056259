#include "faults/switchboard/switchboard.h"

#include "engine/runtime/seam.h"

namespace tabletop {
namespace {

// A guard can stand anywhere, even in a state machine that has no Env, so it cannot be handed its switchboard.
thread_local faults::Switchboard* current_switchboard = nullptr;

}  // namespace

bool seam::IsPlanted(std::string_view bug) {
  return current_switchboard != nullptr && current_switchboard->IsPlanted(bug);
}

bool seam::IsNudged(std::string_view nudge) {
  return current_switchboard != nullptr && current_switchboard->IsNudged(nudge);
}

namespace faults {

Switchboard::Switchboard(uint64_t seed, std::string bug, const std::map<std::string, double>& nudges)
    : bug_(std::move(bug)), outer_(std::exchange(current_switchboard, this)) {
  for (const auto& [name, rate] : nudges) nudges_.emplace(name, Nudge{rate, Random(seed, "nudge/" + name)});
}

Switchboard::~Switchboard() { current_switchboard = outer_; }

bool Switchboard::IsNudged(std::string_view nudge) {
  const auto found = nudges_.find(nudge);
  return found != nudges_.end() && found->second.random.Chance(found->second.rate);
}

}  // namespace faults
}  // namespace tabletop
