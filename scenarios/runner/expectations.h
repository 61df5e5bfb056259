#pragma once

#include <vector>

#include "scenarios/runner/result.h"
#include "scenarios/spec/figure.h"

namespace tabletop::runner {

// The "expectations" check, with a line of detail for each bound that `result` breaks, or for each bound if it
// breaks none.
Verdict CheckBounds(const std::vector<spec::Bound>& bounds, const Result& result);

}  // namespace tabletop::runner
