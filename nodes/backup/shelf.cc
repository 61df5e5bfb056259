#include "nodes/backup/shelf.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/hash.h"
#include "nodes/client/entry.h"

namespace tabletop::backup {
namespace {

constexpr char kFormat = 1;
constexpr ByteCount kPieceSize = 4 * kMiB;  // Part of the format: checksums are chained from piece to piece.
constexpr std::string_view kIndexPrefix = "backup-";
constexpr std::string_view kDataPrefix = "data-";
constexpr const char* kDraft = "backup-draft";

// What an index file holds. Every format keeps this wrapping, so a newer one is never taken for damage.
struct Sealed {
  uint64_t checksum = 0;
  std::string record;
  TT_FIELDS(checksum, record);
};

std::string IndexName(uint64_t number) { return fmt::format("{}{:06}", kIndexPrefix, number); }

// 0 if it is not the name of an index.
uint64_t NumberOf(const std::string& name) {
  uint64_t number = 0;
  const bool parsed = name.starts_with(kIndexPrefix) && absl::SimpleAtoi(name.substr(kIndexPrefix.size()), &number);
  return parsed && IndexName(number) == name ? number : 0;
}

std::string DataName(uint64_t number, uint64_t file) { return fmt::format("{}{:06}-{}", kDataPrefix, number, file); }

bool IsData(const std::string& name) {
  const std::vector<std::string> parts = absl::StrSplit(name, '-');
  uint64_t number = 0;
  uint64_t file = 0;
  return parts.size() == 3 && absl::SimpleAtoi(parts[1], &number) && absl::SimpleAtoi(parts[2], &file) &&
         DataName(number, file) == name;
}

absl::Status Damaged(std::string_view name, std::string_view how) {
  return absl::DataLossError(fmt::format("the backup's file {} {}", Quote(name), how));
}

}  // namespace

Summary Index::Summarize() const {
  Summary summary{.number = number, .taken = taken, .copied = copied, .partial = partial, .cluster = cluster};
  summary.tables.reserve(tables.size());
  for (const auto& [name, table] : tables) summary.tables.push_back(name);
  for (const auto& [path, file] : data) summary.size += file.size;
  return summary;
}

Task<absl::StatusOr<Shelf>> Shelf::Open(Disk& directory, Use use) {
  Shelf shelf(directory);
  std::optional<std::string> stray;
  CO_ASSIGN_OR_RETURN(const std::vector<std::string> names, co_await directory.List());
  for (const std::string& name : names) {
    if (const uint64_t number = NumberOf(name)) {
      shelf.numbers_.push_back(number);
    } else if (!stray && !IsData(name) && name != kDraft && !name.starts_with('.') && name != "lost+found") {
      stray = name;
    }
  }
  if (stray && (use == Use::kWrite || shelf.numbers_.empty())) {
    co_return absl::FailedPreconditionError(fmt::format(
        "the directory holds {}, which is no part of a backup; give backups one of their own", Quote(*stray)));
  }
  std::ranges::sort(shelf.numbers_);
  co_return shelf;
}

Task<absl::StatusOr<Index>> Shelf::Load(uint64_t number) const {
  if (numbers_.empty()) co_return absl::NotFoundError("the directory holds no backup");
  if (number == kLatest) number = numbers_.back();
  if (!std::ranges::binary_search(numbers_, number)) {
    co_return absl::NotFoundError(fmt::format("there is no backup {}; the oldest is {}, and the latest {}", number,
                                              numbers_.front(), numbers_.back()));
  }
  const std::string name = IndexName(number);
  CO_ASSIGN_OR_RETURN(const std::unique_ptr<File> file, co_await directory_->Open(name));
  CO_ASSIGN_OR_RETURN(const std::string bytes, co_await file->Read(0, file->size()));
  const absl::StatusOr<Sealed> sealed = Decode<Sealed>(bytes);
  if (!sealed.ok() || Checksum(sealed->record) != sealed->checksum) co_return Damaged(name, "is damaged");
  if (!sealed->record.starts_with(kFormat)) {
    co_return absl::FailedPreconditionError(fmt::format("{} has a newer format; use a later Tabletop", Quote(name)));
  }
  co_return client::DecodeRecord<Index>(sealed->record, kFormat, name);
}

Task<absl::Status> Shelf::Publish(const Index& index) {
  Sealed sealed{.record = client::EncodeRecord(index, kFormat)};
  sealed.checksum = Checksum(sealed.record);
  CO_ASSIGN_OR_RETURN(const std::unique_ptr<File> file, co_await directory_->Create(kDraft));
  CO_RETURN_IF_ERROR(co_await file->Write(0, Encode(sealed)));
  CO_RETURN_IF_ERROR(co_await file->Sync());
  CO_RETURN_IF_ERROR(co_await directory_->SyncDirectory());  // The data files' names, before the index that needs them.
  CO_RETURN_IF_ERROR(co_await directory_->Rename(kDraft, IndexName(index.number)));
  numbers_.push_back(index.number);
  co_return co_await directory_->SyncDirectory();
}

// An index that cannot be read might need any file, so then nothing goes.
Task<absl::Status> Shelf::Discard(const std::set<uint64_t>& surplus) {
  std::set<std::string> needed;
  for (const uint64_t number : numbers_) {
    if (surplus.contains(number)) continue;
    CO_ASSIGN_OR_RETURN(const Index index, co_await Load(number));
    for (const auto& [path, data] : index.data) needed.insert(data.name);
  }
  for (const uint64_t number : surplus) CO_RETURN_IF_ERROR(co_await directory_->Remove(IndexName(number)));
  std::erase_if(numbers_, [&](uint64_t number) { return surplus.contains(number); });
  CO_RETURN_IF_ERROR(co_await directory_->SyncDirectory());

  CO_ASSIGN_OR_RETURN(const std::vector<std::string> names, co_await directory_->List());
  for (const std::string& name : names) {
    if (IsData(name) && !needed.contains(name)) CO_RETURN_IF_ERROR(co_await directory_->Remove(name));
  }
  co_return co_await directory_->SyncDirectory();
}

Task<absl::StatusOr<Data>> Shelf::Write(ByteCount size, const Source& source) {
  Data data{.name = DataName(next_number(), ++written_), .size = size};
  CO_ASSIGN_OR_RETURN(const std::unique_ptr<File> file, co_await directory_->Create(data.name));
  for (ByteCount offset = 0; offset < size; offset += kPieceSize) {
    CO_ASSIGN_OR_RETURN(std::string piece, co_await source(offset, std::min(kPieceSize, size - offset)));
    data.checksum = Checksum(piece, data.checksum);
    CO_RETURN_IF_ERROR(co_await file->Write(offset, std::move(piece)));
  }
  CO_RETURN_IF_ERROR(co_await file->Sync());
  co_return data;
}

Task<absl::Status> Shelf::Read(const Data& data, const Sink& sink) const {
  if (!IsData(data.name)) co_return Damaged(data.name, "cannot have that name");
  const absl::StatusOr<std::unique_ptr<File>> file = co_await directory_->Open(data.name);
  if (absl::IsNotFound(file.status())) co_return Damaged(data.name, "is missing");
  CO_RETURN_IF_ERROR(file.status());
  if ((*file)->size() != data.size) {
    co_return Damaged(data.name, fmt::format("has {} bytes, and should have {}", (*file)->size(), data.size));
  }
  uint64_t checksum = 0;
  for (ByteCount offset = 0; offset < data.size; offset += kPieceSize) {
    CO_ASSIGN_OR_RETURN(std::string piece, co_await (*file)->Read(offset, kPieceSize));
    checksum = Checksum(piece, checksum);
    if (sink) CO_RETURN_IF_ERROR(co_await sink(std::move(piece)));
  }
  co_return checksum == data.checksum ? absl::OkStatus() : Damaged(data.name, "is damaged");
}

Task<absl::StatusOr<std::vector<Summary>>> List(Disk& directory) {
  CO_ASSIGN_OR_RETURN(const Shelf shelf, co_await Shelf::Open(directory, Shelf::Use::kRead));
  std::vector<Summary> summaries;
  for (const uint64_t number : shelf.numbers()) {
    const absl::StatusOr<Index> index = co_await shelf.Load(number);
    if (!absl::IsDataLoss(index.status())) CO_RETURN_IF_ERROR(index.status());
    summaries.push_back(index.ok() ? index->Summarize() : Summary{.number = number, .damaged = true});
  }
  co_return summaries;
}

Task<absl::StatusOr<Summary>> Verify(Disk& directory, uint64_t number) {
  CO_ASSIGN_OR_RETURN(const Shelf shelf, co_await Shelf::Open(directory, Shelf::Use::kRead));
  CO_ASSIGN_OR_RETURN(const Index index, co_await shelf.Load(number));
  for (const auto& [path, data] : index.data) CO_RETURN_IF_ERROR(co_await shelf.Read(data));
  co_return index.Summarize();
}

}  // namespace tabletop::backup
