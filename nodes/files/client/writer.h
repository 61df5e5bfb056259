#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/task.h"
#include "nodes/files/client/layout.h"

namespace tabletop::files {

class Channel;
struct AppendResult;

// The one writer of an open file. Make one call at a time. After a call fails or is cancelled the writer is finished,
// and the file may end with any prefix of that append. Dropping a writer leaves its file open.
class Writer {
 public:
  Writer(Channel& channel, std::string path, OpenChunk chunk);

  const std::string& path() const { return path_; }
  // The sum of the acknowledged appends.
  ByteCount size() const { return size_; }

  // On OK, `bytes` are synced on three replicas. It moves to other chunkservers as need be. PERMISSION_DENIED if the
  // file was sealed or removed, or the writer barred; UNAVAILABLE after `Settings::patience` without progress.
  Task<absl::Status> Append(std::string bytes);
  // Seals the file at size(), which makes it readable.
  Task<absl::Status> Close();

 private:
  // How far the writer has got with the chunk that it is filling.
  struct Progress {
    ByteCount length = 0;
    ByteCount footprint = 0;  // On a replica's disk, where each append starts a sector.
    bool lagging = false;     // The last append was over par.
    int late_appends = 0;     // In a row.
    bool abandoned = false;
    Address silent;  // The replica to blame for that, if it did not answer.
  };

  absl::Status Begin();
  Task<absl::Status> AppendPiece(std::string_view& rest);
  Task<AppendResult> Send(std::string_view piece, Duration timeout);
  void Abandon(const AppendResult& result);
  Task<absl::Status> MoveToSpare(Time deadline);

  Channel& channel_;
  std::string path_;
  OpenChunk chunk_;
  Progress progress_;
  ByteCount size_ = 0;
  bool ready_ = true;  // False during a call, and for good after one that did not succeed.
  absl::Status failure_;
};

}  // namespace tabletop::files
