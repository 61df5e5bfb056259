#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/paxos/leader_finder.h"
#include "engine/runtime/backoff.h"
#include "nodes/files/client/lane.h"
#include "nodes/files/client/master_messages.h"
#include "nodes/files/client/track_record.h"

namespace tabletop::files {

// Whom a question is for: any shadow that is no more stale than this, or else the leader.
using Tolerance = std::optional<Duration>;

// What a process's writers and readers share: the way to the masters, and what they have learned of chunkservers.
class Channel {
 public:
  Channel(rpc::Endpoint& endpoint, const std::vector<std::string>& masters, Location location, Settings settings);

  Env& env() const { return endpoint_.env(); }
  rpc::Endpoint& endpoint() const { return endpoint_; }
  const Location& location() const { return location_; }
  const Settings& settings() const { return settings_; }
  TrackRecord& track_record() { return track_record_; }
  Lane TakeLane() { return {idle_lanes_, env().random()}; }
  // When a call that starts now gives up.
  Time Deadline() const { return env().Now() + settings_.patience; }

  // Each of these tries until there is a final answer, or else gives UNAVAILABLE at the deadline.
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> CallMaster(Request request, Time deadline);
  template <typename Question>
  Task<absl::StatusOr<Dated<typename Question::Reply>>> Ask(Question question, Tolerance tolerance, Time deadline);
  // Has `edit` take effect at most once.
  Task<absl::StatusOr<Outcome>> Make(Edit edit);

 private:
  static bool MayPass(const absl::Status& status);
  static absl::Status GiveUp(const absl::Status& cause);
  void See(Tick tick);
  Task<absl::StatusOr<AskShadow::Reply>> CallShadows(AskShadow request, Duration tolerance, Time deadline);
  Task<std::optional<AskShadow::Reply>> CallEachShadow(const AskShadow& request, Duration enough, Duration timeout);

  rpc::Endpoint& endpoint_;
  Location location_;
  Settings settings_;
  TrackRecord track_record_;
  paxos::LeaderFinder master_;
  paxos::AddressBook shadows_;
  std::optional<paxos::Seat> shadow_;  // The one that last gave the best answer.
  Tick seen_;
  Time seen_at_ = Time::min();
  std::vector<Serial> idle_lanes_;
  Semaphore editing_;
};

// `status`, with the path that its caller knows the file by.
absl::Status About(const std::string& path, const absl::Status& status);

template <typename Request>
Task<absl::StatusOr<typename Request::Reply>> Channel::CallMaster(Request request, Time deadline) {
  Backoff backoff(env(), 2ms, 300ms);
  absl::Status cause;  // A refusal says more than a time-out.
  for (Duration timeout = 2 * track_record_.Timeout(0);;) {
    auto reply = co_await master_.Call(request, timeout);
    if constexpr (requires { reply->tick; }) {
      if (reply.ok()) See(reply->tick);
    }
    if (!MayPass(reply.status())) co_return reply;
    if (MessageOf(reply.status()).starts_with(kDisksAreFull)) track_record_.NoteRoom(false);
    const bool timed_out = absl::IsDeadlineExceeded(reply.status());
    if (cause.ok() || !timed_out) cause = reply.status();
    if (env().Now() >= deadline) co_return GiveUp(cause);
    if (timed_out) timeout = std::min(2 * timeout, settings_.patience / 2);
    co_await backoff.Pause();
  }
}

template <typename Question>
Task<absl::StatusOr<Dated<typename Question::Reply>>> Channel::Ask(Question question, Tolerance tolerance,
                                                                   Time deadline) {
  using Reply = Question::Reply;
  Dated<Reply> dated;
  if (tolerance) {
    CO_ASSIGN_OR_RETURN(const AskShadow::Reply reply,
                        co_await CallShadows({std::move(question)}, *tolerance, deadline));
    CO_ASSIGN_OR_RETURN(dated.value, reply.answer.As<Reply>());
    dated.staleness = reply.staleness;
  } else {
    CO_ASSIGN_OR_RETURN(dated.value, co_await CallMaster(std::move(question), deadline));
  }
  co_return dated;
}

}  // namespace tabletop::files
