#include "nodes/lock/server/tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/codec.h"
#include "engine/runtime/describe.h"
#include "nodes/lock/client/path.h"

namespace tabletop::lock {
namespace {

// What the paths below `path` start with.
std::string PrefixBelow(std::string_view path) { return path == kRoot ? "/" : fmt::format("{}/", path); }

}  // namespace

bool Allows(const Node& node, Right right, std::string_view principal) {
  return std::ranges::any_of(node.access.*right,
                             [&](std::string_view name) { return name == AccessList::kAnyone || name == principal; });
}

absl::Status CheckRight(const Node& node, Right right, std::string_view principal, std::string_view path) {
  if (Allows(node, right, principal)) return absl::OkStatus();
  const char* list = right == &AccessList::readers ? "readers" : right == &AccessList::writers ? "writers" : "owners";
  return absl::PermissionDeniedError(
      fmt::format("{} is not among the {} of {}; ask an owner to add it", Quote(principal), list, Quote(path)));
}

const Inode* Tree::Find(std::string_view path) const {
  const auto found = inodes_.find(path);
  return found == inodes_.end() ? nullptr : &found->second;
}

std::vector<std::string_view> Tree::Lineage(std::string_view path) const {
  std::vector<std::string_view> lineage = {path};
  while (Find(lineage.back()) == nullptr) lineage.push_back(ParentOf(lineage.back()));
  return lineage;
}

bool Tree::HasChildren(std::string_view path) const {
  const std::string prefix = PrefixBelow(path);
  const auto first = inodes_.upper_bound(prefix);
  return first != inodes_.end() && first->first.starts_with(prefix);
}

absl::StatusOr<View> Tree::Read(std::string_view path, std::string_view principal, bool children) const {
  const Inode* inode = Find(path);
  if (inode == nullptr) return View{};
  RETURN_IF_ERROR(CheckRight(inode->node, &AccessList::readers, principal, path));
  View view{inode->node};
  if (!children) return view;

  const std::string prefix = PrefixBelow(path);
  for (auto next = inodes_.upper_bound(prefix); next != inodes_.end() && next->first.starts_with(prefix);) {
    if (const size_t slash = next->first.find('/', prefix.size()); slash != std::string::npos) {
      next = inodes_.lower_bound(next->first.substr(0, slash) + char{'/' + 1});  // Past all that is in that child.
    } else {
      view.children.push_back({next->first.substr(prefix.size()), next->second.node.kind});
      ++next;
    }
  }
  return view;
}

absl::StatusOr<Listing> Tree::List(std::string_view path, std::string_view principal) const {
  Listing listing{.version = VersionOf(path)};
  const auto add = [&](std::string name, const Node& node) {
    if (node.kind == NodeKind::kDirectory || !Allows(node, &AccessList::readers, principal)) return;
    listing.entries.push_back({std::move(name), node.contents, node.generation, node.holder});
  };
  if (const Inode* inode = Find(path)) {
    RETURN_IF_ERROR(CheckRight(inode->node, &AccessList::readers, principal, path));
    add("", inode->node);
  }
  const std::string prefix = PrefixBelow(path);
  for (auto next = inodes_.upper_bound(prefix); next != inodes_.end() && next->first.starts_with(prefix); ++next) {
    add(next->first.substr(prefix.size()), next->second.node);
  }
  return listing;
}

uint64_t Tree::VersionOf(std::string_view path) const {
  const Inode* inode = Find(path);
  return 1 + (inode == nullptr ? 0 : inode->changed);
}

absl::Status Tree::CheckRoom(size_t nodes, ByteCount bytes) const {
  if (inodes_.size() + nodes <= kMaxNodes && (bytes == 0 || size_ + bytes <= kMaxTreeSize)) return absl::OkStatus();
  return absl::OutOfRangeError(fmt::format("the lock cell holds at most {} nodes and {}; remove some files", kMaxNodes,
                                           FormatBytes(kMaxTreeSize)));
}

ByteCount Tree::SizeOf(std::string_view path, const Node& node) {
  return path.size() + node.contents.size() + codec::Measure(node.access);
}

Inode& Tree::Put(std::string_view path, Node node) {
  const auto [entry, fresh] = inodes_.try_emplace(std::string(path));
  size_ += SizeOf(path, node) - (fresh ? 0 : SizeOf(path, entry->second.node));
  entry->second.node = std::move(node);
  return entry->second;
}

void Tree::Erase(std::string_view path) {
  const auto found = inodes_.find(path);
  size_ -= SizeOf(path, found->second.node);
  inodes_.erase(found);
}

void Tree::Touch(std::string_view path, uint64_t revision) {
  for (;; path = ParentOf(path)) {
    if (Inode* inode = Find(path)) inode->changed = revision;
    if (path == kRoot) return;
  }
}

}  // namespace tabletop::lock
