#include "engine/paxos/image.h"

#include <algorithm>
#include <iterator>

namespace tabletop::paxos {

Image Image::Founding(Seat seat, Seat strength) {
  Roster founders{.strength = strength, .voters = std::vector<Member>(strength)};
  for (Seat other = 0; other < strength; ++other) founders.voters[other].id = FounderOf(other);
  return {.id = FounderOf(seat), .tail = {.committed = 1, .entries = {{.roster = founders}}}};
}

Image Image::Blank(Random& random) {
  return {.id = {random.Next() | kMaxSeats << 1}};  // Unlike zero and every founder's.
}

bool Image::Apply(Update update) {
  if (update.first < tail.first || update.first > tail.first + tail.entries.size()) return false;
  tail.promised = update.promised;
  tail.committed = update.committed;
  tail.entries.resize(update.first - tail.first);
  std::ranges::move(update.entries, std::back_inserter(tail.entries));
  return true;
}

}  // namespace tabletop::paxos
