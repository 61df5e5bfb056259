#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>

#include "engine/paxos/replica.h"
#include "nodes/lock/server/cachers.h"
#include "nodes/lock/server/cell.h"

namespace tabletop::lock {

// One leader's time in office: its answers to clients, and all that it keeps outside the log.
class Term : private Cell::Listener {
 public:
  Term(rpc::Endpoint& endpoint, const paxos::Group& group, const Settings& settings, paxos::Replica& replica,
       Cell& cell);

  // Until it is cancelled.
  Task<> Serve();

 private:
  using RequestKey = std::tuple<SessionId, uint64_t, Token>;

  struct Watchers {
    explicit Watchers(Env& env) : changed(env) {}
    Signal changed;
    int64_t count = 0;
  };

  Task<absl::StatusOr<Grant>> OnOpenSession(OpenSession request);
  Task<absl::StatusOr<Grant>> OnKeepAlive(KeepAlive request);
  Task<absl::StatusOr<Empty>> OnCloseSession(CloseSession request);
  absl::StatusOr<TakeTicket::Reply> OnTakeTicket(const TakeTicket& request);
  Task<absl::StatusOr<Result>> OnPerform(Perform request);
  Task<absl::StatusOr<ReadNode::Reply>> OnReadNode(ReadNode request);
  absl::StatusOr<CheckSequencer::Reply> OnCheckSequencer(const CheckSequencer& request);
  Task<absl::StatusOr<Listing>> OnWatchPath(WatchPath request);

  void OnOpened(SessionId session) override;
  void OnEnded(SessionId session) override;
  void OnChanged(std::string_view path) override;
  void OnDelayed(const std::string& path, const Lock& lock) override;
  void OnLetter(SessionId session, Letter letter) override { mail_.Post(session, std::move(letter)); }

  absl::StatusOr<Grant> Renew(SessionId session, Time arrived);
  Task<absl::Status> Expire(SessionId session);
  Task<bool> NoteArea(SessionId session, std::string_view area);
  Task<> WaitOutLockDelay(EndLockDelay end, Duration delay);
  Task<> FitLeasesToLoad();
  Task<absl::StatusOr<Result>> Commit(Change change);

  rpc::Endpoint& endpoint_;
  Env& env_;
  const paxos::Group& group_;
  const Settings& settings_;
  paxos::Replica& replica_;
  Cell& cell_;
  paxos::Ballot ballot_;

  std::map<std::string, Watchers, std::less<>> watchers_;  // By path.
  std::map<RequestKey, Signal> under_way_;
  Signal sessions_changed_;
  Mail mail_;
  Cachers cachers_;
  Leases leases_;
  Scope delays_;
};

}  // namespace tabletop::lock
