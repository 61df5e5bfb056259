#include "nodes/files/client/reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/hedged_read.h"

namespace tabletop::files {

Reader::Reader(Channel& channel, std::string path, Layout layout, std::optional<Duration> tolerance)
    : channel_(channel), path_(std::move(path)), layout_(std::move(layout)), tolerance_(tolerance) {}

Task<absl::StatusOr<std::string>> Reader::Read(ByteCount offset, ByteCount length) {
  if (offset > size() || length > size() - offset) {
    co_return absl::OutOfRangeError(
        fmt::format("cannot read {} bytes at {} of {}, which has {}", length, offset, Quote(path_), size()));
  }
  std::string bytes;
  for (const ByteCount end = offset + length; offset < end;) {
    const size_t index = ExtentAt(offset);
    const Extent& extent = layout_.extents[index];
    const ByteCount wanted = std::min(std::min(end, extent.end()) - offset, kMaxPiece);
    CO_ASSIGN_OR_RETURN(std::string piece, co_await ReadExtent(index, offset - extent.start, wanted));
    if (bytes.empty()) {
      bytes = std::move(piece);
    } else {
      bytes += piece;
    }
    offset += wanted;
  }
  co_return bytes;
}

size_t Reader::ExtentAt(ByteCount offset) const {
  return std::ranges::upper_bound(layout_.extents, offset, {}, &Extent::start) - layout_.extents.begin() - 1;
}

Task<absl::StatusOr<std::string>> Reader::ReadExtent(size_t index, ByteCount offset, ByteCount length) {
  Env& env = channel_.env();
  Extent& extent = layout_.extents[index];
  const Time deadline = channel_.Deadline();
  const Time believe_loss_at = env.Now() + 4 * channel_.settings().chunk_timeout;
  Backoff backoff(env, 10ms, 500ms);
  Duration timeout = channel_.track_record().Timeout(length);
  bool exhaustive = false;
  if (const auto known = given_up_.find(index); known != given_up_.end()) {
    CO_ASSIGN_OR_RETURN(exhaustive, co_await Relocate(extent, known->second == Trouble::kRefused, env.Now() + timeout));
  }
  for (bool relocated = false;; relocated = true) {
    absl::StatusOr<std::string> bytes = co_await HedgedRead(channel_, extent, offset, length, timeout);
    if (bytes.ok()) {
      given_up_.erase(index);
      co_return bytes;
    }

    // Repair may be moving the chunk, so loss is believed only once an exhaustive answer has had time to show that.
    const bool refused = absl::IsDataLoss(bytes.status());
    const auto known = given_up_.find(index);
    const bool known_lost = known != given_up_.end() && known->second == Trouble::kLost;
    const bool lost = known_lost || (refused && exhaustive);
    const bool nothing_new = known != given_up_.end() && lost == known_lost;
    if (nothing_new || (relocated && env.Now() >= (lost ? believe_loss_at : deadline))) {
      given_up_[index] = lost ? Trouble::kLost : refused ? Trouble::kRefused : Trouble::kOutOfReach;
      co_return Unreadable(extent, lost);
    }
    if (absl::IsDeadlineExceeded(bytes.status())) timeout = std::min(2 * timeout, channel_.settings().patience / 4);
    if (relocated) co_await backoff.Pause();
    // At first it is far likelier that the chunk has only moved, and that costs the master no polls.
    CO_ASSIGN_OR_RETURN(exhaustive, co_await Relocate(extent, refused && relocated, env.Now() + timeout));
  }
}

// Gives whether the sources are now exhaustive. It is no failure if no master answers: the old ones may come back.
Task<absl::StatusOr<bool>> Reader::Relocate(Extent& extent, bool fears_loss, Time deadline) {
  Probe<"files.locations-refreshed">(channel_.env());
  auto reply = co_await channel_.Ask(LocateChunk{extent.chunk, fears_loss}, tolerance_, deadline);
  if (absl::IsUnavailable(reply.status())) co_return false;
  if (absl::IsNotFound(reply.status())) {
    co_return absl::NotFoundError(fmt::format("{} was removed while it was being read", Quote(path_)));
  }
  CO_RETURN_IF_ERROR(reply.status());
  extent.sources = std::move(reply->value.sources);
  co_return reply->value.exhaustive;
}

absl::Status Reader::Unreadable(const Extent& extent, bool lost) const {
  const std::string chunk =
      fmt::format("chunk {} of {} (bytes {} to {})", extent.chunk.value, Quote(path_), extent.start, extent.end());
  if (lost) return absl::DataLossError(chunk + " has no intact replica left");
  return absl::UnavailableError(chunk + " has no intact replica on any chunkserver that answers");
}

// The master knows the sealed chunks, and only the primary knows how much of the open one is acknowledged. If it will
// not say, sealing the chunk settles that.
Task<absl::Status> Reader::Grow() {
  const Time deadline = channel_.Deadline();
  const ByteCount known = size();
  for (Backoff backoff(channel_.env(), 2ms, 300ms); !layout_.sealed; co_await backoff.Pause()) {
    const LocateFile request{path_, layout_.file, layout_.extents.empty() ? 0 : layout_.extents.back().start};
    CO_ASSIGN_OR_RETURN(Dated<Layout> latest, co_await channel_.Ask(request, tolerance_, deadline));
    for (Extent& extent : latest.value.extents) CO_RETURN_IF_ERROR(Adopt(std::move(extent)));
    layout_.sealed = latest.value.sealed;
    std::optional<Extent>& open = latest.value.open;
    if (size() > known || !open) break;

    if (const absl::StatusOr<ByteCount> length = co_await AskPrimary(*open); length.ok()) {
      open->contents = {kFirstVersion, *length};
      co_return Adopt(*std::move(open));
    }
    if (channel_.env().Now() >= deadline) {
      co_return About(path_, absl::UnavailableError("no primary will say where the records end"));
    }
    if (!tolerance_) {
      const auto revoked = co_await channel_.CallMaster(RevokeLease{open->chunk}, deadline);
      if (!revoked.ok()) co_return About(path_, revoked.status());
    }
  }
  co_return absl::OkStatus();
}

Task<absl::StatusOr<ByteCount>> Reader::AskPrimary(const Extent& open) {
  const Address primary = open.sources.front().address;
  const Duration timeout = 2 * channel_.track_record().Timeout(0);
  auto reply = co_await channel_.endpoint().Call(primary, ReadTail{open.chunk}, timeout);
  if (absl::IsDeadlineExceeded(reply.status())) {
    reply = co_await channel_.endpoint().Call(primary, ReadTail{open.chunk}, 2 * timeout);
  }
  CO_RETURN_IF_ERROR(reply.status());
  co_return reply->length;
}

// One shadow may know less than another has told.
absl::Status Reader::Adopt(Extent extent) {
  std::vector<Extent>& extents = layout_.extents;
  if (!extents.empty() && extent.chunk > extents.back().chunk && extent.start < size()) {
    return About(path_, absl::DataLossError("its last chunk was sealed short of bytes that have been read"));
  }
  if (extent.end() <= size()) return absl::OkStatus();
  if (!extents.empty() && extents.back().chunk == extent.chunk) extents.pop_back();
  TT_CHECK(extent.start == size());
  extents.push_back(std::move(extent));
  return absl::OkStatus();
}

}  // namespace tabletop::files
