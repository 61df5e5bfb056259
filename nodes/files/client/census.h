#pragma once

#include <map>
#include <optional>
#include <set>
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
    FileId id;
    std::string path;
    FileKind kind = FileKind::kBytes;
    size_t replicas = kCopies;
  };

  struct Chunk {
    std::string path;                // Of one of its files.
    std::vector<Server> chain;       // The replicas that it was opened on.
    std::optional<Contents> sealed;  // A replica is current if its contents cover these.
    std::set<FileId> files;          // That share it, in the trash or out of it.
    size_t replicas = kCopies;       // How many it should have once it is sealed.
  };

  // Takes every event, in order. Gives true if this one was news of a change to the files.
  bool Observe(const Event& event);

  const std::map<std::string, File>& files() const { return files_; }
  const std::map<FileId, File>& trash() const { return trash_; }
  const std::map<ChunkId, Chunk>& chunks() const { return chunks_; }

 private:
  template <typename Change>
  const Change* AsNews(const Event& event);
  File& FileWith(FileId id);
  // Takes a file from its path, and puts one at its own.
  File Take(const std::string& path);
  void Put(File file);
  void LetGo(const File& file);
  void Recount(ChunkId id);

  uint64_t changes_ = 0;
  std::map<std::string, File> files_;
  std::map<FileId, std::string> paths_;
  std::map<FileId, File> trash_;
  std::map<ChunkId, Chunk> chunks_;
};

}  // namespace tabletop::files
