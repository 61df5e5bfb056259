#pragma once

#include "scenarios/runner/run.h"

namespace tabletop::real {

// Runs the scenario's workloads and faults on processes of `tabletopd`, which must lie beside this program, and makes
// the checks that need only what clients saw. Of the options it heeds `history` and `progress`. The cluster is kept in
// a temporary directory, which stays if a check fails. An error means that there was no run to judge.
absl::StatusOr<runner::Result> Run(const spec::Scenario& scenario, const runner::Options& options);

}  // namespace tabletop::real
