#include "scenarios/runner/run.h"

#include "scenarios/runner/experiment.h"

namespace tabletop::runner {

Result Run(const spec::Scenario& scenario, const Options& options) {
  Experiment experiment(scenario, options);
  if (experiment.Boot().ok()) experiment.AdvanceTo(experiment.origin() + scenario.duration);
  return experiment.Conclude();
}

}  // namespace tabletop::runner
