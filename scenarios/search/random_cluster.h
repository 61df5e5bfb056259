#pragma once

#include "engine/runtime/random.h"
#include "scenarios/spec/cluster.h"

namespace tabletop::search {

// A small cluster of any shape, on quick or slow hardware whose clocks are within the fault budget. `uneven` allows
// racks of different sizes.
spec::Cluster RandomCluster(Random& random, bool uneven);

// Sometimes gives a role that has no machines listed fewer seats than usual, or seats with no regard for failure
// domains. The cluster must be valid.
void RandomizeSeats(spec::Cluster& cluster, Random& random);

}  // namespace tabletop::search
