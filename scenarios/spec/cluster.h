#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/setting.h"
#include "sim/hardware.h"
#include "sim/topology.h"

namespace tabletop::spec {

inline constexpr int64_t kMaxMachines = 20'000;
inline constexpr size_t kMaxSeats = 9;  // For each role.

// The machine of each seat of the roles that have several. A role whose service does not run has no seats.
struct Seats {
  std::vector<sim::MachineIndex> lock;
  std::vector<sim::MachineIndex> file_master;
  std::vector<sim::MachineIndex> master;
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
  sim::Hardware hardware;
  // "all", or what runs without tables: "lock", "files" or "lock-and-files".
  std::string services = "all";

  // The keys that are not lists.
  std::vector<Setting> List();

  bool has_lock_cell() const { return services != "files"; }
  bool has_file_service() const { return services != "lock"; }
  bool has_tables() const { return services == "all"; }

  int64_t machines() const;
  // These two need a valid scenario.
  sim::Topology topology() const;
  Seats Place() const;
};

}  // namespace tabletop::spec
