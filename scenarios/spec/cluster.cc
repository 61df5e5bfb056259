#include "scenarios/spec/cluster.h"

#include <numeric>

namespace tabletop::spec {

std::vector<Setting> Cluster::List() {
  std::vector<Setting> keys = {{"pdus", Bounded{&pdus, 1, kMaxMachines}},
                               {"racks_per_pdu", Bounded{&racks_per_pdu, 1, kMaxMachines}},
                               {"machines_per_rack", Bounded{&machines_per_rack, 1, kMaxMachines}},
                               {"services", Choice{&services, {"all", "lock", "files", "lock-and-files"}}}};
  for (Setting& key : hardware.List()) keys.push_back(std::move(key));
  return keys;
}

int64_t Cluster::machines() const {
  if (racks.empty()) return pdus * racks_per_pdu * machines_per_rack;
  int64_t machines = 0;
  for (const std::vector<uint32_t>& sizes : racks) machines = std::accumulate(sizes.begin(), sizes.end(), machines);
  return machines;
}

sim::Topology Cluster::topology() const {
  return racks.empty() ? sim::Topology(pdus, racks_per_pdu, machines_per_rack) : sim::Topology(racks);
}

Seats Cluster::Place() const {
  const sim::Topology layout = topology();
  Seats placed = seats;
  std::vector<sim::MachineIndex> busy;
  for (const SeatKey& key : kSeatKeys) {
    std::vector<sim::MachineIndex>& chosen = placed.*key.machines;
    if (chosen.empty()) chosen = sim::Spread(layout, key.usual_count, busy);
    busy.insert(busy.end(), chosen.begin(), chosen.end());
  }
  if (!has_lock_cell()) placed.lock.clear();
  if (!has_file_service()) placed.file_master.clear();
  if (!has_tables()) placed.master.clear();
  return placed;
}

}  // namespace tabletop::spec
