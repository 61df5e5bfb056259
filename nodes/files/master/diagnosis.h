// What a chunk needs, given the state of its replicas.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "nodes/files/client/health.h"
#include "nodes/files/master/placement.h"

namespace tabletop::files {

using Holders = std::span<const Holder>;

std::vector<Server> ServersWith(Holders holders, Fitness fitness);

// The chunkservers that could take a replica, and the widest spread among them.
struct Prospects {
  std::vector<Server> servers;
  Spread best;
};

struct Diagnosis {
  enum class Need { kNothing, kCopy, kTrim, kSeal };

  Need need = Need::kNothing;
  size_t copies = 0;      // That can be read.
  bool can_wait = false;  // It is in no danger, and may mend by itself.
};

Diagnosis DiagnoseSealed(const Placement& placement, Holders holders, const Prospects& prospects);
// An open chunk cannot be copied, so the cure for anything is to seal it.
Diagnosis DiagnoseOpen(const Placement& placement, Holders chain, const Prospects& prospects);

// Where among `candidates` the next copy goes; nowhere if none would help.
std::optional<Server> ChooseTarget(const Placement& placement, Holders holders, Servers candidates, Random& random);

}  // namespace tabletop::files
