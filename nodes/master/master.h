#pragma once

#include "nodes/client/client.h"
#include "nodes/files/client/client.h"
#include "nodes/master/settings.h"

namespace tabletop::master {

// Waits for the master lock, then assigns tablets, administers tables and collects garbage. Returns when its session
// ends or it is asked to stop. No read or write passes through it.
Task<> RunMaster(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, Settings settings);

}  // namespace tabletop::master
