#pragma once

#include <array>
#include <map>
#include <optional>

#include "engine/runtime/random.h"
#include "nodes/master/roster.h"

namespace tabletop::master {

// Which server should get a tablet, and which should give one up. It evens out how many each has.
class Balance {
 public:
  using Counts = std::map<ServerId, int64_t>;

  // What a survey of one level found.
  void Reset(client::Level level, Counts counts) { counts_[static_cast<size_t>(level)] = std::move(counts); }
  // What has been decided since.
  void Add(client::Level level, ServerId server, int64_t tablets) {
    counts_[static_cast<size_t>(level)][server] += tablets;
  }
  // A server that did not answer is chosen last, until `until`.
  void Shun(ServerId server, Time now, Time until);

  // The emptiest server, at random among equals; nothing if there is no server.
  std::optional<Server> Emptiest(const Servers& servers, Time now, Random& random) const;
  // Whether moving a tablet from `from` to `to` makes things more even.
  bool Improves(ServerId from, ServerId to, Time now) const;

 private:
  int64_t CountOf(ServerId server) const;
  bool IsShunned(ServerId server, Time now) const;

  std::array<Counts, client::kLevels.size()> counts_;
  std::map<ServerId, Time> shunned_until_;
};

}  // namespace tabletop::master
