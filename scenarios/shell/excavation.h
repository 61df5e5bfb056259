#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/storage/cache.h"
#include "engine/storage/layers.h"
#include "faults/switchboard/switchboard.h"
#include "scenarios/checks/replicas.h"
#include "scenarios/shell/survey.h"

namespace tabletop::shell {

// Reads tablets straight off the simulated disks, as a recovery would if nothing were out of reach: chunks make files,
// the root's files describe METADATA's, and those describe the rest. It takes no simulated time and disturbs nothing.
// The simulator must not run while it lives, and it must outlive all that it gives.
class Excavation {
 public:
  Excavation(const sim::Simulator& simulator, const Survey& survey);

  // The root's, then METADATA's, then users', in order, as far down as `deepest`. The root's own descriptor is in the
  // lock cell, so it is stood in for by one that names every file of the root, and no epoch.
  absl::StatusOr<std::vector<client::Descriptor>> Descriptors(client::Level deepest = client::Level::kUser);

  absl::StatusOr<storage::SstableRef> OpenSstable(const client::SstableRef& ref);
  // The writes that are in the tablet's logs and in none of its SSTables.
  absl::StatusOr<std::shared_ptr<const storage::Memtable>> RebuildMemtable(const client::Descriptor& tablet);
  // Visits each cell and tombstone in `layers.range`, in order, hidden or not.
  static absl::Status Walk(const storage::Layers& layers, const std::function<void(const storage::Entry&)>& visit);

 private:
  absl::StatusOr<std::string> ReadChunk(files::ChunkId id);
  absl::StatusOr<std::string> ReadFile(const std::string& path);
  client::Descriptor Root();
  absl::Status ReadIndex(const client::Descriptor& index, std::vector<client::Descriptor>& tablets);

  const Survey& survey_;
  const faults::Switchboard untouched_{0, ""};  // Or the storage engine would use up the run's nudges.
  std::map<files::ChunkId, std::vector<checks::Replica>> replicas_;
  storage::Cache cache_{storage::Settings{}};
};

}  // namespace tabletop::shell
