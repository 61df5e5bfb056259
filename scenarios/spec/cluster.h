#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/setting.h"
#include "sim/hardware.h"
#include "sim/topology.h"

namespace tabletop::spec {

// The machine of each seat of the roles that have several. Every machine also runs a chunkserver and a tablet server.
struct Seats {
  std::vector<sim::MachineIndex> lock;
  std::vector<sim::MachineIndex> file_master;
  std::vector<sim::MachineIndex> master;
};

// The [cluster] table.
struct Cluster {
  static constexpr uint32_t kPaxosReplicas = 5;
  static constexpr uint32_t kMasters = 3;

  int64_t pdus = 3;
  int64_t racks_per_pdu = 2;
  int64_t machines_per_rack = 4;
  // For each PDU, how many machines each of its racks holds. Unless it is empty, it replaces the three above.
  std::vector<std::vector<uint32_t>> racks;
  // A role with no machines listed is spread over the failure domains.
  Seats seats;
  sim::Hardware hardware;

  // The keys that are not lists.
  std::vector<Setting> List();

  int64_t machines() const;
  // These two need a valid scenario.
  sim::Topology topology() const;
  Seats Place() const;
};

}  // namespace tabletop::spec
