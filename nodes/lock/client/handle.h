#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/signal.h"
#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

class Session;

// An open node, from Session::OpenNode, whose rules for calls it shares. It stays with that one instance: once the
// node is deleted its calls give NOT_FOUND, even if another takes the name.
//
// It must outlive its calls, and its session must outlive it. Destroying it closes it in the background.
class Handle {
 public:
  Handle(const Handle&) = delete;
  ~Handle();

  HandleId id() const { return id_; }
  const std::string& path() const { return path_; }
  // Whether opening it created the node.
  bool created() const { return created_; }

  // Both are cached, as Session::Read is.
  Task<absl::StatusOr<Node>> Read();
  Task<absl::StatusOr<std::vector<Child>>> ReadDirectory();

  // Both give the new generation.
  Task<absl::StatusOr<uint64_t>> Write(std::string contents, Condition condition = {});
  Task<absl::StatusOr<uint64_t>> SetAccess(AccessList access, Condition condition = {});
  // FAILED_PRECONDITION if the node has children, or its lock is held or in lock-delay.
  Task<absl::Status> Delete(Condition condition = {});

  // Waits for the lock. Locks are advisory, and granted in the order asked for, so sharers cannot starve a writer.
  // Cancelling the call withdraws the request. If this handle holds the lock already, it gives the same sequencer, or
  // FAILED_PRECONDITION for the other mode. ABORTED if a later call on this handle's lock overtakes it.
  Task<absl::StatusOr<Sequencer>> Acquire(LockMode mode = LockMode::kExclusive);
  // The same, but ABORTED if it would have to wait: for a holder, an earlier request or a lock-delay.
  Task<absl::StatusOr<Sequencer>> TryAcquire(LockMode mode = LockMode::kExclusive);
  // Whether it surely holds the lock at this instant. False in jeopardy.
  bool held() const;
  // It stops holding the lock as soon as this starts. OK if it did not hold it.
  Task<absl::Status> Release();

  // Releases the lock too. Later calls give FAILED_PRECONDITION.
  Task<absl::Status> Close();

 private:
  friend class Session;

  Handle(Session& session, HandleId id, std::string path);

  absl::Status CheckOpen() const;
  Task<absl::StatusOr<View>> Look();
  Task<absl::StatusOr<uint64_t>> Make(Operation operation);
  Task<absl::StatusOr<Sequencer>> Contend(Operation request, LockMode mode);
  // Has a waiting Contend ask again.
  void Prod();
  // Stops holding the lock, and waiting for it, as far as this process is concerned.
  void Disown();

  Session& session_;
  HandleId id_;
  std::string path_;
  uint64_t instance_ = 0;
  bool created_ = false;
  bool closed_ = false;

  bool granted_ = false;
  uint64_t turn_ = 0;  // Counts calls on the lock. Only the latest may take a grant.
  uint64_t prods_ = 0;
  Signal prodded_;
};

}  // namespace tabletop::lock
