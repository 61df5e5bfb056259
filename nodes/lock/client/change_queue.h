#pragma once

#include <list>
#include <memory>
#include <optional>

#include "nodes/lock/client/client.h"
#include "nodes/lock/client/events.h"

namespace tabletop::lock {

// A session's changes. Each is sent until it is answered, and only then the next, so the cell knows a repeat by
// remembering one answer. That goes on even if its caller has stopped waiting.
class ChangeQueue {
 public:
  ChangeQueue(Client& client, SessionId session) : client_(client), session_(session), posted_(client.env()) {}

  Task<absl::StatusOr<Result>> Make(Operation operation);
  // The same, for one who will not wait. It does no I/O, so a destructor may call it. `farewell` is emitted later, just
  // before the change is sent.
  void Post(Operation operation, std::optional<LockReleased> farewell = std::nullopt) {
    Enqueue(std::move(operation))->farewell = std::move(farewell);
  }

  // Returns if the cell says that the session has ended.
  Task<> Run();
  // Fails every change, from now on too.
  void Stop();

 private:
  struct Change {
    Change(Env& env, Operation what) : operation(std::move(what)), done(env) {}

    Operation operation;
    std::optional<LockReleased> farewell;
    absl::StatusOr<Result> result = SessionHasEnded();
    Flag done;
  };

  std::shared_ptr<Change> Enqueue(Operation operation);

  Client& client_;
  SessionId session_;
  std::list<std::shared_ptr<Change>> waiting_;
  bool stopped_ = false;
  Signal posted_;
};

}  // namespace tabletop::lock
