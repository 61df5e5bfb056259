#include "scenarios/spec/needs.h"

#include <fmt/core.h>

#include "faults/needs.h"

namespace tabletop::spec {

std::optional<Problem> FindUnmetNeed(const Scenario& scenario) {
  const faults::Services running = scenario.cluster.running();
  const auto unmet = [&](std::string key, std::string_view what, faults::Service service) {
    return Problem{std::move(key),
                   fmt::format("{} needs {}, which services = {:?} leaves out; change the one or the other", what,
                               faults::NameOf(service), scenario.cluster.services)};
  };
  for (size_t i = 0; i < scenario.workloads.size(); ++i) {
    const Workload& workload = scenario.workloads[i];
    if (running.Has(workload->service())) continue;
    return unmet(fmt::format("workload.{}.kind", i), fmt::format("the workload {:?}", workload->kind()),
                 workload->service());
  }
  for (size_t i = 0; i < scenario.faults.size(); ++i) {
    if (const std::optional<faults::Need> need = faults::FindUnmetNeed(scenario.faults[i], running)) {
      return unmet(fmt::format("fault.{}.{}", i, need->key), fmt::format("{} = {:?}", need->key, need->value),
                   need->service);
    }
  }
  return std::nullopt;
}

}  // namespace tabletop::spec
