// Whose vote should go to which spare.
#pragma once

#include <optional>
#include <vector>

#include "engine/paxos/roster.h"
#include "engine/paxos/settings.h"

namespace tabletop::paxos {

// What a leader knows of a voter.
struct Standing {
  Member member;
  Time heard;  // When it last answered, or else when the leader began to ask.
  bool leads = false;
};

// A replica without a vote that has offered itself.
struct Spare {
  Member member;
  MemberId founder;  // The one that it would have been, by its place in its list of replicas.
  Time first_offer;
  Time last_offer;
};

// In order of urgency, a spare gets: the vote of one whose place it has taken, as after a wiped disk; a vacant vote,
// for which `from` is zero; that of a silent voter; or one that it would spread more widely over PDUs and racks.
std::optional<Roster::Handover> ChooseHandover(Time now, Seat strength, const std::vector<Standing>& voters,
                                               const std::vector<Spare>& spares, const Settings& settings);

}  // namespace tabletop::paxos
