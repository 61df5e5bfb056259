#include "scenarios/shell/excavation.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/storage/log_record.h"
#include "engine/storage/memtable.h"
#include "engine/storage/merger.h"
#include "nodes/client/paths.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/tablet/commit_log.h"

namespace tabletop::shell {
namespace {

// Runs a task that never has to wait for time to pass.
class StillLoop final : public Loop {
 public:
  Time Now() const override { return {}; }

  template <typename T>
  T Finish(Task<T> task) {
    std::optional<T> result;
    Scope scope(*this);
    scope.Spawn(Into(result, std::move(task)));
    RunTurn();
    TT_CHECK(result);
    return *std::move(result);
  }
};

class FileInMemory final : public storage::Source {
 public:
  explicit FileInMemory(std::string bytes) : bytes_(std::move(bytes)) {}

  ByteCount size() const override { return bytes_.size(); }
  Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) override {
    co_return bytes_.substr(offset, length);
  }

 private:
  std::string bytes_;
};

}  // namespace

Excavation::Excavation(const sim::Simulator& simulator, const Survey& survey)
    : survey_(survey), replicas_(checks::FindReplicas(simulator)) {}

absl::StatusOr<std::string> Excavation::ReadChunk(files::ChunkId id) {
  const files::Census::Chunk& chunk = survey_.census().chunks().at(id);
  std::vector<std::string> copies;
  for (const checks::Replica& replica : replicas_[id]) {
    std::string bytes = files::DecodeRecords(id, replica.file->ReadDurable());
    if (chunk.sealed && bytes.size() >= chunk.sealed->length) return bytes.substr(0, chunk.sealed->length);
    copies.push_back(std::move(bytes));
  }
  if (chunk.sealed)
    return absl::DataLossError(fmt::format("no disk holds all of chunk {} of {}", id.value, chunk.path));
  // What two replicas of an open chunk hold covers all that was acknowledged, even if the third is damaged.
  std::ranges::sort(copies, std::greater(), &std::string::size);
  return copies.empty() ? "" : std::move(copies[copies.size() >= files::kCopies ? 1 : 0]);
}

absl::StatusOr<std::string> Excavation::ReadFile(const std::string& path) {
  const auto file = survey_.census().files().find(path);
  if (file == survey_.census().files().end()) return absl::DataLossError(path + " is gone");
  std::string bytes;
  for (const files::ChunkId chunk : file->second.chunks) {
    ASSIGN_OR_RETURN(const std::string piece, ReadChunk(chunk));
    bytes += piece;
  }
  return bytes;
}

absl::StatusOr<storage::SstableRef> Excavation::OpenSstable(const client::SstableRef& ref) {
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(ref.path));
  ASSIGN_OR_RETURN(auto sstable, StillLoop().Finish(
                                     storage::Sstable::Open(std::make_unique<FileInMemory>(std::move(bytes)), cache_)));
  return storage::SstableRef{std::move(sstable), ref.path, ref.range};
}

absl::StatusOr<std::shared_ptr<const storage::Memtable>> Excavation::RebuildMemtable(const client::Descriptor& tablet) {
  const auto& files = survey_.census().files();
  std::map<Stamp, storage::RowEdit> edits;
  for (const client::RedoPoint& redo : tablet.redo) {
    const std::string first = client::SegmentName{redo.log, redo.position.segment}.Path();
    const std::string directory = client::LogDirectory(redo.log);
    for (auto file = files.lower_bound(first); file != files.end() && file->first.starts_with(directory); ++file) {
      ASSIGN_OR_RETURN(std::string bytes, ReadFile(file->first));
      if (file->first == first) bytes.erase(0, redo.position.offset);
      ASSIGN_OR_RETURN(const storage::ParsedRecords parsed, storage::ParseRecords(bytes));
      for (const std::string_view payload : parsed.payloads) {
        ASSIGN_OR_RETURN(const tablet::LogRecord record, tablet::DecodeLogRecord(payload));
        const bool ours = record.table == tablet.table && tablet.range.Contains(record.edit.row);
        if (ours && record.edit.stamp > tablet.flushed && !record.edit.empty()) edits[record.edit.stamp] = record.edit;
      }
    }
  }
  auto memtable = std::make_shared<storage::Memtable>();
  for (const auto& [stamp, edit] : edits) memtable->Apply(edit);
  return memtable;
}

absl::Status Excavation::Walk(const storage::Layers& layers, const std::function<void(const storage::Entry&)>& visit) {
  const storage::FamilySet families = layers.Families();
  StillLoop loop;
  for (storage::Merger merger(layers, layers.range, families, {}); !merger.done();) {
    if (merger.ready()) {
      visit(merger.entry());
      merger.Next();
    } else {
      RETURN_IF_ERROR(loop.Finish(merger.Load(loop)));
    }
  }
  return absl::OkStatus();
}

// Files that the root no longer needs do no harm, since a row's latest write wins.
client::Descriptor Excavation::Root() {
  client::Descriptor root = survey_.root();
  for (const auto& [path, file] : survey_.census().files()) {
    if (const auto name = client::SstableName::Parse(path); name && name->tablet == root.id && file.size) {
      const absl::StatusOr<storage::SstableRef> opened = OpenSstable({path});
      if (!opened.ok()) continue;  // Its writer died before it was whole.
      root.sstables.push_back({path});
      root.flushed = std::max(root.flushed, opened->sstable->last_stamp());
    } else if (const auto segment = client::SegmentName::Parse(path);
               segment && segment->log.level == client::Level::kRoot) {
      if (root.redo.empty() || root.redo.back().log != segment->log)
        root.redo.push_back({segment->log, {segment->segment}});
    }
  }
  return root;
}

absl::Status Excavation::ReadIndex(const client::Descriptor& index, std::vector<client::Descriptor>& tablets) {
  storage::Layers layers{.range = index.range};
  for (const client::SstableRef& ref : index.OwnSstables()) {
    ASSIGN_OR_RETURN(layers.sstables.emplace_back(), OpenSstable(ref));
  }
  ASSIGN_OR_RETURN(layers.memtables.emplace_back(), RebuildMemtable(index));

  // The newest of a column's cells comes first.
  std::map<std::string, std::map<std::string, std::string, std::less<>>> rows;
  RETURN_IF_ERROR(Walk(layers, [&](const storage::Entry& entry) {
    if (entry.key.kind == storage::Kind::kCell)
      rows[std::string(entry.key.row)].emplace(entry.key.qualifier, entry.value);
  }));
  for (auto& [key, cells] : rows) {
    const auto stored = cells.find(client::kDescriptorColumn);
    if (stored == cells.end()) continue;
    ASSIGN_OR_RETURN(client::Descriptor tablet, client::DecodeDescriptor(stored->second));
    // Retiring a row deletes its descriptor, and raises its version.
    if (cells[std::string(client::kVersionColumn)] != std::to_string(tablet.version)) continue;
    const bool left_has_row =
        !tablets.empty() && tablets.back().table == tablet.table && tablets.back().range.end == tablet.range.start;
    if (tablet.split_off && !left_has_row) tablets.push_back(tablet.LeftHalf());
    tablets.push_back(std::move(tablet));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<client::Descriptor>> Excavation::Descriptors(client::Level deepest) {
  std::vector<client::Descriptor> tablets = {Root()};
  for (size_t next = 0; next < tablets.size() && client::LevelOf(tablets[next].table) < deepest; ++next) {
    const client::Descriptor index = tablets[next];
    RETURN_IF_ERROR(ReadIndex(index, tablets));
  }
  return tablets;
}

}  // namespace tabletop::shell
