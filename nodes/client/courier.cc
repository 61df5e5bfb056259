#include "nodes/client/courier.h"

#include <algorithm>
#include <ranges>

#include "engine/runtime/seam.h"
#include "nodes/client/pursuit.h"

namespace tabletop::client {
namespace {

constexpr size_t kMostParcels = 1000;
constexpr Duration kTimePerParcel = 200us;

// Encodes as a BatchRequest does, from requests that stay where they are.
template <typename Requests>
struct BatchView {
  static constexpr std::string_view kName = BatchRequest::kName;
  using Reply = BatchRequest::Reply;
  Requests mutations;
  TT_FIELDS(mutations);
};

}  // namespace

void Courier::Post(Address server, Parcel parcel) {
  const auto [queue, idle] = queues_.try_emplace(server);
  queue->second.push_back(std::move(parcel));
  if (idle) scope_.Spawn(Deliver(server));
}

Task<Courier::Reply> Courier::Send(Address server, MutateRequest& request, ByteCount size, Duration patience) {
  Reply reply;
  Wait answered(endpoint_.env(), nullptr, kNever);
  const auto answer = [&](Reply heard) {
    reply = std::move(heard);
    answered.Wake();
  };
  Post(server, {request, size, patience, answer});
  co_await answered;
  co_return reply;
}

Task<> Courier::Deliver(Address server) {
  Env& env = endpoint_.env();
  co_await env.Sleep(1ns);  // Until all who are ready have joined the queue.
  std::deque<Parcel>& queue = queues_[server];
  const auto answer = [&](Reply reply) {
    queue.front().answer(std::move(reply));
    queue.pop_front();
  };
  while (!queue.empty()) {
    const size_t most = Nudged<"client.small-batch">() ? 2 : kMostParcels;
    size_t count = 0;
    ByteCount bytes = 0;
    Duration patience = 0s;
    for (const Parcel& parcel : queue) {
      if (count > 0 && (count == most || bytes + parcel.size > kFullLoad)) break;
      parcel.request.id.watermark = *awaited_.begin();  // Or tablets would remember the whole batch.
      ++count;
      bytes += parcel.size;
      patience = std::max(patience, parcel.patience);
    }
    patience += TimeFor(std::min(bytes, kFullLoad)) + kTimePerParcel * static_cast<int64_t>(count);

    const auto request_of = [](const Parcel& parcel) -> const MutateRequest& { return parcel.request; };
    const auto requests = queue | std::views::take(count) | std::views::transform(request_of);
    const BatchView<decltype(requests)> batch{requests};
    auto reply = co_await endpoint_.Call(server, batch, std::min(patience, deadline_ - env.Now()));
    if (reply.ok()) {
      TT_CHECK(reply->outcomes.size() == count);
      for (BatchRequest::Outcome& outcome : reply->outcomes) answer(std::move(outcome).Unpack());
      continue;
    }
    for (size_t sent = 0; sent < count; ++sent) answer(reply.status());
    // Those behind look for their rows again, rather than each wait for a server that may be dead.
    while (!queue.empty()) answer(absl::UnavailableError(reply.status().message()));
  }
  queues_.erase(server);
}

}  // namespace tabletop::client
