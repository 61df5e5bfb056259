#include "nodes/master/balance.h"

#include <algorithm>
#include <tuple>

namespace tabletop::master {
namespace {

constexpr double kTolerance = 1.25;
// Differences between rates below these two may be chance, and move nothing.
constexpr double kChanceRate = 10;
constexpr double kChanceShare = 0.15;

}  // namespace

bool IsOverloaded(double rate, double mean) { return rate > std::max(kTolerance * mean, mean + kChanceRate); }

void Balance::Shun(ServerId server, Time now, Time until) {
  std::erase_if(shunned_until_, [now](const auto& entry) { return entry.second <= now; });
  shunned_until_[server] = until;
}

std::optional<Server> Balance::Choose(const Candidate& tablet, Time now, Random& random) const {
  const uint64_t salt = random.Next();
  const Mean mean = MeanBurden();
  const auto rank = [&](const Servers::value_type& entry) {
    const auto& [id, server] = entry;
    const Burden burden = BurdenOf(id);
    const bool has_room = tablet.cold() ? static_cast<double>(burden.tablets + 1) <= mean.tablets
                                        : burden.rate + tablet.rate <= mean.rate;
    const bool home = std::ranges::count(tablet.homes, HostOf(server.address)) > 0;
    return std::tuple(IsShunned(id, now), tablet.replays ? burden.replays : 0, !(home && has_room),
                      tablet.cold() ? 0 : burden.rate, burden.tablets, !home, Mix(salt, id.value));
  };
  const auto best = std::ranges::min_element(servers_, {}, rank);
  return best == servers_.end() ? std::nullopt : std::optional(best->second);
}

bool Balance::Improves(const Candidate& tablet, ServerId from, ServerId to, Time now) const {
  if (IsShunned(from, now) || IsShunned(to, now)) return false;
  const Burden giver = BurdenOf(from);
  const Burden taker = BurdenOf(to);
  const bool evens_numbers = giver.tablets > taker.tablets + 1;
  if (tablet.cold()) return evens_numbers;

  const double mean = MeanBurden().rate;
  const double rate_after = taker.rate + tablet.rate;
  if (IsOverloaded(giver.rate, mean) && rate_after < (1 - kChanceShare) * giver.rate) return true;
  return evens_numbers && rate_after <= std::max(mean, kChanceRate);
}

bool Balance::CallsForSplit(const Candidate& tablet, ServerId owner) const {
  const double mean = MeanBurden().rate;
  return IsOverloaded(BurdenOf(owner).rate, mean) && tablet.rate > mean / 2;
}

Balance::Burden Balance::BurdenOf(ServerId server) const {
  Burden total;
  for (const Burdens& level : burdens_) {
    if (const auto found = level.find(server); found != level.end()) total += found->second;
  }
  return total;
}

// Tablets that have no live owner count, for they soon will.
Balance::Mean Balance::MeanBurden() const {
  Burden total;
  for (const Burdens& level : burdens_) {
    for (const auto& [server, burden] : level) total += burden;
  }
  const auto servers = static_cast<double>(std::max<size_t>(1, servers_.size()));
  return {static_cast<double>(total.tablets) / servers, total.rate / servers};
}

bool Balance::IsShunned(ServerId server, Time now) const {
  const auto found = shunned_until_.find(server);
  return found != shunned_until_.end() && now < found->second;
}

}  // namespace tabletop::master
