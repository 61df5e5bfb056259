#include "sim/topology.h"

#include <algorithm>
#include <tuple>

#include "engine/runtime/check.h"

namespace tabletop::sim {
namespace {

std::vector<MachineIndex> MachinesWhere(const std::vector<Location>& locations, uint32_t Location::* domain,
                                        uint32_t number) {
  std::vector<MachineIndex> machines;
  for (const Location& location : locations) {
    if (location.*domain == number) machines.push_back(location.machine);
  }
  return machines;
}

}  // namespace

Topology::Topology(uint32_t pdus, uint32_t racks_per_pdu, uint32_t machines_per_rack)
    : Topology(std::vector(pdus, std::vector(racks_per_pdu, machines_per_rack))) {}

Topology::Topology(const std::vector<std::vector<uint32_t>>& rack_sizes) {
  TT_CHECK(!rack_sizes.empty());
  Location next;
  for (const std::vector<uint32_t>& pdu : rack_sizes) {
    TT_CHECK(!pdu.empty());
    for (const uint32_t size : pdu) {
      TT_CHECK(size > 0);
      for (uint32_t i = 0; i < size; ++i, ++next.machine) locations_.push_back(next);
      ++next.rack;
    }
    ++next.pdu;
  }
}

std::vector<MachineIndex> Topology::MachinesOnPdu(uint32_t pdu) const {
  return MachinesWhere(locations_, &Location::pdu, pdu);
}

std::vector<MachineIndex> Topology::MachinesInRack(uint32_t rack) const {
  return MachinesWhere(locations_, &Location::rack, rack);
}

std::vector<MachineIndex> Spread(const Topology& topology, uint32_t replicas, const std::vector<MachineIndex>& busy) {
  std::vector<uint32_t> on_pdu(topology.pdus());
  std::vector<uint32_t> in_rack(topology.racks());
  std::vector<uint32_t> on_machine(topology.machines());
  std::vector<uint32_t> load(topology.machines());
  for (const MachineIndex machine : busy) ++load.at(machine);
  const auto crowding = [&](MachineIndex machine) {
    const Location& location = topology.LocationOf(machine);
    return std::tuple(on_machine[machine], on_pdu[location.pdu], in_rack[location.rack], load[machine]);
  };

  std::vector<MachineIndex> chosen;
  while (chosen.size() < std::min(replicas, topology.machines())) {
    MachineIndex best = 0;
    for (MachineIndex machine = 1; machine < topology.machines(); ++machine) {
      if (crowding(machine) < crowding(best)) best = machine;
    }
    chosen.push_back(best);
    ++on_machine[best];
    ++in_rack[topology.LocationOf(best).rack];
    ++on_pdu[topology.LocationOf(best).pdu];
  }
  return chosen;
}

}  // namespace tabletop::sim
