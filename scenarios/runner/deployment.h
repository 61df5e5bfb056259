// What an operator does once: tell every machine what to run.
#pragma once

#include "faults/injector.h"
#include "nodes/roles/config.h"
#include "scenarios/spec/scenario.h"
#include "sim/simulator.h"

namespace tabletop::runner {

roles::ClusterConfig Configure(const spec::Scenario& scenario, const spec::Seats& seats);

// Adds the cluster's processes. Each formats its disk when it first starts, and never again. The simulator must not
// run once `config` or `injector` is destroyed.
void Deploy(sim::Simulator& simulator, const spec::Seats& seats, const roles::ClusterConfig& config,
            const faults::Injector& injector);

}  // namespace tabletop::runner
