#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/rpc/endpoint.h"
#include "engine/runtime/scope.h"
#include "nodes/files/master/holdings.h"

namespace tabletop::files {

// What one term's leader knows of the chunkservers, which it polls. It starts knowing nothing, so every replica that
// it counts is on a chunkserver that has accepted its epoch, and takes no more orders from an earlier leader.
class Fleet {
 public:
  struct Member {
    Server server;  // Only the address, until it is heard from.
    bool draining = false;
    ByteCount free = 0;
    bool has_room = false;             // For a whole chunk, at normal priority.
    std::optional<Time> silent_since;  // Unless it answered its last poll.
    bool dead = false;
    std::set<ChunkId> discards;  // Ordered, and not yet confirmed.

    bool heard() const { return static_cast<bool>(server.run); }
    bool answers() const { return heard() && !silent_since; }
    // Whether it should be given replicas, when it answers.
    bool usable() const { return heard() && !dead && !draining && has_room; }
  };

  Fleet(rpc::Endpoint& endpoint, paxos::Ballot epoch, const Settings& settings, Holdings& holdings, Agenda& agenda);

  // Polls the chunkserver now, and from now on.
  void Greet(Address address);

  const Member& at(Address address) const { return watches_.at(address).member; }
  // Null if it has not been greeted.
  const Member* Find(Address address) const;
  // The servers of the members for which `wanted` holds.
  std::vector<Server> Select(const std::function<bool(const Member&)>& wanted) const;

  // Waits until each of `servers` has answered or failed a poll that was sent at `since` or later.
  Task<> Refresh(std::vector<Server> servers, Time since, Time deadline);
  // The same for every member. Gives true if they all answered.
  Task<bool> RefreshAll(Time since, Time deadline);
  // Waits until each member has been heard from or is dead. Before that, a replica may only seem to be missing.
  Task<> Settle();

  // Fills in the order's run and epoch. On OK the holdings show the copy, unless `target` has fallen silent since.
  Task<absl::Status> Copy(Server target, CopyChunk order, Duration timeout);
  // The replica no longer counts, and the next poll has it deleted.
  void Discard(Address address, ChunkId chunk);
  // Lets a draining chunkserver go.
  void Release(Address address);

 private:
  struct Watch {
    explicit Watch(Loop& loop) : hurried(loop), polling(loop) {}

    Member member;
    bool in_step = false;  // The last poll was answered, so the next report need hold only changes.
    bool released = false;
    Time wanted = Time::min();   // Somebody waits for a poll that is sent no earlier than this.
    Time checked = Time::min();  // When the last poll that has ended was sent.
    Signal hurried;
    Scope polling;
  };

  Task<> KeepPolling(Watch& watch);
  Poll NextPoll(Watch& watch);
  void Absorb(Watch& watch, const Poll& poll, const Poll::Reply& reply);
  void NoteSilence(Member& member);
  static void Hurry(Watch& watch, Time since);

  rpc::Endpoint& endpoint_;
  Env& env_;
  paxos::Ballot epoch_;
  const Settings& settings_;
  Holdings& holdings_;
  Agenda& agenda_;
  uint64_t polls_ = 0;
  Signal polled_;
  std::map<Address, Watch> watches_;
};

}  // namespace tabletop::files
