// The entries of the masters' log. Whatever needs a clock, a random number or a chunkserver is decided beforehand.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "engine/runtime/task.h"
#include "nodes/files/client/master_messages.h"

namespace tabletop::files {

struct StartFile {
  CreateFile request;
  std::vector<Server> chain;
  TT_FIELDS(request, chain);
};

struct ExtendFile {
  WriterPlace place;
  std::vector<Server> chain;
  TT_FIELDS(place, chain);
};

// Ends an open chunk without its writer. It does nothing to one that is sealed already.
struct EndChunk {
  ChunkId chunk;
  Contents contents;
  TT_FIELDS(chunk, contents);
};

// Stored by position, so it may grow only at the end. Empty changes nothing, and shows that its proposer still leads.
using Command =
    std::variant<Empty, StartFile, ExtendFile, EndChunk, CloseFile, SealFile, RemoveFiles, BarWriter, Hello>;

struct Outcome {
  absl::StatusCode code = absl::StatusCode::kOk;
  std::string message;
  OpenChunk chunk;  // The last chunk of the file that was started, extended or sealed.
  TT_FIELDS(code, message, chunk);
};

// Has a command chosen and applied.
using Commit = std::function<Task<absl::StatusOr<OpenChunk>>(Command)>;

}  // namespace tabletop::files
