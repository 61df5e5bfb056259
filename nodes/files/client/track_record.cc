#include "nodes/files/client/track_record.h"

#include <algorithm>

#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {
namespace {

// What a read's bytes may add to its time before that counts as slow.
Duration ReadingTime(ByteCount bytes) { return TimeAtRate(bytes, 80 * kMiB); }

void MoveTowards(Duration& average, Duration sample) { average += (sample - average) / 8; }

}  // namespace

void TrackRecord::Mark(Address server, bool failed) {
  constexpr size_t kMaxSuspects = 32;
  const Time now = env_.Now();
  std::erase_if(suspicions_, [&](const Suspicion& old) { return old.server == server || old.until <= now; });
  if (suspicions_.size() == kMaxSuspects) suspicions_.erase(suspicions_.begin());
  suspicions_.push_back({server, now + settings_.chunkserver_timeout, failed});
}

void TrackRecord::NoteOutrun(Address server) {
  if (!Avoids(server)) Mark(server, false);
}

bool TrackRecord::Avoids(Address server) const {
  const auto found = std::ranges::find(suspicions_, server, &Suspicion::server);
  return found != suspicions_.end() && found->until > env_.Now();
}

Advice TrackRecord::Advise(Address silent) const {
  Advice advice{.silent = silent};
  for (const Suspicion& suspicion : suspicions_) {
    if (suspicion.failed && suspicion.until > env_.Now()) advice.avoid.push_back(suspicion.server);
  }
  return advice;
}

Duration TrackRecord::Timeout(ByteCount bytes) const {
  return std::max(TimeAllowed(settings_, bytes), std::min(4 * usual_latency_, settings_.patience / 2));
}

// As TCP times its retransmissions, so that few reads are hedged however fast or uneven the disks are.
Duration TrackRecord::HedgeDelay(ByteCount bytes) const {
  return std::max(settings_.chunk_timeout / 50, read_latency_ + 4 * read_spread_) + ReadingTime(bytes);
}

void TrackRecord::NoteRead(ByteCount bytes, Duration latency) {
  MoveTowards(usual_latency_, latency);
  const Duration sample = std::max<Duration>(latency - ReadingTime(bytes), 0s);
  MoveTowards(read_spread_, std::chrono::abs(sample - read_latency_));
  MoveTowards(read_latency_, sample);
}

Duration TrackRecord::Par(ByteCount bytes) const {
  const Duration transfer = TimeAllowed(settings_, bytes) - TimeAllowed(settings_, 0);
  return std::max(settings_.chunk_timeout / 20, kLag * brisk_latency_) + transfer;
}

bool TrackRecord::NoteAppend(ByteCount bytes, Duration latency) {
  constexpr ByteCount kSmall = 16 * kKiB;
  MoveTowards(usual_latency_, latency);
  if (latency > Par(bytes)) return false;
  if (bytes <= kSmall) MoveTowards(brisk_latency_, latency);
  return true;
}

}  // namespace tabletop::files
