#include "nodes/files/client/census.h"

#include "nodes/files/client/events.h"

namespace tabletop::files {

template <typename Change>
const Change* Census::AsNews(const Event& event) {
  const Change* told = event.As<Change>();
  if (told == nullptr || told->change <= changes_) return nullptr;
  changes_ = told->change;
  return told;
}

bool Census::Observe(const Event& event) {
  if (const auto* created = AsNews<FileCreated>(event)) {
    files_[created->path] = {.writer = created->writer};
  } else if (const auto* finished = AsNews<FileSealed>(event)) {
    files_[finished->path].size = finished->size;
  } else if (const auto* removed = AsNews<FileRemoved>(event)) {
    for (const ChunkId chunk : files_[removed->path].chunks) chunks_.erase(chunk);
    files_.erase(removed->path);
  } else if (const auto* opened = AsNews<ChunkOpened>(event)) {
    files_[opened->path].chunks.push_back(opened->chunk);
    chunks_[opened->chunk] = {.path = opened->path, .chain = opened->replicas};
  } else if (const auto* sealed = AsNews<ChunkSealed>(event)) {
    Chunk& chunk = chunks_[sealed->chunk];
    chunk.sealed = sealed->contents;
    if (sealed->contents.length == 0) {
      std::erase(files_[chunk.path].chunks, sealed->chunk);
      chunks_.erase(sealed->chunk);
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace tabletop::files
