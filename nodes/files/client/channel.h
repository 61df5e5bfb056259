#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "engine/paxos/leader_finder.h"
#include "engine/runtime/backoff.h"
#include "nodes/files/client/master_messages.h"
#include "nodes/files/client/settings.h"

namespace tabletop::files {

// What a process's writers and readers share: the way to the master, and what they have learned of chunkservers.
class Channel {
 public:
  Channel(rpc::Endpoint& endpoint, std::vector<std::string> masters, Location location, Settings settings);

  Env& env() const { return endpoint_.env(); }
  rpc::Endpoint& endpoint() const { return endpoint_; }
  const Location& location() const { return location_; }
  const Settings& settings() const { return settings_; }
  // When a call that starts now gives up.
  Time Deadline() const { return env().Now() + settings_.patience; }

  // Tries until there is a final answer, or else gives UNAVAILABLE at the deadline. Fills in the request's `seen`.
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> CallMaster(Request request, Time deadline);
  void See(Tick tick) { seen_ = std::max(seen_, tick); }

  // A chunkserver that has failed a request is avoided for a while.
  void Suspect(Address server);
  bool Suspects(Address server) const;
  Advice Advise(Address silent = {}) const;

  // How long to wait, at first, for a chunkserver to move `bytes`. It grows when they are all slow.
  Duration Timeout(ByteCount bytes) const;
  void NoteLatency(Duration latency) { usual_latency_ += (latency - usual_latency_) / 8; }

  // A far tighter bound: an append that takes longer has met a replica that lags behind this process's others.
  Duration Par(ByteCount bytes) const;
  // Of an append that succeeded. Gives whether it was within par.
  bool NoteAppend(ByteCount bytes, Duration latency);
  // Doubles par, in case every chunkserver is slow. Quick appends bring it down again.
  void RelaxPar() { brisk_latency_ = 2 * Par(0) / kLag; }

 private:
  struct Suspicion {
    Address server;
    Time until;
  };

  static constexpr int kLag = 8;  // Par is this many brisk appends.

  static bool MayPass(const absl::Status& status);
  static absl::Status GiveUp(const absl::Status& last);
  Task<> CatchUp(Duration timeout);

  rpc::Endpoint& endpoint_;
  Location location_;
  Settings settings_;
  paxos::LeaderFinder master_;
  Tick seen_;
  std::vector<Suspicion> suspicions_;  // Oldest first.
  Duration usual_latency_{};
  Duration brisk_latency_{};  // Of small appends that were within par.
};

template <typename Request>
Task<absl::StatusOr<typename Request::Reply>> Channel::CallMaster(Request request, Time deadline) {
  Backoff backoff(env(), 2ms, 300ms);
  for (Duration timeout = 2 * Timeout(0);;) {
    if constexpr (requires { request.seen; }) request.seen = seen_;
    auto reply = co_await master_.Call(request, timeout);
    if (!MayPass(reply.status())) co_return reply;
    if (env().Now() >= deadline) co_return GiveUp(reply.status());
    if (absl::IsAborted(reply.status())) co_await CatchUp(timeout);
    if (absl::IsDeadlineExceeded(reply.status())) timeout = std::min(2 * timeout, settings_.patience / 2);
    co_await backoff.Pause();
  }
}

}  // namespace tabletop::files
