// A data directory holds the file FORMAT, and machines/MACHINE/JOB for each process that keeps its files there.
#pragma once

#include <string>
#include <vector>

#include "nodes/host/deployment/cluster.h"
#include "nodes/host/security/descriptor.h"

namespace tabletop::deployment {

inline constexpr std::string_view kStampFile = "FORMAT";

// Changes nothing. NOT_FOUND if `directory` has no stamp; FAILED_PRECONDITION if a later release wrote it.
absl::StatusOr<rpc::ClusterId> ReadStamp(const std::string& directory);

// Changes nothing. An error if the cluster's data directory is a later release's, another cluster's, or something else.
absl::Status CheckDataDirectory(const Cluster& cluster);

// Checks the data directory, and makes whatever the member needs that is missing. A member that starts on an empty
// directory joins its cluster under a new identity.
absl::Status PrepareDirectories(const Cluster& cluster, const Member& member);

// Whether the member's directory holds anything. One that is missing does not; one that cannot be read is an error.
absl::StatusOr<bool> HasFiles(const Cluster& cluster, const Member& member);

// Makes the member, which has a seat, a founder of a new cluster: see roles::Format.
absl::Status FormatSeat(const Cluster& cluster, const Member& member);
// All of them, for a cluster that is all on this host.
absl::Status FormatSeats(const Cluster& cluster);

// Waits for any process that still uses the members' directories: the children of a supervisor that has been killed
// take a moment to follow it.
absl::Status AwaitOrphans(const Cluster& cluster, const std::vector<Member>& members);

// Keeps other processes from using a directory, until it is destroyed or its process ends. It writes nothing.
class DirectoryLock {
 public:
  // ALREADY_EXISTS if another process still has it after `patience`.
  static absl::StatusOr<DirectoryLock> Take(const std::string& directory, Duration patience);
  // Whether some process has it.
  static bool IsTaken(const std::string& directory) { return absl::IsAlreadyExists(Take(directory, 0s).status()); }

  // Makes durable the files that have been added to the directory, or removed.
  absl::Status Sync() const;

 private:
  explicit DirectoryLock(int opened) : directory_(opened) {}

  security::Descriptor directory_;
};

}  // namespace tabletop::deployment
