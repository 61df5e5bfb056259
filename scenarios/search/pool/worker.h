// One piece of work in a forked process, so that nothing it does can harm the caller.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/runtime/units.h"

namespace tabletop::search {

// It sees the caller's memory as it was at the start. Only what it returns comes back.
using Work = std::function<std::string()>;

struct Ending {
  enum class How { kReturned, kCrashed, kStalled };

  How how = How::kReturned;
  std::string text;  // What the work returned; or else how it died, and what it had printed.
  Duration cpu{};
};

// Tells the watchdog that the work in this process is getting somewhere. It costs one store.
void ShowProgress();

class Worker {
 public:
  // The work is stopped once it has used `stall_limit` of CPU time without calling ShowProgress. Waiting for a CPU
  // does not count, so a busy machine causes no false alarm.
  static absl::StatusOr<std::unique_ptr<Worker>> Start(const Work& work, Duration stall_limit);
  Worker(const Worker&) = delete;
  // Kills the process if it still runs. So does the death of the thread that started it, by whatever cause.
  ~Worker();

  // Gives the ending once, as soon as there is one. It does not wait.
  std::optional<Ending> Reap();

 private:
  explicit Worker(Duration stall_limit);

  Duration stall_limit_;
  pid_t pid_ = -1;
  // Files in memory. Unlike pipes they never fill, so nobody has to drain them.
  int returned_;
  int printed_;
};

}  // namespace tabletop::search
