#include "nodes/files/chunkserver/copier.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

// A repair reads and syncs a little at a time, so that no client's request is queued behind much of it on a link or a
// disk. Whole records keep the copy's index to one run.
constexpr ByteCount kRepairPiece = 16 * kFullPayload;
constexpr ByteCount kRepairSyncGap = 4 * kRepairPiece;

}  // namespace

Task<absl::Status> Copier::Copy(CopyChunk order) {
  if (order.contents.length > kMaxChunkSize) co_return absl::InvalidArgumentError("no chunk is that long");
  while (!under_way_.insert(order.chunk).second) co_await copy_ended_.Next();
  const absl::Status outcome = co_await Obey(order);
  under_way_.erase(order.chunk);
  copy_ended_.NotifyAll();
  co_return outcome;
}

Task<absl::Status> Copier::Obey(CopyChunk& order) {
  if (const std::shared_ptr<Replica> old = store_.Find(order.chunk)) {
    // A file that cannot be read may hold what a later try sealed. Only final contents are sure to be as good.
    if (!old->scanned()) {
      const absl::Status checked = co_await old->Check();
      if (!order.repair) CO_RETURN_IF_ERROR(checked);
    }
    if (old->scanned() && old->Covers(order.contents)) {
      Probe<"files.copy-already-made">(endpoint_.env());
      store_.ReportAgain(order.chunk);
      co_return absl::OkStatus();
    }
  }

  std::string name = store_.NewScratchName();
  const absl::Status made = co_await Make(order, name);
  if (!made.ok()) {
    Probe<"files.copy-failed">(endpoint_.env());
    store_.DiscardScratch(std::move(name));
  }
  co_return made;
}

// The store hears of the copy only once it is whole, so a failed download leaves no replica to report.
Task<absl::Status> Copier::Make(CopyChunk& order, const std::string& name) {
  CO_ASSIGN_OR_RETURN(RecordIndex index, co_await Download(order, name));
  const std::shared_ptr<Replica> replica = store_.FindOrAddForCopy(order.chunk);
  if (!replica) co_return absl::AbortedError("the old replica is still being removed");
  co_return co_await replica->Install(name, std::move(index));
}

Task<absl::StatusOr<RecordIndex>> Copier::Download(CopyChunk& order, const std::string& name) {
  Env& env = endpoint_.env();
  if (const auto own = std::ranges::find(order.sources, env.address()); own != order.sources.end()) {
    std::iter_swap(own, order.sources.begin());
  }
  const ByteCount length = order.contents.length;
  const ByteCount stride = order.repair ? kRepairPiece : kMaxPiece;
  RecordIndex index{.version = order.contents.version};
  CO_ASSIGN_OR_RETURN(const std::unique_ptr<File> file, co_await env.disk().Create(name));
  while (index.end.offset < length) {
    const RecordPlace place = index.end;
    const ReadChunk request{
        order.chunk, {order.source_version, length}, place.offset, std::min(stride, length - place.offset)};
    if (order.repair) co_await Pace(request.length);
    CO_ASSIGN_OR_RETURN(const std::string piece, co_await Fetch(order.sources, request));
    if (order.repair && !store_.Claim(piece.size(), Priority::kNormal)) {
      co_return absl::ResourceExhaustedError("the rest of this disk is kept for recovery");
    }
    // The file is a replica only once all of it is durable, so every record may say so.
    CO_RETURN_IF_ERROR(co_await file->Write(place.position(), EncodeRecords(order.chunk, piece, length, index)));
    if (index.end.offset == length || (order.repair && index.end.offset % kRepairSyncGap == 0)) {
      absl::Status synced = co_await file->Sync();
      if (!synced.ok() && Planted<"fsync-error-ignored">()) synced = co_await file->Sync();
      CO_RETURN_IF_ERROR(synced);
    }
  }
  co_return index;
}

// All the repairs on this chunkserver share one rate.
Wait Copier::Pace(ByteCount bytes) {
  const Time start = std::max(paid_until_, endpoint_.env().Now());
  paid_until_ = start + TimeAtRate(bytes, settings_.repair_rate);
  return endpoint_.env().SleepUntil(start);
}

// Leaves the source that answered at the front, for the next piece.
Task<absl::StatusOr<std::string>> Copier::Fetch(std::vector<Address>& sources, ReadChunk request) {
  constexpr int kRounds = 5;
  Duration timeout = TimeAllowed(settings_, request.length);
  for (int round = 0; round < kRounds; ++round, timeout *= 2) {
    for (size_t tried = 0; tried < sources.size(); ++tried) {
      auto reply = co_await endpoint_.Call(sources.front(), request, timeout);
      if (reply.ok() && reply->bytes.size() == request.length) co_return std::move(reply->bytes);
      Probe<"files.copy-changed-source">(endpoint_.env());
      std::ranges::rotate(sources, sources.begin() + 1);
    }
  }
  co_return absl::AbortedError(fmt::format("no source would serve chunk {}", request.chunk.value));
}

}  // namespace tabletop::files
