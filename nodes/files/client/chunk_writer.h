#pragma once

#include <string_view>

#include "engine/runtime/task.h"
#include "nodes/files/client/layout.h"

namespace tabletop::files {

class Channel;
struct AppendResult;

// Fills one open chunk along its chain, for the chunk's one writer: a Writer, or a primary. Make one call at a time.
class ChunkWriter {
 public:
  ChunkWriter(Channel& channel, OpenChunk chunk) : channel_(&channel), chunk_(std::move(chunk)) {}

  const OpenChunk& chunk() const { return chunk_; }
  // What has been acknowledged.
  ByteCount length() const { return length_; }
  // How much more belongs in this chunk. Nothing, once a replica has failed or lags.
  ByteCount Room() const;
  // The replica to blame for that, if it did not answer.
  Address silent() const { return silent_; }

  // Appends at most kMaxPiece bytes. After any verdict but kSynced, the chunk must be left.
  Task<AppendResult> Send(std::string_view piece, Duration timeout);

 private:
  void Abandon(const AppendResult& result);

  Channel* channel_;
  OpenChunk chunk_;
  ByteCount length_ = 0;
  ByteCount footprint_ = 0;  // On a replica's disk, where each append starts a sector.
  bool lagging_ = false;     // The last append was over par.
  int late_appends_ = 0;     // In a row.
  bool abandoned_ = false;
  Address silent_;
};

}  // namespace tabletop::files
