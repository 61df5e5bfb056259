#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "engine/paxos/group.h"

namespace tabletop::paxos {

// Who votes. A vote changes hands in two steps, each chosen before the next is proposed: first it is shared with an
// heir, and then it is the heir's alone. A shared vote counts only when both cast it, so a majority is then one both of
// the old voters and of the new.
struct Roster {
  struct Handover {
    MemberId from;
    Member heir;
    TT_FIELDS(from, heir);

    bool operator==(const Handover&) const = default;
  };

  // The voter or heir with that id, or null.
  const Member* Find(MemberId id) const;
  Member* Find(MemberId id) { return const_cast<Member*>(std::as_const(*this).Find(id)); }
  bool IsVoter(MemberId id) const { return IndexOf(id) < voters.size() && !(handover && handover->heir.id == id); }
  // Which vote that voter or heir casts; past the last if none.
  size_t IndexOf(MemberId id) const;
  // The voters, and any heir.
  std::vector<Member> Everyone() const;
  Members Ids() const;

  // The greatest value that a majority have reached, given what each id has.
  template <typename Reached>
  auto MajorityReached(const Reached& reached) const {
    std::array<std::invoke_result_t<Reached, MemberId>, kMaxSeats> values;
    for (size_t index = 0; index < voters.size(); ++index) {
      values[index] = reached(voters[index].id);
      if (handover && handover->from == voters[index].id) {
        values[index] = std::min(values[index], reached(handover->heir.id));
      }
    }
    std::sort(values.begin(), values.begin() + voters.size(), std::greater());
    return values[voters.size() / 2];
  }

  Seat strength = 0;  // How many voters the group keeps. It has fewer only after it has been forced.
  std::vector<Member> voters;
  std::optional<Handover> handover;
  TT_FIELDS(strength, voters, handover);

  bool operator==(const Roster&) const = default;
};

}  // namespace tabletop::paxos
