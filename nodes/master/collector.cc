#include "nodes/master/collector.h"

#include <algorithm>
#include <functional>

#include "engine/runtime/seam.h"
#include "nodes/client/catalog.h"
#include "nodes/client/events.h"
#include "nodes/client/paths.h"
#include "nodes/master/manifests.h"

namespace tabletop::master {
namespace {

Task<absl::StatusOr<std::vector<std::string>>> ListPaths(files::Client& files, std::string prefix) {
  CO_ASSIGN_OR_RETURN(std::vector<files::FileInfo> found, co_await files.List(std::move(prefix)));
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (files::FileInfo& file : found) paths.push_back(std::move(file.path));
  co_return paths;
}

}  // namespace

Task<absl::Status> Collector::Collect() {
  // Candidates first: a file made after this, however it is used, is not among them.
  CO_ASSIGN_OR_RETURN(const auto sstables, co_await ListPaths(files_, client::kSstableFiles));
  CO_ASSIGN_OR_RETURN(const auto manifests, co_await ListPaths(files_, client::Manifest::kDirectory));
  CO_ASSIGN_OR_RETURN(const auto segments, co_await ListPaths(files_, client::kLogFiles));
  CO_ASSIGN_OR_RETURN(const Servers live, co_await MayBeAlive(segments));

  Marks marks;
  const absl::StatusOr<bool> overlapped = co_await Mark(marks);
  if (!overlapped.ok()) {
    Probe<"master.collection-abandoned">(client_.env());
    if (!Planted<"gc-error-means-unreferenced">()) co_return overlapped.status();
  }

  std::vector<std::string> dead = marks.DeadSegments(segments, live);
  if (overlapped.value_or(false)) {
    Probe<"master.collection-overlapped">(client_.env());
  } else {
    std::ranges::copy_if(sstables, std::back_inserter(dead), std::bind_front(&Marks::IsDeadSstable, &marks));
    std::ranges::copy_if(manifests, std::back_inserter(dead), std::bind_front(&Marks::IsDeadManifest, &marks));
  }
  if (dead.empty()) co_return absl::OkStatus();
  const client::GarbageCollected collected{dead.size()};
  CO_RETURN_IF_ERROR(co_await files_.Remove(std::move(dead)));
  client_.env().Emit(collected);
  co_return absl::OkStatus();
}

// The roster proves none dead, but it spares most rounds a listing of every server.
Task<absl::StatusOr<Servers>> Collector::MayBeAlive(const std::vector<std::string>& segments) {
  Servers writers;
  for (const std::string& path : segments) {
    const auto name = client::SegmentName::Parse(path);
    if (!name) continue;
    const auto writer = roster_.servers().find(name->log.server);
    if (writer == roster_.servers().end()) co_return co_await ListServers(client_.cell());
    writers.insert(*writer);
  }
  co_return writers;
}

Task<absl::StatusOr<bool>> Collector::Mark(Marks& marks) {
  Env& env = client_.env();
  CO_ASSIGN_OR_RETURN(const client::Directory before, co_await client::ReadDirectory(client_.cell()));
  CO_RETURN_IF_ERROR(co_await MarkSnapshots(before, marks));
  if (Nudged<"master.slow-mark">()) co_await env.Sleep(env.random().Between(0ms, 1000ms));
  client::Catalog catalog(client_);
  for (const client::Level level : client::kLevels) {
    CO_RETURN_IF_ERROR(co_await catalog.ForEach(level, [&](const client::Descriptor& tablet) { marks.Add(tablet); }));
  }
  CO_ASSIGN_OR_RETURN(const client::Directory after, co_await client::ReadDirectory(client_.cell()));
  if (!marks.Saw(client::kMetadataTable)) co_return absl::AbortedError("METADATA is still being created");
  if (SharingOverlapped(before, after)) co_return true;

  // A table that the scan missed altogether would have left no gap.
  for (const auto& table : after.tables) {
    if (table.value && table.value->state == client::TableState::kReady && !marks.Saw(table.value->id)) {
      co_return absl::AbortedError("the catalog has no tablet of table " + table.name);
    }
  }
  co_return false;
}

Task<absl::Status> Collector::MarkSnapshots(const client::Directory& directory, Marks& marks) {
  std::set<std::string> current;
  for (const auto& snapshot : directory.snapshots) {
    if (!snapshot.value || !snapshot.value->settled()) continue;
    const std::string& path = snapshot.value->manifest;
    if (!needs_.contains(path)) {
      CO_ASSIGN_OR_RETURN(const client::Manifest manifest, co_await ReadManifest(files_, path));
      needs_[path] = FilesOf(path, manifest);
    }
    marks.AddSnapshot(needs_[path]);
    current.insert(path);
  }
  std::erase_if(needs_, [&](const auto& known) { return !current.contains(known.first); });
  co_return absl::OkStatus();
}

}  // namespace tabletop::master
