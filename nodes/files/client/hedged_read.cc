#include "nodes/files/client/hedged_read.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <tuple>

#include "engine/runtime/seam.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {
namespace {

struct Attempt {
  Address source;
  bool under_way = false;
};
using Attempts = absl::InlinedVector<Attempt, 2 * kCopies>;

// What the attempts at one read share.
struct Contest {
  Channel& channel;
  Extent& extent;  // Its sources may be replaced at any wait.
  ReadChunk request;
  Duration timeout;
  Signal attempt_ended;
  std::optional<std::string> bytes;
  absl::Status failure{absl::StatusCode::kDataLoss, ""};
};

Attempts BestFirst(Channel& channel, const Extent& extent) {
  const auto rank = [&](const Source* source) {
    const Location& here = channel.location();
    const Location& there = source->location;
    return std::tuple(source->doubtful + channel.track_record().Avoids(source->address), there.machine != here.machine,
                      there.rack != here.rack, there.pdu != here.pdu,
                      Mix(extent.chunk.value, source->address.value));  // Spreads far readers over the replicas.
  };
  absl::InlinedVector<const Source*, 2 * kCopies> sources;
  for (const Source& source : extent.sources) sources.push_back(&source);
  std::ranges::sort(sources, {}, rank);
  if (Nudged<"files.read-any-replica">()) channel.env().random().Shuffle(sources);
  Attempts attempts;
  for (const Source* source : sources) attempts.push_back({source->address});
  return attempts;
}

void SetDoubt(Extent& extent, Address address, bool doubtful) {
  const auto source = std::ranges::find(extent.sources, address, &Source::address);
  if (source != extent.sources.end()) source->doubtful = doubtful;
}

Task<> Enter(Contest& contest, Attempt& attempt) {
  Channel& channel = contest.channel;
  const ByteCount length = contest.request.length;
  const Time start = channel.env().Now();
  attempt.under_way = true;
  auto reply = co_await channel.endpoint().Call(attempt.source, contest.request, contest.timeout);
  attempt.under_way = false;
  if (reply.ok() && (reply->bytes.size() == length || Planted<"stale-replica-counted-live">())) {
    channel.track_record().NoteRead(length, channel.env().Now() - start);
    SetDoubt(contest.extent, attempt.source, false);
    contest.bytes = std::move(reply->bytes);
  } else if (absl::IsDataLoss(reply.status())) {
    Probe<"files.read-refused">(channel.env());
    SetDoubt(contest.extent, attempt.source, true);
  } else {
    channel.track_record().Suspect(attempt.source);
    if (!absl::IsDeadlineExceeded(contest.failure)) {
      contest.failure = reply.ok() ? absl::InternalError("short read") : reply.status();
    }
  }
  contest.attempt_ended.NotifyAll();
}

}  // namespace

Task<absl::StatusOr<std::string>> HedgedRead(Channel& channel, Extent& extent, ByteCount offset, ByteCount length,
                                             Duration timeout) {
  constexpr size_t kAtOnce = 2;
  Env& env = channel.env();
  Contest contest{channel, extent, {extent.chunk, extent.contents, offset, length}, timeout, Signal(env)};
  Attempts attempts = BestFirst(channel, extent);
  Scope asking(env);
  for (size_t begun = 0; !contest.bytes;) {
    const auto may_begin = [&] { return begun < attempts.size() && asking.running() < kAtOnce; };
    if (may_begin()) asking.Spawn(Enter(contest, attempts[begun++]));
    if (asking.running() == 0) co_return contest.failure;
    const Duration delay = Nudged<"files.hedge-at-once">() ? 0s : channel.track_record().HedgeDelay(length);
    co_await contest.attempt_ended.Next(may_begin() ? env.Now() + delay : kNever);
  }
  if (attempts.front().under_way) {
    Probe<"files.hedged-read-won">(env);
    channel.track_record().NoteOutrun(attempts.front().source);
  }
  co_return *std::move(contest.bytes);
}

}  // namespace tabletop::files
