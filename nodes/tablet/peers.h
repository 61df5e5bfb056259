#pragma once

#include <optional>

#include "engine/rpc/service.h"
#include "nodes/client/servers.h"

namespace tabletop::tablet {

// What a tablet server knows of the others. It asks only when a tablet needs to know, and tablets share the answers.
class Peers {
 public:
  Peers(rpc::Endpoint& endpoint, lock::Client& cell);

  // The tablet servers whose locks stood a moment ago.
  Task<absl::StatusOr<client::Servers>> List();

  // A time that the clocks of this machine and of one or two others have all reached, read no earlier than `since`. So
  // one clock that has jumped ahead cannot advance it. With no other machine, it ignores jumps since the server began.
  Task<absl::StatusOr<WallTime>> AgreedTime(Time since);

 private:
  Task<absl::StatusOr<WallTime>> CompareClocks();

  rpc::Endpoint& endpoint_;
  Env& env_;
  lock::Client& cell_;
  const Time started_ = env_.Now();
  const WallTime wall_at_start_ = env_.WallNow();

  Semaphore listing_{env_, 1};
  std::optional<Time> listed_at_;
  absl::StatusOr<client::Servers> listed_;

  Semaphore comparing_{env_, 1};
  std::optional<Time> compared_at_;
  absl::StatusOr<WallTime> agreed_;

  rpc::Service service_;
};

}  // namespace tabletop::tablet
