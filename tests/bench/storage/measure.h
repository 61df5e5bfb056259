#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <string>
#include <string_view>

#include "engine/runtime/status.h"
#include "engine/runtime/task.h"

namespace tabletop::bench {

// Runs `job`, and prints a line of JSON with the CPU time that all the process's threads took meanwhile.
inline Task<> Measure(std::string_view name, uint64_t count, Task<> job) {
  const std::clock_t start = std::clock();
  co_await job;
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("{{\"name\": \"{}\", \"count\": {}, \"cpuSeconds\": {}}}\n", name, count, seconds);
}

// A benchmark has no use for a run in which anything failed.
inline void Must(const absl::Status& status) {
  if (status.ok()) return;
  fmt::print(stderr, "tabletop-storage-bench: {}\n", status.ToString());
  std::_Exit(1);
}

template <typename T>
T Must(absl::StatusOr<T>&& result) {
  Must(result.status());
  return *std::move(result);
}

}  // namespace tabletop::bench
