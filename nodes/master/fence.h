#pragma once

#include <map>
#include <memory>

#include "nodes/client/descriptor.h"
#include "nodes/files/client/client.h"
#include "nodes/lock/client/client.h"

namespace tabletop::master {

// Makes dead servers' logs final. Afterwards such a server can acknowledge nothing, even if it was only paused.
class Fencer {
 public:
  Fencer(lock::Client& cell, files::Client& files) : cell_(cell), files_(files) {}

  // OK only if the server's lock is gone, which also means that it has stopped serving reads.
  Task<absl::Status> ConfirmDead(client::ServerId server);

  // The many tablets that shared a log share the work of fencing it.
  Task<absl::Status> Fence(client::LogId log);

 private:
  struct Progress {
    explicit Progress(Loop& loop) : turn(loop, 1) {}
    Semaphore turn;
    bool fenced = false;
  };
  static constexpr size_t kRemembered = 4096;

  Task<absl::Status> BarAndSeal(client::LogId log);

  lock::Client& cell_;
  files::Client& files_;
  std::map<client::LogId, std::shared_ptr<Progress>> recent_;
};

}  // namespace tabletop::master
