// What a chunkserver answers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/paxos/group.h"
#include "engine/runtime/status.h"
#include "nodes/files/client/settings.h"
#include "nodes/files/client/types.h"

namespace tabletop::files {

// The most of a chunk that one message carries.
inline constexpr ByteCount kMaxPiece = 512 * kKiB;

// How long `bytes` take at `rate` bytes a second.
constexpr Duration TimeAtRate(ByteCount bytes, ByteCount rate) {
  return Scale(1s, static_cast<double>(bytes) / static_cast<double>(rate));
}

// How long a healthy chunkserver may take over a request that moves `bytes`.
inline Duration TimeAllowed(const Settings& settings, ByteCount bytes) {
  return settings.chunk_timeout + TimeAtRate(bytes, 20 * kMiB);
}

// Whether `bytes` may be put on a disk that has `free`. The last two chunks' worth is kept for sealing, which copies a
// chunk before it frees the original. The two before that are for the high-priority files that recovery writes.
inline bool HasRoom(const Settings& settings, ByteCount free, ByteCount bytes, Priority priority = Priority::kNormal) {
  return free >= bytes + (priority == Priority::kHigh ? 2 : 4) * settings.chunk_size;
}

struct AppendResult {
  enum class Verdict { kSynced, kFenced, kFailed, kSilent };
  Verdict verdict = Verdict::kSynced;
  Address culprit;
  TT_FIELDS(verdict, culprit);

  // What to make of the answer from `next` in a chain, or of the lack of one.
  static AppendResult From(const absl::StatusOr<AppendResult>& reply, Address next) {
    if (reply.ok()) return *reply;
    return {absl::IsDeadlineExceeded(reply.status()) ? Verdict::kSilent : Verdict::kFailed, next};
  }
};

// Each replica syncs the bytes while it passes them on, and answers for the rest of the chain.
struct AppendToChunk {
  static constexpr std::string_view kName = "files.AppendToChunk";
  using Reply = AppendResult;
  struct Hop {
    Address address;
    RunId run;  // A later run refuses: it does not know what was fenced, or which syncs failed.
    TT_FIELDS(address, run);
  };
  ChunkId chunk;
  ByteCount offset = 0;
  std::vector<Hop> chain;  // From the receiver on.
  Duration timeout{};      // How long the sender waits.
  std::string bytes;
  Priority priority = Priority::kNormal;
  TT_FIELDS(chunk, offset, chain, timeout, bytes, priority);
};

// DATA_LOSS unless the replica is intact there, and covers `expected`.
struct ReadChunk {
  static constexpr std::string_view kName = "files.ReadChunk";
  struct Reply {
    std::string bytes;
    TT_FIELDS(bytes);
  };
  ChunkId chunk;
  Contents expected;
  ByteCount offset = 0;
  ByteCount length = 0;
  TT_FIELDS(chunk, expected, offset, length);
};

struct ReplicaReport {
  ChunkId chunk;
  std::optional<Contents> contents;  // What is intact. Nothing if the file has not been read yet, or cannot be.
  ByteCount durable = 0;             // How much the replica is known to have held once.
  TT_FIELDS(chunk, contents, durable);

  ByteCount length() const { return contents ? contents->length : 0; }
  bool corrupt() const { return contents && contents->length < durable; }
};

// The heartbeat. A chunkserver takes polls only in order of epoch and sequence, so a late one does nothing.
struct Poll {
  static constexpr std::string_view kName = "files.Poll";
  struct Reply {
    Server server;
    bool draining = false;
    ByteCount free = 0;
    bool complete = false;  // `replicas` are all that it has, and not only those changed since its last reply.
    std::vector<ReplicaReport> replicas;
    TT_FIELDS(server, draining, free, complete, replicas);
  };
  paxos::Ballot epoch;
  uint64_t sequence = 0;
  RunId run;  // Whose reply to the last poll the master got, if any. Any other run ignores the rest, and reports all.
  std::vector<ChunkId> discard;
  bool drained = false;
  TT_FIELDS(epoch, sequence, run, discard, drained);
};

// Refuses the chunk's writer for good, then checks the replica. NOT_FOUND if the chunkserver now has another disk.
struct FenceChunk {
  static constexpr std::string_view kName = "files.FenceChunk";
  using Reply = ReplicaReport;
  DiskId disk;
  ChunkId chunk;
  TT_FIELDS(disk, chunk);
};

// Reads the whole replica from the disk, and says what is intact.
struct CheckChunk {
  static constexpr std::string_view kName = "files.CheckChunk";
  using Reply = ReplicaReport;
  RunId run;
  ChunkId chunk;
  TT_FIELDS(run, chunk);
};

// Makes a durable replica with `contents`, unless there is one that covers them. It is refused by any other run, and
// once a later leader has polled.
struct CopyChunk {
  static constexpr std::string_view kName = "files.CopyChunk";
  using Reply = Empty;
  ChunkId chunk;
  Contents contents;
  Version source_version;
  std::vector<Address> sources;
  bool repair = false;  // The chunk is sealed, so `contents` are final. The copy is paced, and leaves headroom.
  RunId run;
  paxos::Ballot epoch;
  TT_FIELDS(chunk, contents, source_version, sources, repair, run, epoch);
};

}  // namespace tabletop::files
