#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/address.h"

namespace tabletop::sim {

// A machine's number. The cluster's machines come first, from 0, rack by rack; outside machines follow.
using MachineIndex = uint32_t;

// Which machines stand in which rack, and which racks draw on which PDU.
class Topology {
 public:
  Topology(uint32_t pdus, uint32_t racks_per_pdu, uint32_t machines_per_rack);
  // For each PDU, how many machines each of its racks holds. Neither may be empty.
  explicit Topology(const std::vector<std::vector<uint32_t>>& rack_sizes);

  uint32_t pdus() const { return locations_.back().pdu + 1; }
  uint32_t racks() const { return locations_.back().rack + 1; }
  uint32_t machines() const { return locations_.size(); }

  const Location& LocationOf(MachineIndex machine) const { return locations_.at(machine); }
  std::vector<MachineIndex> MachinesOnPdu(uint32_t pdu) const;
  std::vector<MachineIndex> MachinesInRack(uint32_t rack) const;

 private:
  std::vector<Location> locations_;
};

// Distinct machines for `replicas` of one role, as evenly over PDUs, and then over racks, as the topology allows; all
// the machines if there are too few. Where spread leaves a choice, those least often in `busy` are taken.
std::vector<MachineIndex> Spread(const Topology& topology, uint32_t replicas,
                                 const std::vector<MachineIndex>& busy = {});

}  // namespace tabletop::sim
