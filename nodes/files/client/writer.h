#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/task.h"
#include "nodes/files/client/chunk_writer.h"

namespace tabletop::files {

// The one writer of an open file. Make one call at a time. After a call fails or is cancelled the writer is finished,
// and the file may end with any prefix of that append. Dropping a writer leaves its file open.
class Writer {
 public:
  Writer(Channel& channel, std::string path, OpenChunk chunk);

  const std::string& path() const { return path_; }
  // The sum of the acknowledged appends.
  ByteCount size() const { return size_; }

  // On OK, `bytes` are as durable as the rest of the file. It moves to other chunkservers as need be.
  // PERMISSION_DENIED if the file was sealed, deleted or removed, or the writer barred; UNAVAILABLE after
  // `Settings::patience` without progress, as when the disks are full.
  Task<absl::Status> Append(std::string bytes);
  // Seals the file at size(), which makes it readable.
  Task<absl::Status> Close();

 private:
  absl::Status Begin();
  Task<absl::Status> AppendPiece(std::string_view& rest);
  Task<absl::StatusOr<ByteCount>> MoveToSpare(Time deadline);

  Channel& channel_;
  std::string path_;
  ChunkWriter chunk_;
  ByteCount size_ = 0;
  bool ready_ = true;  // False during a call, and for good after one that did not succeed.
  absl::Status failure_;
};

}  // namespace tabletop::files
