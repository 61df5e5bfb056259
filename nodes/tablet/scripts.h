#pragma once

#include "engine/rpc/service.h"
#include "nodes/client/script_messages.h"
#include "nodes/client/shared_calls.h"
#include "nodes/tablet/tablet_map.h"

namespace tabletop::tablet {

// Runs one server's scripts, off its loop and one step at a time, so that the worst of them delays only other scripts.
// It remembers nothing between steps.
class Scripts {
 public:
  // Steps that are reading, waiting or running. More are told to come back.
  static constexpr int kMostSteps = 8;

  Scripts(rpc::Endpoint& endpoint, const TabletMap& tablets);

 private:
  using Reply = client::RunScriptRequest::Reply;

  Task<absl::StatusOr<Reply>> OnRunScript(client::RunScriptRequest request);
  Task<absl::StatusOr<Reply>> TakeStep(client::RunScriptRequest request);
  Task<absl::StatusOr<Reading::Reply>> ReadRows(const client::RunScriptRequest& request, Schema& schema);

  Env& env_;
  const TabletMap& tablets_;
  int steps_ = 0;
  Semaphore interpreter_{env_, 1};
  client::SharedCalls<absl::StatusOr<Reply>> under_way_{env_};
  rpc::Service service_;
};

}  // namespace tabletop::tablet
