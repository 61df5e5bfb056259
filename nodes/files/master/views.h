// Answers from the namespace, which the leader and the shadows give alike.
#pragma once

#include <functional>
#include <vector>

#include "nodes/files/master/namespace.h"

namespace tabletop::files {

// Where a sealed chunk may be.
using FindSources = std::function<std::vector<Source>(ChunkId, const ChunkRecord&)>;

ListFiles::Reply ListPage(const Namespace& names, const ListFiles& request);
absl::StatusOr<Layout> LayOut(const Namespace& names, const LocateFile& request, const FindSources& find_sources);
absl::StatusOr<std::vector<Source>> SourcesOf(const Namespace& names, ChunkId chunk, const FindSources& find_sources);

}  // namespace tabletop::files
