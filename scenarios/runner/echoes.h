#pragma once

#include <cstdint>
#include <string_view>

#include "engine/runtime/units.h"
#include "sim/observer.h"

namespace tabletop::runner {

// Each replica of the lock cell and of the file master tells of each change, and again when it replays its log. This
// tells the first word of a change, which may be several events, from its echoes. Ask it of events in their order.
class Echoes {
 public:
  // For any event, by what Describe gave. One that tells of no such change is never an echo.
  bool IsEcho(Time now, const sim::Process& teller, std::string_view fields);
  // For an event of the lock cell's.
  bool IsEchoOfRevision(Time now, const sim::Process& teller, uint64_t revision);

 private:
  struct Word {
    uint64_t change = 0;
    const sim::Process* teller = nullptr;
    Time at;

    bool operator==(const Word&) const = default;
  };

  static bool Repeats(Word& latest, const Word& word);

  Word of_cell_;
  Word of_files_;
};

}  // namespace tabletop::runner
