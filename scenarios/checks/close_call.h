#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/runtime/event.h"

namespace tabletop::checks {

struct Scene;

// What was left of a chunk when a fault had destroyed one or more of its replicas, by the disks' real contents.
struct CloseCall {
  Duration at{};
  std::string path;  // Of one of its files.
  uint64_t chunk = 0;
  int64_t needed = 0;   // One copy of a sealed chunk, and two of an open one.
  int64_t intact = 0;   // The copies that are left.
  int64_t powered = 0;  // Those of them on machines that are switched on.
  TT_FIELDS(at, path, chunk, needed, intact, powered);
};

// Follows a run for the moment at which its data came nearest to being lost.
class CloseCalls {
 public:
  explicit CloseCalls(const Scene& scene) : scene_(scene) {}

  void Observe(Time now, const Event& event);
  // The earliest of equals, timed from power-on. Nothing if no replica has been destroyed.
  const std::optional<CloseCall>& closest() const { return closest_; }

 private:
  const Scene& scene_;
  std::optional<CloseCall> closest_;
};

}  // namespace tabletop::checks
