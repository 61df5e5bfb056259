#include "scenarios/workloads/tree_model.h"

#include <algorithm>
#include <utility>

namespace tabletop::workloads {
namespace {

bool IsWithin(const std::string& file, const std::string& path) { return file == path || file.starts_with(path + "/"); }

size_t EraseWithin(ModelTree& tree, const std::string& path) {
  return std::erase_if(tree, [&](const auto& file) { return IsWithin(file.first, path); });
}

absl::StatusOr<size_t> Touched(size_t files) {
  return files > 0 ? absl::StatusOr<size_t>(files) : absl::NotFoundError("the tree is empty");
}

}  // namespace

ModelTree Within(ModelTree tree, const std::string& path) {
  std::erase_if(tree, [&](const auto& file) { return !IsWithin(file.first, path); });
  return tree;
}

absl::StatusOr<size_t> TreeModel::Rename(const std::string& from, const std::string& to) {
  RETURN_IF_ERROR(Copy(from, to, /*seals=*/false).status());
  return EraseWithin(files_, from);
}

absl::StatusOr<size_t> TreeModel::Snapshot(const std::string& from, const std::string& to) {
  return Copy(from, to, /*seals=*/true);
}

absl::StatusOr<size_t> TreeModel::Copy(const std::string& from, const std::string& to, bool seals) {
  if (!Within(files_, to).empty()) return absl::AlreadyExistsError("the tree is taken");
  const ModelTree originals = Within(files_, from);
  for (const auto& [path, original] : originals) {
    ModelFile& copy = files_[to + path.substr(from.size())] = original;
    copy.sealed |= seals && copy.kind == files::FileKind::kBytes;
  }
  return Touched(originals.size());
}

absl::StatusOr<size_t> TreeModel::SetReplicas(const std::string& path, size_t replicas) {
  const ModelTree touched = Within(files_, path);
  for (const auto& [name, file] : touched) files_[name].replicas = replicas;
  return Touched(touched.size());
}

absl::StatusOr<size_t> TreeModel::Delete(const std::string& path) {
  trash_.push_back(Within(files_, path));
  return Touched(EraseWithin(files_, path));
}

absl::StatusOr<size_t> TreeModel::Undelete(const std::string& path) {
  const auto latest = std::find_if(trash_.rbegin(), trash_.rend(),
                                   [&](const ModelTree& taken) { return !Within(taken, path).empty(); });
  if (latest == trash_.rend()) return Touched(0);
  ModelTree back = Within(*latest, path);
  if (std::ranges::any_of(back, [this](const auto& file) { return files_.contains(file.first); })) {
    return absl::AlreadyExistsError("a path is taken");
  }
  files_.merge(back);
  return EraseWithin(*latest, path);
}

absl::StatusOr<size_t> TreeModel::Purge(const std::string& path) {
  size_t purged = 0;
  for (ModelTree& taken : trash_) purged += EraseWithin(taken, path);
  return Touched(purged);
}

}  // namespace tabletop::workloads
