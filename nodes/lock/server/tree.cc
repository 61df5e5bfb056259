#include "nodes/lock/server/tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/describe.h"

namespace tabletop::lock {
namespace {

constexpr size_t kRemovalsRemembered = 256;

absl::Status IsALock(std::string_view path) {
  return absl::FailedPreconditionError(
      fmt::format("{} is a lock, which only the end of its holder's session can change", Quote(path)));
}

absl::Status HasChanged(std::string_view path) {
  return absl::AbortedError(fmt::format("{} has changed; read it again", Quote(path)));
}

}  // namespace

absl::Status CheckFile(std::string_view path, std::string_view contents) {
  if (path.size() > kMaxPathSize) {
    return absl::InvalidArgumentError(
        fmt::format("a path of {} bytes is over the limit of {}", path.size(), FormatBytes(kMaxPathSize)));
  }
  if (!path.starts_with('/') || path.ends_with('/') || path.find("//") != std::string_view::npos) {
    return absl::InvalidArgumentError(fmt::format("{} is not a path; write it like \"/servers/7\"", Quote(path)));
  }
  if (contents.size() > kMaxContentsSize) {
    return absl::InvalidArgumentError(fmt::format("{} would hold {} bytes, over the lock cell's limit of {}",
                                                  Quote(path), contents.size(), FormatBytes(kMaxContentsSize)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> CheckDirectory(std::string_view path) {
  if (path == "/") return std::string_view();
  if (path.ends_with('/')) path.remove_suffix(1);
  RETURN_IF_ERROR(CheckFile(path));
  return path;
}

const Node* Tree::Find(std::string_view path) const {
  const auto found = files_.find(path);
  return found == files_.end() ? nullptr : &found->second.node;
}

Listing Tree::List(std::string_view path) const {
  Listing listing{.version = VersionOf(path)};
  ForEach(path, [&](std::string_view name, const Node& node) {
    listing.entries.push_back({std::string(name), node.contents, node.generation, node.holder});
  });
  return listing;
}

// If two listings have the same newest generation, the later holds nothing written since the earlier, so it can differ
// only by holding less. That generation and the count therefore identify a listing, with nothing kept per directory.
uint64_t Tree::VersionOf(std::string_view path) const {
  uint64_t newest = 0;
  uint64_t count = 0;
  ForEach(path, [&](std::string_view /*name*/, const Node& node) {
    newest = std::max(newest, node.generation);
    ++count;
  });
  return newest * (kMaxFiles + 1) + count + 1;
}

absl::StatusOr<uint64_t> Tree::Write(const WriteFile& request, uint64_t revision) {
  if (const auto found = files_.find(request.path); found != files_.end()) {
    const auto& [node, written_by] = found->second;
    if (node.holder) return IsALock(request.path);
    if (written_by == request.token) return node.generation;
    if (node.generation != request.if_generation) return HasChanged(request.path);
  } else {
    if (request.if_generation != 0 || MayHaveBeenRemoved(request.path, request.absent_since)) {
      return HasChanged(request.path);
    }
    RETURN_IF_ERROR(CheckRoom());
  }
  files_[request.path] = {.node = {request.contents, revision}, .written_by = request.token};
  return revision;
}

absl::Status Tree::Remove(const RemoveFile& request, uint64_t revision) {
  const Node* node = Find(request.path);
  if (node == nullptr) return absl::OkStatus();
  if (node->holder) return IsALock(request.path);
  if (node->generation != request.if_generation) return HasChanged(request.path);

  files_.erase(request.path);
  removals_.push_back({request.path, revision});
  if (removals_.size() > kRemovalsRemembered) {
    forgotten_ = removals_.front().revision;
    removals_.erase(removals_.begin());
  }
  return absl::OkStatus();
}

absl::StatusOr<const Node*> Tree::Lock(const TryAcquire& request, uint64_t revision) {
  const Node* node = Find(request.path);
  if (node == nullptr) {
    RETURN_IF_ERROR(CheckRoom());
    return &(files_[request.path].node = {request.contents, revision, request.session});
  }
  if (node->holder) return node;
  return absl::FailedPreconditionError(
      fmt::format("{} is a permanent file; remove it, or lock another path", Quote(request.path)));
}

void Tree::ForEach(std::string_view path, const std::function<void(std::string_view, const Node&)>& visit) const {
  if (const Node* node = Find(path)) visit("", *node);
  const std::string prefix = std::string(path) + '/';
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix); ++file) {
    visit(std::string_view(file->first).substr(prefix.size()), file->second.node);
  }
}

bool Tree::MayHaveBeenRemoved(std::string_view path, uint64_t since) const {
  return forgotten_ > since || std::ranges::any_of(removals_, [&](const Removal& removal) {
           return removal.revision > since && removal.path == path;
         });
}

absl::Status Tree::CheckRoom() const {
  if (files_.size() < kMaxFiles) return absl::OkStatus();
  return absl::OutOfRangeError(fmt::format("the lock cell holds its limit of {} files; remove some", kMaxFiles));
}

}  // namespace tabletop::lock
