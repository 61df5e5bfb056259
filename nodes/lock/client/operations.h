// The changes that a client can ask for. They are stored in the cell's log, so they may only grow at the end.
#pragma once

#include <string>
#include <variant>

#include "nodes/lock/client/node.h"

namespace tabletop::lock {

// These two need no session. The number in their result is a generation.

struct WriteFile {
  std::string path;
  std::string contents;
  uint64_t if_generation = 0;
  TT_FIELDS(path, contents, if_generation);
};

struct RemoveFile {
  std::string path;
  uint64_t if_generation = 0;
  TT_FIELDS(path, if_generation);
};

// Gives the node's instance. A session numbers its own handles.
struct OpenHandle {
  HandleId handle;
  std::string path;
  OpenOptions options;
  TT_FIELDS(handle, path, options);
};

struct CloseHandle {
  HandleId handle;
  TT_FIELDS(handle);
};

struct SetContents {
  HandleId handle;
  std::string contents;
  Condition condition;
  TT_FIELDS(handle, contents, condition);
};

struct SetAccessList {
  HandleId handle;
  AccessList access;
  Condition condition;
  TT_FIELDS(handle, access, condition);
};

struct DeleteNode {
  HandleId handle;
  Condition condition;
  TT_FIELDS(handle, condition);
};

// Gives the grant's generation, or 0 while the handle waits. It keeps its place if it asks again.
struct RequestLock {
  HandleId handle;
  LockMode mode = LockMode::kExclusive;
  bool wait = false;
  TT_FIELDS(handle, mode, wait);
};

// Releases the lock, or stops waiting for it.
struct DropLock {
  HandleId handle;
  TT_FIELDS(handle);
};

// Opens or creates a kClaim file and waits for its exclusive lock, in one step, so that nobody sees the file without
// its holder's contents. It is answered as RequestLock is.
struct Claim {
  HandleId handle;
  std::string path;
  std::string contents;
  TT_FIELDS(handle, path, contents);
};

using Operation = std::variant<WriteFile, RemoveFile, OpenHandle, CloseHandle, SetContents, SetAccessList, DeleteNode,
                               RequestLock, DropLock, Claim>;

struct Result {
  uint64_t number = 0;
  bool created = false;
  TT_FIELDS(number, created);
};

}  // namespace tabletop::lock
