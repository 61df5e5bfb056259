// The entries of the masters' log. Whatever needs a clock, a random number or a chunkserver is decided beforehand.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "engine/runtime/task.h"
#include "nodes/files/client/master_messages.h"

namespace tabletop::files {

// Of log entries and of the snapshot.
inline constexpr uint32_t kMasterFormat = 1;

// A client's edit, with what the leader has decided for it.
struct Amend {
  Ticket ticket;
  Edit edit;
  std::vector<Server> chain;  // For a new file of bytes.
  Duration trash_period{};    // For a deletion.
  bool answering = false;     // For a domain that is to be forgotten: some chunkserver in it is.
  TT_FIELDS(ticket, edit, chain, trash_period, answering);
};

struct ExtendFile {
  WriterPlace place;
  std::vector<Server> chain;
  TT_FIELDS(place, chain);
};

// Gives a file of records an open chunk, unless it has one.
struct ExtendRecords {
  FileId file;
  std::vector<Server> chain;
  TT_FIELDS(file, chain);
};

// Does nothing to a chunk that is sealed already.
struct EndChunk {
  ChunkId chunk;
  Contents contents;
  TT_FIELDS(chunk, contents);
};

// So much time has passed on the leader's monotonic clock.
struct AgeTrash {
  Duration by{};
  TT_FIELDS(by);
};

struct ForgetChunkserver {
  Address address;
  TT_FIELDS(address);
};

// Stored by position, so it may grow only at the end. Empty changes nothing, and shows that its proposer still leads.
using Command = std::variant<Empty, Amend, ExtendFile, ExtendRecords, EndChunk, CloseFile, BarWriter, AgeTrash, Hello,
                             ForgetChunkserver>;

// A log entry or a snapshot, which can be refused before it is looked into.
struct Envelope {
  uint32_t format = kMasterFormat;
  std::string body;
  TT_FIELDS(format, body);
};

template <typename T>
std::string Enclose(const T& body) {
  return Encode(Envelope{.body = Encode(body)});
}

// Has a command chosen and applied.
using Commit = std::function<Task<absl::StatusOr<Outcome>>(Command)>;

}  // namespace tabletop::files
