#include "nodes/files/client/writer.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"
#include "nodes/files/client/channel.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

Writer::Writer(Channel& channel, std::string path, OpenChunk chunk)
    : channel_(channel), path_(std::move(path)), chunk_(channel, std::move(chunk)) {}

// Going on after a call of unknown outcome could put different bytes at one offset of a chunk.
absl::Status Writer::Begin() {
  if (std::exchange(ready_, false)) return absl::OkStatus();
  if (!failure_.ok()) return failure_;
  return absl::FailedPreconditionError(fmt::format("the writer of {} is busy, closed or cancelled", Quote(path_)));
}

Task<absl::Status> Writer::Append(std::string bytes) {
  CO_RETURN_IF_ERROR(Begin());
  for (std::string_view rest = bytes; !rest.empty();) {
    if (const absl::Status status = co_await AppendPiece(rest); !status.ok()) co_return failure_ = About(path_, status);
  }
  size_ += bytes.size();
  ready_ = true;
  co_return absl::OkStatus();
}

Task<absl::Status> Writer::Close() {
  CO_RETURN_IF_ERROR(Begin());
  const CloseFile request{{chunk_.chunk().file, chunk_.chunk().id, chunk_.length()}};
  const absl::Status status = (co_await channel_.CallMaster(request, channel_.Deadline())).status();
  co_return status.ok() ? status : failure_ = About(path_, status);
}

// Appends some of `rest`, no more than fits in one message and one chunk, and drops that from it.
Task<absl::Status> Writer::AppendPiece(std::string_view& rest) {
  using enum AppendResult::Verdict;
  const Time deadline = channel_.Deadline();
  Backoff backoff(channel_.env(), 1ms, 200ms);
  Duration timeout = channel_.track_record().Timeout(std::min(rest.size(), kMaxPiece));
  while (true) {
    if (chunk_.Room() == 0 || Nudged<"files.move-to-spare-early">()) {
      CO_ASSIGN_OR_RETURN(const ByteCount kept, co_await MoveToSpare(deadline));
      TT_CHECK(kept <= rest.size());
      rest.remove_prefix(kept);
      if (kept > 0) co_return absl::OkStatus();
    }
    if (chunk_.Room() > 0) {
      const std::string_view piece = rest.substr(0, std::min(kMaxPiece, chunk_.Room()));
      const AppendResult result = co_await chunk_.Send(piece, timeout);
      if (result.verdict == kSynced) {
        rest.remove_prefix(piece.size());
        co_return absl::OkStatus();
      }
      if (result.verdict == kSilent) timeout = std::min(2 * timeout, channel_.settings().patience / 2);
    }
    if (channel_.env().Now() >= deadline) {
      Probe<"files.append-gave-up">(channel_.env());
      co_return absl::UnavailableError("no three chunkservers would take an append");
    }
    co_await backoff.Pause();
  }
}

// Gives how much of the failed append the old chunk has kept. The rest goes into the spare, so no byte is read twice.
Task<absl::StatusOr<ByteCount>> Writer::MoveToSpare(Time deadline) {
  const ByteCount acknowledged = chunk_.chunk().start + chunk_.length();
  AddChunk request{{chunk_.chunk().file, chunk_.chunk().id, chunk_.length()},
                   channel_.track_record().Advise(chunk_.silent())};
  CO_ASSIGN_OR_RETURN(OpenChunk spare, co_await channel_.CallMaster(std::move(request), deadline));
  const ByteCount kept = spare.start - acknowledged;
  if (kept > 0) Probe<"files.seal-kept-failed-append">(channel_.env());
  chunk_ = {channel_, std::move(spare)};
  co_return kept;
}

}  // namespace tabletop::files
