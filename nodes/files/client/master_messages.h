// What the master answers.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/runtime/codec.h"
#include "nodes/files/client/edit.h"
#include "nodes/files/client/health.h"
#include "nodes/files/client/layout.h"

namespace tabletop::files {

// How the master's refusal begins when too few chunkservers have room for a chunk.
inline constexpr std::string_view kDisksAreFull = "the disks are full";

// A StatusOr, as it is sent or stored.
struct Packed {
  absl::StatusCode code = absl::StatusCode::kOk;
  std::string bytes;  // The encoded value, or the error's message.
  TT_FIELDS(code, bytes);

  template <typename T>
  static Packed Of(const absl::StatusOr<T>& result) {
    return {result.status().code(), result.ok() ? Encode(*result) : std::string(MessageOf(result.status()))};
  }
  template <typename T>
  absl::StatusOr<T> As() const {
    return code == absl::StatusCode::kOk ? Decode<T>(bytes) : absl::Status(code, bytes);
  }
};

// What a writer has learned about chunkservers, perhaps before the master.
struct Advice {
  std::vector<Address> avoid;
  Address silent;  // The one that has just failed to answer, if any.
  TT_FIELDS(avoid, silent);
};

// Where a writer stops in its chunk: after the last append that was acknowledged.
struct WriterPlace {
  FileId file;
  ChunkId chunk;
  ByteCount length = 0;
  TT_FIELDS(file, chunk, length);
};

struct ReadTick {
  static constexpr std::string_view kName = "files.ReadTick";
  struct Reply {
    Tick tick;
    uint64_t changes = 0;  // As events count them.
    TT_FIELDS(tick, changes);
  };
  TT_FIELDS();
};

// What makes an edit take effect at most once.
struct Ticket {
  Serial serial;
  Tick seen;  // By its sender, shortly before the first try.
  TT_FIELDS(serial, seen);
};

struct Outcome {
  Tick tick;
  // Nothing was done, because a file to be sealed or removed got its path after the tick that was seen. A sender that
  // still wants that asks anew, and a request that was given up on comes to nothing.
  bool overtaken = false;
  size_t files = 0;    // In the tree.
  ByteCount size = 0;  // Of the file that was sealed.
  OpenChunk chunk;     // The last of the file that was created, extended or sealed.
  TT_FIELDS(tick, overtaken, files, size, chunk);
};

struct MakeEdit {
  static constexpr std::string_view kName = "files.MakeEdit";
  using Reply = Outcome;
  Ticket ticket;
  Edit edit;
  Advice advice;
  TT_FIELDS(ticket, edit, advice);
};

// Seals the writer's chunk and attaches a spare after it. If the master sealed it first, it may have kept some of an
// append that was never acknowledged. The spare then starts that much later.
struct AddChunk {
  static constexpr std::string_view kName = "files.AddChunk";
  using Reply = OpenChunk;
  WriterPlace place;
  Advice advice;
  TT_FIELDS(place, advice);
};

struct CloseFile {
  static constexpr std::string_view kName = "files.CloseFile";
  using Reply = Empty;
  WriterPlace place;
  TT_FIELDS(place);
};

struct BarWriter {
  static constexpr std::string_view kName = "files.BarWriter";
  using Reply = Empty;
  WriterId writer;
  TT_FIELDS(writer);
};

// Gives the open chunk of a file of records, which is attached first if need be. The head of its chain is its primary.
struct FindPrimary {
  static constexpr std::string_view kName = "files.FindPrimary";
  using Reply = OpenChunk;
  FileId file;
  Advice advice;
  TT_FIELDS(file, advice);
};

// From a primary. PERMISSION_DENIED unless the chunk is open, was opened on that run, and may still grow.
struct TakeLease {
  static constexpr std::string_view kName = "files.TakeLease";
  struct Reply {
    OpenChunk chunk;
    Duration term{};
    TT_FIELDS(chunk, term);
  };
  ChunkId chunk;
  RunId run;
  TT_FIELDS(chunk, run);
};

// From a primary, which will append no more. Seals the chunk there, unless it is sealed already.
struct ReturnLease {
  static constexpr std::string_view kName = "files.ReturnLease";
  using Reply = Empty;
  WriterPlace place;
  TT_FIELDS(place);
};

// From a client that a primary has failed. Seals the chunk without the primary, unless it is sealed already.
struct RevokeLease {
  static constexpr std::string_view kName = "files.RevokeLease";
  using Reply = Empty;
  ChunkId chunk;
  TT_FIELDS(chunk);
};

struct ListFiles {
  static constexpr std::string_view kName = "files.ListFiles";
  static constexpr size_t kMaxFiles = 1000;
  // A path, and when a file was deleted from it.
  using Key = std::pair<std::string, Tick>;
  struct Reply {
    Tick tick;
    std::vector<FileInfo> files;
    std::optional<Key> next;  // Where the next page starts, if there is one.
    TT_FIELDS(tick, files, next);
  };
  std::string prefix;
  bool trash = false;
  Key from;
  TT_FIELDS(prefix, trash, from);
};

struct LocateFile {
  static constexpr std::string_view kName = "files.LocateFile";
  using Reply = Layout;
  std::string path;
  FileId file;         // If given, it is meant whatever its path is by now.
  ByteCount from = 0;  // Extents that start earlier are left out.
  TT_FIELDS(path, file, from);
};

// NOT_FOUND if the chunk is gone.
struct LocateChunk {
  static constexpr std::string_view kName = "files.LocateChunk";
  struct Reply {
    std::vector<Source> sources;
    bool exhaustive = false;  // Every chunkserver has just reported, so there are no others.
    TT_FIELDS(sources, exhaustive);
  };
  ChunkId chunk;
  bool fears_loss = false;  // Asks for an exhaustive answer.
  TT_FIELDS(chunk, fears_loss);
};

// Any master answers this, leading or not.
struct AskShadow {
  static constexpr std::string_view kName = "files.AskShadow";
  struct Reply {
    uint64_t changes = 0;  // That it has applied.
    Duration staleness{};
    Packed answer;
    TT_FIELDS(changes, staleness, answer);
  };
  std::variant<ListFiles, LocateFile, LocateChunk> question;
  TT_FIELDS(question);
};

struct SurveyFleet {
  static constexpr std::string_view kName = "files.SurveyFleet";
  using Reply = FleetState;
  TT_FIELDS();
};

struct InspectFile {
  static constexpr std::string_view kName = "files.InspectFile";
  using Reply = FileHealth;
  std::string path;
  TT_FIELDS(path);
};

// A chunkserver asks to be polled, now and from now on.
struct Hello {
  static constexpr std::string_view kName = "files.Hello";
  using Reply = Empty;
  Address address;
  Location location;
  TT_FIELDS(address, location);
};

}  // namespace tabletop::files
