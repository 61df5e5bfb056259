#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/rpc/frame.h"
#include "engine/runtime/env.h"
#include "nodes/host/disk_access.h"
#include "nodes/host/limits.h"
#include "nodes/host/log_level.h"
#include "nodes/host/security/tls_files.h"

namespace tabletop::host {

struct Options {
  std::string name;  // Stamped on every line of the log.
  // Where others reach it, over IPv4. Port 0 takes any free one. Empty for a tool: it opens no port, and is answered
  // over the connections that it makes.
  std::string listen = "127.0.0.1:0";
  // How far every real port is above the one in the program's Addresses. A cluster stores its members' addresses, so
  // this is how it moves to other ports. `listen` and `metrics` are real.
  int port_shift = 0;
  // Its disk, which must exist: see LocalDisk::At. Empty for a program that never uses Env::disk.
  std::string directory;
  DiskAccess disk_access = DiskAccess::kWrite;
  std::string log_file;  // Appended to, and rotated; standard error if empty.
  LogLevel log_level = LogLevel::kInfo;

  // A peer that gives any other is turned away, so every process and tool of a cluster must set it.
  rpc::ClusterId cluster;
  // With these, every connection is mutual TLS, and changes to the files take hold within two seconds. Without them,
  // the process neither listens nor calls beyond loopback.
  std::optional<security::TlsFiles> tls;

  // Where to serve /metrics (see metrics.h) and /healthz, over plain HTTP: "host:port", or ":port" for loopback. Empty
  // for nowhere.
  std::string metrics;
  // Asked on the loop at each scrape or probe. An error's message says what is wrong. Left out, it is always OK. A
  // process that has been asked to stop, or whose disk is full or certificate no good, is unhealthy whatever this says.
  std::function<absl::Status()> health;
  // Shown every event, on the loop.
  std::function<void(const Event&)> on_event;

  Limits limits;
};

// One run of one program on Linux: an event loop on the calling thread, TCP, a directory, and thread pools for what
// would block. SIGTERM and SIGINT raise its Env's stop_requested.
class Process {
 public:
  // Takes the directory and opens the ports.
  static absl::StatusOr<std::unique_ptr<Process>> Create(const Options& options);
  // Waits for disk calls that are still in the kernel.
  virtual ~Process() = default;

  virtual Address address() const = 0;
  // None unless Options::metrics was given.
  virtual Address metrics_address() const = 0;
  // Call it once. OK when the program ends; ABORTED, with the reason, when it calls Exit.
  virtual absl::Status Run(const Program& program) = 0;
  // Runs `work` on the loop, at the start of a turn, unless the program ends first. Any thread may call it.
  virtual void Post(std::function<void()> work) = 0;
  // Does what SIGTERM does. Any thread may call it.
  virtual void RequestStop() = 0;
};

}  // namespace tabletop::host
