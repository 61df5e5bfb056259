#include "engine/paxos/roster.h"

namespace tabletop::paxos {

const Member* Roster::Find(MemberId id) const {
  if (handover && handover->heir.id == id) return &handover->heir;
  const auto found = std::ranges::find(voters, id, &Member::id);
  return found == voters.end() ? nullptr : &*found;
}

size_t Roster::IndexOf(MemberId id) const {
  if (handover && handover->heir.id == id) id = handover->from;
  return std::ranges::find(voters, id, &Member::id) - voters.begin();
}

std::vector<Member> Roster::Everyone() const {
  std::vector<Member> everyone = voters;
  if (handover) everyone.push_back(handover->heir);
  return everyone;
}

Members Roster::Ids() const {
  Members ids(strength);
  std::ranges::transform(voters, ids.begin(), &Member::id);
  if (handover) ids[IndexOf(handover->from)] = {};
  return ids;
}

}  // namespace tabletop::paxos
