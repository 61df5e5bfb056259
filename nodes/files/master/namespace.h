#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/paxos/state_machine.h"
#include "engine/runtime/env.h"
#include "nodes/files/master/command.h"

namespace tabletop::files {

struct ChunkRecord {
  Priority priority = Priority::kNormal;
  std::optional<Contents> sealed;
  std::string path;           // While it is open.
  std::vector<Server> chain;  // While it is open.
  TT_FIELDS(priority, sealed, path, chain);
};

struct FileRecord {
  enum class Phase {
    kOpen,
    kSealing,  // Its writer is refused, and its last chunk is still open.
    kSealed,
    kClosed,  // By its writer.
  };

  Tick created;
  WriterId writer;
  Priority priority = Priority::kNormal;
  uint64_t token = 0;
  Phase phase = Phase::kOpen;
  std::vector<ChunkId> chunks;
  // The last two chunks that the writer was given. Either may have been sealed empty, and so be gone.
  ChunkId last;
  ChunkId before_last;
  TT_FIELDS(created, writer, priority, token, phase, chunks, last, before_last);

  bool final() const { return phase == Phase::kSealed || phase == Phase::kClosed; }
};

// What the masters replicate: files, chunks, bars and the list of chunkservers. Where sealed chunks are is no part of
// it.
class Namespace final : public paxos::StateMachine {
 public:
  explicit Namespace(Env& env) : env_(env) {}

  // Takes an encoded Command, and gives an encoded Outcome.
  std::string Apply(std::string_view command, paxos::Ballot ballot) override;
  std::string Snapshot() const override;
  absl::Status Restore(std::string_view snapshot) override;

  // `listener`, which may be null, hears of each chunk that a command opens, seals or removes.
  void SetListener(std::function<void(ChunkId)> listener) { listener_ = std::move(listener); }

  Tick tick() const { return state_.tick; }
  const std::set<Address>& chunkservers() const { return state_.chunkservers; }
  const std::map<ChunkId, ChunkRecord>& chunks() const { return state_.chunks; }

  absl::StatusOr<const FileRecord*> FindFile(const std::string& path) const;
  // Null if there is none.
  const ChunkRecord* FindChunk(ChunkId chunk) const;
  bool IsOpen(ChunkId chunk) const;
  // Whether the chunk has existed, and never will again.
  bool IsGone(ChunkId chunk) const { return chunk <= state_.last_chunk && !state_.chunks.contains(chunk); }
  // Leaves an open chunk out.
  ByteCount SizeOf(const FileRecord& file) const;
  // One page, of at most `limit` files.
  ListFiles::Reply List(const ListFiles& request, size_t limit) const;

 private:
  struct State {
    uint64_t changes = 0;  // Numbers the events.
    Tick tick;
    ChunkId last_chunk;
    std::map<std::string, FileRecord> files;
    std::map<ChunkId, ChunkRecord> chunks;
    std::map<uint64_t, Tick> removals;  // The latest in each of a few classes of path.
    std::set<WriterId> barred;
    std::set<Address> chunkservers;
    TT_FIELDS(changes, tick, last_chunk, files, chunks, removals, barred, chunkservers);
  };

  using Result = absl::StatusOr<OpenChunk>;

  Result Carry(const Empty& nothing);
  Result Carry(const StartFile& start);
  Result Carry(const ExtendFile& extend);
  Result Carry(const EndChunk& end);
  Result Carry(const CloseFile& close);
  Result Carry(const SealFile& seal);
  Result Carry(const RemoveFiles& remove);
  Result Carry(const BarWriter& bar);
  Result Carry(const Hello& hello);

  absl::StatusOr<FileRecord*> FileOf(const WriterPlace& place);
  absl::Status CheckNotBarred(WriterId writer) const;
  OpenChunk LastChunk(const FileRecord& file) const;
  void Attach(const std::string& path, FileRecord& file, std::vector<Server> chain);
  absl::Status StopAt(FileRecord& file, const WriterPlace& place);
  void SealLastChunk(FileRecord& file, Contents contents);
  void Finish(const std::string& path, FileRecord& file, FileRecord::Phase phase);
  void Tell(ChunkId chunk) const;

  Env& env_;
  State state_;
  std::function<void(ChunkId)> listener_;
};

}  // namespace tabletop::files
