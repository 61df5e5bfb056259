#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/paxos/events.h"
#include "faults/retirees.h"
#include "faults/risk.h"

namespace tabletop::faults {

// The budget's rule for Paxos groups: a majority of each group's seats keep a voter's state, undamaged.
class VoterLedger {
 public:
  void Observe(const sim::Process& process, const Event& event);
  Risk Assess(const Loss& loss) const;
  void Record(const Loss& loss);

 private:
  struct Voter {
    const sim::Process* process = nullptr;
    paxos::MemberId member;
  };
  struct Group {
    uint32_t seats = 0;
    // By seat. A spare is absent, and so is one whose state is lost, until it says that it has stored a voter's.
    std::map<uint32_t, Voter> voters;
    std::map<uint32_t, Voter> replicas;  // Likewise, but with the spares.
    Retirees retired;
    paxos::VoteShared shared;  // That vote is lost with either of its holders.

    // Null if its state is lost or damaged.
    const sim::Process* FindHeir() const;
  };

  std::map<std::string, Group> groups_;
};

}  // namespace tabletop::faults
