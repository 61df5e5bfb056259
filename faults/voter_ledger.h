#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "faults/risk.h"

namespace tabletop::faults {

// The budget's rule for Paxos groups: a majority of each group's seats keep a voter's state, undamaged.
class VoterLedger {
 public:
  void Observe(const sim::Process& process, const Event& event);
  Risk Assess(const Loss& loss) const;
  void Record(const Loss& loss);

 private:
  struct Group {
    uint32_t seats = 0;
    // By seat. One whose state is lost is absent until it says that it has stored a voter's state again.
    std::map<uint32_t, const sim::Process*> voters;
  };

  std::map<std::string, Group> groups_;
};

}  // namespace tabletop::faults
