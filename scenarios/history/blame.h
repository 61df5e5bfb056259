#pragma once

#include <vector>

#include "scenarios/history/step.h"

namespace tabletop::history {

// `culprit`, which fits in no order, and the few of its row's `steps` that show why, by start: those that could have
// written what it needs, and those that show the row to have held something else since.
std::vector<Operation> Blame(const Step& culprit, const std::vector<const Step*>& steps);

}  // namespace tabletop::history
