// A cluster as an operator sees it. `status --json` prints exactly these fields.
#pragma once

#include <string>
#include <vector>

#include "nodes/client/descriptor.h"
#include "nodes/host/tabletopd/command.h"

namespace tabletop::tabletopd {

struct ProcessState {
  std::string machine;
  std::string role;
  std::string address;
  std::string metrics;
  // "down"; "leader", "voter" or "spare" for a seat; "active" or "standby" for a master; "draining" or "full" for a
  // chunkserver; "joining" for a server that the cluster does not count on yet; and otherwise "up".
  std::string state;
  int64_t tablets = 0;
  ByteCount stored_bytes = 0;
  ByteCount free_bytes = 0;
  TT_FIELDS(machine, role, address, metrics, state, tablets, stored_bytes, free_bytes);
};

struct Survey {
  // Asks everyone, and ends within a bounded time however much is down.
  static Task<Survey> Take(Connection& connection);

  std::string cluster;
  bool healthy = false;
  std::vector<std::string> problems;
  std::vector<ProcessState> processes;
  std::vector<std::string> tables;
  int64_t tablets = 0;  // Of those tables.
  int64_t files = 0;
  int64_t chunks = 0;
  TT_FIELDS(cluster, healthy, problems, processes, tables, tablets, files, chunks);
};

// The descriptors of the root, METADATA and all tables, for which it reads again until they tile their tables. After
// an error `tablets` holds the levels that could be read.
Task<absl::Status> ReadTablets(Connection& connection, std::vector<client::Descriptor>& tablets);

}  // namespace tabletop::tabletopd
