// What the lock cell stores: small files under paths such as "/servers/17". Directories are implicit.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/runtime/fields.h"

namespace tabletop::lock {

// Never reused, and higher for each session than for all before it, so it also serves as a server's incarnation.
using SessionId = Id<struct SessionTag>;

inline constexpr ByteCount kMaxPathSize = 1 * kKiB;
inline constexpr ByteCount kMaxContentsSize = 256 * kKiB;

struct Node {
  std::string contents;
  uint64_t generation = 0;  // Rises with every write, and is never reused, even after the file is removed.
  SessionId holder;         // The session whose lock this is; none for a permanent file.
  TT_FIELDS(contents, generation, holder);
};

// The file at a path, if there is one, and every file below it.
struct Listing {
  struct Entry {
    std::string name;  // What follows the path and its slash; empty for the file at the path itself.
    std::string contents;
    uint64_t generation = 0;
    SessionId holder;
    TT_FIELDS(name, contents, generation, holder);
  };

  uint64_t version = 0;        // Never 0. Two listings of a path have one version only if they are equal.
  std::vector<Entry> entries;  // Sorted by name.
  TT_FIELDS(version, entries);
};

}  // namespace tabletop::lock
