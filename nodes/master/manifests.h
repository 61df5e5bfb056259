// Snapshots' manifests in the file service.
#pragma once

#include <string>
#include <vector>

#include "nodes/client/snapshot.h"
#include "nodes/files/client/client.h"

namespace tabletop::master {

// Each attempt at a snapshot writes a file of its own. The collector removes those that no snapshot names.
std::string ManifestPath(client::SnapshotId snapshot, uint64_t attempt);
bool IsManifestPath(const std::string& path);

Task<absl::Status> WriteManifest(files::Client& files, files::WriterId writer, const std::string& path,
                                 const client::Manifest& manifest);
Task<absl::StatusOr<client::Manifest>> ReadManifest(files::Client& files, const std::string& path);

// All that the snapshot needs: the manifest at `path`, and its SSTables. Each comes once.
std::vector<std::string> FilesOf(const std::string& path, const client::Manifest& manifest);

}  // namespace tabletop::master
