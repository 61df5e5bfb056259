// What a chunk needs, given the state of its replicas.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "nodes/files/client/health.h"
#include "nodes/files/master/placement.h"

namespace tabletop::files {

using Holders = std::span<const Holder>;

std::vector<Server> ServersWith(Holders holders, Fitness fitness);

// The chunkservers that could take a replica.
class Prospects {
 public:
  Prospects() = default;
  Prospects(const Placement& placement, std::vector<Server> servers);

  const std::vector<Server>& servers() const { return servers_; }
  // The widest spread of that many among them.
  Spread BestFor(size_t replicas) const { return best_[std::min(replicas, best_.size() - 1)]; }

 private:
  std::vector<Server> servers_;
  std::vector<Spread> best_{Spread{}};
};

struct Diagnosis {
  enum class Need { kNothing, kCopy, kTrim, kSeal };

  Need need = Need::kNothing;
  bool can_wait = false;           // It is in no danger, and may mend by itself.
  size_t copies = 0;               // That can be read.
  bool short_of_replicas = false;  // Healthy ones, whether or not anything can be done about it.
};

Diagnosis DiagnoseSealed(const Placement& placement, Holders holders, size_t wanted, const Prospects& prospects);
// An open chunk cannot be copied, so the cure for anything is to seal it.
Diagnosis DiagnoseOpen(const Placement& placement, Holders chain, size_t wanted, const Prospects& prospects);

// Where among `candidates` the next copy goes; nowhere if none would help.
std::optional<Server> ChooseTarget(const Placement& placement, Holders holders, size_t wanted, Servers candidates,
                                   const Pick& pick);

}  // namespace tabletop::files
