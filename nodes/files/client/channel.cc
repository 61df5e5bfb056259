#include "nodes/files/client/channel.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

Channel::Channel(rpc::Endpoint& endpoint, std::vector<std::string> masters, Location location, Settings settings)
    : endpoint_(endpoint), location_(location), settings_(std::move(settings)), master_(endpoint, std::move(masters)) {}

void Channel::Suspect(Address server) {
  constexpr size_t kMaxSuspects = 32;
  const Time now = env().Now();
  std::erase_if(suspicions_, [&](const Suspicion& old) { return old.server == server || old.until <= now; });
  if (suspicions_.size() == kMaxSuspects) suspicions_.erase(suspicions_.begin());
  suspicions_.push_back({server, now + settings_.chunkserver_timeout});
}

bool Channel::Suspects(Address server) const {
  const auto found = std::ranges::find(suspicions_, server, &Suspicion::server);
  return found != suspicions_.end() && found->until > env().Now();
}

Advice Channel::Advise(Address silent) const {
  Advice advice{.silent = silent};
  for (const Suspicion& suspicion : suspicions_) {
    if (suspicion.until > env().Now()) advice.avoid.push_back(suspicion.server);
  }
  return advice;
}

Duration Channel::Timeout(ByteCount bytes) const {
  return std::max(TimeAllowed(settings_, bytes), std::min(4 * usual_latency_, settings_.patience / 2));
}

Duration Channel::Par(ByteCount bytes) const {
  const Duration transfer = TimeAllowed(settings_, bytes) - TimeAllowed(settings_, 0);
  return std::max(settings_.chunk_timeout / 20, kLag * brisk_latency_) + transfer;
}

bool Channel::NoteAppend(ByteCount bytes, Duration latency) {
  constexpr ByteCount kSmall = 16 * kKiB;
  NoteLatency(latency);
  if (latency > Par(bytes)) return false;
  if (bytes <= kSmall) brisk_latency_ += (latency - brisk_latency_) / 8;
  return true;
}

bool Channel::MayPass(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) || absl::IsResourceExhausted(status) ||
         absl::IsAborted(status);
}

absl::Status Channel::GiveUp(const absl::Status& last) {
  return absl::UnavailableError(fmt::format("the file master did not finish the request: {}", MessageOf(last)));
}

Task<> Channel::CatchUp(Duration timeout) {
  Probe<"files.request-overtaken">(env());
  if (const auto reply = co_await master_.Call(ReadTick{}, timeout); reply.ok()) See(reply->tick);
}

}  // namespace tabletop::files
