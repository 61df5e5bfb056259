#include "nodes/client/courier.h"

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/client/pursuit.h"

namespace tabletop::client {
namespace {

constexpr size_t kMostParcels = 500;
constexpr ByteCount kFullLoad = kMiB;
constexpr Duration kTimePerParcel = 200us;

}  // namespace

Task<absl::StatusOr<MutateRequest::Reply>> Courier::Send(Address server, const MutateRequest& request,
                                                         Duration patience) {
  Parcel parcel{request, patience, {endpoint_.env(), nullptr, kNever}};
  const auto [queue, idle] = queues_.try_emplace(server);
  queue->second.push_back(&parcel);
  if (idle) scope_.Spawn(Deliver(server));
  co_await parcel.answered;
  co_return std::move(parcel.reply);
}

Task<> Courier::Deliver(Address server) {
  Env& env = endpoint_.env();
  co_await env.Sleep(1ns);  // Until all who are ready have joined the queue.
  std::deque<Parcel*>& queue = queues_[server];
  const auto answer = [&](absl::StatusOr<MutateRequest::Reply> reply) {
    queue.front()->reply = std::move(reply);
    queue.front()->answered.Wake();
    queue.pop_front();
  };
  while (!queue.empty()) {
    const size_t most = Nudged<"client.small-batch">() ? 2 : kMostParcels;
    BatchRequest batch;
    ByteCount bytes = 0;
    Duration patience = 0s;
    for (const Parcel* parcel : queue) {
      const ByteCount size = codec::Measure(parcel->request);
      if (!batch.mutations.empty() && (batch.mutations.size() == most || bytes + size > kFullLoad)) break;
      batch.mutations.push_back(parcel->request);
      batch.mutations.back().id.watermark = *awaited_.begin();  // Or tablets would remember the whole batch.
      bytes += size;
      patience = std::max(patience, parcel->patience);
    }
    patience += TimeFor(std::min(bytes, kFullLoad)) + kTimePerParcel * std::ssize(batch.mutations);

    auto reply = co_await endpoint_.Call(server, batch, std::min(patience, deadline_ - env.Now()));
    if (reply.ok()) {
      TT_CHECK(reply->outcomes.size() == batch.mutations.size());
      for (BatchRequest::Outcome& outcome : reply->outcomes) answer(std::move(outcome).Unpack());
      continue;
    }
    for (size_t sent = 0; sent < batch.mutations.size(); ++sent) answer(reply.status());
    // Those behind look for their rows again, rather than each wait for a server that may be dead.
    while (!queue.empty()) answer(absl::UnavailableError(reply.status().message()));
  }
  queues_.erase(server);
}

}  // namespace tabletop::client
