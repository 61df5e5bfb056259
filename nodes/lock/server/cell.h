#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/paxos/state_machine.h"
#include "engine/runtime/env.h"
#include "nodes/lock/server/command.h"
#include "nodes/lock/server/tree.h"

namespace tabletop::lock {

// ABORTED, which is how clients know it.
absl::Status SessionHasEnded();

// What the replicas agree on: the sessions and the files. It has no clock, and uses its Env only to emit events.
class Cell final : public paxos::StateMachine {
 public:
  struct SessionRecord {
    Duration lease{};
    std::vector<std::string> locks;
    Token token;
    TT_FIELDS(lease, locks, token);
  };

  explicit Cell(Env& env) : env_(env), changed_(env) {}

  // Takes an encoded Command, and gives an encoded Outcome.
  std::string Apply(std::string_view command, paxos::Ballot ballot) override;
  std::string Snapshot() const override;
  absl::Status Restore(std::string_view snapshot) override;

  // The number of commands applied. Session ids and generations are the revisions that made them, so none recurs.
  uint64_t revision() const { return state_.revision; }
  const std::map<SessionId, SessionRecord>& sessions() const { return state_.sessions; }
  const Tree& tree() const { return state_.tree; }
  // Notified after each command.
  Signal& changed() { return changed_; }

 private:
  struct State {
    uint32_t format = kFormatVersion;
    uint64_t revision = 0;
    std::map<SessionId, SessionRecord> sessions;
    std::map<Token, SessionId> opened_by;
    Tree tree;
    TT_FIELDS(format, revision, sessions, opened_by, tree);
  };

  absl::StatusOr<uint64_t> Carry(const Change& change, paxos::Ballot ballot);
  SessionId Admit(const AdmitSession& command);
  absl::Status Expire(const ExpireSession& command, paxos::Ballot ballot);
  void End(SessionId session, bool expired);
  absl::StatusOr<uint64_t> Lock(const TryAcquire& request);

  Env& env_;
  State state_;
  Signal changed_;
};

}  // namespace tabletop::lock
