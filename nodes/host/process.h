#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/runtime/env.h"

namespace tabletop::host {

struct Options {
  std::string name;                    // Stamped on every line of the log.
  std::string listen = "127.0.0.1:0";  // Where others reach it, over IPv4. Port 0 takes any free one.
  std::string directory;               // Its disk. It must exist, and serves one process at a time.
  std::string log_file;                // Appended to; standard error if empty.
};

// One run of one program on Linux: an event loop on the calling thread, TCP, a directory, and thread pools for what
// would block. SIGTERM and SIGINT raise its Env's stop_requested.
class Process {
 public:
  // Takes the directory and opens the port.
  static absl::StatusOr<std::unique_ptr<Process>> Create(const Options& options);
  // Waits for disk calls that are still in the kernel.
  virtual ~Process() = default;

  virtual Address address() const = 0;
  // Call it once. OK when the program ends; ABORTED, with the reason, when it calls Exit.
  virtual absl::Status Run(const Program& program) = 0;
  // Runs `work` on the loop, at the start of a turn, unless the program ends first. Any thread may call it.
  virtual void Post(std::function<void()> work) = 0;
  // Does what SIGTERM does. Any thread may call it.
  virtual void RequestStop() = 0;
};

}  // namespace tabletop::host
