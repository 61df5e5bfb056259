#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/task.h"
#include "nodes/client/descriptor.h"
#include "nodes/client/directory.h"

namespace tabletop::client {
class Client;
}
namespace tabletop::files {
class Client;
}

namespace tabletop::checks {

// How the detail starts when a check fails for want of evidence.
inline constexpr std::string_view kUndecided = "cannot decide";

// One look at the cluster, after the read-back. It is empty if the cluster has no tables.
struct Audit {
  // Reads every descriptor, the directory, and each snapshot's manifest.
  static Task<Audit> Take(client::Client& client, files::Client& files);

  // For a check's own calls. No fault reaches it.
  client::Client& client;
  // The root's, then METADATA's, then users', each in the order of their rows, less those that are retired. They
  // are not a snapshot.
  std::vector<client::Descriptor> tablets;
  // If not OK, the rest of them could not be read, or what follows could not.
  absl::Status status;
  client::Directory directory;
  // What each snapshot needs, by its name: its manifest and its SSTables.
  std::map<std::string, std::set<std::string>> snapshot_files;

  // For one call.
  Time Deadline() const;
  // What a check that needs every descriptor says when some are missing.
  std::string Undecided() const;
};

}  // namespace tabletop::checks
