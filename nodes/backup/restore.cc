#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/setting.h"
#include "nodes/backup/deputy.h"
#include "nodes/backup/shelf.h"
#include "nodes/client/paths.h"
#include "nodes/master/manifests.h"

namespace tabletop::backup {
namespace {

// Outside the collector's reach, since a manifest here is written before any snapshot names it.
constexpr const char* kImportedManifests = "/imports/";

absl::StatusOr<Index> Choose(Index index, const std::vector<std::string>& tables) {
  const std::vector<std::string> all = index.Summarize().tables;
  for (const std::string& name : tables) {
    if (index.tables.contains(name)) continue;
    return absl::NotFoundError(
        fmt::format("backup {} has no table {}{}", index.number, Quote(name), Suggest(name, {all.begin(), all.end()})));
  }
  if (!tables.empty())
    std::erase_if(index.tables, [&](const auto& table) { return std::ranges::count(tables, table.first) == 0; });
  return index;
}

// Each table comes in as a snapshot, which keeps the collector from its files while they are written.
class Restorer {
 public:
  Restorer(const Cluster& cluster, const Shelf& shelf, Index index)
      : cluster_(cluster), shelf_(shelf), index_(std::move(index)) {}

  Task<absl::StatusOr<Summary>> Restore() {
    CO_RETURN_IF_ERROR(co_await CheckNamesAreFree());
    for (const auto& [name, table] : index_.tables) CO_RETURN_IF_ERROR(co_await Import(name, table));
    std::erase_if(index_.data, [this](const auto& data) { return !new_paths_.contains(data.first); });
    for (const auto& [path, data] : index_.data) CO_RETURN_IF_ERROR(co_await CopyIn(data, new_paths_[path]));
    for (const auto& [name, table] : index_.tables) {
      client::Admin admin = deputy_.AdminFor(table.info);
      CO_RETURN_IF_ERROR(co_await admin.Restore(snapshots_[name], name, deputy_.Eventually()));
    }
    co_return index_.Summarize();
  }

  // After this restore, or any other. The collector then takes the SSTables that no table has. A manifest whose
  // snapshot was never seen stays, for that may yet be imported.
  Task<absl::Status> Tidy() {
    CO_ASSIGN_OR_RETURN(std::vector<std::string> manifests, co_await deputy_.DeleteSnapshots());
    std::erase_if(manifests, [](const std::string& path) { return !path.starts_with(kImportedManifests); });
    co_return co_await cluster_.files.Remove(std::move(manifests));
  }

 private:
  Task<absl::Status> CheckNamesAreFree() {
    client::Admin anyone = deputy_.AdminFor();
    CO_ASSIGN_OR_RETURN(const std::vector<std::string> present, co_await anyone.ListTables(deputy_.Soon()));
    for (const std::string& name : present) {
      if (!index_.tables.contains(name)) continue;
      co_return absl::AlreadyExistsError(
          fmt::format("the cluster has a table {} already; drop it, or name only the other tables", Quote(name)));
    }
    co_return absl::OkStatus();
  }

  Task<absl::Status> Import(const std::string& name, SavedTable table) {
    for (client::Descriptor& tablet : table.manifest.tablets) {
      for (client::SstableRef& sstable : tablet.sstables) {
        if (!index_.data.contains(sstable.path))
          co_return absl::DataLossError("the backup lacks " + Quote(sstable.path));
        const client::SstableName fresh{.tablet = {writer_.value}, .number = new_paths_.size()};
        sstable.path = new_paths_.try_emplace(sstable.path, fresh.Path()).first->second;
      }
    }
    const std::string& snapshot = snapshots_[name] = deputy_.NewSnapshotName();
    const client::SnapshotInfo contents{
        .table_name = name, .table = table.info, .manifest = kImportedManifests + snapshot};
    CO_RETURN_IF_ERROR(co_await master::WriteManifest(cluster_.files, writer_, contents.manifest, table.manifest));
    client::Admin admin = deputy_.AdminFor(table.info);
    co_return co_await admin.Import(snapshot, contents, deputy_.Eventually());
  }

  Task<absl::Status> CopyIn(const Data& data, std::string path) {
    CO_ASSIGN_OR_RETURN(const std::unique_ptr<files::Writer> file,
                        co_await cluster_.files.Create(std::move(path), writer_));
    const Shelf::Sink sink = [&](std::string bytes) { return file->Append(std::move(bytes)); };
    CO_RETURN_IF_ERROR(co_await shelf_.Read(data, sink));
    co_return co_await file->Close();
  }

  const Cluster& cluster_;
  const Shelf& shelf_;
  Index index_;
  Deputy deputy_{cluster_, "_restore-"};
  const files::WriterId writer_{
      cluster_.endpoint.env().random().Next()};   // Also the tablet that its files are named for.
  std::map<std::string, std::string> snapshots_;  // By table.
  std::map<std::string, std::string> new_paths_;  // By the backup's.
};

}  // namespace

Task<absl::StatusOr<Summary>> Restore(Cluster cluster, Disk& directory, uint64_t number,
                                      std::vector<std::string> tables) {
  CO_ASSIGN_OR_RETURN(const Shelf shelf, co_await Shelf::Open(directory, Shelf::Use::kRead));
  CO_ASSIGN_OR_RETURN(Index whole, co_await shelf.Load(number));
  CO_ASSIGN_OR_RETURN(Index chosen, Choose(std::move(whole), tables));
  Restorer restorer(cluster, shelf, std::move(chosen));
  CO_RETURN_IF_ERROR(co_await restorer.Tidy());
  absl::StatusOr<Summary> summary = co_await restorer.Restore();
  (co_await restorer.Tidy()).IgnoreError();  // The next restore tries again.
  co_return summary;
}

}  // namespace tabletop::backup
