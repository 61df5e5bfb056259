#include "nodes/master/balance.h"

#include <tuple>

namespace tabletop::master {

void Balance::Shun(ServerId server, Time now, Time until) {
  std::erase_if(shunned_until_, [now](const auto& entry) { return entry.second <= now; });
  shunned_until_[server] = until;
}

std::optional<Server> Balance::Emptiest(const Servers& servers, Time now, Random& random) const {
  const uint64_t salt = random.Next();
  std::optional<Server> best;
  std::tuple<bool, int64_t, uint64_t> best_rank;
  for (const auto& [id, server] : servers) {
    const std::tuple rank(IsShunned(id, now), CountOf(id), Mix(salt, id.value));
    if (!best || rank < best_rank) std::tie(best, best_rank) = std::tie(server, rank);
  }
  return best;
}

bool Balance::Improves(ServerId from, ServerId to, Time now) const {
  return !IsShunned(from, now) && !IsShunned(to, now) && CountOf(from) > CountOf(to) + 1;
}

int64_t Balance::CountOf(ServerId server) const {
  int64_t total = 0;
  for (const Counts& level : counts_) {
    if (const auto found = level.find(server); found != level.end()) total += found->second;
  }
  return total;
}

bool Balance::IsShunned(ServerId server, Time now) const {
  const auto found = shunned_until_.find(server);
  return found != shunned_until_.end() && now < found->second;
}

}  // namespace tabletop::master
