#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/runtime/scope.h"

namespace tabletop::master {

// Work that may outlast the attempt that asked for it, so that the next attempt joins it and does not start afresh.
class Jobs {
 public:
  Jobs(Loop& loop, Duration patience) : loop_(loop), patience_(patience) {}

  // Starts `work`, which must own its arguments, unless the job `name` is running or has just succeeded. Gives the
  // job's outcome, or UNAVAILABLE if there is none within `patience`.
  Task<absl::Status> Join(std::string name, Task<absl::Status> work);

 private:
  struct Job {
    explicit Job(Loop& loop) : done(loop) {}
    Flag done;
    absl::Status outcome;
  };

  Task<> Run(std::string name, std::shared_ptr<Job> job, Task<absl::Status> work);

  Loop& loop_;
  Duration patience_;
  std::map<std::string, std::shared_ptr<Job>> jobs_;
  Scope scope_{loop_};
};

}  // namespace tabletop::master
