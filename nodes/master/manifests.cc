#include "nodes/master/manifests.h"

#include <fmt/core.h>

#include <cinttypes>
#include <cstdio>
#include <set>

#include "nodes/client/entry.h"

namespace tabletop::master {

using client::Manifest;

std::string ManifestPath(client::SnapshotId snapshot, uint64_t attempt) {
  return fmt::format("{}{}-{:016x}", Manifest::kDirectory, snapshot.value, attempt);
}

bool IsManifestPath(const std::string& path) {
  client::SnapshotId snapshot;
  uint64_t attempt = 0;
  std::sscanf(path.c_str(), "/snapshots/%" SCNu64 "-%" SCNx64, &snapshot.value, &attempt);
  return ManifestPath(snapshot, attempt) == path;
}

Task<absl::Status> WriteManifest(files::Client& files, files::WriterId writer, const std::string& path,
                                 const Manifest& manifest) {
  CO_ASSIGN_OR_RETURN(const std::unique_ptr<files::Writer> file, co_await files.Create(path, writer));
  CO_RETURN_IF_ERROR(co_await file->Append(client::EncodeRecord(manifest, Manifest::kFormat)));
  co_return co_await file->Close();
}

Task<absl::StatusOr<Manifest>> ReadManifest(files::Client& files, const std::string& path) {
  CO_ASSIGN_OR_RETURN(const std::shared_ptr<files::Reader> file, co_await files.Open(path));
  CO_ASSIGN_OR_RETURN(const std::string bytes, co_await file->Read(0, file->size()));
  co_return client::DecodeRecord<Manifest>(bytes, Manifest::kFormat, path);
}

std::vector<std::string> FilesOf(const std::string& path, const Manifest& manifest) {
  std::set<std::string> paths = {path};
  for (const client::Descriptor& tablet : manifest.tablets) {
    for (const client::SstableRef& sstable : tablet.sstables) paths.insert(sstable.path);
  }
  return {paths.begin(), paths.end()};
}

}  // namespace tabletop::master
