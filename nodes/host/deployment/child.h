#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "nodes/host/process.h"

namespace tabletop::deployment {

// One run of another program, which cannot outlive the thread that starts it: the kernel sees to that, even after
// SIGKILL. It has a process group of its own, so a terminal's Ctrl-C reaches only its parent.
class Child {
 public:
  struct Ending {
    int status = 0;  // What it exited with, unless there is a signal.
    int signal = 0;

    // "exited with status 1", "was ended by signal 9 (Killed)".
    std::string Describe() const;
  };

  // `command` starts with the program's path. `loop` is the one that `process` runs.
  static absl::StatusOr<std::unique_ptr<Child>> Start(host::Process& process, Loop& loop,
                                                      std::vector<std::string> command);
  // Kills it, and waits until it is gone.
  ~Child();

  // Safe at any time: its id is not given up until it is destroyed.
  void Signal(int signal) const;
  Task<Ending> Ended();

 private:
  Child(host::Process& process, Loop& loop, pid_t id);

  pid_t id_;
  std::shared_ptr<Flag> ended_;
  Ending ending_;
  std::thread watcher_;
};

}  // namespace tabletop::deployment
