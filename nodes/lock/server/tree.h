#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

inline constexpr size_t kMaxFiles = 100'000;

// INVALID_ARGUMENT unless `path` is like "/a/b" and both are within their limits.
absl::Status CheckFile(std::string_view path, std::string_view contents = {});
// The same for a path to list, which may also end in a slash. Gives it without one, so the root is empty.
absl::StatusOr<std::string_view> CheckDirectory(std::string_view path);

// The cell's files, and the rules for changing them. A change takes the revision that it will be known by.
class Tree {
 public:
  // Null if there is none.
  const Node* Find(std::string_view path) const;
  Listing List(std::string_view path) const;
  // List(path).version, without the copying.
  uint64_t VersionOf(std::string_view path) const;

  // Gives the file's generation: `revision`, or an earlier one if this is a repeat.
  absl::StatusOr<uint64_t> Write(const WriteFile& request, uint64_t revision);
  absl::Status Remove(const RemoveFile& request, uint64_t revision);

  // Creates the lock's file unless some session holds it, and gives that file either way.
  absl::StatusOr<const Node*> Lock(const TryAcquire& request, uint64_t revision);
  void Unlock(const std::string& path) { files_.erase(path); }

 private:
  struct Stored {
    Node node;
    Token written_by;
    TT_FIELDS(node, written_by);
  };
  struct Removal {
    std::string path;
    uint64_t revision = 0;
    TT_FIELDS(path, revision);
  };

  void ForEach(std::string_view path, const std::function<void(std::string_view name, const Node&)>& visit) const;
  bool MayHaveBeenRemoved(std::string_view path, uint64_t since) const;
  absl::Status CheckRoom() const;

  std::map<std::string, Stored, std::less<>> files_;
  std::vector<Removal> removals_;  // The latest, oldest first.
  uint64_t forgotten_ = 0;         // The revision of the last removal that has left that list.

 public:
  TT_FIELDS(files_, removals_, forgotten_);
};

}  // namespace tabletop::lock
