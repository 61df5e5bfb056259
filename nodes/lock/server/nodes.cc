// Cell's operations on nodes and handles. Each checks all that can fail before it changes anything.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "nodes/lock/client/path.h"
#include "nodes/lock/server/cell.h"

namespace tabletop::lock {
namespace {

absl::Status HasChanged(std::string_view path) {
  return absl::AbortedError(fmt::format("{} has changed; read it again", Quote(path)));
}

absl::Status WrongKind(std::string_view path, NodeKind kind) {
  constexpr std::array kNames = {"a plain file", "a directory", "an ephemeral file",
                                 "a file that is its holder's lock"};
  return absl::FailedPreconditionError(
      fmt::format("{} is {}, which this call does not take", Quote(path), kNames[static_cast<size_t>(kind)]));
}

}  // namespace

Cell::Answer Cell::Do(const Caller& caller, const WriteFile& write) {
  const Inode* inode = state_.tree.Find(write.path);
  if (inode == nullptr) {
    if (write.if_generation != 0) return HasChanged(write.path);
    RETURN_IF_ERROR(Create(caller, write.path, {.contents = write.contents, .parents = true}));
    return Result{revision()};
  }
  RETURN_IF_ERROR(CheckRight(inode->node, &AccessList::writers, caller.principal, write.path));
  if (inode->node.kind != NodeKind::kFile) return WrongKind(write.path, inode->node.kind);
  if (inode->node.generation != write.if_generation) return HasChanged(write.path);
  Node node = inode->node;
  node.contents = write.contents;
  return Replace(write.path, std::move(node));
}

Cell::Answer Cell::Do(const Caller& caller, const RemoveFile& remove) {
  const Inode* inode = state_.tree.Find(remove.path);
  if (inode == nullptr) return Result{};
  const Node& node = inode->node;
  RETURN_IF_ERROR(CheckRight(node, &AccessList::writers, caller.principal, remove.path));
  if (IsFleeting(node.kind)) return WrongKind(remove.path, node.kind);
  if (node.generation != remove.if_generation) return HasChanged(remove.path);
  return Delete(remove.path);
}

Cell::Answer Cell::Do(const Caller& caller, const OpenHandle& open) {
  using enum OpenOptions::Create;
  const OpenOptions& options = open.options;
  std::map<HandleId, HandleRecord>& handles = state_.sessions.at(caller.session).handles;
  if (handles.contains(open.handle)) return absl::InvalidArgumentError("a handle of that number is open already");
  if (handles.size() >= kMaxHandles) {
    return absl::OutOfRangeError(fmt::format("a session may have {} handles; close some", kMaxHandles));
  }

  const Inode* existing = state_.tree.Find(open.path);
  if (existing == nullptr) {
    RETURN_IF_ERROR(options.create == kNo ? NoSuchNode(open.path) : Create(caller, open.path, options));
  } else if (options.create == kNew) {
    return absl::AlreadyExistsError(fmt::format("the lock cell has {} already", Quote(open.path)));
  } else {
    RETURN_IF_ERROR(CheckRight(existing->node, &AccessList::readers, caller.principal, open.path));
    if (options.create != kNo && existing->node.kind != options.kind) return WrongKind(open.path, existing->node.kind);
  }

  Inode& inode = *state_.tree.Find(open.path);
  handles[open.handle] = {open.path, inode.node.instance, options.lock_delay};
  ++inode.handles;
  if (options.interests.any()) inode.listeners[{caller.session, open.handle}] = options.interests;
  return Result{inode.node.instance, existing == nullptr};
}

Cell::Answer Cell::Do(const Caller& caller, const CloseHandle& close) {
  Close({caller.session, close.handle}, /*expired=*/false);
  return Result{};
}

Cell::Answer Cell::Do(const Caller& caller, const SetContents& set) {
  ASSIGN_OR_RETURN(const Opened opened, Use(caller, set.handle, &AccessList::writers, set.condition));
  Node node = opened.inode.node;
  if (node.kind == NodeKind::kDirectory) return WrongKind(opened.path, node.kind);
  node.contents = set.contents;
  return Replace(opened.path, std::move(node));
}

Cell::Answer Cell::Do(const Caller& caller, const SetAccessList& set) {
  ASSIGN_OR_RETURN(const Opened opened, Use(caller, set.handle, &AccessList::owners, set.condition));
  Node node = opened.inode.node;
  node.access = set.access;
  return Replace(opened.path, std::move(node));
}

Cell::Answer Cell::Do(const Caller& caller, const DeleteNode& remove) {
  ASSIGN_OR_RETURN(const Opened opened, Use(caller, remove.handle, &AccessList::writers, remove.condition));
  return Delete(opened.path);
}

const Inode* Cell::InodeOf(const HandleRecord& handle) const {
  const Inode* inode = state_.tree.Find(handle.path);
  return inode != nullptr && inode->node.instance == handle.instance ? inode : nullptr;
}

std::optional<Cell::Opened> Cell::FindOpened(HandleRef handle) {
  const std::map<HandleId, HandleRecord>& handles = state_.sessions.at(handle.session).handles;
  const auto found = handles.find(handle.handle);
  if (found == handles.end() || InodeOf(found->second) == nullptr) return std::nullopt;
  return Opened{handle, found->second.path, *state_.tree.Find(found->second.path)};
}

absl::StatusOr<Cell::Opened> Cell::Use(const Caller& caller, HandleId handle, Right right, const Condition& condition) {
  const std::optional<Opened> opened = FindOpened({caller.session, handle});
  if (!opened) return absl::NotFoundError("the handle's node has been deleted");
  RETURN_IF_ERROR(CheckRight(opened->inode.node, right, caller.principal, opened->path));
  if (condition.generation && condition.generation != opened->inode.node.generation) return HasChanged(opened->path);
  if (condition.sequencer && !Stands(*condition.sequencer)) {
    return absl::AbortedError(fmt::format("that grant of the lock {} has ended", Quote(condition.sequencer->path)));
  }
  return *opened;
}

void Cell::Close(HandleRef handle, bool expired) {
  std::map<HandleId, HandleRecord>& handles = state_.sessions.at(handle.session).handles;
  if (const std::optional<Opened> opened = FindOpened(handle)) {
    --opened->inode.handles;
    opened->inode.listeners.erase(handle);
    LetGo(*opened, expired ? handles.at(handle.handle).lock_delay : 0s);
  }
  handles.erase(handle.handle);
}

absl::Status Cell::Create(const Caller& caller, const std::string& path, const OpenOptions& options) {
  const std::vector<std::string_view> lineage = state_.tree.Lineage(path);
  const size_t missing = lineage.size() - 1;
  const Node& base = state_.tree.Find(lineage.back())->node;
  if (base.kind != NodeKind::kDirectory) return NotADirectory(lineage.back());
  if (missing > 1 && !options.parents) return NoSuchNode(ParentOf(path));
  RETURN_IF_ERROR(CheckRight(base, &AccessList::writers, caller.principal, lineage.back()));

  const Node directory{
      .generation = revision(), .instance = revision(), .kind = NodeKind::kDirectory, .access = base.access};
  Node node = directory;
  node.kind = options.kind;
  node.contents = options.contents;
  node.access = options.access.value_or(base.access);
  RETURN_IF_ERROR(
      state_.tree.CheckRoom(missing, Tree::SizeOf(path, node) + (missing - 1) * Tree::SizeOf(path, directory)));

  for (size_t level = missing; level-- > 0;) {
    state_.tree.Put(lineage[level], level == 0 ? node : directory);
    Changed(lineage[level]);
    Changed(lineage[level + 1]);
    Notify(*state_.tree.Find(lineage[level + 1]), &Interests::children, Notice::Kind::kChildAdded, lineage[level]);
  }
  return absl::OkStatus();
}

Cell::Answer Cell::Replace(const std::string& path, Node node) {
  const ByteCount before = Tree::SizeOf(path, state_.tree.Find(path)->node);
  RETURN_IF_ERROR(state_.tree.CheckRoom(0, std::max(Tree::SizeOf(path, node), before) - before));
  Store(path, std::move(node));
  return Result{revision()};
}

void Cell::Store(const std::string& path, Node node) {
  node.generation = revision();
  const Inode& inode = state_.tree.Put(path, std::move(node));
  Changed(path);
  Notify(inode, &Interests::contents, Notice::Kind::kContentsChanged, path);
  if (path != kRoot) Notify(*state_.tree.Find(ParentOf(path)), &Interests::children, Notice::Kind::kChildChanged, path);
}

Cell::Answer Cell::Delete(const std::string& path) {
  if (path == kRoot) return absl::FailedPreconditionError("the root cannot be deleted");
  if (state_.tree.HasChildren(path)) {
    return absl::FailedPreconditionError(fmt::format("{} is not empty; delete its children first", Quote(path)));
  }
  // Otherwise another node of the same name could be locked while this one's holder still acts.
  if (!state_.tree.Find(path)->lock.idle()) {
    return absl::FailedPreconditionError(fmt::format("{} is locked; delete it once its lock is free", Quote(path)));
  }
  Erase(path);
  return Result{};
}

void Cell::Erase(const std::string& path) {
  const Inode& inode = *state_.tree.Find(path);
  for (const auto& [handle, interests] : inode.listeners) Tell(handle, inode, Notice::Kind::kDeleted, path);
  state_.tree.Erase(path);
  Changed(path);
  Changed(ParentOf(path));
  Notify(*state_.tree.Find(ParentOf(path)), &Interests::children, Notice::Kind::kChildRemoved, path);
}

}  // namespace tabletop::lock
