#include "nodes/files/master/diagnosis.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

using Need = Diagnosis::Need;

size_t CountWith(Holders holders, Fitness fitness) { return std::ranges::count(holders, fitness, &Holder::fitness); }

// Of the replicas that would be kept, once any surplus is trimmed.
Spread KeptSpread(const Placement& placement, Servers healthy, size_t wanted) {
  return healthy.size() <= wanted ? placement.SpreadOf(healthy) : placement.SpreadOf(placement.Choose(healthy, wanted));
}

}  // namespace

std::vector<Server> ServersWith(Holders holders, Fitness fitness) {
  std::vector<Server> servers;
  for (const Holder& holder : holders) {
    if (holder.fitness == fitness) servers.push_back(holder.server);
  }
  return servers;
}

Prospects::Prospects(const Placement& placement, std::vector<Server> servers) : servers_(std::move(servers)) {
  const std::vector<Server> widest = placement.Choose(servers_, kMaxCopies);
  for (size_t count = 1; count <= widest.size(); ++count)
    best_.push_back(placement.SpreadOf(Servers(widest).first(count)));
}

Diagnosis DiagnoseSealed(const Placement& placement, Holders holders, size_t wanted, const Prospects& prospects) {
  const std::vector<Server> healthy = ServersWith(holders, Fitness::kHealthy);
  const size_t leaving = CountWith(holders, Fitness::kLeaving);
  const size_t stale = CountWith(holders, Fitness::kStale);
  const size_t copies = healthy.size() + leaving;
  const auto needs = [&](Need need, bool can_wait = false) {
    return Diagnosis{need, can_wait, copies, healthy.size() < wanted};
  };

  if (healthy.size() < wanted) {
    const auto is_new = [&](const Server& server) { return !Includes(healthy, server.address); };
    if (copies == 0 || std::ranges::none_of(prospects.servers(), is_new)) return needs(Need::kNothing);
    return needs(Need::kCopy, copies >= 2 && leaving + stale == 0);
  }
  if (KeptSpread(placement, healthy, wanted) < prospects.BestFor(wanted) &&
      !Planted<"repair-collapses-into-one-rack">()) {
    return needs(Need::kCopy, true);
  }
  if (healthy.size() + stale > wanted) return needs(Need::kTrim);
  return needs(CountWith(holders, Fitness::kUnknown) > 0 ? Need::kTrim : Need::kNothing, true);
}

Diagnosis DiagnoseOpen(const Placement& placement, Holders chain, size_t wanted, const Prospects& prospects) {
  const std::vector<Server> healthy = ServersWith(chain, Fitness::kHealthy);
  const size_t current = healthy.size() + CountWith(chain, Fitness::kLeaving);
  const size_t witnesses = current + CountWith(chain, Fitness::kUnknown);
  const auto needs = [&](Need need, bool can_wait = false) {
    return Diagnosis{need, can_wait, witnesses, healthy.size() < chain.size()};
  };

  if (witnesses < chain.size()) return needs(witnesses >= 2 ? Need::kSeal : Need::kNothing);
  if (current < chain.size()) return needs(Need::kSeal, healthy.size() == current);  // Only sealing shows what is left.
  if (prospects.servers().size() < kCopies) return needs(Need::kNothing);  // The writer would find nowhere better.
  if (healthy.size() < chain.size()) return needs(Need::kSeal);
  const bool could_be_wider = placement.SpreadOf(healthy) < prospects.BestFor(std::max(wanted, kCopies));
  return needs(could_be_wider ? Need::kSeal : Need::kNothing, true);
}

std::optional<Server> ChooseTarget(const Placement& placement, Holders holders, size_t wanted, Servers candidates,
                                   const Pick& pick) {
  std::vector<Server> counted = ServersWith(holders, Fitness::kHealthy);
  const bool only_for_spread = counted.size() >= wanted;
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
  const Server target = unfit == holders.end() ? pick(best) : unfit->server;
  const Spread before = KeptSpread(placement, counted, wanted);
  counted.push_back(target);
  if (only_for_spread && KeptSpread(placement, counted, wanted) <= before) return std::nullopt;
  return target;
}

}  // namespace tabletop::files
