#include "nodes/files/client/writer.h"

#include <fmt/format.h>

#include "engine/runtime/seam.h"
#include "nodes/files/client/channel.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

using Verdict = AppendResult::Verdict;

Writer::Writer(Channel& channel, std::string path, OpenChunk chunk)
    : channel_(channel), path_(std::move(path)), chunk_(std::move(chunk)) {}

// Going on after a call of unknown outcome could put different bytes at one offset of a chunk.
absl::Status Writer::Begin() {
  if (std::exchange(ready_, false)) return absl::OkStatus();
  if (!failure_.ok()) return failure_;
  return absl::FailedPreconditionError(fmt::format("the writer of {} is busy, closed or cancelled", Quote(path_)));
}

Task<absl::Status> Writer::Append(std::string bytes) {
  CO_RETURN_IF_ERROR(Begin());
  for (std::string_view rest = bytes; !rest.empty();) CO_RETURN_IF_ERROR(failure_ = co_await AppendPiece(rest));
  size_ += bytes.size();
  ready_ = true;
  co_return absl::OkStatus();
}

Task<absl::Status> Writer::Close() {
  CO_RETURN_IF_ERROR(Begin());
  CloseFile request{{path_, chunk_.file, chunk_.id, progress_.length}};
  co_return failure_ = (co_await channel_.CallMaster(std::move(request), channel_.Deadline())).status();
}

// Appends as much of `rest` as fits in one message and one chunk, and drops that from it.
Task<absl::Status> Writer::AppendPiece(std::string_view& rest) {
  const ByteCount chunk_size = channel_.settings().chunk_size;
  const Time deadline = channel_.Deadline();
  Backoff backoff(channel_.env(), 1ms, 200ms);
  Duration timeout = channel_.Timeout(std::min(rest.size(), kMaxPiece));
  while (true) {
    if (progress_.abandoned || progress_.footprint >= chunk_size || Nudged<"files.move-to-spare-early">()) {
      CO_RETURN_IF_ERROR(co_await MoveToSpare(deadline));
    }

    const std::string_view piece = rest.substr(0, std::min(kMaxPiece, chunk_size - progress_.footprint));
    const AppendResult result = co_await Send(piece, timeout);
    if (result.verdict == Verdict::kSynced) {
      progress_.length += piece.size();
      progress_.footprint += std::max(piece.size(), kSectorSize);
      rest.remove_prefix(piece.size());
      co_return absl::OkStatus();
    }

    Abandon(result);
    if (channel_.env().Now() >= deadline) {
      Probe<"files.append-gave-up">(channel_.env());
      co_return absl::UnavailableError(fmt::format("no three chunkservers would take an append to {}", Quote(path_)));
    }
    if (result.verdict == Verdict::kSilent) timeout = std::min(2 * timeout, channel_.settings().patience / 2);
    co_await backoff.Pause();
  }
}

// One lost message is no reason to leave a chunk, so a silent chain gets a second chance. A chain that lags is
// held to par at the first try, because it is a time-out that shows which replica is to blame.
Task<AppendResult> Writer::Send(std::string_view piece, Duration timeout) {
  constexpr int kMaxLateAppends = 3;
  if (chunk_.chain.empty()) co_return AppendResult{Verdict::kFenced};
  const Duration first = progress_.lagging ? std::min(timeout, channel_.Par(piece.size())) : timeout;
  AppendToChunk request{
      .chunk = chunk_.id, .offset = progress_.length, .timeout = first, .bytes{piece}, .priority = chunk_.priority};
  request.chain.reserve(kCopies);
  for (const Server& replica : chunk_.chain) request.chain.push_back({replica.address, replica.run});
  const Address head = request.chain.front().address;
  const Time start = channel_.env().Now();

  AppendResult result = AppendResult::From(co_await channel_.endpoint().Call(head, request, first), head);
  if (result.verdict == Verdict::kSilent) {
    if (++progress_.late_appends == kMaxLateAppends) {
      Probe<"files.slow-replica-left">(channel_.env());
      Abandon(result);
      channel_.RelaxPar();
    }
    request.timeout = 2 * timeout;
    result = AppendResult::From(co_await channel_.endpoint().Call(head, request, request.timeout), head);
  } else {
    progress_.late_appends = 0;
  }
  if (result.verdict == Verdict::kSynced) {
    progress_.lagging = !channel_.NoteAppend(piece.size(), channel_.env().Now() - start);
  }
  co_return result;
}

void Writer::Abandon(const AppendResult& result) {
  progress_.abandoned = true;
  if (result.verdict == Verdict::kFenced) return Probe<"files.writer-fenced">(channel_.env());
  channel_.Suspect(result.culprit);
  if (result.verdict == Verdict::kSilent) progress_.silent = result.culprit;
}

// The length that the writer gives bounds the old chunk, so what is sent again into the spare is not read twice.
Task<absl::Status> Writer::MoveToSpare(Time deadline) {
  AddChunk request{
      {path_, chunk_.file, chunk_.id, progress_.length}, channel_.Advise(progress_.silent), chunk_.priority};
  CO_ASSIGN_OR_RETURN(chunk_, co_await channel_.CallMaster(std::move(request), deadline));
  progress_ = {};
  co_return absl::OkStatus();
}

}  // namespace tabletop::files
