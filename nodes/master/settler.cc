#include "nodes/master/settler.h"

#include <fmt/core.h>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"
#include "nodes/client/admin_messages.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/master/flush_table.h"
#include "nodes/master/manifests.h"
#include "nodes/master/roster.h"

namespace tabletop::master {

using client::TableInfo;
using client::TableState;

Settler::Settler(client::Client& client, files::Client& files, files::WriterId writer, Registry& registry, Jobs& jobs,
                 TableRoll& roll, std::function<void(client::Descriptor)> on_new_tablet)
    : client_(client),
      env_(client.env()),
      cell_(client.cell()),
      catalog_(client),
      files_(files),
      writer_(writer),
      registry_(registry),
      jobs_(jobs),
      roll_(roll),
      on_new_tablet_(std::move(on_new_tablet)) {}

Task<absl::Status> Settler::Settle(const TableEntry& entry) {
  if (entry.value->state == TableState::kCreating) {
    return Run("adding the tablets of", entry.name, entry.generation, Build(entry));
  }
  return Run("waiting for every tablet server to confirm the change to", entry.name, entry.generation, Announce(entry));
}

Task<absl::Status> Settler::Settle(const SnapshotEntry& entry) {
  return Run("flushing tablets for snapshot", entry.name, entry.generation, Take(entry));
}

Task<absl::Status> Settler::Run(std::string_view doing, std::string_view name, uint64_t generation,
                                Task<absl::Status> work) {
  const absl::Status status =
      co_await jobs_.Join(fmt::format("{} {} (generation {})", doing, Quote(name), generation), std::move(work));
  co_return status.ok() ? status : absl::UnavailableError(status.message());
}

Task<> Settler::CreateSystemTables() {
  co_await AddTablet(client::kRootTable, client::kRootName, {});
  co_await AddTablet(client::kMetadataTable, client::kMetadataName, {});
}

Task<absl::Status> Settler::Build(TableEntry entry) {
  constexpr size_t kInsertsAtOnce = 64;
  TableInfo& table = *entry.value;
  CO_ASSIGN_OR_RETURN(std::vector<client::Descriptor> sources, co_await FirstTablets(table.origin));
  if (sources.empty()) {
    Record(entry.receipts, {table.id.value}, client::NoSuch("snapshot", table.origin.snapshot_name));
    env_.Emit(client::DropStarted{table.id});
    table = TableInfo::Dropped(table.id);
    co_return co_await registry_.Store(entry);
  }

  env_.Emit(client::CreationStarted{table.id, table.origin.snapshot});
  Scope inserts(env_);
  for (client::Descriptor& source : sources) {
    co_await inserts.Join(kInsertsAtOnce - 1);
    inserts.Spawn(AddTablet(table.id, entry.name, std::move(source)));
  }
  co_await inserts.Join();

  table.state = TableState::kReady;
  table.origin = {};
  CO_RETURN_IF_ERROR(co_await registry_.Store(entry));
  env_.Emit(client::TableCreated{table.id, entry.name});
  co_return absl::OkStatus();
}

// None if the snapshot has been deleted. It is looked for only now that the new table has an entry: from here until
// the table is ready the collector spares every SSTable, so those of a snapshot that is still there are safe.
Task<absl::StatusOr<std::vector<client::Descriptor>>> Settler::FirstTablets(const client::Origin& origin) {
  std::vector<client::Descriptor> tablets;
  if (!origin.snapshot) {
    tablets.emplace_back();
    for (const std::string& key : origin.splits) {
      tablets.back().range.end = key;
      tablets.push_back({.range = {.start = key}});
    }
    co_return tablets;
  }
  CO_ASSIGN_OR_RETURN(const SnapshotEntry snapshot,
                      co_await client::ReadEntry<client::SnapshotInfo>(cell_, origin.snapshot_name));
  if (!snapshot.value || snapshot.value->id != origin.snapshot) co_return tablets;
  CO_ASSIGN_OR_RETURN(client::Manifest manifest, co_await ReadManifest(files_, snapshot.value->manifest));
  co_return std::move(manifest.tablets);
}

Task<> Settler::AddTablet(TableId table, std::string_view name, client::Descriptor source) {
  client::Descriptor tablet = client::Descriptor::Sharing(table, name, {env_.random().Next()}, source);
  if (co_await catalog_.Insert(tablet)) on_new_tablet_(std::move(tablet));
}

// A server that takes its lock after the listing has no tablet yet, and will read the new version from the lock cell.
Task<absl::Status> Settler::Announce(TableEntry entry) {
  const TableInfo table = *entry.value;
  const bool dropped = table.state == TableState::kDropped;
  if (dropped) roll_.NoteDropped(table.id);

  CO_ASSIGN_OR_RETURN(const Servers servers, co_await ListServers(cell_));
  Scope refreshes(env_);
  for (const auto& [id, server] : servers) refreshes.Spawn(Refresh(server, table));
  co_await refreshes.Join();

  entry.value->unannounced = false;
  if (dropped) entry.value.reset();
  CO_RETURN_IF_ERROR(co_await registry_.Store(entry));
  dropped ? env_.Emit(client::TableDropped{table.id}) : env_.Emit(client::TableAltered{table.id, table.version});
  co_return absl::OkStatus();
}

// Returns once the server has this version, or has lost its lock. Silence proves neither.
Task<> Settler::Refresh(client::Server server, const TableInfo& table) {
  for (Backoff backoff(env_, 10ms, 500ms);; co_await backoff.Pause()) {
    const Duration timeout = client_.settings().request_timeout;
    if ((co_await client_.endpoint().Call(server.address, client::RefreshTableRequest{table}, timeout)).ok()) co_return;
    if (absl::IsNotFound((co_await cell_.Read(client::ServerLock(server.id))).status())) {
      co_return Probe<"master.change-outwaited-server">(env_);
    }
  }
}

// The schema is read last, so that it knows every family that is in the files.
Task<absl::Status> Settler::Take(SnapshotEntry entry) {
  client::SnapshotInfo& snapshot = *entry.value;
  env_.Emit(client::SnapshotStarted{snapshot.id, snapshot.table.id});
  auto tablets = co_await FlushTable(client_, snapshot.table_name, snapshot.table.id, Flush::kMinor);
  CO_ASSIGN_OR_RETURN(snapshot.table, co_await client::ReadTableById(cell_, snapshot.table.id, snapshot.table_name));
  if (snapshot.table.state == TableState::kDropped) {
    Record(entry.receipts, {snapshot.id.value}, client::NoSuch("table", snapshot.table_name));
    entry.value.reset();
    co_return co_await registry_.Store(entry);
  }
  CO_RETURN_IF_ERROR(tablets.status());

  const client::Manifest manifest{*std::move(tablets)};
  snapshot.manifest = ManifestPath(snapshot.id, env_.random().Next());
  CO_RETURN_IF_ERROR(co_await WriteManifest(files_, writer_, snapshot.manifest, manifest));
  CO_RETURN_IF_ERROR(co_await registry_.Store(entry));
  env_.Emit(client::SnapshotTaken{snapshot.id, entry.name, FilesOf(snapshot.manifest, manifest)});
  co_return absl::OkStatus();
}

}  // namespace tabletop::master
