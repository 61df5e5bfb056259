#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/event.h"
#include "nodes/files/client/types.h"

namespace tabletop::files {

// Which files and chunks exist, as an observer of the whole cluster's events can tell.
class Census {
 public:
  struct File {
    WriterId writer;
    std::optional<ByteCount> size;  // Once sealed.
    std::vector<ChunkId> chunks;
  };

  struct Chunk {
    std::string path;
    std::vector<Server> chain;       // The replicas that it was opened on.
    std::optional<Contents> sealed;  // A replica is current if its contents cover these.
  };

  // Takes every event, in order. Gives true if this one was news of a change to the files.
  bool Observe(const Event& event);

  const std::map<std::string, File>& files() const { return files_; }
  const std::map<ChunkId, Chunk>& chunks() const { return chunks_; }

 private:
  template <typename Change>
  const Change* AsNews(const Event& event);

  uint64_t changes_ = 0;
  std::map<std::string, File> files_;
  std::map<ChunkId, Chunk> chunks_;
};

}  // namespace tabletop::files
