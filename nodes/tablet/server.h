#pragma once

#include "engine/storage/settings.h"
#include "nodes/client/client.h"
#include "nodes/files/client/client.h"
#include "nodes/tablet/settings.h"

namespace tabletop::tablet {

// One incarnation of a tablet server. Returns when its session ends, or once it has unloaded its tablets after being
// asked to stop. It keeps nothing on its own disk.
Task<> RunServer(rpc::Endpoint& endpoint, client::Client& client, files::Client& files, Settings settings,
                 storage::Settings storage);

}  // namespace tabletop::tablet
