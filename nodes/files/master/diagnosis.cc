#include "nodes/files/master/diagnosis.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

using Need = Diagnosis::Need;

size_t CountWith(Holders holders, Fitness fitness) { return std::ranges::count(holders, fitness, &Holder::fitness); }

// Of the replicas that would be kept, once any surplus is trimmed.
Spread KeptSpread(const Placement& placement, Servers healthy) {
  return healthy.size() <= kCopies ? placement.SpreadOf(healthy) : placement.SpreadOf(placement.Choose(healthy));
}

}  // namespace

std::vector<Server> ServersWith(Holders holders, Fitness fitness) {
  std::vector<Server> servers;
  for (const Holder& holder : holders) {
    if (holder.fitness == fitness) servers.push_back(holder.server);
  }
  return servers;
}

Diagnosis DiagnoseSealed(const Placement& placement, Holders holders, const Prospects& prospects) {
  const std::vector<Server> healthy = ServersWith(holders, Fitness::kHealthy);
  const size_t leaving = CountWith(holders, Fitness::kLeaving);
  const size_t stale = CountWith(holders, Fitness::kStale);
  const size_t copies = healthy.size() + leaving;

  if (healthy.size() < kCopies) {
    const auto is_new = [&](const Server& server) { return !Includes(healthy, server.address); };
    if (copies == 0 || std::ranges::none_of(prospects.servers, is_new)) return {Need::kNothing, copies};
    return {Need::kCopy, copies, copies >= 2 && leaving + stale == 0};
  }
  if (KeptSpread(placement, healthy) < prospects.best && !Planted<"repair-collapses-into-one-rack">()) {
    return {Need::kCopy, copies, true};
  }
  if (healthy.size() + stale > kCopies) return {Need::kTrim, copies};
  if (CountWith(holders, Fitness::kUnknown) > 0) return {Need::kTrim, copies, true};
  return {Need::kNothing, copies};
}

Diagnosis DiagnoseOpen(const Placement& placement, Holders chain, const Prospects& prospects) {
  const std::vector<Server> healthy = ServersWith(chain, Fitness::kHealthy);
  const size_t copies = healthy.size() + CountWith(chain, Fitness::kLeaving);
  const size_t witnesses = copies + CountWith(chain, Fitness::kUnknown);
  if (witnesses < kCopies) return {witnesses >= 2 ? Need::kSeal : Need::kNothing, copies};
  if (copies < kCopies) return {Need::kSeal, copies, healthy.size() == copies};  // Only sealing shows what is left.
  if (prospects.servers.size() < kCopies) return {Need::kNothing, copies};  // The writer would find nowhere better.
  if (healthy.size() < kCopies) return {Need::kSeal, copies};
  return {placement.SpreadOf(healthy) < prospects.best ? Need::kSeal : Need::kNothing, copies, true};
}

std::optional<Server> ChooseTarget(const Placement& placement, Holders holders, Servers candidates, Random& random) {
  std::vector<Server> counted = ServersWith(holders, Fitness::kHealthy);
  const bool only_for_spread = counted.size() >= kCopies;
  if (Planted<"repair-collapses-into-one-rack">()) {
    for (const Fitness departing : {Fitness::kLeaving, Fitness::kAway}) {
      for (const Server& server : ServersWith(holders, departing)) counted.push_back(server);
    }
  }
  const std::vector<Server> best = placement.BestAdditions(counted, candidates);
  if (best.empty()) return std::nullopt;

  // A copy over an unfit replica saves trimming that, and costs nothing if it turns out to be current.
  const auto unfit =
      std::ranges::find_if(holders, [&](const Holder& old) { return Includes(best, old.server.address); });
  const Server target = unfit == holders.end() ? random.Pick(best) : unfit->server;
  const Spread before = KeptSpread(placement, counted);
  counted.push_back(target);
  if (only_for_spread && KeptSpread(placement, counted) <= before) return std::nullopt;
  return target;
}

}  // namespace tabletop::files
