#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/disk.h"
#include "engine/runtime/loop.h"
#include "sim/drive.h"

namespace tabletop::sim {

// One run of a process's view of its directory. Each call passes the drive's filters, takes its time, and only then has
// its effect.
class SimulatedDisk final : public Disk {
 public:
  SimulatedDisk(Loop& loop, Process& process);

  bool used() const { return used_; }

  Task<absl::StatusOr<std::unique_ptr<File>>> Create(std::string name) override;
  Task<absl::StatusOr<std::unique_ptr<File>>> Open(std::string name) override;
  Task<absl::Status> Rename(std::string from, std::string to) override;
  Task<absl::Status> Remove(std::string name) override;
  Task<absl::StatusOr<std::vector<std::string>>> List() override;
  Task<absl::Status> SyncDirectory() override;
  Task<absl::StatusOr<Space>> Measure() override;

 private:
  class OpenFile;

  DiskCall Begin(DiskCall::Kind kind, StoredFile* file = nullptr);
  Task<absl::Status> Finish(const DiskCall& call, ByteCount bytes = 0);
  bool TakesEffect(const absl::Status& outcome);

  Loop& loop_;
  Process& process_;
  Drive& drive_;
  Directory& directory_;
  bool used_ = false;
};

}  // namespace tabletop::sim
