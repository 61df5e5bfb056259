#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/runtime/task.h"
#include "nodes/files/client/reader.h"

namespace tabletop::files {

// Reads a file of records from its start, even while it grows. Every reader of a file gives the same records in the
// same order. Make one call at a time.
class RecordReader {
 public:
  explicit RecordReader(Reader file) : file_(std::move(file)) {}

  // The next record, or nothing if it has given all that were acknowledged before this call began. Call it again later
  // for more. It fails as Reader::Read does, and can be called again after that too.
  Task<absl::StatusOr<std::optional<std::string>>> Next();

 private:
  absl::StatusOr<std::optional<std::string>> TakeBuffered();
  Task<absl::Status> Fill();

  Reader file_;
  ByteCount offset_ = 0;  // Of the first byte that has not been buffered.
  std::string buffer_;    // From one chunk.
  size_t taken_ = 0;
  std::map<LaneId, uint64_t> given_;  // The last number in each lane.
};

}  // namespace tabletop::files
