// All that the engine knows of where its files live.
#pragma once

#include <string>

#include "engine/runtime/status.h"
#include "engine/runtime/task.h"
#include "engine/runtime/units.h"

namespace tabletop::storage {

// A file being written. It gets one call at a time, and none after an error.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual Task<absl::Status> Append(std::string bytes) = 0;
};

// A finished file. Reads may overlap in time, and never pass its end.
class Source {
 public:
  virtual ~Source() = default;

  virtual ByteCount size() const = 0;
  virtual Task<absl::StatusOr<std::string>> Read(ByteCount offset, ByteCount length) = 0;
};

}  // namespace tabletop::storage
