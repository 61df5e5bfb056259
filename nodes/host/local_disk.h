#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/runtime/disk.h"
#include "nodes/host/disk_access.h"
#include "nodes/host/workers.h"

namespace tabletop::host {

class LocalDisk : public Disk {
 public:
  // Told on the loop. A missing file or a bad name is the caller's affair, and no failure of the disk.
  struct Watcher {
    std::function<void(Duration took)> synced;
    std::function<void(const absl::Status& error)> failed;
  };

  // The files in `directory`, which it locks. One that is empty becomes private with its first file; any other keeps
  // its mode. Calls that may block run on `workers`, whose threads it must outlive.
  static absl::StatusOr<std::unique_ptr<LocalDisk>> At(const std::string& directory, DiskAccess access, Loop& loop,
                                                       Workers& workers, Watcher watcher);

  // Measure, on the calling thread.
  virtual absl::StatusOr<Space> MeasureNow() const = 0;
};

}  // namespace tabletop::host
