#include "engine/paxos/image.h"

#include <algorithm>
#include <iterator>

namespace tabletop::paxos {

Image Image::Founding(Seat seat, Seat seats) {
  Members founders;
  for (MemberId id{1}; id.value <= seats; id = id.Next()) founders.push_back(id);
  return {.id = founders[seat], .tail = {.committed = 1, .entries = {{.members = founders}}}};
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
