// The part of Namespace that makes clients' edits.
#include <fmt/format.h>

#include <algorithm>

#include "nodes/files/client/events.h"
#include "nodes/files/master/namespace.h"

namespace tabletop::files {
namespace {

absl::Status TooLarge(const std::string& path) {
  return absl::OutOfRangeError(
      fmt::format("there are more than {} files at {}; take a part of them at a time", kMaxTreeSize, Quote(path)));
}

absl::Status NotInTrash(const std::string& path) {
  return absl::NotFoundError(fmt::format("the trash holds nothing at or below {}", Quote(path)));
}

}  // namespace

Namespace::Result Namespace::Make(const CreateFile& create, const Amend& amend) {
  FileRecord wanted{.path = create.path,
                    .kind = create.kind,
                    .writer = create.writer,
                    .priority = create.priority,
                    .replicas = create.replicas};
  RETURN_IF_ERROR(CheckNotBarred(wanted));
  RETURN_IF_ERROR(CheckFree(create.path));
  FileRecord& file = Add(std::move(wanted));
  env_.Emit(FileCreated{++state_.changes, file.path, file.writer, file.kind, file.replicas});
  if (file.kind == FileKind::kBytes) Attach(file, amend.chain);
  return Outcome{.chunk = LastChunk(file)};
}

Namespace::Result Namespace::Make(const SealFile& seal, const Amend& amend) {
  ASSIGN_OR_RETURN(const FileRecord* found, FindFile(seal.path));
  FileRecord& file = state_.files.at(found->id);
  if (file.phase == Phase::kOpen) {
    if (file.named > amend.ticket.seen) return Outcome{.overtaken = true};
    file.phase = Phase::kSealing;
    if (!IsOpen(file.last)) Finish(file, Phase::kSealed);
  }
  return Outcome{.chunk = {file.id, file.last}};
}

Namespace::Result Namespace::Make(const RemoveFiles& remove, const Amend& amend) {
  for (const std::string& path : remove.paths) {
    const auto file = FindFile(path);
    if (file.ok() && (*file)->named > amend.ticket.seen) return Outcome{.overtaken = true};
  }
  for (const std::string& path : remove.paths) {
    const auto file = FindFile(path);
    if (!file.ok()) continue;
    env_.Emit(FileRemoved{++state_.changes, path});
    Free(**file);
  }
  return Outcome{};
}

Namespace::Result Namespace::Make(const RenameTree& rename, const Amend& /*amend*/) {
  ASSIGN_OR_RETURN(const std::vector<FileId> tree, TreeToMove(rename.from, rename.to));
  const Tree from(rename.from);
  const Tree to(rename.to);
  for (const FileId id : tree) {
    FileRecord& file = state_.files.at(id);
    Unlist(file);
    std::string old_path = std::exchange(file.path, from.PathIn(to, file.path));
    file.named = state_.tick;
    List(file);
    env_.Emit(FileRenamed{++state_.changes, std::move(old_path), file.path});
  }
  return Outcome{.files = tree.size()};
}

// Sealed chunks never change, so sharing them is all that copy-on-write takes: later appends go into new chunks.
Namespace::Result Namespace::Make(const CopyTree& copy, const Amend& /*amend*/) {
  ASSIGN_OR_RETURN(const std::vector<FileId> tree, TreeToMove(copy.from, copy.to));
  for (const FileId id : tree) {
    const FileRecord& file = state_.files.at(id);
    if (IsOpen(file.last)) return absl::AbortedError(fmt::format("the end of {} is not sealed yet", Quote(file.path)));
  }
  const Tree from(copy.from);
  const Tree to(copy.to);
  for (const FileId id : tree) {
    const FileRecord& original = state_.files.at(id);
    FileRecord twin = original;
    twin.path = from.PathIn(to, original.path);
    twin.last = twin.before_last = {};
    if (twin.kind == FileKind::kBytes) twin.phase = Phase::kSealed;
    const FileRecord& file = Add(std::move(twin));
    env_.Emit(
        FileCopied{++state_.changes, file.path, original.path, file.final() ? std::optional(file.size) : std::nullopt});
    for (const ChunkId chunk : file.chunks) Claim(chunk, file.replicas, 1);
  }
  return Outcome{.files = tree.size()};
}

Namespace::Result Namespace::Make(const ReplicateTree& replicate, const Amend& /*amend*/) {
  ASSIGN_OR_RETURN(const std::vector<FileId> tree, WholeTree(replicate.path));
  for (const FileId id : tree) {
    FileRecord& file = state_.files.at(id);
    for (const ChunkId chunk : file.chunks) {
      Claim(chunk, replicate.replicas, 1);
      Claim(chunk, file.replicas, -1);
    }
    file.replicas = replicate.replicas;
    env_.Emit(ReplicasSet{++state_.changes, file.path, file.replicas});
  }
  return Outcome{.files = tree.size()};
}

Namespace::Result Namespace::Make(const DeleteTree& deletion, const Amend& amend) {
  ASSIGN_OR_RETURN(const std::vector<FileId> tree, WholeTree(deletion.path));
  for (const FileId id : tree) {
    FileRecord& file = state_.files.at(id);
    Unlist(file);
    file.deletion = {state_.tick, amend.trash_period};
    List(file);
    env_.Emit(FileDeleted{++state_.changes, file.path});
  }
  return Outcome{.files = tree.size()};
}

Namespace::Result Namespace::Make(const UndeleteTree& undelete, const Amend& /*amend*/) {
  std::vector<FileId> tree = FilesIn(trash_, Tree(undelete.path), trash_.size());
  if (tree.empty()) return NotInTrash(undelete.path);
  const auto deleted_at = [this](FileId id) { return state_.files.at(id).deletion.value_or(Deletion{}).tick; };
  const Tick latest = deleted_at(std::ranges::max(tree, {}, deleted_at));
  std::erase_if(tree, [&](FileId id) { return deleted_at(id) != latest; });
  for (const FileId id : tree) RETURN_IF_ERROR(CheckFree(state_.files.at(id).path));
  for (const FileId id : tree) {
    FileRecord& file = state_.files.at(id);
    Unlist(file);
    file.deletion.reset();
    file.named = state_.tick;
    List(file);
    env_.Emit(FileUndeleted{++state_.changes, file.path, id});
  }
  return Outcome{.files = tree.size()};
}

Namespace::Result Namespace::Make(const PurgeTree& purge, const Amend& /*amend*/) {
  const std::vector<FileId> tree = FilesIn(trash_, Tree(purge.path), trash_.size());
  if (tree.empty()) return NotInTrash(purge.path);
  for (const FileId id : tree) Purge(id);
  return Outcome{.files = tree.size()};
}

Namespace::Result Namespace::Make(const OrderDomain& order, const Amend& amend) {
  RETURN_IF_ERROR(state_.roster.Obey(order, amend.answering));
  return Outcome{};
}

absl::StatusOr<std::vector<FileId>> Namespace::WholeTree(const std::string& path) const {
  std::vector<FileId> tree = FilesIn(paths_, Tree(path));
  if (tree.empty()) return absl::NotFoundError(fmt::format("there is no file at or below {}", Quote(path)));
  if (tree.size() > kMaxTreeSize) return TooLarge(path);
  return tree;
}

// The tree at `from`, if each of its files can have its path under `to`.
absl::StatusOr<std::vector<FileId>> Namespace::TreeToMove(const std::string& from, const std::string& to) const {
  ASSIGN_OR_RETURN(std::vector<FileId> tree, WholeTree(from));
  const Tree source(from);
  const Tree target(to);
  for (const FileId rival : FilesIn(paths_, target, 0)) RETURN_IF_ERROR(CheckFree(state_.files.at(rival).path));
  for (const FileId id : tree) RETURN_IF_ERROR(CheckPath(source.PathIn(target, state_.files.at(id).path)));
  return tree;
}

absl::Status Namespace::CheckFree(const std::string& path) const {
  if (!paths_.contains({path, {}})) return absl::OkStatus();
  return absl::AlreadyExistsError(fmt::format("{} exists already", Quote(path)));
}

}  // namespace tabletop::files
