// A process's local files: one flat directory.
//
// Nothing is durable until it is synced: a file's bytes and length by File::Sync, and its creation, renaming or
// removal by Disk::SyncDirectory. A process crash keeps what was not synced; a power loss keeps, drops or tears each
// such sector. A failed sync may have dropped the bytes for good, whatever a later one says. A call that fails or is
// cancelled may have had any part of its effect.
//
// NOT_FOUND means only that there is no such file, and RESOURCE_EXHAUSTED that the disk is full. Any other error is an
// I/O error.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/status.h"
#include "engine/runtime/task.h"
#include "engine/runtime/units.h"

namespace tabletop {

// A write to one sector never damages another.
inline constexpr ByteCount kSectorSize = 512;

// An open file. It must outlive its calls, and it stays usable after it is renamed or removed.
class File {
 public:
  virtual ~File() = default;

  virtual ByteCount size() const = 0;
  // Gives fewer than `length` bytes only at the end of the file.
  virtual Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) = 0;
  // A gap left before `offset` reads as zeros.
  virtual Task<absl::Status> Write(ByteCount offset, std::string bytes) = 0;
  virtual Task<absl::Status> Truncate(ByteCount size) = 0;
  // Makes durable every write that finished before this call.
  virtual Task<absl::Status> Sync() = 0;
};

class Disk {
 public:
  struct Space {
    ByteCount capacity = 0;
    ByteCount free = 0;
  };

  virtual ~Disk() = default;

  // An empty file, which replaces any other of that name.
  virtual Task<absl::StatusOr<std::unique_ptr<File>>> Create(std::string name) = 0;
  virtual Task<absl::StatusOr<std::unique_ptr<File>>> Open(std::string name) = 0;
  // Atomic; replaces any file named `to`.
  virtual Task<absl::Status> Rename(std::string from, std::string to) = 0;
  virtual Task<absl::Status> Remove(std::string name) = 0;
  // The files' names, sorted.
  virtual Task<absl::StatusOr<std::vector<std::string>>> List() = 0;
  virtual Task<absl::Status> SyncDirectory() = 0;
  virtual Task<absl::StatusOr<Space>> Measure() = 0;
};

}  // namespace tabletop
