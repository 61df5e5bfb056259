#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/paxos/group.h"
#include "engine/paxos/settings.h"
#include "engine/paxos/state_machine.h"
#include "engine/rpc/endpoint.h"

namespace tabletop::paxos {

class Driver;

inline constexpr ByteCount kMaxCommandSize = 4 * kMiB;

// Makes this disk a founder or a spare of a new group, which works once a majority of its founders are formatted. Do it
// once in a group's life: formatting a disk that was wiped later would bring back a voter without its memory. One that
// is not formatted starts as a spare.
// ALREADY_EXISTS if the disk holds the group's state. After an I/O error it may be called again.
Task<absl::Status> Format(Env& env, rpc::ClusterId cluster, Group group, Seat seat);

// One replica of a group. A voter keeps its StateMachine in step with the others'; a spare's is empty or old. An
// endpoint has room for one.
//
//   Replica replica(endpoint, group, seat, settings, machine);
//   Scope scope(env);
//   scope.Spawn(replica.WhileLeading([&](Ballot ballot) { return ServeClients(replica, ballot); }));
//   co_await replica.Run();
class Replica {
 public:
  Replica(rpc::Endpoint& endpoint, Group group, Seat seat, const Settings& settings, StateMachine& machine);
  ~Replica();

  // Recovers from the disk, then takes part in the group. It rides out I/O errors, and rejoins by itself if the disk is
  // empty or damaged. Once the process is asked to stop, it hands over any office that it holds and returns.
  Task<> Run();

  // Has `command` chosen and applied, and gives what StateMachine::Apply gave. Commands are applied in the order in
  // which these calls start, and calls that overlap share disk writes and messages.
  //
  // DEADLINE_EXCEEDED means *unknown*: the term ended first, and the command may yet be applied. After any other error
  // it surely never will be: UNAVAILABLE (this is not the leader), RESOURCE_EXHAUSTED (too many are waiting) or
  // INVALID_ARGUMENT (too large). Cancelling the call does not recall the command.
  Task<absl::StatusOr<std::string>> Propose(std::string command);

  // Whether this replica leads under a live lease at this instant. If so, its machine holds every command whose result
  // anyone has seen. Ask in the same turn as each read: the process may have been paused since the last.
  bool leading() const;
  // The term that this replica is serving, or zero.
  Ballot ballot() const;
  // Notified when a term starts or ends here.
  Signal& leadership_changed();
  // OK if leading(); otherwise Redirect().
  absl::Status CheckLeading() const;
  // UNAVAILABLE, with a hint of who leads that LeaderFinder understands.
  absl::Status Redirect() const;

  // Runs `term` each time this replica takes office, and cancels it when that term ends. Never returns. An rpc::Service
  // among the term's locals thus answers only for that term, and LeaderFinder takes its absence as a redirect.
  Task<> WhileLeading(std::function<Task<>(Ballot)> term);

 private:
  std::unique_ptr<Driver> driver_;
};

}  // namespace tabletop::paxos
