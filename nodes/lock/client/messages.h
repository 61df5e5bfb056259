// What the lock cell's leader answers. Each request is harmless when the network repeats it or delivers it late.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "nodes/lock/client/node.h"

namespace tabletop::lock {

// A random number that every copy of one request shares, by which the cell knows a change that it has already made.
using Token = Id<struct TokenTag>;

// The session will not expire for `lease` from when this was sent, which was `held` after the request arrived.
struct Grant {
  SessionId session;
  Duration lease{};
  Duration held{};
  TT_FIELDS(session, lease, held);
};

// A copy that outlives its session opens another, which nobody uses and which soon expires.
struct OpenSession {
  static constexpr std::string_view kName = "lock.OpenSession";
  using Reply = Grant;
  Token token;
  TT_FIELDS(token);
};

// Answered after `hold`, or sooner if the session is short of time. ABORTED if it has ended.
struct KeepAlive {
  static constexpr std::string_view kName = "lock.KeepAlive";
  using Reply = Grant;
  SessionId session;
  Duration hold{};
  TT_FIELDS(session, hold);
};

struct CloseSession {
  static constexpr std::string_view kName = "lock.CloseSession";
  using Reply = Empty;
  SessionId session;
  TT_FIELDS(session);
};

// ABORTED if the session has ended.
struct TryAcquire {
  static constexpr std::string_view kName = "lock.TryAcquire";
  struct Reply {
    uint64_t taken_in = 0;  // The version of the path's listing, if another session holds the lock.
    TT_FIELDS(taken_in);
  };
  SessionId session;
  std::string path;
  std::string contents;
  TT_FIELDS(session, path, contents);
};

struct ReadFile {
  static constexpr std::string_view kName = "lock.ReadFile";
  struct Reply {
    std::optional<Node> node;
    uint64_t revision = 0;
    TT_FIELDS(node, revision);
  };
  std::string path;
  TT_FIELDS(path);
};

struct WriteFile {
  static constexpr std::string_view kName = "lock.WriteFile";
  struct Reply {
    uint64_t generation = 0;
    TT_FIELDS(generation);
  };
  std::string path;
  std::string contents;
  uint64_t if_generation = 0;
  // For a creation: a revision at which the file was absent, and ever since which it must have been. Otherwise a late
  // copy could bring back a file that was removed.
  uint64_t absent_since = 0;
  Token token;
  TT_FIELDS(path, contents, if_generation, absent_since, token);
};

struct RemoveFile {
  static constexpr std::string_view kName = "lock.RemoveFile";
  using Reply = Empty;
  std::string path;
  uint64_t if_generation = 0;
  TT_FIELDS(path, if_generation);
};

// Answered as soon as the listing's version is not `seen_version`, or else after `hold`, with no entries.
struct WatchPath {
  static constexpr std::string_view kName = "lock.WatchPath";
  using Reply = Listing;
  std::string path;
  uint64_t seen_version = 0;
  Duration hold{};
  TT_FIELDS(path, seen_version, hold);
};

}  // namespace tabletop::lock
