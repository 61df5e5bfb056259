#include "nodes/files/master/roster.h"

#include <fmt/format.h>

#include <algorithm>

namespace tabletop::files {
namespace {

std::string NameOf(Domain domain) {
  using enum Domain::Level;
  return fmt::format("{} {}",
                     domain.level == kMachine ? "machine"
                     : domain.level == kRack  ? "rack"
                                              : "PDU",
                     domain.number);
}

std::set<Address> ChunkserversIn(const Roster& roster, Domain domain) {
  std::set<Address> addresses;
  for (const auto& [address, location] : roster.chunkservers) {
    if (domain.Contains(location)) addresses.insert(address);
  }
  return addresses;
}

// Which machines are in which rack is known only from the chunkservers on them.
std::set<Domain> DrainsOutside(const Roster& roster, Domain domain) {
  const std::set<Address> within = ChunkserversIn(roster, domain);
  std::set<Domain> others = roster.drains;
  std::erase_if(others, [&](Domain drain) {
    const std::set<Address> drained = ChunkserversIn(roster, drain);
    return drain == domain || (!drained.empty() && std::ranges::includes(within, drained));
  });
  return others;
}

}  // namespace

bool Roster::Drains(const Location& location) const {
  return std::ranges::any_of(drains, [&](Domain drain) { return drain.Contains(location); });
}

absl::Status Roster::Obey(const OrderDomain& order, bool answering) {
  using enum OrderDomain::Order;
  const std::set<Address> within = ChunkserversIn(*this, order.domain);
  if (within.empty() && (order.order == kDrain || !drains.contains(order.domain))) {
    return absl::NotFoundError(fmt::format("no chunkserver is known in {}", NameOf(order.domain)));
  }
  if (order.order == kDrain) {
    drains.insert(order.domain);
    return absl::OkStatus();
  }

  std::set<Domain> left = DrainsOutside(*this, order.domain);
  if (order.order == kForget) {
    if (answering) {
      return absl::FailedPreconditionError(
          fmt::format("a chunkserver in {} still answers; drain it and stop it first", NameOf(order.domain)));
    }
    for (const Address address : within) chunkservers.erase(address);
  } else {
    for (const Domain wider : left) {
      if (std::ranges::none_of(within, [&](Address address) { return wider.Contains(chunkservers.at(address)); }))
        continue;
      return absl::FailedPreconditionError(
          fmt::format("{} is draining as part of {}; return that", NameOf(order.domain), NameOf(wider)));
    }
  }
  drains = std::move(left);
  return absl::OkStatus();
}

}  // namespace tabletop::files
