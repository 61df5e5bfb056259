// What commands print under --json. docs/commands.md describes each key.
#pragma once

#include <string>
#include <vector>

#include "faults/bugs.h"
#include "scenarios/runner/result.h"

namespace tabletop::report {

// Each is one line.
std::string ToJson(const runner::Result& result);
std::string ToJson(const std::vector<faults::Bug>& bugs);

}  // namespace tabletop::report
