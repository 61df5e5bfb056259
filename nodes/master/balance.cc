#include "nodes/master/balance.h"

#include <algorithm>
#include <tuple>

namespace tabletop::master {
namespace {

constexpr double kTolerance = 1.25;
// Differences between rates below these two may be chance, and move nothing.
constexpr double kChanceRate = 10;
constexpr double kChanceShare = 0.15;
constexpr size_t kSampleSize = 64;

}  // namespace

bool IsOverloaded(double rate, double mean) { return rate > std::max(kTolerance * mean, mean + kChanceRate); }

void Balance::IndexServers() {
  by_host_.clear();
  by_host_.reserve(servers_.size());
  for (const auto& [id, server] : servers_) by_host_.push_back(server);
  std::ranges::sort(by_host_, {}, [](const Server& server) { return std::pair(HostOf(server.address), server.id); });
}

void Balance::Reset(client::Level level, Burdens burdens) {
  Burden& total = totals_[static_cast<size_t>(level)] = {};
  for (const auto& [server, burden] : burdens) total += burden;
  burdens_[static_cast<size_t>(level)] = std::move(burdens);
}

void Balance::Add(client::Level level, ServerId server, Burden more) {
  burdens_[static_cast<size_t>(level)][server] += more;
  totals_[static_cast<size_t>(level)] += more;
}

void Balance::Shun(ServerId server, Time now, Time until) {
  std::erase_if(shunned_until_, [now](const auto& entry) { return entry.second <= now; });
  shunned_until_[server] = until;
}

std::optional<Server> Balance::Choose(const Candidate& tablet, Time now, Random& random) const {
  const uint64_t salt = random.Next();
  const Mean mean = MeanBurden();
  const auto rank = [&](const Server& server) {
    const ServerId id = server.id;
    const Burden burden = BurdenOf(id);
    const bool has_room = tablet.cold() ? static_cast<double>(burden.tablets + 1) <= mean.tablets
                                        : burden.rate + tablet.rate <= mean.rate;
    const bool home = std::ranges::count(tablet.homes, HostOf(server.address)) > 0;
    const bool refuses = IsShunned(id, now) || (tablet.served && IsOverloaded(burden.rate, mean.rate));
    return std::tuple(refuses, tablet.replays ? burden.replays : 0, !(home && has_room),
                      tablet.cold() ? 0 : burden.rate, burden.tablets, !home, Mix(salt, id.value));
  };
  if (by_host_.empty()) return std::nullopt;
  return std::ranges::min(Shortlist(tablet, random), {}, rank);
}

std::vector<Server> Balance::Shortlist(const Candidate& tablet, Random& random) const {
  if (by_host_.size() <= kSampleSize) return by_host_;
  std::vector<Server> servers(kSampleSize);
  std::ranges::generate(servers, [&] { return random.Pick(by_host_); });
  for (const uint32_t home : tablet.homes) {
    const auto host_of = [](const Server& server) { return HostOf(server.address); };
    std::ranges::copy(std::ranges::equal_range(by_host_, home, {}, host_of), std::back_inserter(servers));
  }
  return servers;
}

bool Balance::HasSurplus(ServerId server) const {
  const Burden burden = BurdenOf(server);
  return burden.tablets > 1 || IsOverloaded(burden.rate, MeanBurden().rate);
}

bool Balance::Improves(const Candidate& tablet, ServerId from, ServerId to, Time now) const {
  if (IsShunned(from, now) || IsShunned(to, now)) return false;
  const Burden giver = BurdenOf(from);
  const Burden taker = BurdenOf(to);
  const bool evens_numbers = giver.tablets > taker.tablets + 1;
  const double mean = MeanBurden().rate;
  // An overloaded taker would give the tablet away again as soon as it was used.
  if (tablet.cold()) return evens_numbers && !IsOverloaded(taker.rate, mean);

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
  for (const Burden& level : totals_) total += level;
  const auto servers = static_cast<double>(std::max<size_t>(1, servers_.size()));
  return {static_cast<double>(total.tablets) / servers, total.rate / servers};
}

bool Balance::IsShunned(ServerId server, Time now) const {
  const auto found = shunned_until_.find(server);
  return found != shunned_until_.end() && now < found->second;
}

}  // namespace tabletop::master
