#pragma once

#include <string_view>

#include "engine/runtime/backoff.h"
#include "nodes/client/locator.h"

namespace tabletop::client {

// Errors that are the request's own fault. Any other may pass once the cluster has recovered.
bool IsPermanent(const absl::Status& status);

// What a call gives when its deadline has passed.
absl::Status GiveUp(const absl::Status& obstacle, bool ever_sent);
// What one gives that began on a table whose name now stands for another.
absl::Status DroppedMeanwhile(std::string_view table);

// How much longer a try waits for a server that has this many bytes to take in, store or send.
constexpr Duration TimeFor(ByteCount bytes) { return Scale(1s, static_cast<double>(bytes) / (10 * kMiB)); }

// One call's tries at whichever server has its spot. The table's name and the spot's key must outlive it.
//
//   for (Pursuit pursuit(locator, table, spot, deadline);;) {
//     if (!pursuit.AimFromCache()) CO_RETURN_IF_ERROR(co_await pursuit.Aim());
//     auto reply = co_await endpoint.Call(pursuit.route().server, request, pursuit.Patience());
//     if (reply.ok() || IsPermanent(reply.status())) co_return reply;
//     co_await pursuit.Retreat(reply.status());
//   }
class Pursuit {
 public:
  Pursuit(Locator& locator, std::string_view table, Spot spot, Time deadline);

  // From now on Aim gives NOT_FOUND if the name comes to stand for any other table.
  void Pin(TableId table) { pinned_ = table; }
  bool pinned() const { return static_cast<bool>(pinned_); }

  // Each chooses the next try's route. Aim's error is the call's.
  bool AimFromCache();
  Task<absl::Status> Aim();
  void AimAt(Locator::Route route) { route_ = route; }
  const Locator::Route& route() const { return route_; }

  // How long the try should wait. It lengthens as the call drags on, so that slow work can finish.
  Duration Patience(Duration work = 0s) const;
  // Learns from a try that failed, and pauses.
  Wait Retreat(const absl::Status& obstacle);

 private:
  Duration Timeout() const;
  void Meet(const absl::Status& obstacle);

  Locator& locator_;
  Env& env_;
  std::string_view table_;
  Spot spot_;
  Time start_;
  Time deadline_;
  Backoff backoff_;

  TableId pinned_;
  Locator::Route route_;
  absl::Status obstacle_;
  bool ever_sent_ = false;
};

}  // namespace tabletop::client
