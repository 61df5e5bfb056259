#include "nodes/files/chunkserver/replica.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/files/client/events.h"

namespace tabletop::files {

Replica::Replica(Shelf& shelf, ChunkId chunk, Origin origin)
    : shelf_(shelf),
      chunk_(chunk),
      index_{.version = kFirstVersion},
      unread_(origin == Origin::kDisk),
      scanned_(!unread_),
      writable_(origin == Origin::kWriter),
      turn_(shelf.env, 1) {
  if (unread_) {
    shelf_.unknown.insert(chunk_);
  } else {
    SetContents(index_.contents());
  }
}

void Replica::SetContents(std::optional<Contents> contents) {
  if (retired_ || (contents_ == contents && !unread_)) return;
  if (!contents) {
    shelf_.unknown.insert(chunk_);
  } else if (!contents_) {
    shelf_.unknown.erase(chunk_);
  }
  contents_ = contents;
  unread_ = false;
  shelf_.changed.insert(chunk_);
}

void Replica::Doubt() {
  scanned_ = false;
  SetContents(std::nullopt);
  shelf_.doubted.NotifyAll();
}

absl::Status Replica::Lost(std::string_view why) const {
  return absl::DataLossError(fmt::format("this replica of chunk {} {}", chunk_.value, why));
}

Task<absl::StatusOr<std::shared_ptr<File>>> Replica::Open(bool create) {
  constexpr size_t kMaxOpenFiles = 256;
  auto& cache = shelf_.open_files;
  if (const auto cached = cache.find(chunk_); cached != cache.end()) co_return cached->second;
  Disk& disk = shelf_.env.disk();
  CO_ASSIGN_OR_RETURN(std::shared_ptr<File> file,
                      co_await (create ? disk.Create(ReplicaName(chunk_)) : disk.Open(ReplicaName(chunk_))));
  if (cache.size() >= kMaxOpenFiles) cache.erase(cache.begin());
  co_return cache[chunk_] = std::move(file);
}

Task<AppendResult::Verdict> Replica::Append(ByteCount offset, std::string_view bytes) {
  using enum AppendResult::Verdict;
  const Semaphore::Permit turn = co_await turn_.Acquire();
  if (!writable_) co_return kFenced;
  if (offset + bytes.size() <= durable_) {
    Probe<"files.append-repeated">(shelf_.env);
    co_return kSynced;
  }
  if (offset != durable_) co_return kFailed;

  const RecordPlace start = index_.end;
  const size_t runs_before = index_.runs.size();
  const absl::Status written = co_await Write(EncodeRecords(chunk_, bytes, durable_, index_), start.position());
  if (!written.ok()) {
    // A later sync would succeed whether or not these bytes reached the disk, so there must never be one.
    Probe<"files.replica-frozen">(shelf_.env);
    writable_ = false;
    trusted_size_ = start.position();
    index_.end = start;
    index_.runs.resize(runs_before);
    co_return absl::IsResourceExhausted(written) ? kFull : kFailed;
  }
  durable_ = index_.end.offset;
  SetContents(index_.contents());
  shelf_.env.Emit(AppendSynced{chunk_, durable_});
  co_return writable_ ? kSynced : kFenced;
}

Task<absl::Status> Replica::Write(std::string records, ByteCount position) {
  const bool first = position == 0;
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<File> file, co_await Open(first));
  CO_RETURN_IF_ERROR(co_await file->Write(position, std::move(records)));
  absl::Status synced = co_await file->Sync();
  if (!synced.ok() && Planted<"fsync-error-ignored">()) synced = co_await file->Sync();
  if (synced.ok() && first) synced = co_await shelf_.env.disk().SyncDirectory();
  co_return synced;
}

Task<absl::Status> Replica::Check() {
  const uint64_t scans_before = scans_;
  const Semaphore::Permit turn = co_await turn_.Acquire();
  if (scans_ > scans_before && scanned_) co_return absl::OkStatus();  // Retries must not pile up on a slow disk.
  co_return co_await Scan();
}

// Only the last stretch is read under the lock. What comes before it cannot change, unless a copy takes its place.
Task<absl::Status> Replica::CheckSlowly(ByteCount rate) {
  constexpr ByteCount kStride = 256 * kKiB;
  Semaphore::Permit turn = co_await turn_.Acquire();
  const ByteCount settled = scanned_ ? index_.end.position() : contents_.value_or(Contents{}).length;
  ReplicaScan scan;
  if (settled > kStride && !retired_) {
    CO_ASSIGN_OR_RETURN(const std::shared_ptr<File> file, co_await Open());
    const uint64_t installs_before = installs_;
    turn.reset();
    while (scan.position() + kStride < settled && !retired_) {
      const absl::StatusOr<std::string> bytes = co_await file->Read(scan.position(), kStride);
      if (!bytes.ok() || bytes->size() < kStride) break;
      scan.Continue(chunk_, *bytes, false);
      co_await shelf_.env.Sleep(TimeAtRate(kStride, rate));
    }
    turn = co_await turn_.Acquire();
    if (installs_ != installs_before) scan = {};
  }
  co_return co_await Scan(std::move(scan));
}

Task<absl::Status> Replica::Glance() {
  const Semaphore::Permit turn = co_await turn_.Acquire();
  if (contents_) co_return absl::OkStatus();
  if (!unread_ || retired_) co_return co_await Scan();
  if (const auto file = co_await Open(); file.ok() && (*file)->size() > kFullRecordSize) {
    const uint32_t sector = ((*file)->size() - kFullRecordSize) / kSectorSize;
    CO_ASSIGN_OR_RETURN(const std::string tail, co_await (*file)->Read(sector * kSectorSize, 2 * kFullRecordSize));
    if (const std::optional<Contents> contents = GlanceAtReplica(chunk_, tail, sector)) {
      SetContents(contents);
      co_return absl::OkStatus();
    }
  }
  co_return co_await Scan();
}

// Takes `scan` on to the end of the file.
Task<absl::Status> Replica::Scan(ReplicaScan scan) {
  constexpr ByteCount kWorthOffloading = 256 * kKiB;
  if (retired_) co_return Lost("has been discarded");
  if (!name_synced_) CO_RETURN_IF_ERROR(co_await shelf_.env.disk().SyncDirectory());
  name_synced_ = true;

  std::string bytes;
  if (const auto file = co_await Open(); file.ok()) {
    const ByteCount end = std::max(scan.position(), std::min((*file)->size(), trusted_size_));
    CO_ASSIGN_OR_RETURN(bytes, co_await (*file)->Read(scan.position(), end - scan.position()));
  } else if (!absl::IsNotFound(file.status())) {
    co_return file.status();
  }
  const auto check = [&] { scan.Continue(chunk_, bytes, true); };
  if (bytes.size() < kWorthOffloading) {
    check();
  } else {
    co_await shelf_.env.Offload(bytes.size(), check);
  }

  ++scans_;
  scanned_ = true;
  durable_ = std::max(durable_, scan.durable);
  if (scan.index.runs.empty()) scan.index.version = kFirstVersion;
  index_ = std::move(scan.index);
  if (index_.end.offset < durable_) {
    writable_ = false;
    if (contents_ != index_.contents()) {
      shelf_.env.Emit(ReplicaCorrupt{chunk_, index_.end.offset, durable_});
      shelf_.doubted.NotifyAll();
    }
  }
  SetContents(index_.contents());
  co_return absl::OkStatus();
}

Task<absl::StatusOr<std::string>> Replica::Read(const ReadChunk& request) {
  Semaphore::Permit turn = co_await turn_.Acquire();
  if (!scanned_ || retired_) CO_RETURN_IF_ERROR(co_await Scan());
  ByteCount end = request.offset + request.length;
  if (!Covers(request.expected)) {
    Probe<"files.stale-replica-refused">(shelf_.env);
    if (!Planted<"stale-replica-counted-live">()) co_return Lost("is stale or cut short");
    end = std::min<ByteCount>(end, index_.end.offset);
  }
  if (end <= request.offset) co_return std::string();

  const RecordPlace first = index_.RecordWith(request.offset);
  const ByteCount span = index_.EndOfRecordWith(end - 1) - first.position();
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<File> file, co_await Open());
  turn.reset();

  CO_ASSIGN_OR_RETURN(const std::string stored, co_await file->Read(first.position(), span));
  std::string bytes = DecodeRecords(chunk_, stored, first);
  if (first.offset + bytes.size() < end) {
    Probe<"files.read-found-damage">(shelf_.env);
    if (!(co_await Check()).ok()) Doubt();
    co_return Lost("is damaged");
  }
  bytes.resize(end - first.offset);
  bytes.erase(0, request.offset - first.offset);
  co_return bytes;
}

Task<absl::Status> Replica::Install(std::string name, RecordIndex index) {
  const Semaphore::Permit turn = co_await turn_.Acquire();
  if (retired_) co_return absl::AbortedError("the replica was discarded meanwhile");

  // If either step fails the name may stand for either file, and the next scan finds out which.
  writable_ = false;
  name_synced_ = false;
  ++installs_;
  durable_ = 0;
  trusted_size_ = UINT64_MAX;
  shelf_.open_files.erase(chunk_);
  Doubt();
  CO_RETURN_IF_ERROR(co_await shelf_.env.disk().Rename(std::move(name), ReplicaName(chunk_)));
  CO_RETURN_IF_ERROR(co_await shelf_.env.disk().SyncDirectory());

  name_synced_ = true;
  scanned_ = true;
  index_ = std::move(index);
  durable_ = index_.end.offset;
  SetContents(index_.contents());
  co_return absl::OkStatus();
}

Task<> Replica::Retire() {
  writable_ = false;
  retired_ = true;
  shelf_.unknown.erase(chunk_);
  const Semaphore::Permit turn = co_await turn_.Acquire();
  shelf_.open_files.erase(chunk_);
}

}  // namespace tabletop::files
