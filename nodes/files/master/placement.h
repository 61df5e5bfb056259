#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "nodes/files/client/types.h"

namespace tabletop::files {

using Servers = std::span<const Server>;
// Settles a tie.
using Pick = std::function<Server(Servers)>;

// How many failure domains some replicas cover, of those that the rule cares about. More is better.
struct Spread {
  size_t pdus = 0;
  size_t racks = 0;
  size_t machines = 0;

  auto operator<=>(const Spread&) const = default;
};

// A rule for where a chunk's replicas go. "pdus" spreads them as widely as it can. "two-racks" is HDFS's rule: one in
// one rack and two in another, with no thought for power.
class Placement {
 public:
  explicit Placement(std::string_view rule) : two_racks_(rule == "two-racks") {}

  Spread SpreadOf(Servers replicas) const;
  // Those of `candidates` that would be the best next addition to `replicas`, which are themselves left out.
  std::vector<Server> BestAdditions(Servers replicas, Servers candidates) const;
  // The `count` of `candidates` with the widest spread, or all of them if they are fewer. Any first few of those are
  // as widely spread as so many can be. Without `pick`, the earlier candidate wins a tie.
  std::vector<Server> Choose(Servers candidates, size_t count, const Pick& pick = nullptr) const;

 private:
  bool two_racks_;
};

// `candidates` without those that have failed a writer, which are listed oldest first, and without the whole PDU if
// they point to one. It relents as far as it must to leave kCopies.
std::vector<Server> WithoutSuspects(std::vector<Server> candidates, std::span<const Address> suspects);

bool Includes(Servers servers, Address address);

}  // namespace tabletop::files
