// What the masters keep of each file and chunk.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nodes/files/client/layout.h"

namespace tabletop::files {

struct ChunkRecord {
  Priority priority = Priority::kNormal;
  std::optional<Contents> sealed;
  FileId file;                   // While it is open; only a sealed chunk is shared.
  std::vector<Server> chain;     // While it is open.
  std::vector<Address> homes;    // Its chain, once it is sealed. That is where a shadow looks first.
  std::vector<uint32_t> claims;  // How many of its files ask for one replica, for two, and so on. The last is not zero.
  TT_FIELDS(priority, sealed, file, chain, homes, claims);

  // How many replicas it should have.
  size_t wanted() const { return claims.size(); }
};

struct Deletion {
  Tick tick;
  Duration time_left{};
  bool aged = false;  // The first AgeTrash does not count, as its time began before the deletion.
  TT_FIELDS(tick, time_left, aged);
};

struct FileRecord {
  enum class Phase {
    kOpen,
    kSealing,  // Its writers are refused, and its last chunk is still open.
    kSealed,
    kClosed,  // By its writer.
  };

  FileId id;
  std::string path;
  Tick named;  // When it got that path.
  FileKind kind = FileKind::kBytes;
  WriterId writer;
  Priority priority = Priority::kNormal;
  size_t replicas = kCopies;
  Phase phase = Phase::kOpen;
  std::vector<ChunkId> chunks;
  ByteCount size = 0;  // Of those that are sealed.
  // The last two chunks that were attached. Either may have been sealed empty, and so be gone.
  ChunkId last;
  ChunkId before_last;
  std::optional<Deletion> deletion;  // While it is in the trash.
  TT_FIELDS(id, path, named, kind, writer, priority, replicas, phase, chunks, size, last, before_last, deletion);

  bool final() const { return phase == Phase::kSealed || phase == Phase::kClosed; }
  FileInfo info() const {
    return {path, writer, final(), size, kind, replicas, deletion.value_or(Deletion{}).time_left};
  }
};

}  // namespace tabletop::files
