// What the master answers.
//
// A request that names a path alone also says what tick its sender had `seen`. If the path has been created or removed
// since, the master answers ABORTED: a sender that is still waiting asks again, and a stray copy comes to nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nodes/files/client/layout.h"

namespace tabletop::files {

// What a writer has learned about chunkservers, perhaps before the master.
struct Advice {
  std::vector<Address> avoid;
  Address silent;  // The one that has just failed to answer, if any.
  TT_FIELDS(avoid, silent);
};

// Where a writer stops in its chunk: after the last append that was acknowledged.
struct WriterPlace {
  std::string path;
  Tick file;
  ChunkId chunk;
  ByteCount length = 0;
  TT_FIELDS(path, file, chunk, length);
};

struct ReadTick {
  static constexpr std::string_view kName = "files.ReadTick";
  struct Reply {
    Tick tick;
    TT_FIELDS(tick);
  };
  TT_FIELDS();
};

struct CreateFile {
  static constexpr std::string_view kName = "files.CreateFile";
  using Reply = OpenChunk;
  Tick seen;
  std::string path;
  WriterId writer;
  Priority priority = Priority::kNormal;
  uint64_t token = 0;  // Random; tells a retry from a rival.
  Advice advice;
  TT_FIELDS(seen, path, writer, priority, token, advice);
};

// Seals the writer's chunk and attaches a spare after it.
struct AddChunk {
  static constexpr std::string_view kName = "files.AddChunk";
  using Reply = OpenChunk;
  WriterPlace place;
  Advice advice;
  Priority priority = Priority::kNormal;
  TT_FIELDS(place, advice, priority);
};

struct CloseFile {
  static constexpr std::string_view kName = "files.CloseFile";
  using Reply = Empty;
  WriterPlace place;
  TT_FIELDS(place);
};

struct SealFile {
  static constexpr std::string_view kName = "files.SealFile";
  struct Reply {
    ByteCount size = 0;
    TT_FIELDS(size);
  };
  Tick seen;
  std::string path;
  TT_FIELDS(seen, path);
};

struct RemoveFiles {
  static constexpr std::string_view kName = "files.RemoveFiles";
  static constexpr size_t kMaxPaths = 1000;
  using Reply = Empty;
  Tick seen;
  std::vector<std::string> paths;
  TT_FIELDS(seen, paths);
};

struct BarWriter {
  static constexpr std::string_view kName = "files.BarWriter";
  using Reply = Empty;
  WriterId writer;
  TT_FIELDS(writer);
};

struct ListFiles {
  static constexpr std::string_view kName = "files.ListFiles";
  static constexpr size_t kMaxFiles = 1000;
  struct Reply {
    Tick tick;
    std::vector<FileInfo> files;
    bool more = false;
    TT_FIELDS(tick, files, more);
  };
  std::string prefix;
  std::string after;  // The last path of the page before.
  TT_FIELDS(prefix, after);
};

struct LocateFile {
  static constexpr std::string_view kName = "files.LocateFile";
  using Reply = Layout;
  std::string path;
  bool fears_loss = false;  // Asks for an exhaustive answer.
  TT_FIELDS(path, fears_loss);
};

// A chunkserver asks to be polled, now and from now on.
struct Hello {
  static constexpr std::string_view kName = "files.Hello";
  using Reply = Empty;
  Address address;
  TT_FIELDS(address);
};

}  // namespace tabletop::files
