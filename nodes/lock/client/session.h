#pragma once

#include <memory>
#include <string>

#include "engine/runtime/scope.h"
#include "nodes/lock/client/client.h"
#include "nodes/lock/client/handle.h"
#include "nodes/lock/client/messages.h"

namespace tabletop::lock {

// A process's standing with the lock cell, which renews itself for as long as it lives. The cell never ends a session
// while its owner's lease holds. Once the lease runs out the session is in jeopardy: it may have ended, so its owner
// must act on none of its locks until the lease is back.
//
// Its calls, and its handles', are linearizable and take effect at most once. They try until they are answered, and
// give CANCELLED if the session ends first. A change that ends so, or whose task is cancelled, may still be made; after
// any other error it was not. Changes are made one at a time, in the order in which they were asked for.
//
// It must outlive its calls, and its client must outlive it. Destroying it leaves it to expire.
class Session {
 public:
  // Tries until it works.
  static Task<std::unique_ptr<Session>> Open(Client& client);

  SessionId id() const { return id_; }

  // Whether the lease surely holds at this instant.
  bool leased() const { return env_.Now() < lease_end_; }
  // Waits out a jeopardy. False if the session ends or the deadline passes first.
  Task<bool> Leased(Time deadline = kNever);

  bool ended() const { return ended_; }
  // Returns once the session has expired, its grace has run out, or it is closed. It is never leased again.
  Task<> Ended();

  Task<absl::StatusOr<std::unique_ptr<Handle>>> OpenNode(std::string path, OpenOptions options = {});

  // As the client's, but from a cache that is never stale, and that also remembers NOT_FOUND.
  Task<absl::StatusOr<Node>> Read(std::string path);
  Task<absl::StatusOr<std::vector<Child>>> ReadDirectory(std::string path);

  // The oldest notice that has not been taken. Nothing if the session ends or the deadline passes first.
  Task<std::optional<Notice>> NextNotice(Time deadline = kNever);

  // Waits for the exclusive lock on `path`: a file that holds `contents` and vanishes when the session ends, which is
  // the only way to release it. ABORTED if the session ends first; FAILED_PRECONDITION if a permanent file is there.
  // A call that is cancelled may still get the lock.
  Task<absl::Status> Acquire(std::string path, std::string contents);

  // Gives up the lease, then asks the cell to free the locks at once. If it cannot be reached, they expire.
  Task<> Close();

 private:
  Session(Client& client, Time asked, const Grant& grant);

  void Extend(Time asked, const Grant& grant);
  Task<> Renew();
  Task<> MindLease();
  Task<absl::Status> Contend(const TryAcquire& request);
  void Abandon(std::string_view reason);

  Client& client_;
  Env& env_;
  SessionId id_;
  Duration lease_;
  Time lease_end_ = Time::min();
  bool ended_ = false;
  Signal changed_{env_};
  Scope scope_{env_};
};

}  // namespace tabletop::lock
