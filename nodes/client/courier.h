#pragma once

#include <absl/container/btree_set.h>

#include <deque>
#include <map>

#include "engine/rpc/endpoint.h"
#include "engine/runtime/scope.h"
#include "nodes/client/messages.h"

namespace tabletop::client {

// Carries the tries of one batch's mutations, with one message at a time to each server: those that come while it is
// away go together in the next. A Send may be cancelled only just before the courier is destroyed.
class Courier {
 public:
  // `awaited` has the sequences of all the client's mutations in progress.
  Courier(rpc::Endpoint& endpoint, const absl::btree_set<uint64_t>& awaited, Time deadline)
      : endpoint_(endpoint), awaited_(awaited), deadline_(deadline) {}

  // As Endpoint::Call, but `patience` counts from when the message leaves, and grows with what else is in it. The
  // request has about `size` bytes, and its watermark is brought up to date when it leaves.
  Task<absl::StatusOr<MutateRequest::Reply>> Send(Address server, MutateRequest& request, ByteCount size,
                                                  Duration patience);

 private:
  struct Parcel {
    MutateRequest& request;
    ByteCount size;
    Duration patience;
    Wait answered;
    absl::StatusOr<MutateRequest::Reply> reply = MutateRequest::Reply{};
  };

  Task<> Deliver(Address server);

  rpc::Endpoint& endpoint_;
  const absl::btree_set<uint64_t>& awaited_;
  Time deadline_;
  std::map<Address, std::deque<Parcel*>> queues_;  // Each has a Deliver running.
  Scope scope_{endpoint_.env()};
};

}  // namespace tabletop::client
