#include "scenarios/spec/cluster.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace tabletop::spec {
namespace {

// Each goes to the PDU with the fewest spares, so that a vote that is lost can usually stay on its PDU. There it goes
// to the rack with the fewest of the group, and to the least busy machine.
std::vector<sim::MachineIndex> PlaceSpares(const sim::Topology& layout, const std::vector<sim::MachineIndex>& voters,
                                           size_t count, std::vector<sim::MachineIndex>& busy) {
  if (voters.size() < 3) return {};  // Such a group cannot outlive a voter, and so cannot move its vote.
  std::vector<sim::MachineIndex> free(layout.machines());
  std::iota(free.begin(), free.end(), 0);
  std::erase_if(free, [&](sim::MachineIndex machine) { return std::ranges::count(voters, machine) > 0; });
  std::vector<sim::MachineIndex> spares;
  const auto crowding = [&](sim::MachineIndex machine) {
    const auto beside = [&](const std::vector<sim::MachineIndex>& others, uint32_t Location::* domain) {
      return std::ranges::count(others, layout.LocationOf(machine).*domain,
                                [&](sim::MachineIndex other) { return layout.LocationOf(other).*domain; });
    };
    return std::tuple(beside(spares, &Location::pdu), beside(voters, &Location::rack) + beside(spares, &Location::rack),
                      beside(busy, &Location::machine));
  };
  while (spares.size() < count && !free.empty()) {
    const auto best = std::ranges::min_element(free, {}, crowding);
    spares.push_back(*best);
    busy.push_back(*best);
    free.erase(best);
  }
  return spares;
}

}  // namespace

std::vector<Setting> Cluster::List() {
  std::vector<Setting> keys = {{"pdus", Bounded{&pdus, 1, kMaxMachines}},
                               {"racks_per_pdu", Bounded{&racks_per_pdu, 1, kMaxMachines}},
                               {"machines_per_rack", Bounded{&machines_per_rack, 1, kMaxMachines}},
                               {"services", Choice{&services, {"all", "lock", "files", "lock-and-files"}}},
                               {"spares", Bounded{&spares, 0, kMaxSeats}},
                               {"tablet_servers", Bounded{&tablet_servers, 0, kMaxMachines}},
                               {"hardware", Choice{&profile, sim::ProfileNames()}},
                               {"sites", Bounded{&sites, 1, 2}},
                               {"site_latency", Bounded{&site_latency, 1ms, 1s}}};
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
  placed.lock_spares = PlaceSpares(layout, placed.lock, spares, busy);
  placed.file_master_spares = PlaceSpares(layout, placed.file_master, spares, busy);
  // Each is in the middle of its share of the machines. As many clients that are spread start those shares.
  const int64_t servers = tablet_servers > 0 ? tablet_servers : machines();
  placed.serves_tablets.resize(machines());
  for (int64_t server = 0; server < servers && has_tables(); ++server) {
    placed.serves_tablets[(2 * server + 1) * machines() / (2 * servers)] = true;
  }
  return placed;
}

}  // namespace tabletop::spec
