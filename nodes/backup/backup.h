// Backups of tables, with their schemas and access lists, in a local directory. docs/backups.md has the format.
//
// A backup copies the SSTables of a snapshot. They never change, so one that an earlier backup in the directory holds
// is not copied again. A backup exists only once all of it is durable, and a call that fails or is killed loses
// nothing. The directory serves one call at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nodes/client/client.h"
#include "nodes/files/client/client.h"

namespace tabletop::backup {

// A way into a cluster. Each table is administered in the name of one of its administrators.
struct Cluster {
  rpc::Endpoint& endpoint;
  client::Config config;
  files::Client& files;
};

struct Summary {
  uint64_t number = 0;  // From 1, in the order in which the directory's backups were taken.
  WallTime taken;
  std::vector<std::string> tables;
  ByteCount size = 0;    // Of all its data.
  ByteCount copied = 0;  // The part of that which no earlier backup held.
  bool partial = false;  // It was of the tables named, and not of all.
  bool damaged = false;  // Its index is, so only its number is known.
  // A digest of the id of the cluster that it was taken from, if its index has one. The id itself is a secret.
  std::optional<uint32_t> cluster;
};

struct Pruned {
  size_t removed = 0;
  std::vector<uint64_t> damaged;  // Backups that were needed to stand in for others, and could not. Ascending.
};

inline constexpr uint64_t kLatest = 0;

// With no `tables`, takes all. It holds every write that was acknowledged before the call, and all of it has been read
// back and checked. FAILED_PRECONDITION, untouched, if the directory holds other things or a newer format.
Task<absl::StatusOr<Summary>> Take(Cluster cluster, Disk& directory, std::vector<std::string> tables = {});

// Makes those tables, or all that the backup has. ALREADY_EXISTS, with nothing done, if the cluster has one of them.
// No table appears until the data of all has been checked and copied in.
Task<absl::StatusOr<Summary>> Restore(Cluster cluster, Disk& directory, uint64_t number = kLatest,
                                      std::vector<std::string> tables = {});

// These need no cluster.

// Oldest first.
Task<absl::StatusOr<std::vector<Summary>>> List(Disk& directory);
// Reads all of one backup. DATA_LOSS names what is damaged or missing.
Task<absl::StatusOr<Summary>> Verify(Disk& directory, uint64_t number = kLatest);
// Removes each backup for which `keep` of the later ones that stay can stand in, and the data that only those removed
// held. One can if it reads back whole, and has all the same tables or is of all of the same cluster and not empty.
Task<absl::StatusOr<Pruned>> Prune(Disk& directory, size_t keep);

}  // namespace tabletop::backup
