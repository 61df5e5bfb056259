#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/setting.h"
#include "faults/services.h"
#include "sim/hardware.h"
#include "sim/profiles.h"
#include "sim/topology.h"

namespace tabletop::spec {

inline constexpr int64_t kMaxMachines = 20'000;
inline constexpr size_t kMaxSeats = 9;  // For each role.

// The machine of each seat of the roles that have several. A role whose service does not run has no seats.
struct Seats {
  std::vector<sim::MachineIndex> lock;
  std::vector<sim::MachineIndex> file_master;
  std::vector<sim::MachineIndex> master;
  // Replicas that have no vote until a voter is lost. Only Cluster::Place gives any.
  std::vector<sim::MachineIndex> lock_spares;
  std::vector<sim::MachineIndex> file_master_spares;
  // Whether each machine runs a tablet server. Likewise.
  std::vector<bool> serves_tablets;
};

// A key of [cluster] that says where a role runs.
struct SeatKey {
  std::string_view name;
  std::vector<sim::MachineIndex> Seats::* machines;
  uint32_t usual_count;
  std::string_view holder;
};

inline constexpr SeatKey kSeatKeys[] = {{"lock_machines", &Seats::lock, 5, "lock cell"},
                                        {"file_master_machines", &Seats::file_master, 5, "file master"},
                                        {"master_machines", &Seats::master, 3, "master"}};

// The [cluster] table.
struct Cluster {
  int64_t pdus = 3;
  int64_t racks_per_pdu = 2;
  int64_t machines_per_rack = 4;
  // For each PDU, how many machines each of its racks holds. Unless it is empty, it replaces the three above.
  std::vector<std::vector<uint32_t>> racks;
  // A role with no machines listed is spread over the failure domains.
  Seats seats;
  // The key `hardware`: the name of what `hardware` was before single keys changed it.
  std::string profile{sim::kPlainProfile};
  sim::Hardware hardware;
  // "all", or what runs without tables: "lock", "files" or "lock-and-files".
  std::string services = "all";
  // How many spare replicas each Paxos group has, so far as there are machines for them.
  int64_t spares = 3;
  // How many of the machines run a tablet server; zero for all.
  int64_t tablet_servers = 0;
  // With 2, a second cluster like this one stands at the end of a link that takes `site_latency` each way.
  int64_t sites = 1;
  Duration site_latency = 40ms;

  // The keys that are not lists.
  std::vector<Setting> List();

  faults::Services running() const { return {services != "files", services != "lock", services == "all"}; }
  bool has_lock_cell() const { return running().lock_cell; }
  bool has_file_service() const { return running().files; }
  bool has_tables() const { return running().tables; }

  int64_t machines() const;
  // These two need a valid scenario.
  sim::Topology topology() const;
  Seats Place() const;
};

}  // namespace tabletop::spec
