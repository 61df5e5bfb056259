// The things that servers do which a run counts, and the words for those that its story tells.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/runtime/address.h"
#include "engine/runtime/event.h"
#include "scenarios/checks/session_ends.h"

namespace tabletop::runner {

struct Deed {
  std::string_view counter;  // One of spec::Counters, if it is counted.
  // If it is told: "{}" stands for the machine in the first, and for the number of deeds in the second.
  std::string_view once;
  std::string_view often;
  Address subject;  // Whom it was done to. Zero for the process that told of it.
  uint64_t amount = 1;
};

class DeedFinder {
 public:
  // Takes every event, in order. Most are no deed.
  std::vector<Deed> Find(const Event& event);

 private:
  checks::SessionEnds session_ends_;
};

}  // namespace tabletop::runner
