#pragma once

#include <string>
#include <vector>

#include "engine/paxos/leader_finder.h"
#include "engine/rpc/endpoint.h"
#include "nodes/lock/client/messages.h"
#include "nodes/lock/client/retry.h"
#include "nodes/lock/client/settings.h"

namespace tabletop::lock {

// A process's way to the lock cell. It needs no session, and any number of calls may run at once.
//
// Every call is linearizable. It follows the cell's leader for `lock_call_timeout`, and then fails with UNAVAILABLE or
// DEADLINE_EXCEEDED; a change that fails so may still take effect, once.
class Client {
 public:
  // `principal` is the name by which access lists know it and its sessions. A call that they forbid gives
  // PERMISSION_DENIED.
  Client(rpc::Endpoint& endpoint, std::vector<std::string> replica_names, Settings settings,
         std::string principal = "");

  Env& env() const { return env_; }
  const Settings& settings() const { return settings_; }

  // NOT_FOUND if there is no such node.
  Task<absl::StatusOr<Node>> Read(std::string path);

  // Sorted by name. FAILED_PRECONDITION if it is a file.
  Task<absl::StatusOr<std::vector<Child>>> ReadDirectory(std::string path);
  // Whether that grant of a lock still stands.
  Task<absl::StatusOr<bool>> Check(Sequencer sequencer);

  // Replaces the file if its generation is `if_generation`, or creates it if that is 0, and gives the new generation.
  // Otherwise ABORTED, with no effect. It creates missing directories. FAILED_PRECONDITION unless it is a plain file.
  Task<absl::StatusOr<uint64_t>> Write(std::string path, std::string contents, uint64_t if_generation);

  // OK once the node is absent; ABORTED if it has another generation. FAILED_PRECONDITION unless it is a plain file or
  // an empty directory, whose lock is free.
  Task<absl::Status> Remove(std::string path, uint64_t if_generation);

  // `path` names a directory or a file. It leaves out the files that this principal may not read.
  Task<absl::StatusOr<Listing>> List(std::string path);

  // Waits, for as long as the cell answers, until List would give a version other than `seen_version`.
  Task<absl::StatusOr<Listing>> Watch(std::string path, uint64_t seen_version);

 private:
  friend class ChangeQueue;
  friend class Session;

  // Every call that takes a path starts with this, so it also vets the principal.
  absl::StatusOr<std::string> Shorten(std::string_view path) const;
  Task<absl::StatusOr<Result>> Make(Operation operation);

  // Sends `request`, which the leader may sit on for `hold`, until it is answered or the call's time is up.
  template <typename Request>
  Task<absl::StatusOr<typename Request::Reply>> Call(Request request, Duration hold = 0s) {
    for (Retry retry(env_, round_trip_, env_.Now() + hold + settings_.lock_call_timeout);;) {
      const Time asked = env_.Now();
      auto reply = co_await leader_.Call(request, hold + retry.timeout(), hold);
      // A change may have waited for caches, which says nothing of the network.
      if (reply.ok() && hold == 0s && !std::is_same_v<Request, Perform>) round_trip_ = env_.Now() - asked;
      if (!co_await retry.After(reply.status())) co_return reply;
      // After a failure, learn quickly whether the cell is there at all.
      if constexpr (requires { request.hold; }) request.hold = hold = 0s;
    }
  }

  Env& env_;
  Settings settings_;
  std::string principal_;
  paxos::LeaderFinder leader_;
  Duration round_trip_{};  // Of the last request that was answered, less the time for which it was held.
};

// What Read and ReadDirectory make of the view at `path`.
absl::StatusOr<Node> NodeIn(View view, std::string_view path);
absl::StatusOr<std::vector<Child>> ChildrenIn(View view, std::string_view path);

}  // namespace tabletop::lock
