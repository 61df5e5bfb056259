#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/scope.h"
#include "nodes/host/deployment/child.h"
#include "nodes/host/deployment/cluster.h"

namespace tabletop::deployment {

struct MemberEnded {
  static constexpr std::string_view kName = "supervisor.member-ended";
  std::string member;
  std::string how;
  bool could_not_start = false;  // It has said why on standard error.
  bool killed = false;           // By a signal.
  TT_FIELDS(member, how, could_not_start, killed);
};

// Runs members of a cluster as child processes, and starts again any that ends, of which it tells by MemberEnded. That
// is all that it does for them: they would fare the same under systemd. Destroying it kills them.
class Supervisor {
 public:
  // `env` is the one that `process` runs. `program` is the path of tabletopd.
  Supervisor(host::Process& process, Env& env, const Cluster& cluster, std::string program)
      : process_(process), env_(env), cluster_(cluster), program_(std::move(program)), changed_(env), keepers_(env) {}
  ~Supervisor() { KillAll(); }

  // Keeps it running from now on.
  void Start(const Member& member);
  // Sends `signal`, and leaves the member down once it ends. It may be started again.
  void Stop(const Member& member, int signal);
  void KillAll();
  // Waits until those that have been stopped are gone.
  Task<> Stopped();
  // Just sends the signal: SIGKILL is a crash, SIGSTOP a pause, and SIGCONT its end.
  void Signal(const Member& member, int signal);
  // Empties the directory of a member that is down, as if its disk had been replaced.
  absl::Status Wipe(const Member& member);

  // Those that have been started and not stopped.
  std::vector<Member> Wanted() const;
  // An error names one that should be running, and is not.
  absl::Status CheckAllRunning() const;

 private:
  struct Post {
    bool wanted = false;
    bool kept = false;  // Keep is running.
    std::unique_ptr<Child> child;
  };

  Task<> Keep(Member member, Post& post);
  Task<MemberEnded> RunOnce(const Member& member, Post& post);

  host::Process& process_;
  Env& env_;
  const Cluster& cluster_;
  std::string program_;
  std::map<Member, Post> posts_;
  tabletop::Signal changed_;
  Scope keepers_;
};

}  // namespace tabletop::deployment
