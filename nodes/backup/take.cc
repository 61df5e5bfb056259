#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/hash.h"
#include "nodes/backup/deputy.h"
#include "nodes/backup/shelf.h"
#include "nodes/master/manifests.h"

namespace tabletop::backup {
namespace {

constexpr ByteCount kFingerprintSize = 64 * kKiB;

// Whoever has the id can call a cluster on loopback, and a backup may be copied far. So half of its bits are left out.
uint32_t DigestOf(rpc::ClusterId cluster) { return static_cast<uint32_t>(Scramble(cluster.value)); }

class Taker {
 public:
  Taker(const Cluster& cluster, Deputy& deputy, Shelf& shelf) : cluster_(cluster), deputy_(deputy), shelf_(shelf) {}

  Task<absl::StatusOr<Summary>> Take(std::vector<std::string> tables) {
    CO_RETURN_IF_ERROR(co_await RecallEarlierBackups());
    index_ = {.number = shelf_.next_number(),
              .taken = cluster_.endpoint.env().WallNow(),
              .partial = !tables.empty(),
              .cluster = DigestOf(cluster_.endpoint.cluster())};
    CO_RETURN_IF_ERROR(co_await SnapshotTables(std::move(tables)));
    for (const auto& [name, table] : index_.tables) {
      for (const client::Descriptor& tablet : table.manifest.tablets) {
        for (const client::SstableRef& sstable : tablet.sstables) CO_RETURN_IF_ERROR(co_await Save(sstable.path));
      }
    }
    CO_RETURN_IF_ERROR(co_await shelf_.Publish(index_));
    CO_ASSIGN_OR_RETURN(const Index stored, co_await shelf_.Load(index_.number));
    co_return stored.Summarize();
  }

 private:
  // Damage to an old backup is no reason to take no new one.
  Task<absl::Status> RecallEarlierBackups() {
    for (const uint64_t number : shelf_.numbers()) {
      const absl::StatusOr<Index> index = co_await shelf_.Load(number);
      if (absl::IsDataLoss(index.status())) continue;
      CO_RETURN_IF_ERROR(index.status());
      for (const auto& [path, data] : index->data) earlier_[path] = data;
    }
    co_return absl::OkStatus();
  }

  // All before any is copied, so that they are close in time.
  Task<absl::Status> SnapshotTables(std::vector<std::string> tables) {
    const bool all = tables.empty();
    if (all) {
      client::Admin anyone = deputy_.AdminFor();
      CO_ASSIGN_OR_RETURN(tables, co_await anyone.ListTables(deputy_.Soon()));
    }
    for (const std::string& name : tables) {
      const absl::StatusOr<std::string> snapshot = co_await Snapshot(name);
      if (all && absl::IsNotFound(snapshot.status())) continue;  // It has just been dropped.
      CO_RETURN_IF_ERROR(snapshot.status());
      CO_RETURN_IF_ERROR(co_await Describe(name, *snapshot));
    }
    co_return absl::OkStatus();
  }

  Task<absl::StatusOr<std::string>> Snapshot(const std::string& table) {
    client::Admin anyone = deputy_.AdminFor();
    CO_ASSIGN_OR_RETURN(const client::TableInfo info, co_await anyone.DescribeTable(table, deputy_.Soon()));
    client::Admin admin = deputy_.AdminFor(info);
    std::string snapshot = deputy_.NewSnapshotName();
    CO_RETURN_IF_ERROR(co_await admin.TakeSnapshot(table, snapshot, deputy_.Eventually()));
    co_return snapshot;
  }

  Task<absl::Status> Describe(const std::string& table, const std::string& snapshot) {
    CO_ASSIGN_OR_RETURN(auto entry,
                        co_await client::ReadEntry<client::SnapshotInfo>(deputy_.ClientFor().cell(), snapshot));
    if (!entry.value) co_return absl::AbortedError("another backup of this cluster has begun; take one at a time");
    CO_ASSIGN_OR_RETURN(client::Manifest manifest,
                        co_await master::ReadManifest(cluster_.files, entry.value->manifest));
    index_.tables[table] = {std::move(entry.value->table), std::move(manifest)};
    co_return absl::OkStatus();
  }

  Task<absl::Status> Save(const std::string& path) {
    if (index_.data.contains(path)) co_return absl::OkStatus();
    CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> file, co_await cluster_.files.Open(path));
    const ByteCount tail_size = std::min(file->size(), kFingerprintSize);
    CO_ASSIGN_OR_RETURN(const std::string tail, co_await file->Read(file->size() - tail_size, tail_size));
    const uint64_t fingerprint = Checksum(tail, file->size());

    const auto held = earlier_.find(path);
    if (held != earlier_.end() && held->second.fingerprint == fingerprint &&
        (co_await shelf_.Read(held->second)).ok()) {
      index_.data[path] = held->second;
      co_return absl::OkStatus();
    }
    const Shelf::Source source = [&](ByteCount offset, ByteCount length) { return file->Read(offset, length); };
    CO_ASSIGN_OR_RETURN(Data data, co_await shelf_.Write(file->size(), source));
    data.fingerprint = fingerprint;
    index_.copied += data.size;
    co_return co_await shelf_.Read(index_.data[path] = std::move(data));
  }

  const Cluster& cluster_;
  Deputy& deputy_;
  Shelf& shelf_;
  std::map<std::string, Data> earlier_;
  Index index_;
};

}  // namespace

Task<absl::StatusOr<Summary>> Take(Cluster cluster, Disk& directory, std::vector<std::string> tables) {
  CO_ASSIGN_OR_RETURN(Shelf shelf, co_await Shelf::Open(directory, Shelf::Use::kWrite));
  Deputy deputy(cluster, "_backup-");
  CO_RETURN_IF_ERROR((co_await deputy.DeleteSnapshots()).status());
  Taker taker(cluster, deputy, shelf);
  absl::StatusOr<Summary> summary = co_await taker.Take(std::move(tables));
  (co_await deputy.DeleteSnapshots()).IgnoreError();  // The next backup tries again.
  co_return summary;
}

}  // namespace tabletop::backup
