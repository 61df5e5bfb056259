#include "nodes/files/client/census.h"

#include <algorithm>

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
    Put({created->writer, {}, {}, {changes_}, created->path, created->kind, created->replicas});
  } else if (const auto* copied = AsNews<FileCopied>(event)) {
    const File& from = files_[copied->original];
    Put({from.writer, copied->size, from.chunks, {changes_}, copied->path, from.kind, from.replicas});
  } else if (const auto* renamed = AsNews<FileRenamed>(event)) {
    File file = Take(renamed->from);
    file.path = renamed->to;
    Put(std::move(file));
  } else if (const auto* set = AsNews<ReplicasSet>(event)) {
    files_[set->path].replicas = set->replicas;
    for (const ChunkId chunk : files_[set->path].chunks) Recount(chunk);
  } else if (const auto* finished = AsNews<FileSealed>(event)) {
    (trash_.contains(finished->file) ? trash_[finished->file] : files_[finished->path]).size = finished->size;
  } else if (const auto* deleted = AsNews<FileDeleted>(event)) {
    const File file = Take(deleted->path);
    trash_[file.id] = file;
  } else if (const auto* undeleted = AsNews<FileUndeleted>(event)) {
    Put(std::move(trash_[undeleted->file]));
    trash_.erase(undeleted->file);
  } else if (const auto* purged = AsNews<FilePurged>(event)) {
    LetGo(trash_[purged->file]);
    trash_.erase(purged->file);
  } else if (const auto* removed = AsNews<FileRemoved>(event)) {
    LetGo(Take(removed->path));
  } else if (const auto* opened = AsNews<ChunkOpened>(event)) {
    File& file = files_[opened->path];
    file.chunks.push_back(opened->chunk);
    chunks_[opened->chunk] = {opened->path, opened->replicas, {}, {file.id}, file.replicas};
  } else if (const auto* sealed = AsNews<ChunkSealed>(event)) {
    Chunk& chunk = chunks_[sealed->chunk];
    chunk.sealed = sealed->contents;
    if (sealed->contents.length == 0) {
      for (const FileId file : chunk.files) std::erase(FileWith(file).chunks, sealed->chunk);
      chunks_.erase(sealed->chunk);
    }
  } else {
    return false;
  }
  return true;
}

Census::File& Census::FileWith(FileId id) { return trash_.contains(id) ? trash_[id] : files_[paths_[id]]; }

Census::File Census::Take(const std::string& path) {
  File file = std::move(files_[path]);
  files_.erase(path);
  paths_.erase(file.id);
  return file;
}

void Census::Put(File file) {
  for (const ChunkId chunk : file.chunks) {
    chunks_[chunk].files.insert(file.id);
    chunks_[chunk].path = file.path;
  }
  const std::string& path = paths_[file.id] = file.path;
  files_[path] = std::move(file);
}

void Census::LetGo(const File& file) {
  for (const ChunkId chunk : file.chunks) {
    chunks_[chunk].files.erase(file.id);
    Recount(chunk);
  }
}

void Census::Recount(ChunkId id) {
  Chunk& chunk = chunks_[id];
  chunk.replicas = 0;
  for (const FileId holder : chunk.files) {
    const File& file = FileWith(holder);
    chunk.replicas = std::max(chunk.replicas, file.replicas);
    chunk.path = file.path;
  }
  if (chunk.files.empty()) chunks_.erase(id);
}

}  // namespace tabletop::files
