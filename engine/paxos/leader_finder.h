#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "engine/paxos/address_book.h"
#include "engine/paxos/redirect.h"
#include "engine/rpc/endpoint.h"
#include "engine/runtime/scope.h"

namespace tabletop::paxos {

// A client's way to whichever replica leads. Share one among a process's callers, which it must outlive: they then
// share one search. While the leader answers, all that it sends of its own is one question a minute.
class LeaderFinder {
 public:
  LeaderFinder(rpc::Endpoint& endpoint, std::vector<std::string> replicas);

  // Sends `request` once, to the leader, first waiting for one to be found if need be. `held` is how long the leader
  // may sit on the request by design, and is part of `timeout`. If the reply is later than that, the finder looks for a
  // new leader meanwhile, and gives up on the call as soon as there is one.
  //
  // DEADLINE_EXCEEDED means *unknown*. UNAVAILABLE means that no leader was found, or that the replica refused; it can
  // come back at once, so pause before trying again.
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> Call(Request request, Duration timeout, Duration held = 0s) {
    const Time deadline = env_.Now() + timeout;
    if (!trusted_) CO_RETURN_IF_ERROR(co_await Find(deadline));
    const Ballot ballot = leader_.ballot;
    const Time doubt_at = std::min(env_.Now() + held + kPatience, deadline);
    auto call = endpoint_.Call(leader_.address, request, timeout);
    if (!call.answered()) co_await call.Or(found_, doubt_at);
    if (!call.answered()) CO_RETURN_IF_ERROR(co_await KeepWaiting(call, ballot, doubt_at, deadline));
    absl::StatusOr<typename Request::Reply> reply = call.Result();
    Learn(ballot, reply.status());
    co_return reply;
  }

  // From now on, keeps a question with every replica, so that even a call that is being held gives up on its leader as
  // soon as there is another. It costs an exchange with each replica about twice a minute.
  void PostLookouts();

 private:
  struct Leader {
    Address address;
    Ballot ballot;
  };

  // How late a reply may be before the leader is doubted.
  static constexpr Duration kPatience = 300ms;

  Task<absl::Status> Find(Time deadline);
  // Until the answer or the deadline. DEADLINE_EXCEEDED if a new leader comes first.
  Task<absl::Status> KeepWaiting(rpc::UntypedCall& call, Ballot ballot, Time doubt_at, Time deadline);
  void Learn(Ballot ballot, const absl::Status& outcome);
  Task<> UpdateRoster();
  void Trust(Leader leader);

  // Makes sure that a search runs until a leader is found or `deadline` has passed.
  void SearchUntil(Time deadline);
  Task<> Search();
  Task<> AskAround();
  Task<> AskLikely();
  Task<> KeepAsking(size_t index);
  Task<> LookOut();
  Task<> LookOutAt(size_t index);
  Task<absl::Status> Ask(Address address, FindLeader question);

  rpc::Endpoint& endpoint_;
  Env& env_;
  AddressBook book_;
  Leader leader_;         // The latest that was found.
  bool trusted_ = false;  // Whether calls go to it without a search.
  Time heard_;            // When it last answered.
  Time roster_heard_;     // When it last said who the voters are.
  Address likely_;        // Whom a search asks first.
  Time search_until_ = Time::min();
  Signal found_;
  Scope search_;
  Scope lookouts_;
  Scope roster_update_;
};

}  // namespace tabletop::paxos
