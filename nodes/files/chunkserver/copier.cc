#include "nodes/files/chunkserver/copier.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {

Task<absl::StatusOr<Empty>> Copier::Copy(CopyChunk order) {
  if (order.contents.length > kMaxChunkSize) co_return absl::InvalidArgumentError("no chunk is that long");
  const std::shared_ptr<Replica> replica = store_.FindOrAddForCopy(order.chunk);
  if (!replica) co_return absl::AbortedError("the old replica is still being removed");
  const Semaphore::Permit turn = co_await replica->copying().Acquire();
  if (!replica->Report().contents) (co_await replica->Check()).IgnoreError();  // An unreadable file is just replaced.
  if (replica->Covers(order.contents)) {
    store_.ReportAgain(order.chunk);
    co_return Empty{};
  }

  std::string name = store_.NewScratchName();
  absl::StatusOr<RecordIndex> index = co_await Download(order, name);
  const absl::Status installed = index.ok() ? co_await replica->Install(name, *std::move(index)) : index.status();
  if (installed.ok()) co_return Empty{};
  Probe<"files.copy-failed">(endpoint_.env());
  store_.DiscardScratch(std::move(name));
  co_return installed;
}

Task<absl::StatusOr<RecordIndex>> Copier::Download(CopyChunk& order, const std::string& name) {
  Env& env = endpoint_.env();
  if (const auto own = std::ranges::find(order.sources, env.address()); own != order.sources.end()) {
    std::iter_swap(own, order.sources.begin());
  }
  const ByteCount length = order.contents.length;
  const Time start = env.Now();
  RecordIndex index{.version = order.contents.version};
  CO_ASSIGN_OR_RETURN(const std::unique_ptr<File> file, co_await env.disk().Create(name));
  while (index.end.offset < length) {
    const RecordPlace place = index.end;
    const ReadChunk request{
        order.chunk, {order.source_version, length}, place.offset, std::min(kMaxPiece, length - place.offset)};
    CO_ASSIGN_OR_RETURN(const std::string piece, co_await Fetch(order.sources, request));
    // The file is a replica only once all of it is durable, so every record may say so.
    CO_RETURN_IF_ERROR(co_await file->Write(place.position(), EncodeRecords(order.chunk, piece, length, index)));
    if (order.paced) co_await env.SleepUntil(start + TimeAtRate(index.end.offset, settings_.repair_rate));
  }
  absl::Status synced = co_await file->Sync();
  if (!synced.ok() && Planted<"fsync-error-ignored">()) synced = co_await file->Sync();
  CO_RETURN_IF_ERROR(synced);
  co_return index;
}

// Leaves the source that answered at the front, for the next piece.
Task<absl::StatusOr<std::string>> Copier::Fetch(std::vector<Address>& sources, ReadChunk request) {
  constexpr int kRounds = 5;
  Duration timeout = TimeAllowed(settings_, request.length);
  for (int round = 0; round < kRounds; ++round, timeout *= 2) {
    for (size_t tried = 0; tried < sources.size(); ++tried) {
      auto reply = co_await endpoint_.Call(sources.front(), request, timeout);
      if (reply.ok() && reply->bytes.size() == request.length) co_return std::move(reply->bytes);
      std::ranges::rotate(sources, sources.begin() + 1);
    }
  }
  co_return absl::AbortedError(fmt::format("no source would serve chunk {}", request.chunk.value));
}

}  // namespace tabletop::files
