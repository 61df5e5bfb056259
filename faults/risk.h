// The terms in which the ledger judges damage to storage.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "sim/machine.h"

namespace tabletop::faults {

// Storage that is about to be destroyed: whole disks, or one file.
struct Loss {
  std::vector<sim::MachineIndex> disks;  // Sorted.
  const sim::Process* owner = nullptr;
  std::string file;

  bool TakesDiskOf(const sim::Process& process) const {
    return std::ranges::binary_search(disks, process.machine().index());
  }
};

struct Risk {
  enum class Level {
    kNone,
    kLatent,  // Within the budget now, but what the cluster may rightly do next could take it beyond.
    kBeyond,
  };

  Level level = Level::kNone;
  std::string reason;

  // Keeps the first of the worst.
  void Include(Risk other) {
    if (other.level > level) *this = std::move(other);
  }
};

}  // namespace tabletop::faults
