#pragma once

#include <array>
#include <string_view>

#include "nodes/roles/config.h"
#include "sim/long_link.h"

namespace tabletop::runner {

// Two simulated clusters, the link between them, and ferries across it: one on the first machine of each cluster, and
// one on the last. The configurations must outlive the simulators.
class Ferries {
 public:
  // What either cluster's tables must give as their Peer's cluster.
  static constexpr std::string_view kPeer = "the other site";

  Ferries(std::array<sim::Simulator*, 2> sites, std::array<const roles::ClusterConfig*, 2> configs, Duration latency);

  sim::LongLink& link() { return link_; }

 private:
  sim::LongLink link_;
};

}  // namespace tabletop::runner
