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

struct DiskSpace {
  ByteCount capacity = 0;
  ByteCount free = 0;
  // Kept from writers and repairs. Half is for the high-priority files that recovery writes. The rest is for sealing,
  // which copies a chunk before it frees the original, and for whatever else shares the file system.
  ByteCount reserve = 0;
  TT_FIELDS(capacity, free, reserve);

  bool HasRoom(ByteCount bytes, Priority priority = Priority::kNormal) const {
    return free >= bytes + (priority == Priority::kHigh ? reserve / 2 : reserve);
  }
};

struct AppendResult {
  enum class Verdict { kSynced, kFenced, kFailed, kSilent, kFull };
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

// Asks a chunk's primary to add a record. After any verdict but kSynced, that chunk takes no more.
struct AppendRecord {
  static constexpr std::string_view kName = "files.AppendRecord";
  using Reply = AppendResult;
  ChunkId chunk;
  Serial serial;
  std::string bytes;
  Duration
      allowed{};  // For the chain. It grows from try to try, since the next primary has learnt nothing of this one.
  TT_FIELDS(chunk, serial, bytes, allowed);
};

// Asks a chunk's primary how much of it is acknowledged. No seal can cut that off.
struct ReadTail {
  static constexpr std::string_view kName = "files.ReadTail";
  struct Reply {
    ByteCount length = 0;
    TT_FIELDS(length);
  };
  ChunkId chunk;
  TT_FIELDS(chunk);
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
  bool unread = false;               // It was found at start-up, and its turn has not come.
  TT_FIELDS(chunk, contents, durable, unread);

  ByteCount length() const { return contents ? contents->length : 0; }
  bool corrupt() const { return contents && contents->length < durable; }
};

// The heartbeat. A chunkserver takes polls only in order of epoch and sequence, so a late one does nothing.
struct Poll {
  static constexpr std::string_view kName = "files.Poll";
  static constexpr size_t kMaxChunks = 2000;  // In each list, either way.
  struct Reply {
    Server server;
    bool stopping = false;
    bool starting = false;  // Some replicas are still unread.
    DiskSpace space;
    std::vector<ReplicaReport> replicas;  // Those that have changed.
    bool afresh = false;                  // Every replica now counts as changed.
    bool more = false;                    // Further changes did not fit.
    TT_FIELDS(server, stopping, starting, space, replicas, afresh, more);
  };
  paxos::Ballot epoch;
  uint64_t sequence = 0;
  RunId run;            // That this leader last heard from. Any other ignores the rest, and reports afresh.
  bool missed = false;  // The last poll got no reply, so any that was sent must be sent again.
  std::vector<ChunkId> discard;
  std::vector<ChunkId> recheck;  // To be reported, changed or not.
  bool drained = false;
  Duration longest_rest{};  // The next may come this much later than a heartbeat, unless the chunkserver says hello.
  TT_FIELDS(epoch, sequence, run, missed, discard, recheck, drained, longest_rest);
};

// What a chunkserver would report of one replica. NOT_FOUND if it has none.
struct FindReplica {
  static constexpr std::string_view kName = "files.FindReplica";
  using Reply = ReplicaReport;
  ChunkId chunk;
  TT_FIELDS(chunk);
};

// Refuses the chunk's writer for good, then checks the replica. NOT_FOUND if the chunkserver now has another disk.
struct FenceChunk {
  static constexpr std::string_view kName = "files.FenceChunk";
  using Reply = ReplicaReport;
  DiskId disk;
  ChunkId chunk;
  TT_FIELDS(disk, chunk);
};

// Reads the whole replica from the disk, no faster than a repair would, and says what is intact.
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
