// From a scenario to a cluster of real processes on loopback.
#pragma once

#include "nodes/host/deployment/cluster.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::real {

inline constexpr int64_t kMaxMachines = 64;

// INVALID_ARGUMENT, naming all that the scenario asks for and only the simulator can do.
absl::Status CheckFeasible(const spec::Scenario& scenario);

// Its machines are in the scenario's order. It has no spare replicas.
deployment::Cluster PlanCluster(const spec::Scenario& scenario);

}  // namespace tabletop::real
