#pragma once

#include <string>
#include <vector>

#include "engine/rpc/endpoint.h"
#include "nodes/files/client/settings.h"

namespace tabletop::files {

// Serves the chunks on this process's disk. An empty disk needs no preparation. Once the process is asked to stop, it
// returns when its chunks are safe elsewhere, or after `Settings::drain_timeout`.
Task<> RunChunkserver(rpc::Endpoint& endpoint, std::vector<std::string> masters, Location location, Settings settings);

}  // namespace tabletop::files
