#pragma once

#include <memory>
#include <string>

#include "engine/runtime/disk.h"
#include "nodes/host/workers.h"

namespace tabletop::host {

// The files in `directory`, which it locks against other processes. Its calls run on `workers`.
absl::StatusOr<std::unique_ptr<Disk>> OpenLocalDisk(const std::string& directory, Workers& workers);

}  // namespace tabletop::host
