#include "engine/paxos/succession.h"

#include <algorithm>

namespace tabletop::paxos {
namespace {

// A silent voter is awaited this many times longer if moving its vote would let one PDU's loss stop the group.
constexpr int kPatienceForSpread = 5;

// How many voters besides `leaving` share each failure domain with `place`.
struct Crowding {
  Crowding(Location place, const std::vector<Standing>& voters, MemberId leaving) {
    for (const Standing& voter : voters) {
      if (voter.member.id == leaving) continue;
      pdu += voter.member.location.pdu == place.pdu;
      rack += voter.member.location.rack == place.rack;
      machine += voter.member.location.machine == place.machine;
    }
  }
  auto operator<=>(const Crowding&) const = default;

  Seat pdu = 0;
  Seat rack = 0;
  Seat machine = 0;
};

const Spare& LeastCrowded(const std::vector<Spare>& spares, const std::vector<Standing>& voters, MemberId leaving) {
  return *std::ranges::min_element(
      spares, {}, [&](const Spare& spare) { return Crowding(spare.member.location, voters, leaving); });
}

bool HasTakenPlaceOf(const Spare& spare, const Standing& voter) {
  const Member& member = voter.member;
  return spare.last_offer >= voter.heard &&
         (member.address ? member.address == spare.member.address : member.id == spare.founder);
}

}  // namespace

std::optional<Roster::Handover> ChooseHandover(Time now, Seat strength, const std::vector<Standing>& voters,
                                               const std::vector<Spare>& spares, const Settings& settings) {
  if (spares.empty()) return std::nullopt;
  for (const Standing& voter : voters) {
    const auto heir = std::ranges::find_if(spares, [&](const Spare& spare) { return HasTakenPlaceOf(spare, voter); });
    if (!voter.leads && heir != spares.end()) return {{voter.member.id, heir->member}};
  }
  if (voters.size() < strength) return {{{}, LeastCrowded(spares, voters, {}).member}};

  const bool all_answer =
      std::ranges::all_of(voters, [&](const Standing& voter) { return now - voter.heard < settings.lease; });
  for (const Standing& voter : voters) {
    if (voter.leads) continue;
    const MemberId id = voter.member.id;
    const Spare& heir = LeastCrowded(spares, voters, id);
    const Crowding before(voter.member.location, voters, id);
    const Crowding after(heir.member.location, voters, id);
    const bool risky = after.pdu > before.pdu && 2 * (after.pdu + 1) >= strength;
    const bool dead = now - voter.heard >= settings.lease + settings.replace_after * (risky ? kPatienceForSpread : 1);
    // A spare that has only just come back may go again.
    const bool spreads = all_answer && after < before && now - heir.first_offer >= settings.replace_after / 4;
    if (dead || spreads) return {{id, heir.member}};
  }
  return std::nullopt;
}

}  // namespace tabletop::paxos
