#include "nodes/files/client/reader.h"

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "engine/runtime/seam.h"
#include "nodes/files/client/channel.h"
#include "nodes/files/client/chunk_messages.h"

namespace tabletop::files {

Reader::Reader(Channel& channel, std::string path, Layout layout)
    : channel_(channel), path_(std::move(path)), layout_(std::make_shared<Layout>(std::move(layout))) {}

Task<absl::StatusOr<std::string>> Reader::Read(ByteCount offset, ByteCount length) {
  if (offset > size() || length > size() - offset) {
    co_return absl::OutOfRangeError(
        fmt::format("cannot read {} bytes at {} of {}, which has {}", length, offset, Quote(path_), size()));
  }
  std::string bytes;
  for (const ByteCount end = offset + length; offset < end;) {
    const auto& extents = layout_->extents;
    const size_t index = std::ranges::upper_bound(extents, offset, {}, &Extent::start) - extents.begin() - 1;
    const ByteCount within = offset - extents[index].start;
    const ByteCount wanted = std::min({end - offset, extents[index].contents.length - within, kMaxPiece});
    CO_ASSIGN_OR_RETURN(std::string piece, co_await ReadExtent(index, within, wanted));
    bytes.empty() ? bytes = std::move(piece) : bytes += piece;
    offset += wanted;
  }
  co_return bytes;
}

Task<absl::StatusOr<std::string>> Reader::ReadExtent(size_t index, ByteCount offset, ByteCount length) {
  const Time deadline = channel_.Deadline();
  const Time believe_loss_at = channel_.env().Now() + 4 * channel_.settings().chunk_timeout;
  Backoff backoff(channel_.env(), 10ms, 500ms);
  Duration timeout = channel_.Timeout(length);
  if (const auto known = given_up_.find(index); known != given_up_.end()) {
    CO_RETURN_IF_ERROR(co_await Refresh(known->second == Trouble::kRefused, channel_.env().Now() + timeout));
  }
  for (bool refreshed = false;; refreshed = true) {
    const std::shared_ptr<Layout> layout = layout_;
    Extent& extent = layout->extents[index];
    absl::StatusOr<std::string> bytes = co_await TrySources(extent, offset, length, timeout);
    if (bytes.ok()) {
      given_up_.erase(index);
      co_return bytes;
    }

    // Repair may be moving the chunk, so loss is believed only once an exhaustive layout has had time to show that.
    const bool refused = absl::IsDataLoss(bytes.status());
    const auto known = given_up_.find(index);
    const bool known_lost = known != given_up_.end() && known->second == Trouble::kLost;
    const bool lost = known_lost || (refused && layout->exhaustive);
    const bool nothing_new = known != given_up_.end() && lost == known_lost;
    if (nothing_new || (refreshed && channel_.env().Now() >= (lost ? believe_loss_at : deadline))) {
      given_up_[index] = lost ? Trouble::kLost : refused ? Trouble::kRefused : Trouble::kOutOfReach;
      co_return Unreadable(extent, lost);
    }
    if (absl::IsDeadlineExceeded(bytes.status())) timeout = std::min(2 * timeout, channel_.settings().patience / 4);
    co_await backoff.Pause();
    if (layout == layout_) CO_RETURN_IF_ERROR(co_await Refresh(refused, channel_.env().Now() + timeout));
  }
}

// Asks each source once, best first. The error is DATA_LOSS only if that is what they all said.
Task<absl::StatusOr<std::string>> Reader::TrySources(Extent& extent, ByteCount offset, ByteCount length,
                                                     Duration timeout) {
  const auto rank = [&](const Source* source) {
    const Location& here = channel_.location();
    const Location& there = source->location;
    return std::tuple(source->doubtful + channel_.Suspects(source->address), there.machine != here.machine,
                      there.rack != here.rack, there.pdu != here.pdu,
                      Mix(extent.chunk.value, source->address.value));  // Spreads far readers over the replicas.
  };
  absl::InlinedVector<Source*, 2 * kCopies> untried;
  for (Source& source : extent.sources) untried.push_back(&source);

  absl::Status failure(absl::StatusCode::kDataLoss, "");
  while (!untried.empty()) {
    auto* const best = Nudged<"files.read-any-replica">() ? &channel_.env().random().Pick(untried)
                                                          : std::ranges::min_element(untried, {}, rank);
    Source& source = **best;
    untried.erase(best);
    const Time start = channel_.env().Now();
    auto reply = co_await channel_.endpoint().Call(source.address,
                                                   ReadChunk{extent.chunk, extent.contents, offset, length}, timeout);
    if (reply.ok() && (reply->bytes.size() == length || Planted<"stale-replica-counted-live">())) {
      channel_.NoteLatency(channel_.env().Now() - start);
      source.doubtful = false;
      co_return std::move(reply->bytes);
    }
    if (absl::IsDataLoss(reply.status())) {
      Probe<"files.read-refused">(channel_.env());
      source.doubtful = true;
    } else {
      channel_.Suspect(source.address);
      if (!absl::IsDeadlineExceeded(failure)) failure = reply.ok() ? absl::InternalError("short read") : reply.status();
    }
  }
  co_return failure;
}

// It is no failure if no master answers: the old sources may still come back.
Task<absl::Status> Reader::Refresh(bool fears_loss, Time deadline) {
  Probe<"files.locations-refreshed">(channel_.env());
  absl::StatusOr<Layout> layout = co_await channel_.CallMaster(LocateFile{path_, fears_loss}, deadline);
  if (absl::IsUnavailable(layout.status())) {
    layout_->exhaustive = false;
  } else if (layout.ok() && layout->file == layout_->file) {
    layout_ = std::make_shared<Layout>(*std::move(layout));
  } else if (layout.ok() || absl::IsNotFound(layout.status()) || absl::IsFailedPrecondition(layout.status())) {
    // A sealed file never opens again, so an open one of this path is another.
    co_return absl::NotFoundError(fmt::format("{} was removed while it was being read", Quote(path_)));
  } else {
    co_return layout.status();
  }
  co_return absl::OkStatus();
}

absl::Status Reader::Unreadable(const Extent& extent, bool lost) const {
  const std::string chunk = fmt::format("chunk {} of {} (bytes {} to {})", extent.chunk.value, Quote(path_),
                                        extent.start, extent.start + extent.contents.length);
  if (lost) return absl::DataLossError(chunk + " has no intact replica left");
  return absl::UnavailableError(chunk + " has no intact replica on any chunkserver that answers");
}

}  // namespace tabletop::files
