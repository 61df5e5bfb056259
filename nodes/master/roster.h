#pragma once

#include <functional>

#include "nodes/client/servers.h"

namespace tabletop::master {

using client::ListServers;
using client::Server;
using client::ServerId;
using client::Servers;

// The tablet servers, kept up to date by a watch. It lags, so it is good for choosing servers but proves none dead.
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
