// What a tree of the file service should hold, by its manual, as plain maps.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/runtime/status.h"
#include "nodes/files/client/types.h"

namespace tabletop::workloads {

struct ModelFile {
  files::FileKind kind = files::FileKind::kBytes;
  files::WriterId writer;
  size_t replicas = 0;
  bool sealed = false;
  std::vector<std::string> labels;  // Of its appends.

  // Whether `info` could be of this file, however much of it had been written.
  bool Resembles(const files::FileInfo& info) const {
    return info.kind == kind && info.writer == writer && info.replicas == replicas;
  }
};

// By path.
using ModelTree = std::map<std::string, ModelFile>;

// Each call gives what files::Client's should: how many files it touched, or an error with the right code.
class TreeModel {
 public:
  ModelTree& files() { return files_; }
  // What each Delete took, oldest first.
  const std::vector<ModelTree>& trash() const { return trash_; }

  absl::StatusOr<size_t> Rename(const std::string& from, const std::string& to);
  absl::StatusOr<size_t> Snapshot(const std::string& from, const std::string& to);
  absl::StatusOr<size_t> SetReplicas(const std::string& path, size_t replicas);
  absl::StatusOr<size_t> Delete(const std::string& path);
  absl::StatusOr<size_t> Undelete(const std::string& path);
  absl::StatusOr<size_t> Purge(const std::string& path);

 private:
  absl::StatusOr<size_t> Copy(const std::string& from, const std::string& to, bool seals);

  ModelTree files_;
  std::vector<ModelTree> trash_;
};

// The files of `tree` that are at `path` or below it.
ModelTree Within(ModelTree tree, const std::string& path);

}  // namespace tabletop::workloads
