#pragma once

#include <functional>
#include <map>

#include "nodes/client/descriptor.h"
#include "nodes/lock/client/client.h"

namespace tabletop::master {

using client::Server;
using client::ServerId;
using Servers = std::map<ServerId, Server>;

// The tablet servers whose locks stand at this moment. A lock that is gone never comes back.
Task<absl::StatusOr<Servers>> ListServers(lock::Client& cell);

// The same, kept up to date by a watch. It lags, so it is good for choosing servers but proves none dead.
class Roster {
 public:
  explicit Roster(lock::Client& cell) : cell_(cell) {}

  const Servers& servers() const { return servers_; }
  bool Has(ServerId server) const { return servers_.contains(server); }

  // Runs for ever.
  Task<> Follow(std::function<void()> on_change);

 private:
  lock::Client& cell_;
  Servers servers_;
};

}  // namespace tabletop::master
