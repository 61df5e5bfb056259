#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/runtime/setting.h"
#include "faults/fault.h"

namespace tabletop::faults {

class Blow;
struct Risk;

// One kind of fault. To add one, define it beside its like (machine_faults.cc, network_faults.cc, disk_faults.cc) and
// give it a line in kind.cc.
struct Kind {
  // Tells a random fault which targets are worth drawing. Clients have no use for disks, and the ledger would skip
  // nearly every loss of all the data on several machines at once.
  enum class Harms { kAnyMachine, kDisks, kAllStoredData };

  std::string_view name;
  std::string_view summary;
  // Its own keys, bound to `fault`, and the default of one that needs it.
  std::vector<Setting> (*keys)(Fault& fault) = [](Fault&) { return std::vector<Setting>(); };
  std::pair<std::string_view, std::string_view> preset;
  // Gives its own keys random values that are within the fault budget.
  void (*randomize)(Fault& fault, Random& random) = [](Fault&, Random&) {};
  void (*inflict)(Blow& blow) = nullptr;
  // For a kind whose whole strike can exceed the fault budget.
  Risk (*assess)(const Blow& blow) = nullptr;
  Harms harms = Harms::kAnyMachine;
  bool has_peer = false;
  bool momentary = false;  // Without `for`, it is lifted at once.
};

std::span<const Kind* const> Kinds();
// Null if there is none.
const Kind* FindKind(std::string_view name);

}  // namespace tabletop::faults
