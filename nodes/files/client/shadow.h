#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nodes/files/client/client.h"

namespace tabletop::files {

// Read-only service from any one master, which needs no leader. The namespace may be out of date; a file's bytes are
// never wrong. While there is a leader, staleness is usually under `Settings::heartbeat`.
//
// The calls are Client's. They fail with UNAVAILABLE if no master within `tolerance` answers; NOT_FOUND may be as stale
// as that. The readers ask only shadows, so they never report DATA_LOSS.
class Shadow {
 public:
  explicit Shadow(Client& client, Duration tolerance = kForever) : channel_(*client.channel_), tolerance_(tolerance) {}

  Task<absl::StatusOr<Dated<std::vector<FileInfo>>>> List(std::string prefix);
  Task<absl::StatusOr<Dated<std::shared_ptr<Reader>>>> Open(std::string path);
  // The reader may come to the end without the records of the last `tolerance`.
  Task<absl::StatusOr<Dated<std::unique_ptr<RecordReader>>>> OpenRecords(std::string path);

 private:
  Channel& channel_;
  Duration tolerance_;
};

}  // namespace tabletop::files
