#include "nodes/master/collector.h"

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/client/catalog.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/master/marks.h"
#include "nodes/master/tables.h"

namespace tabletop::master {
namespace {

Task<absl::StatusOr<std::vector<std::string>>> ListPaths(files::Client& files, std::string prefix) {
  CO_ASSIGN_OR_RETURN(std::vector<files::FileInfo> found, co_await files.List(std::move(prefix)));
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (files::FileInfo& file : found) paths.push_back(std::move(file.path));
  co_return paths;
}

Task<absl::Status> Mark(client::Client& client, Marks& marks) {
  CO_ASSIGN_OR_RETURN(const Tables tables, co_await ListTables(client.cell()));
  client::Catalog catalog(client);
  for (const client::Level level : client::kLevels) {
    CO_RETURN_IF_ERROR(co_await catalog.ForEach(level, [&](const client::Descriptor& tablet) { marks.Add(tablet); }));
  }
  const auto marked = [&](const auto& table) { return table.second.state == client::TableState::kReady && marks.Saw(table.second.id); };
  if (marks.Saw(client::kMetadataTable) && std::ranges::all_of(tables, marked)) co_return absl::OkStatus();
  co_return absl::AbortedError("a table is being created");
}

}  // namespace

Task<absl::Status> Collect(client::Client& client, files::Client& files) {
  // Candidates first: a file made after this, however it is used, is not among them.
  CO_ASSIGN_OR_RETURN(std::vector<std::string> sstables, co_await ListPaths(files, client::kSstableFiles));
  CO_ASSIGN_OR_RETURN(const std::vector<std::string> segments, co_await ListPaths(files, client::kLogFiles));
  CO_ASSIGN_OR_RETURN(const Servers live, co_await ListServers(client.cell()));

  Marks marks;
  if (const absl::Status marked = co_await Mark(client, marks); !marked.ok()) {
    Probe<"master.collection-abandoned">(client.env());
    if (!Planted<"gc-error-means-unreferenced">()) co_return marked;
  }

  std::vector<std::string> dead = marks.DeadSegments(segments, live);
  for (std::string& path : sstables) {
    if (marks.IsDeadSstable(path)) dead.push_back(std::move(path));
  }
  if (dead.empty()) co_return absl::OkStatus();
  const client::GarbageCollected collected{dead.size()};
  CO_RETURN_IF_ERROR(co_await files.Remove(std::move(dead)));
  client.env().Emit(collected);
  co_return absl::OkStatus();
}

}  // namespace tabletop::master
