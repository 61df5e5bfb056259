#pragma once

#include <csignal>
#include <functional>
#include <optional>

#include "scenarios/search/pool/worker.h"

namespace tabletop::search {

// Real time, which decides only how much searching is done, and never what a run finds.
using Clock = std::chrono::steady_clock;

// Runs jobs side by side, each in a process of its own, and takes their endings in the order in which they were given.
// So what a caller sees does not depend on how many run at once.
//
// While a pool lives, SIGINT and SIGTERM stop it instead of the program, which can then report what it has.
class Pool {
 public:
  static constexpr size_t kMaxJobs = 256;

  struct Options {
    size_t jobs = 0;  // At once. Zero is one for each CPU that this process may use.
    Duration stall_limit = 10s;
  };

  struct Job {
    Work work;
    // Called in this process. Giving false ends the batch, and abandons the jobs after this one.
    std::function<bool(Ending)> take;
  };

  explicit Pool(const Options& options);
  Pool(const Pool&) = delete;
  ~Pool();

  // Runs the jobs that `next` gives, until it gives none. It asks for them ahead of taking earlier ones. At `deadline`
  // or an interruption, those still running are abandoned and those that have ended are taken.
  absl::Status Run(const std::function<std::optional<Job>()>& next,
                   Clock::time_point deadline = Clock::time_point::max());

  // Once true it stays so, and Run starts nothing.
  bool interrupted() const { return interrupted_; }

 private:
  void AwaitSignal(Duration longest);

  Options options_;
  sigset_t awaited_;
  sigset_t old_mask_;
  sighandler_t old_child_handler_;
  bool interrupted_ = false;
};

}  // namespace tabletop::search
