#pragma once

#include <absl/container/btree_set.h>

#include <deque>
#include <functional>
#include <map>

#include "engine/rpc/endpoint.h"
#include "engine/runtime/scope.h"
#include "nodes/client/messages.h"

namespace tabletop::client {

// Carries the tries of one batch's mutations, with one message at a time to each server: those that come while it is
// away go together in the next. A Send may be cancelled only just before the courier is destroyed.
class Courier {
 public:
  using Reply = absl::StatusOr<MutateRequest::Reply>;

  static constexpr ByteCount kFullLoad = kMiB;

  struct Parcel {
    MutateRequest& request;  // Its watermark is brought up to date when it leaves.
    ByteCount size;
    Duration patience;  // It counts from when the message leaves, and grows with what else is in that.
    std::function<void(Reply)> answer;
  };

  // `awaited` has the sequences of all the client's mutations in progress.
  Courier(rpc::Endpoint& endpoint, const absl::btree_set<uint64_t>& awaited, Time deadline)
      : endpoint_(endpoint), awaited_(awaited), deadline_(deadline) {}

  // Its answer comes later, once, and may not post another.
  void Post(Address server, Parcel parcel);
  // The same as a call.
  Task<Reply> Send(Address server, MutateRequest& request, ByteCount size, Duration patience);

 private:
  Task<> Deliver(Address server);

  rpc::Endpoint& endpoint_;
  const absl::btree_set<uint64_t>& awaited_;
  Time deadline_;
  std::map<Address, std::deque<Parcel>> queues_;  // Each has a Deliver running.
  Scope scope_{endpoint_.env()};
};

}  // namespace tabletop::client
