#pragma once

#include <optional>

#include "scenarios/spec/scenario.h"

namespace tabletop::spec {

// The first workload or fault that needs a service which `[cluster] services` leaves out.
std::optional<Problem> FindUnmetNeed(const Scenario& scenario);

}  // namespace tabletop::spec
