// Leader's care of the roster, in the order of its steps: a spare offers itself, is recruited and brought up to date,
// shares a vote, and is left with it.
#include <algorithm>

#include "engine/paxos/leader.h"

namespace tabletop::paxos {

bool Leader::Consider(Time now, const Member& sender, MemberId founder) {
  if (Follower* follower = FindFollower(sender.id)) {
    if (follower->member != sender) follower->heartbeat_at = now;
    Locate(*follower, sender);
    return false;
  }
  const auto known =
      std::ranges::find(spares_, sender.address, [](const Spare& spare) { return spare.member.address; });
  Spare& spare = known == spares_.end() ? spares_.emplace_back() : *known;
  if (spare.member != sender || Lapsed(now, spare)) spare = {sender, founder, now};
  spare.last_offer = now;
  review_due_ = true;
  return true;
}

void Leader::Locate(Follower& follower, const Member& sender) {
  review_due_ |= std::exchange(follower.member, sender) != sender;
}

void Leader::TendRoster(Time now) {
  // One change at a time, and none before this term's first entry has ruled out those that earlier leaders began.
  if (log_.committed() < std::max(opening_, log_.roster_slot())) return;
  if (log_.roster().handover) return EndHandover(now);
  if (recruit_) Enlist(now);
  if (log_.committed() < log_.roster_slot() || !std::exchange(review_due_, false)) return;
  if (!recruit_) Recruit(now);
  RecordWhereabouts();
}

void Leader::Recruit(Time now) {
  // One that has offered itself from two addresses may have been admitted already.
  std::erase_if(spares_,
                [&](const Spare& spare) { return Lapsed(now, spare) || FindFollower(spare.member.id) != nullptr; });
  const std::optional<Roster::Handover> handover = Choose(now, spares_);
  if (!handover) return;
  const auto spare = std::ranges::find(spares_, handover->heir, &Spare::member);
  recruit_ = *spare;
  spares_.erase(spare);
  Follow(now, handover->heir);
}

// The recruit gets its share once it has caught up, if it is still wanted.
void Leader::Enlist(Time now) {
  const Follower& follower = *FindFollower(recruit_->member.id);
  const bool ready = follower.matched >= std::max(opening_, follower.goal);
  if (!ready && now < follower.heard + term_.lease + settings_.disk_timeout) return;
  const Spare recruit = *std::exchange(recruit_, std::nullopt);
  Roster roster = log_.roster();
  if (const std::optional<Roster::Handover> handover = ready ? Choose(now, {recruit}) : std::nullopt) {
    if (handover->from) {
      roster.handover = handover;
    } else {
      roster.voters.push_back(handover->heir);
    }
  }
  Adopt(std::move(roster));
}

// It goes back if the heir has fallen silent, or if this leader's own vote is the one at stake.
void Leader::EndHandover(Time now) {
  Roster roster = log_.roster();
  const auto [from, heir] = *std::exchange(roster.handover, std::nullopt);
  const Follower* follower = FindFollower(heir.id);
  if (follower == nullptr || (from != self_.id && follower->matched >= log_.roster_slot())) {
    *roster.Find(from) = heir;
  } else if (from != self_.id && now < follower->heard + term_.lease + settings_.disk_timeout) {
    return;
  }
  Adopt(std::move(roster));
}

// With addresses in the log, the group can restart while names do not resolve, or name only some of its voters.
void Leader::RecordWhereabouts() {
  Roster roster = log_.roster();
  for (Member& voter : roster.voters) voter = voter.id == self_.id ? self_ : FindFollower(voter.id)->member;
  if (roster != log_.roster()) Adopt(std::move(roster));
}

std::optional<Roster::Handover> Leader::Choose(Time now, const std::vector<Spare>& spares) const {
  std::vector<Standing> voters = {{self_, now, true}};
  for (const Follower& follower : followers_) {
    if (log_.roster().IsVoter(follower.member.id)) voters.push_back({follower.member, follower.heard});
  }
  return ChooseHandover(now, log_.roster().strength, voters, spares, settings_);
}

// One that it drops is not sent the entry that says so: holding the longest log, and no vote, it could block elections.
void Leader::Adopt(Roster roster) {
  std::erase_if(followers_, [&](const Follower& follower) {
    return roster.Find(follower.member.id) == nullptr && !(recruit_ && recruit_->member.id == follower.member.id);
  });
  if (roster != log_.roster()) Append({.roster = std::move(roster)});
  review_due_ = true;
}

}  // namespace tabletop::paxos
