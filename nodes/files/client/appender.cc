#include "nodes/files/client/appender.h"

#include <fmt/format.h>

#include "nodes/files/client/channel.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

// A try that seemed to fail may have left the record in the file. Readers know a second one by its serial.
Task<absl::Status> Appender::Append(std::string record) {
  using enum AppendResult::Verdict;
  if (record.size() > kMaxRecordSize) {
    co_return absl::InvalidArgumentError(fmt::format("a record for {} has {} bytes, and the most is {}; split it",
                                                     Quote(path_), record.size(), FormatBytes(kMaxRecordSize)));
  }
  TrackRecord& track_record = channel_.track_record();
  const Time deadline = channel_.Deadline();
  Backoff backoff(channel_.env(), 1ms, 200ms);
  Duration timeout = 2 * track_record.Timeout(record.size());  // The primary may have a batch to finish first.
  Lane lane = channel_.TakeLane();
  AppendRecord request{.serial = lane.Next(), .bytes = std::move(record)};
  for (Address silent; channel_.env().Now() < deadline;) {
    if (!chunk_.id) {
      auto found = co_await channel_.CallMaster(FindPrimary{file_, track_record.Advise(silent)}, deadline);
      if (!found.ok()) co_return About(path_, found.status());
      chunk_ = *std::move(found);
    }

    request.chunk = chunk_.id;
    request.allowed = timeout / 2;
    const AppendResult result = co_await Offer(chunk_.chain.front().address, request, timeout);
    if (result.verdict == kSynced) co_return absl::OkStatus();

    if (chunk_.id == request.chunk) chunk_ = {};
    silent = result.verdict == kSilent ? result.culprit : Address{};
    if (silent) timeout = std::min(2 * timeout, channel_.settings().patience / 4);
    if (result.verdict != kFenced) track_record.Suspect(result.culprit);
    const auto revoked = co_await channel_.CallMaster(RevokeLease{request.chunk}, deadline);
    if (!revoked.ok()) co_return About(path_, revoked.status());
    if (result.verdict != kFenced) co_await backoff.Pause();
  }
  co_return About(path_, absl::UnavailableError("no primary would take the record"));
}

// One lost message is no reason to unseat a primary, which would hold up every other appender.
Task<AppendResult> Appender::Offer(Address primary, const AppendRecord& request, Duration timeout) {
  absl::StatusOr<AppendResult> reply = co_await channel_.endpoint().Call(primary, request, timeout);
  if (absl::IsDeadlineExceeded(reply.status()))
    reply = co_await channel_.endpoint().Call(primary, request, 2 * timeout);
  co_return AppendResult::From(reply, primary);
}

}  // namespace tabletop::files
