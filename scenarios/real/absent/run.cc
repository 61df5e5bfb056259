// What a build without the servers links in place of this folder's parent.
#include "scenarios/real/run.h"

namespace tabletop::real {

absl::StatusOr<runner::Result> Run(const spec::Scenario& /*scenario*/, const runner::Options& /*options*/) {
  return absl::FailedPreconditionError("--real needs tabletopd, and this is the simulator alone; run ./dev build");
}

}  // namespace tabletop::real
