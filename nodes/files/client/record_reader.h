#pragma once

#include <optional>
#include <string>

#include "engine/runtime/task.h"
#include "nodes/files/client/reader.h"

namespace tabletop::files {

// Reads a file of records from its start, even while it grows. Every reader of a file gives the same records in the
// same order. Make one call at a time.
class RecordReader {
 public:
  // The next record, or nothing if it has given all that were acknowledged before this call began. Call it again later
  // for more. It fails as Reader::Read does, and can be called again after that too.
  Task<absl::StatusOr<std::optional<std::string>>> Next();
};

}  // namespace tabletop::files
