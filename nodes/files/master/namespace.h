#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/paxos/state_machine.h"
#include "engine/runtime/env.h"
#include "nodes/files/master/command.h"
#include "nodes/files/master/receipts.h"
#include "nodes/files/master/records.h"
#include "nodes/files/master/roster.h"
#include "nodes/files/master/tree.h"

namespace tabletop::files {

// What the masters replicate: files, the trash, chunks, bars and the roster. Where sealed chunks are is no part of it.
class Namespace final : public paxos::StateMachine {
 public:
  // By path, and then by the tick of deletion, which is zero outside the trash.
  using Index = std::map<ListFiles::Key, FileId>;

  explicit Namespace(Env& env) : env_(env) {}

  // Takes an enclosed Command, and gives an encoded Packed Outcome. A CopyTree gives ABORTED, and can be tried again,
  // while a chunk in its tree is open.
  std::string Apply(std::string_view command, paxos::Ballot ballot) override;
  std::string Snapshot() const override;
  absl::Status Restore(std::string_view snapshot) override;

  // `listener`, which may be null, hears of each chunk that is opened, sealed or gone, or wants another replica count.
  void SetListener(std::function<void(ChunkId)> listener) { listener_ = std::move(listener); }

  Tick tick() const { return state_.tick; }
  uint64_t changes() const { return state_.changes; }
  const Roster& roster() const { return state_.roster; }
  const std::map<ChunkId, ChunkRecord>& chunks() const { return state_.chunks; }
  const Index& paths() const { return paths_; }
  const Index& trash() const { return trash_; }
  bool has_had_chunks() const { return static_cast<bool>(state_.last_chunk); }

  absl::StatusOr<const FileRecord*> FindFile(const std::string& path) const;
  // Each is null if there is none.
  const FileRecord* FindFile(FileId file) const;
  const ChunkRecord* FindChunk(ChunkId chunk) const;
  // PERMISSION_DENIED unless the file may still grow.
  absl::StatusOr<const FileRecord*> FindWritable(FileId file) const;
  // In order of path. It stops at one more than `limit`.
  static std::vector<FileId> FilesIn(const Index& index, const Tree& tree, size_t limit = kMaxTreeSize);

  bool IsOpen(ChunkId chunk) const;
  // Whether the chunk has existed, and never will again.
  bool IsGone(ChunkId chunk) const { return chunk <= state_.last_chunk && !state_.chunks.contains(chunk); }
  OpenChunk LastChunk(const FileRecord& file) const;

 private:
  struct State {
    uint64_t changes = 0;  // Numbers the events.
    Tick tick;
    ChunkId last_chunk;
    std::map<FileId, FileRecord> files;
    std::map<ChunkId, ChunkRecord> chunks;
    std::set<WriterId> barred;
    Receipts receipts;
    Roster roster;
    TT_FIELDS(changes, tick, last_chunk, files, chunks, barred, receipts, roster);
  };

  using Result = absl::StatusOr<Outcome>;
  using Phase = FileRecord::Phase;

  void EnterEra(paxos::Era era);

  // The log's commands, in namespace.cc.
  Result Carry(const Empty& nothing);
  Result Carry(const Amend& amend);
  Result Carry(const ExtendFile& extend);
  Result Carry(const ExtendRecords& extend);
  Result Carry(const EndChunk& end);
  Result Carry(const CloseFile& close);
  Result Carry(const BarWriter& bar);
  Result Carry(const AgeTrash& age);
  Result Carry(const Hello& hello);
  Result Carry(const ForgetChunkserver& forget);

  // Clients' edits, in edits.cc. Each checks all that can go wrong before it changes anything.
  Result Make(const CreateFile& create, const Amend& amend);
  Result Make(const SealFile& seal, const Amend& amend);
  Result Make(const RemoveFiles& remove, const Amend& amend);
  Result Make(const RenameTree& rename, const Amend& amend);
  Result Make(const CopyTree& copy, const Amend& amend);
  Result Make(const ReplicateTree& replicate, const Amend& amend);
  Result Make(const DeleteTree& deletion, const Amend& amend);
  Result Make(const UndeleteTree& undelete, const Amend& amend);
  Result Make(const PurgeTree& purge, const Amend& amend);
  Result Make(const OrderDomain& order, const Amend& amend);
  absl::StatusOr<std::vector<FileId>> WholeTree(const std::string& path) const;
  absl::StatusOr<std::vector<FileId>> TreeToMove(const std::string& from, const std::string& to) const;
  absl::Status CheckFree(const std::string& path) const;

  absl::Status CheckNotBarred(const FileRecord& file) const;
  // Gives it an id. The event that tells of it must be the next.
  FileRecord& Add(FileRecord file);
  // Each acts on the index that the file's path and deletion put it in.
  void List(const FileRecord& file);
  void Unlist(const FileRecord& file);
  void Free(const FileRecord& file);
  void Purge(FileId id);
  void Claim(ChunkId chunk, size_t replicas, int count);
  void Attach(FileRecord& file, std::vector<Server> chain);
  absl::Status StopAt(FileRecord& file, const WriterPlace& place);
  void SealLastChunk(FileRecord& file, Contents contents);
  void Finish(FileRecord& file, Phase phase);
  void Tell(ChunkId chunk) const;

  Env& env_;
  State state_;
  Index paths_;
  Index trash_;
  std::function<void(ChunkId)> listener_;
};

}  // namespace tabletop::files
