#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "engine/runtime/scope.h"
#include "nodes/lock/client/cache.h"
#include "nodes/lock/client/change_queue.h"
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

  // Waits for the exclusive lock on `path`, and keeps it for the rest of the session. The file holds `contents`, and
  // vanishes with its last holder. ABORTED if the session ends first; FAILED_PRECONDITION if another kind of node is
  // there. Cancelling the call withdraws the request.
  Task<absl::Status> Acquire(std::string path, std::string contents);

  // Gives up the lease, then asks the cell to free the locks at once. If it cannot be reached, they expire.
  Task<> Close();

 private:
  friend class Handle;

  Session(Client& client, Time asked, const Grant& grant);

  // The lease, in session.cc.
  Task<> Run();
  Task<> Renew();
  void Extend(Time asked, const Grant& grant);
  Task<> MindLease();
  void Abandon(std::string_view reason);

  // Letters and reads, in letters.cc.
  // From now on it hears of a new leader at once, and not only when its KeepAlive is overdue.
  void ExpectLetters();
  void ReadLetters(const Grant& grant);
  void StartOver(Notice::Kind reason);
  void Announce(Notice notice);
  Task<absl::StatusOr<View>> Look(std::string path);
  Task<absl::StatusOr<View>> Fetch(std::string path);

  std::unique_ptr<Handle> NewHandle(std::string path);

  Client& client_;
  Env& env_;
  SessionId id_;
  Duration lease_{};
  Time lease_end_ = Time::min();
  bool ended_ = false;
  Signal changed_{env_};

  Bookmark read_;
  Cache cache_;
  std::list<Notice> notices_;
  Signal noticed_{env_};

  ChangeQueue changes_{client_, id_};
  HandleId last_handle_;
  std::map<HandleId, Handle*> handles_;
  std::map<std::string, std::unique_ptr<Handle>> claims_;  // Acquire's, by path.
  Scope scope_{env_};
};

}  // namespace tabletop::lock
