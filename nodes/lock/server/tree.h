#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/lock/client/messages.h"
#include "nodes/lock/server/lock.h"

namespace tabletop::lock {

inline constexpr size_t kMaxNodes = 250'000;
// Of paths, contents and access lists. It lets a listing of everything fit in a message.
inline constexpr ByteCount kMaxTreeSize = 256 * kMiB;

// All that the cell keeps for one node.
struct Inode {
  Node node;
  uint64_t changed = 0;  // The revision of the last change to it, or to anything below it.
  Lock lock;
  uint64_t handles = 0;  // How many are open on it.
  std::map<HandleRef, Interests> listeners;
  TT_FIELDS(node, changed, lock, handles, listeners);
};

// Whether such a node vanishes by itself.
constexpr bool IsFleeting(NodeKind kind) { return kind == NodeKind::kEphemeral || kind == NodeKind::kClaim; }

// One of an AccessList's lists.
using Right = std::vector<std::string> AccessList::*;
bool Allows(const Node& node, Right right, std::string_view principal);
absl::Status CheckRight(const Node& node, Right right, std::string_view principal, std::string_view path);

// The cell's nodes by path. Each but the root is in a directory.
class Tree {
 public:
  // Null if there is none.
  const Inode* Find(std::string_view path) const;
  Inode* Find(std::string_view path) { return const_cast<Inode*>(std::as_const(*this).Find(path)); }
  const std::map<std::string, Inode, std::less<>>& inodes() const { return inodes_; }
  // `path`, and those above it as far as the first that exists.
  std::vector<std::string_view> Lineage(std::string_view path) const;
  bool HasChildren(std::string_view path) const;

  absl::StatusOr<View> Read(std::string_view path, std::string_view principal, bool children) const;
  absl::StatusOr<Listing> List(std::string_view path, std::string_view principal) const;
  // List's version, without the copying.
  uint64_t VersionOf(std::string_view path) const;

  // OUT_OF_RANGE unless it may grow by so much.
  absl::Status CheckRoom(size_t nodes, ByteCount bytes) const;
  static ByteCount SizeOf(std::string_view path, const Node& node);
  // Creates or replaces it. Follow this, and any change to a lock, with Touch.
  Inode& Put(std::string_view path, Node node);
  void Erase(std::string_view path);
  void Touch(std::string_view path, uint64_t revision);

 private:
  std::map<std::string, Inode, std::less<>> inodes_;
  ByteCount size_ = 0;

 public:
  TT_FIELDS(inodes_, size_);
};

}  // namespace tabletop::lock
