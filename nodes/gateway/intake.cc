#include "nodes/gateway/intake.h"

#include <algorithm>

namespace tabletop::gateway {
namespace {

// A request that arrives within this time is never looked at.
constexpr Duration kCheckInterval = 50ms;
constexpr ByteCount kMostArrivingBytes = 640 * kMiB;

// A connection's requests arrive side by side. If all went on until the limit ended them, none might ever finish, so
// the youngest make way as it nears.
size_t MostArrivals(ByteCount received) {
  if (received > 512 * kMiB) return 1;
  return received > 384 * kMiB ? 8 : SIZE_MAX;
}

}  // namespace

void Intake::Begin(const std::shared_ptr<Stream>& stream) {
  const Clock::time_point now = Clock::now();
  if (arrivals_.empty()) next_check_ = now + kCheckInterval;
  arrivals_[stream.get()] = {stream, now, stream->connection()->BytesReceived()};
}

std::vector<RequestsRefused> Intake::Check() {
  const Clock::time_point now = Clock::now();
  next_check_ = now + kCheckInterval;
  std::vector<Sender> senders = FindSenders(now);
  // Whoever has held the most for the longest goes first.
  std::ranges::sort(senders, std::greater(), [now](const Sender& sender) {
    return static_cast<double>(sender.Held()) * static_cast<double>((now - sender.arrivals.front().since).count());
  });

  std::vector<RequestsRefused> refusals;
  ByteCount total = 0;
  for (Sender& sender : senders) {
    const size_t most = MostArrivals(sender.received);
    if (sender.arrivals.size() > most) refusals.push_back(Trim(sender, most));
    total += sender.Held();
  }
  for (Sender& sender : senders) {
    if (total <= kMostArrivingBytes) break;
    total -= sender.Held();
    refusals.push_back(Trim(sender, 0));
  }
  return refusals;
}

std::vector<Intake::Sender> Intake::FindSenders(Clock::time_point now) const {
  absl::flat_hash_map<const Connection*, std::vector<Arrival>> slow;
  for (const auto& [stream, arrival] : arrivals_) {
    if (now - arrival.since >= kCheckInterval) slow[stream->connection()].push_back(arrival);
  }
  std::vector<Sender> senders;
  for (auto& [connection, arrivals] : slow) {
    std::ranges::sort(arrivals, {}, &Arrival::since);
    const ByteCount received = connection->BytesReceived() - arrivals.front().received_before;
    if (connection->IsOpen()) senders.push_back({std::move(arrivals), received});
  }
  return senders;
}

RequestsRefused Intake::Trim(Sender& sender, size_t keep) {
  RequestsRefused refusal{sender.arrivals.front().stream->connection()->peer(), sender.arrivals.size() - keep,
                          sender.Held()};
  for (; sender.arrivals.size() > keep; sender.arrivals.pop_back()) {
    Stream& stream = *sender.arrivals.back().stream;
    stream.Refuse(absl::UnavailableError("the gateway is receiving as much as it can; send less at a time"));
    End(stream);
  }
  return refusal;
}

}  // namespace tabletop::gateway
