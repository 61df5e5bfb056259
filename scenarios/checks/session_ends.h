#pragma once

#include <cstdint>
#include <set>

#include "engine/runtime/event.h"
#include "nodes/lock/client/events.h"

namespace tabletop::checks {

// Every replica of the cell tells of the end of each session, and again when it replays its log. This picks the news.
class SessionEnds {
 public:
  // Takes every event, in order. Null unless this is the first word of a session's end.
  const lock::SessionEnded* Observe(const Event& event) {
    const auto* ended = event.As<lock::SessionEnded>();
    if (ended == nullptr || ended->revision < revision_) return nullptr;
    if (ended->revision > std::exchange(revision_, ended->revision)) sessions_.clear();
    return sessions_.insert(ended->session).second ? ended : nullptr;
  }

 private:
  uint64_t revision_ = 0;
  std::set<lock::SessionId> sessions_;  // That ended at that revision.
};

}  // namespace tabletop::checks
