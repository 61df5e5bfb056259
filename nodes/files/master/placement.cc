#include "nodes/files/master/placement.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

namespace tabletop::files {
namespace {

size_t CountDomains(Servers replicas, uint32_t Location::* domain) {
  const auto domain_of = [&](const Server& server) { return server.location.*domain; };
  size_t count = 0;
  for (auto replica = replicas.begin(); replica != replicas.end(); ++replica) {
    count += std::ranges::find(replicas.begin(), replica, domain_of(*replica), domain_of) == replica;
  }
  return count;
}

// Slow disks or a cut link can spoil a PDU for a writer while it still answers the master.
std::optional<uint32_t> PduToBlame(Servers candidates, std::span<const Address> suspects) {
  constexpr size_t kEnoughEvidence = 3;
  std::map<uint32_t, size_t> by_pdu;
  size_t total = 0;
  for (const Server& server : candidates) {
    if (std::ranges::find(suspects, server.address) == suspects.end()) continue;
    ++by_pdu[server.location.pdu];
    ++total;
  }
  for (const auto& [pdu, count] : by_pdu) {
    if (count >= kEnoughEvidence && 4 * count >= 3 * total) return pdu;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Server> WithoutSuspects(std::vector<Server> candidates, std::span<const Address> suspects) {
  const auto leave_out = [&](const auto& unwanted) {
    if (candidates.size() - std::ranges::count_if(candidates, unwanted) >= kCopies) std::erase_if(candidates, unwanted);
  };
  const std::optional<uint32_t> pdu = PduToBlame(candidates, suspects);
  for (const Address suspect : std::views::reverse(suspects)) {
    leave_out([&](const Server& server) { return server.address == suspect; });
  }
  leave_out([&](const Server& server) { return server.location.pdu == pdu; });
  return candidates;
}

bool Includes(Servers servers, Address address) {
  return std::ranges::find(servers, address, &Server::address) != servers.end();
}

Spread Placement::SpreadOf(Servers replicas) const {
  const size_t racks = CountDomains(replicas, &Location::rack);
  const size_t machines = CountDomains(replicas, &Location::machine);
  if (two_racks_) return {0, std::min<size_t>(racks, 2), machines};
  return {CountDomains(replicas, &Location::pdu), racks, machines};
}

std::vector<Server> Placement::BestAdditions(Servers replicas, Servers candidates) const {
  std::vector<Server> trial(replicas.begin(), replicas.end());
  trial.emplace_back();
  std::vector<Server> best;
  std::pair<Spread, bool> best_merit;
  for (const Server& candidate : candidates) {
    if (Includes(replicas, candidate.address)) continue;
    trial.back() = candidate;
    const std::pair merit(SpreadOf(trial), two_racks_ && CountDomains(trial, &Location::rack) <= 2);
    if (merit < best_merit) continue;
    if (std::exchange(best_merit, merit) != merit) best.clear();
    best.push_back(candidate);
  }
  return best;
}

// Failure domains nest, so the best choice at each step gives the best whole.
std::vector<Server> Placement::Choose(Servers candidates, size_t count, const Pick& pick) const {
  std::vector<Server> chosen;
  while (chosen.size() < std::min(count, candidates.size())) {
    const std::vector<Server> best = BestAdditions(chosen, candidates);
    chosen.push_back(pick ? pick(best) : best.front());
  }
  return chosen;
}

}  // namespace tabletop::files
