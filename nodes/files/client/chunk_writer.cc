#include "nodes/files/client/chunk_writer.h"

#include "engine/runtime/seam.h"
#include "nodes/files/client/channel.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

ByteCount ChunkWriter::Room() const {
  const ByteCount chunk_size = channel_->settings().chunk_size;
  return abandoned_ || chunk_.chain.empty() ? 0 : chunk_size - std::min(footprint_, chunk_size);
}

// One lost message is no reason to leave a chunk, so a silent chain gets a second chance. A chain that lags is
// held to par at the first try, because it is a time-out that shows which replica is to blame.
Task<AppendResult> ChunkWriter::Send(std::string_view piece, Duration timeout) {
  using enum AppendResult::Verdict;
  constexpr int kMaxLateAppends = 3;
  TrackRecord& track_record = channel_->track_record();
  const Duration first = lagging_ ? std::min(timeout, track_record.Par(piece.size())) : timeout;
  AppendToChunk request{
      .chunk = chunk_.id, .offset = length_, .timeout = first, .bytes{piece}, .priority = chunk_.priority};
  request.chain.reserve(chunk_.chain.size());
  for (const Server& replica : chunk_.chain) request.chain.push_back({replica.address, replica.run});
  const Address head = request.chain.front().address;
  const Time start = channel_->env().Now();

  AppendResult result = AppendResult::From(co_await channel_->endpoint().Call(head, request, first), head);
  if (result.verdict == kSilent) {
    if (++late_appends_ == kMaxLateAppends) {
      Probe<"files.slow-replica-left">(channel_->env());
      Abandon(result);
      track_record.RelaxPar();
    }
    request.timeout = 2 * timeout;
    result = AppendResult::From(co_await channel_->endpoint().Call(head, request, request.timeout), head);
  } else {
    late_appends_ = 0;
  }

  track_record.NoteRoom(result.verdict != kFull);
  if (result.verdict == kSynced) {
    lagging_ = !track_record.NoteAppend(piece.size(), channel_->env().Now() - start);
    length_ += piece.size();
    footprint_ += std::max(piece.size(), kSectorSize);
  } else {
    Abandon(result);
  }
  co_return result;
}

void ChunkWriter::Abandon(const AppendResult& result) {
  using enum AppendResult::Verdict;
  abandoned_ = true;
  if (result.verdict == kFenced) return Probe<"files.writer-fenced">(channel_->env());
  channel_->track_record().Suspect(result.culprit);
  if (result.verdict == kSilent) silent_ = result.culprit;
}

}  // namespace tabletop::files
