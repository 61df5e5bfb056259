#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/task.h"
#include "nodes/files/client/layout.h"

namespace tabletop::files {

class Channel;

// The one writer of an open file. Make one call at a time. After a call fails or is cancelled the writer is finished,
// and the file may end with any prefix of that append. Dropping a writer leaves its file open.
class Writer {
 public:
  Writer(Channel& channel, std::string path, OpenChunk chunk)
      : channel_(channel), path_(std::move(path)), chunk_(std::move(chunk)) {}

  const std::string& path() const { return path_; }
  // The sum of the acknowledged appends.
  ByteCount size() const { return size_; }

  // On OK, `bytes` are synced on three replicas. It moves to other chunkservers as need be. PERMISSION_DENIED if the
  // file was sealed or removed, or the writer barred; UNAVAILABLE after `Settings::patience` without progress.
  Task<absl::Status> Append(std::string bytes);
  // Seals the file at size(), which makes it readable.
  Task<absl::Status> Close();

 private:
  absl::Status Begin();
  Task<absl::Status> AppendAll(std::string_view bytes);
  Task<absl::Status> Send(std::string_view piece, Address& silent);
  Task<absl::Status> MoveOn(Address silent, Time deadline);

  Channel& channel_;
  std::string path_;
  OpenChunk chunk_;
  ByteCount size_ = 0;
  ByteCount chunk_length_ = 0;
  ByteCount chunk_footprint_ = 0;  // On a replica's disk, where each append starts a sector.
  bool ready_ = true;
  absl::Status failure_;
};

}  // namespace tabletop::files
