#pragma once

#include <string>

#include "nodes/files/client/client.h"
#include "nodes/files/client/health.h"

namespace tabletop::files {

// The calls of whoever runs the cluster. They retry and fail as Client's do.
class Operator {
 public:
  explicit Operator(Client& client) : channel_(*client.channel_) {}

  Task<absl::StatusOr<FleetState>> Survey();
  // By the chunkservers' latest reports. NOT_FOUND if there is no such file.
  Task<absl::StatusOr<FileHealth>> Inspect(std::string path);

  // From now on the chunkservers in `domain` get no new chunks, and theirs are copied elsewhere. They serve on, and may
  // be switched off once FleetState::Drained says so. The order outlasts restarts. NOT_FOUND if there are none.
  Task<absl::Status> Drain(Domain domain);
  // Calls off the drains of `domain` and of any part of it. FAILED_PRECONDITION if a wider one would still hold.
  Task<absl::Status> Return(Domain domain);
  // Strikes the chunkservers in `domain` off the list, with their drains, so that nothing waits for them any more. One
  // that starts again joins again. NOT_FOUND if there are none; FAILED_PRECONDITION while one still answers.
  Task<absl::Status> Forget(Domain domain);

 private:
  Channel& channel_;
};

}  // namespace tabletop::files
