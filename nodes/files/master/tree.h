#pragma once

#include <string>
#include <string_view>

#include "nodes/files/client/edit.h"

namespace tabletop::files {

// The file at one path, and every file below it.
class Tree {
 public:
  explicit Tree(std::string_view path) : root_(path.substr(0, path.find_last_not_of('/') + 1)) {}

  const std::string& root() const { return root_; }
  // What the paths of all its other files start with.
  std::string prefix() const { return root_ + '/'; }
  bool Contains(std::string_view path) const { return path == root_ || path.starts_with(prefix()); }
  // What `path`, which is in this tree, would be in `other`.
  std::string PathIn(const Tree& other, const std::string& path) const {
    return other.root_ + path.substr(root_.size());
  }

 private:
  std::string root_;
};

absl::Status CheckPath(std::string_view path);
// INVALID_ARGUMENT if the edit is wrong whatever files there are.
absl::Status CheckEdit(const Edit& edit);

}  // namespace tabletop::files
