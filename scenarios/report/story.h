#pragma once

#include <string>
#include <string_view>

#include "scenarios/runner/result.h"
#include "scenarios/spec/scenario.h"

namespace tabletop::report {

// A run in a screenful: what failed when, what the cluster did about it, how its clients fared, and each check's
// verdict. `replay` is the command that runs it again.
std::string Story(const spec::Scenario& scenario, const runner::Result& result, std::string_view replay);

}  // namespace tabletop::report
