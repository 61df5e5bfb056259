#pragma once

#include <string>
#include <string_view>

#include "engine/paxos/group.h"
#include "engine/runtime/status.h"

namespace tabletop::paxos {

// What a group replicates. It starts empty, and its state must follow from its commands alone: no clock, no random
// numbers, no settings that could differ between replicas.
class StateMachine {
 public:
  virtual ~StateMachine() = default;

  // Carries out a chosen command, and gives what Propose returns. `ballot` is the term in which it was proposed. Every
  // replica does this, and does it again for recent commands after a restart.
  virtual std::string Apply(std::string_view command, Ballot ballot) = 0;
  virtual std::string Snapshot() const = 0;
  // Replaces the whole state. Never called on a leader.
  virtual absl::Status Restore(std::string_view snapshot) = 0;
};

}  // namespace tabletop::paxos
