#pragma once

#include "engine/document/document.h"
#include "nodes/host/deployment/cluster.h"

namespace tabletop::deployment {

// Whether the parts of a cluster fit together. `root` is the document that it was read from, for the error's place.
absl::Status CheckCluster(const Cluster& cluster, const document::Node& root);

}  // namespace tabletop::deployment
