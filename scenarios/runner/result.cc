#include "scenarios/runner/result.h"

#include <algorithm>
#include <cmath>

#include "scenarios/workloads/figures.h"

namespace tabletop::runner {

void Result::TakeFigures(const workloads::Figures& figures) {
  ok = figures.ok;
  failed = figures.failed;
  unknown = figures.unknown;
  p50 = figures.p50;
  p99 = figures.p99;
  max_latency = figures.max_latency;
  availability = figures.availability;
  longest_outage = figures.longest_outage.length();
  for (const workloads::Disruption& disruption : figures.disruptions) {
    outages.push_back({disruption.start - boot, disruption.end - boot, disruption.longest});
  }
}

const Verdict* Result::FirstFailure() const {
  const auto failure = std::ranges::find(checks, false, &Verdict::passed);
  return failure == checks.end() ? nullptr : &*failure;
}

std::optional<double> Result::Nines() const {
  return availability < 1 ? std::optional(std::log10(1 / (1 - availability))) : std::nullopt;
}

double Result::Measure(std::string_view figure) const {
  const std::map<std::string_view, double> service = {{"outage", Seconds(longest_outage)},
                                                      {"availability", availability},
                                                      {"p50", Seconds(p50)},
                                                      {"p99", Seconds(p99)},
                                                      {"latency", Seconds(max_latency)},
                                                      {"write_p99", Seconds(write_p99)},
                                                      {"write_slowdown", write_slowdown},
                                                      {"vacancy", Seconds(vacancy)},
                                                      {"takeover", Seconds(takeover)},
                                                      {"imbalance", imbalance},
                                                      {"ok", ok},
                                                      {"failed", failed},
                                                      {"unknown", unknown},
                                                      {"faults", strikes.size()},
                                                      {"events", events},
                                                      {"messages", messages},
                                                      {"simulated", Seconds(simulated)}};
  if (service.contains(figure)) return service.at(figure);
  if (const auto gauge = gauges.find(std::string(figure)); gauge != gauges.end()) return gauge->second;
  const auto counter = counters.find(std::string(figure));
  return counter == counters.end() ? 0 : static_cast<double>(counter->second);
}

}  // namespace tabletop::runner
