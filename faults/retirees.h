#pragma once

#include <set>

#include "engine/paxos/events.h"

namespace tabletop::faults {

// The members of one Paxos group that have lost their votes, whether or not they have heard. Each may inherit another.
class Retirees {
 public:
  // Gives whether that was news.
  bool Observe(const paxos::VoterRetired& retired) {
    if (retired.slot <= latest_) return false;
    latest_ = retired.slot;
    members_.insert(retired.member);
    members_.erase(retired.heir);
    return true;
  }

  bool contains(paxos::MemberId member) const { return members_.contains(member); }

 private:
  paxos::Slot latest_ = 0;
  std::set<paxos::MemberId> members_;
};

}  // namespace tabletop::faults
