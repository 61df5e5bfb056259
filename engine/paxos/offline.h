// What an operator can do to a stopped replica's files. `env.disk()` is its directory, and `group` its group's name.
#pragma once

#include <string>
#include <vector>

#include "engine/paxos/image.h"
#include "engine/rpc/frame.h"
#include "engine/runtime/env.h"

namespace tabletop::paxos {

struct StoredState {
  MemberId id;
  bool voter = false;          // Whether its own log gives it a vote. If not, it is a spare.
  std::vector<Member> voters;  // As its log has them.
  Seat strength = 0;           // How many voters the group keeps.
  Ballot promised;
  Slot snapshot = 0;   // The last slot that its snapshot covers.
  Slot committed = 0;  // The last that it knows to be chosen.
  Position last;       // Of several survivors, the one in which this is greatest has the most.
  TT_FIELDS(id, voter, voters, strength, promised, snapshot, committed, last);
};

// Reads and checks every byte of the state, and changes nothing. NOT_FOUND if there is none, as on a spare that was
// added later and never called on. DATA_LOSS if it is damaged; such a replica catches up from the others when it is
// started. FAILED_PRECONDITION if it is another cluster's, or a later release's. Any other error is the disk's.
Task<absl::StatusOr<StoredState>> Inspect(Env& env, rpc::ClusterId cluster, std::string group);

// What ForceSoleVoter would risk, in sentences for an operator.
std::string DescribeRisk(const StoredState& state);

// For when a majority's files are gone for good: makes this replica its group's only voter, with all that its log
// holds. Whatever was chosen without it is lost. Once it runs, the group grows back to full strength from the replicas
// that offer themselves. A replica from before discards its state as soon as it hears from one that knows of this, so
// start this one first. Gives the state as it was; errors are Inspect's, and after the disk's it may be called again.
Task<absl::StatusOr<StoredState>> ForceSoleVoter(Env& env, rpc::ClusterId cluster, std::string group);

}  // namespace tabletop::paxos
