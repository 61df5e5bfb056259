#pragma once

#include <map>

#include "nodes/client/descriptor.h"
#include "nodes/lock/client/client.h"

namespace tabletop::client {

using Servers = std::map<ServerId, Server>;

// The tablet servers whose locks stand at this moment. A lock that is gone never comes back.
Task<absl::StatusOr<Servers>> ListServers(lock::Client& cell);
// Those in a listing of kServerLocks.
absl::StatusOr<Servers> ServersIn(const lock::Listing& listing);

}  // namespace tabletop::client
