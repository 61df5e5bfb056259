#pragma once

#include "scenarios/runner/result.h"
#include "scenarios/steps/performer.h"

namespace tabletop::runner {

// Adds what the steps did to a result: their operations, their lines in the story, and the check "steps", which passes
// if each gave what it was to give.
void ReportSteps(const steps::Performer& performer, Result& result);

}  // namespace tabletop::runner
