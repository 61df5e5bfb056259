#pragma once

#include <string>
#include <vector>

#include "engine/runtime/seam.h"
#include "nodes/client/catalog.h"
#include "nodes/client/events.h"
#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {

// "row0007".
std::string RowKey(int64_t number);

// A cluster, with the means to follow its tablets and to keep them busy.
class WatchedCluster : public Cluster {
 public:
  using Cluster::Cluster;

  // Users' tablets, in order, once a scan finds them whole.
  std::vector<client::Descriptor> Tablets();
  absl::StatusOr<client::Descriptor> Flush(std::string row, bool major = false);
  sim::Process& OwnerOf(const client::Descriptor& tablet) { return *simulator().FindProcess(tablet.owner.address); }
  sim::Process& Master() { return *simulator().FindProcess(elections_.entries().back().process->address()); }
  int64_t Reached(std::string_view probe) const;

  // Stops every tablet server but one, and gives that one.
  sim::Process& KeepOneServer();
  void RestartServers();

  // Reads rows below RowKey(rows) at random, about `rate` times a second.
  void ReadFor(Duration duration, int64_t rows, int64_t rate);

 private:
  EventLog<client::MasterElected> elections_{simulator()};
  EventLog<ProbeReached> probes_{simulator()};
};

}  // namespace tabletop::test
