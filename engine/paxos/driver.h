#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/paxos/core.h"
#include "engine/paxos/redirect.h"
#include "engine/paxos/replica.h"
#include "engine/paxos/store.h"
#include "engine/paxos/transport.h"

namespace tabletop::paxos {

// The inside of a Replica: carries out on Env what Core decides.
class Driver {
 public:
  Driver(rpc::Endpoint& endpoint, Group group, Seat seat, const Settings& settings, StateMachine& machine);

  Task<> Run();
  Task<absl::StatusOr<std::string>> Propose(std::string command);

  rpc::Endpoint& endpoint() const { return endpoint_; }
  Env& env() const { return env_; }
  bool disk_full() const { return disk_full_; }
  bool leading() const { return term_ && core_->office() == term_ && core_->Serving(env_.Now()); }
  Ballot term() const { return term_; }
  const std::vector<Member>& voters() const { return core_->log().roster().voters; }
  Signal& term_changed() { return term_changed_; }
  absl::Status Redirect() const;
  absl::StatusOr<AskPast::Reply> TellPast() const;

 private:
  struct Proposal {
    Wait done;
    std::optional<std::string> result;
  };

  Task<Image> Recover();
  // A blank state under a new id.
  Image Abandon(std::string_view reason);
  std::suspend_always Fail(const absl::Status& cause);
  Task<> KeepTurning();
  Task<> KeepSaving();
  bool SaveDue() const;
  Task<> StartAfresh();
  Task<> KeepCompacting();
  bool CompactionDue() const;

  // Does all that Core asks for, short of waiting.
  absl::Status Turn();
  void SendOutbox();
  absl::Status ApplyCommitted();
  void AnnounceRoster(const Roster& before, const Roster& after);
  void BeginTerm();
  void EndTerm();
  void AnnounceVoter();
  void AnnounceHandover();

  rpc::Endpoint& endpoint_;
  Env& env_;
  Group group_;
  Seat seat_;
  Settings settings_;
  StateMachine& machine_;
  Store store_;
  std::optional<Core> core_;  // These two, once it has recovered.
  std::optional<Transport> transport_;

  Slot applied_ = 0;
  Time refresh_at_;
  Ballot term_;
  std::map<Slot, Proposal*> proposals_;
  ByteCount backlog_ = 0;  // The weight of this term's commands that are not yet applied.

  // What events have already told.
  Ballot told_candidacy_;
  Position told_acknowledged_;
  bool told_voter_ = false;
  std::pair<Ballot, MemberId> told_heir_;
  bool disk_full_ = false;

  Signal turn_due_;
  Signal save_due_;
  Signal compaction_due_;
  Signal term_changed_;
};

}  // namespace tabletop::paxos
