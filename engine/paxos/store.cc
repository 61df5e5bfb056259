#include "engine/paxos/store.h"

#include <fmt/core.h>

#include "engine/runtime/seam.h"

namespace tabletop::paxos {
namespace {

constexpr ByteCount kLargestDiskCall = 4 * kMiB;
constexpr const char* kStagedSuffix = ".staged-snapshot";

absl::Status CheckHeader(const LogHeader& header, const Owner& owner) {
  if (header.version != LogHeader::kVersion) {
    return absl::FailedPreconditionError(fmt::format("its log has format {}, not {}; run the release that wrote it",
                                                     header.version, LogHeader::kVersion));
  }
  if (header.owner == owner) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("its disk belongs to {}, not to {}; correct the configuration, or empty the directory",
                  Describe(header.owner), Describe(owner)));
}

absl::Status Replay(const LogContents& contents, Store::Loaded& loaded) {
  loaded.image.tail.first = loaded.image.snapshot->last.slot + 1;
  for (size_t index = 1; index < contents.payloads.size(); ++index) {
    ASSIGN_OR_RETURN(Update update, Decode<Update>(contents.payloads[index]));
    if (!loaded.image.Apply(std::move(update))) return absl::DataLossError("its log has a gap");
  }
  return Planted<"corruption-truncated-as-torn-tail">() ? absl::OkStatus() : contents.damage;
}

}  // namespace

Task<absl::StatusOr<Store::Loaded>> Store::Load() {
  CO_ASSIGN_OR_RETURN(const std::vector<std::string> names, co_await env_.disk().List());
  name_ = {};
  for (const std::string& name : names) {
    const std::optional<LogName> log = LogName::Parse(owner_.group, name);
    if (log && std::tie(log->generation, log->end) > std::tie(name_.generation, name_.end)) name_ = *log;
  }
  if (name_.generation == 0) co_return Loaded{absl::NotFoundError("its disk holds no state")};

  Loaded loaded;
  const absl::Status status = co_await LoadGeneration(loaded);
  if (absl::IsNotFound(status)) {
    loaded.verdict = absl::DataLossError("one of its files is missing");
  } else if (!status.ok()) {
    co_return status;
  }
  co_return loaded;
}

Task<absl::Status> Store::LoadGeneration(Loaded& loaded) {
  const auto reject = [&](absl::Status verdict) {
    loaded.verdict = std::move(verdict);
    return absl::OkStatus();
  };
  CO_ASSIGN_OR_RETURN(const std::string log, co_await ReadFile(name_.Format(owner_.group)));
  if (log.size() > name_.end) Probe<"paxos.unfinished-save-ignored">(env_);
  const LogContents contents = SplitLog(name_, log);
  if (contents.payloads.empty()) co_return reject(absl::DataLossError("its log's header is damaged"));
  const absl::StatusOr<LogHeader> header = Decode<LogHeader>(contents.payloads.front());
  if (!header.ok()) co_return reject(header.status());
  if (absl::Status fit = CheckHeader(*header, owner_); !fit.ok()) co_return reject(fit);
  loaded.image.id = header->id;

  if (header->snapshot_checksum) {
    const std::string name = SnapshotName(owner_.group, *header->snapshot_checksum);
    CO_ASSIGN_OR_RETURN(const std::string bytes, co_await ReadFile(name));
    absl::StatusOr<Snapshot> snapshot = absl::DataLossError("its snapshot is damaged");
    if (Checksum(bytes) == header->snapshot_checksum) snapshot = Decode<Snapshot>(bytes);
    if (!snapshot.ok()) co_return reject(snapshot.status());
    loaded.image.snapshot = std::make_shared<const Snapshot>(*std::move(snapshot));
    placed_ = {loaded.image.snapshot, header->snapshot_checksum};
  }
  loaded.verdict = Replay(contents, loaded);
  co_return absl::OkStatus();
}

Task<absl::StatusOr<std::string>> Store::ReadFile(std::string name) {
  CO_ASSIGN_OR_RETURN(const std::unique_ptr<File> file, co_await env_.disk().Open(std::move(name)));
  co_return co_await file->Read(0, file->size());
}

Task<absl::Status> Store::Save(Image image) {
  std::string payload = Encode(image.tail);
  absl::Status status;
  if (Extends(image.snapshot)) {
    status = co_await Append(std::move(payload));
  } else {
    status = co_await StartGeneration(image.id, std::move(image.snapshot), std::move(payload));
  }
  if (!status.ok()) log_ = nullptr;
  co_return status;
}

// The name moves only once the bytes are durable, so whatever is wrong before the end that it gives is damage.
Task<absl::Status> Store::Append(std::string payload) {
  const LogName before = name_;
  CO_RETURN_IF_ERROR(co_await log_->Write(before.end, name_.Extend(payload)));
  CO_RETURN_IF_ERROR(co_await log_->Sync());
  co_return co_await RenameDurably(before.Format(owner_.group), name_.Format(owner_.group));
}

// Files are written under names that are reused, so that failed attempts do not fill the disk.
Task<absl::Status> Store::StartGeneration(MemberId id, std::shared_ptr<const Snapshot> snapshot, std::string payload) {
  log_ = nullptr;
  if (snapshot != placed_.snapshot) {
    CO_ASSIGN_OR_RETURN(placed_, co_await PlaceSnapshot(std::move(snapshot)));
  }
  name_ = {.generation = name_.generation + 1};
  std::string records =
      name_.Extend(Encode(LogHeader{.owner = owner_, .id = id, .snapshot_checksum = placed_.checksum}));
  records += name_.Extend(payload);
  const std::string draft = owner_.group + ".new-log";
  CO_ASSIGN_OR_RETURN(std::unique_ptr<File> log, co_await WriteFile(draft, std::move(records)));
  CO_RETURN_IF_ERROR(co_await RenameDurably(draft, name_.Format(owner_.group)));
  co_await RemoveOldGenerations();
  log_ = std::move(log);
  co_return absl::OkStatus();
}

Task<absl::StatusOr<Store::SnapshotFile>> Store::PlaceSnapshot(std::shared_ptr<const Snapshot> snapshot) {
  if (snapshot->last.slot == 0) co_return SnapshotFile{std::move(snapshot)};
  SnapshotFile file = std::exchange(staged_, {});
  std::string draft = owner_.group + kStagedSuffix;
  if (file.snapshot != snapshot) {
    draft = owner_.group + ".new-snapshot";
    CO_ASSIGN_OR_RETURN(file, co_await WriteSnapshot(std::move(snapshot), draft));
  }
  CO_RETURN_IF_ERROR(co_await RenameDurably(draft, SnapshotName(owner_.group, *file.checksum)));
  co_return file;
}

Task<absl::Status> Store::Stage(std::shared_ptr<const Snapshot> snapshot) {
  const std::string name = owner_.group + kStagedSuffix;
  absl::StatusOr<SnapshotFile> written = co_await WriteSnapshot(std::move(snapshot), name);
  staged_ = written.value_or(SnapshotFile{});
  if (!written.ok()) (co_await env_.disk().Remove(name)).IgnoreError();
  co_return written.status();
}

Task<absl::StatusOr<Store::SnapshotFile>> Store::WriteSnapshot(std::shared_ptr<const Snapshot> snapshot,
                                                               std::string name) {
  std::string bytes = Encode(*snapshot);
  const uint64_t checksum = Checksum(bytes);
  CO_RETURN_IF_ERROR((co_await WriteFile(std::move(name), std::move(bytes))).status());
  co_return SnapshotFile{std::move(snapshot), checksum};
}

Task<absl::StatusOr<std::unique_ptr<File>>> Store::WriteFile(std::string name, std::string bytes) {
  CO_ASSIGN_OR_RETURN(std::unique_ptr<File> file, co_await env_.disk().Create(std::move(name)));
  // In pieces, so that the log's writes can pass between those of a large snapshot.
  for (ByteCount offset = 0; offset < bytes.size(); offset += kLargestDiskCall) {
    CO_RETURN_IF_ERROR(co_await file->Write(offset, bytes.substr(offset, kLargestDiskCall)));
    CO_RETURN_IF_ERROR(co_await file->Sync());
  }
  co_return file;
}

Task<absl::Status> Store::RenameDurably(std::string from, std::string to) {
  CO_RETURN_IF_ERROR(co_await env_.disk().Rename(std::move(from), std::move(to)));
  co_return co_await env_.disk().SyncDirectory();
}

// What this misses does no harm, and goes with the next generation.
Task<> Store::RemoveOldGenerations() {
  const absl::StatusOr<std::vector<std::string>> names = co_await env_.disk().List();
  if (!names.ok()) co_return;
  const std::string log = name_.Format(owner_.group);
  const std::string snapshot = placed_.checksum ? SnapshotName(owner_.group, *placed_.checksum) : "";
  for (const std::string& name : *names) {
    const bool ours = LogName::Parse(owner_.group, name) || name.starts_with(owner_.group + ".snapshot-");
    if (ours && name != log && name != snapshot) (co_await env_.disk().Remove(name)).IgnoreError();
  }
}

}  // namespace tabletop::paxos
