#pragma once

#include <functional>
#include <vector>

#include "engine/rpc/frame.h"
#include "scenarios/report/page/data.h"
#include "scenarios/report/page/sampler.h"
#include "scenarios/runner/run.h"

namespace tabletop::page {

// Runs the scenario again, now that it is known where to look, and adds to `data` the picked operations and the
// evidence for the first few of `first`'s failed checks.
void RunAgain(const spec::Scenario& scenario, rpc::ClusterId cluster, const runner::Result& first,
              const std::vector<Sampler::Pick>& picks, runner::Options options, Data& data);

}  // namespace tabletop::page
