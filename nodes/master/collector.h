#pragma once

#include "nodes/client/client.h"
#include "nodes/files/client/client.h"

namespace tabletop::master {

// One round of removing the SSTables and log segments that no tablet needs. Nothing else ever removes a file.
// It removes nothing unless it could read every tablet's descriptor.
Task<absl::Status> Collect(client::Client& client, files::Client& files);

}  // namespace tabletop::master
