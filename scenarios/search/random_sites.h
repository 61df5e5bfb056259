#pragma once

#include "engine/runtime/random.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::search {

// Gives a second site to a few of the clusters that are small, and have tables.
void MakeUpSites(spec::Cluster& cluster, Random random);
// For a scenario with two sites: a table that both write.
void MakeUpReplicatedWorkload(spec::Scenario& scenario, Random random);
// Likewise: faults at the second site, and on the link.
void MakeUpDistantFaults(spec::Scenario& scenario, Random random);

}  // namespace tabletop::search
