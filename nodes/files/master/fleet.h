#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/rpc/endpoint.h"
#include "engine/runtime/scope.h"
#include "nodes/files/master/holdings.h"
#include "nodes/files/master/placement.h"

namespace tabletop::files {

// What one term's leader knows of the chunkservers, which it polls. It starts knowing nothing, so every replica that
// it counts is on a chunkserver that has accepted its epoch, and takes no more orders from an earlier leader.
class Fleet {
 public:
  // It may be forgotten at any wait.
  struct Member {
    Server server;          // Only the address and location, until it is heard from.
    bool stopping = false;  // By its own account.
    bool ordered_to_drain = false;
    bool starting = false;  // It has yet to tell what some of its replicas hold.
    DiskSpace space;
    bool has_room = false;             // For a whole chunk, at normal priority.
    std::optional<Time> silent_since;  // Unless it answered its last poll.
    bool dead = false;
    std::set<ChunkId> discards;  // Ordered, and not yet confirmed.
    std::set<ChunkId> rechecks;  // Were discards when it fell silent. Such an order may be out of date by now.

    bool heard() const { return static_cast<bool>(server.run); }
    bool answers() const { return heard() && !silent_since; }
    bool draining() const { return stopping || ordered_to_drain; }
    // Whether it should be given replicas, when it answers.
    bool usable() const { return heard() && !dead && !draining() && has_room; }
    bool IsDiscarding(ChunkId chunk) const { return discards.contains(chunk) || rechecks.contains(chunk); }
  };

  Fleet(rpc::Endpoint& endpoint, paxos::Ballot epoch, const Settings& settings, Holdings& holdings, Agenda& agenda);

  // Polls the chunkserver now, and from now on.
  void Greet(Address address, Location location);
  // Its replicas are about to change, so it is polled within about a heartbeat, though it be resting.
  void ExpectNews(Address address);
  void OrderDrain(Address address, bool drain);
  void Forget(Address address);

  const Member& at(Address address) const { return watches_.at(address).member; }
  // Null if it has not been greeted.
  const Member* Find(Address address) const;
  // Whether it has told this leader all that it holds. If not, it may hold any chunk.
  bool HasReported(Address address) const { return watches_.at(address).reported; }
  // The servers of the members for which `wanted` holds.
  std::vector<Server> Select(const std::function<bool(const Member&)>& wanted) const;
  // Those for which it holds among `draws` random ones, each at most once.
  std::vector<Server> Sample(size_t draws, const std::function<bool(const Member&)>& wanted) const;
  size_t size() const { return watches_.size(); }
  // How many PDUs its members have been on.
  size_t pdus() const { return pdus_.size(); }
  // The latest time at which one that is dead by now fell silent.
  Time last_loss() const { return last_loss_; }

  Duration longest_rest() const;

  // The share of its room that a member's replicas would fill, with `extra` bytes more. What others keep on the same
  // file system is left out, so that chunkservers which share one still compare by what each holds.
  double UseOf(Address address, double extra = 0) const;
  // Counts against it in PickLighter, for a while.
  void NoteAllocation(Address address, ByteCount bytes);
  // Draws two, and takes the one with the lower use once recent allocations are added. An empty disk thus fills faster
  // than the others, but never draws more than twice its share of the writes.
  Pick PickLighter() const;

  // A poll sent since then is fresh enough for a client, which bounds how many polls clients can cause.
  Time Lately() const { return env_.Now() - 2 * settings_.chunk_timeout; }
  // Waits until each of `servers` has failed a poll that was sent at `since` or later, or told all in answer to one.
  Task<> Refresh(std::vector<Server> servers, Time since, Time deadline);
  // The same for every member. Gives true if they all answered.
  Task<bool> RefreshAll(Time since, Time deadline);
  // Waits until each member has reported in full or is dead. Before that, a replica may only seem to be missing.
  Task<> Settle();

  // Fills in the order's run and epoch. On OK the holdings show the copy, unless `target` has fallen silent since.
  Task<absl::Status> Copy(Server target, CopyChunk order, Duration timeout);
  // The replica no longer counts, and the next poll has it deleted.
  void Discard(Address address, ChunkId chunk);
  // Lets a stopping chunkserver go.
  void Release(Address address);

 private:
  struct Watch {
    explicit Watch(Loop& loop) : hurried(loop), polling(loop) {}

    Member member;
    bool in_step = false;           // The last poll was answered.
    bool reported = false;          // In full, at least once.
    std::set<ChunkId> unconfirmed;  // Held before its latest fresh start, and not reported since.
    bool released = false;
    double allocated = 0;  // Bytes, fading from `allocated_at` on.
    Time allocated_at;
    Time wanted = Time::min();   // Somebody waits for a poll that is sent no earlier than this.
    Time checked = Time::min();  // When the last poll that counts for Refresh was sent.
    Time due = kNever;           // For the next poll, if nobody waits for one.
    Signal hurried;
    Scope polling;
  };

  Task<> KeepPolling(Watch& watch);
  Poll NextPoll(Watch& watch);
  void Absorb(Watch& watch, const Poll::Reply& reply);
  void AbsorbReports(Watch& watch, const Poll& poll, const Poll::Reply& reply);
  void NoteSilence(Member& member);
  Duration DrawRest(const Member& member, Duration longest);
  void CallOnNeighbours(const Member& member);
  double RecentlyAllocated(const Watch& watch) const;
  Task<> Send(Address target, const CopyChunk& order, Duration timeout, absl::Status& outcome);
  Task<> AwaitEndOf(Server run);
  static void Hurry(Watch& watch, Time since);

  rpc::Endpoint& endpoint_;
  Env& env_;
  paxos::Ballot epoch_;
  const Settings& settings_;
  Holdings& holdings_;
  Agenda& agenda_;
  uint64_t polls_ = 0;
  Time last_loss_ = Time::min();
  std::map<uint32_t, Time> next_rack_call_;
  std::set<uint32_t> pdus_;
  std::vector<const Member*> members_;  // Those of watches_, to draw from.
  Signal polled_;
  Signal standing_changed_;
  std::map<Address, Watch> watches_;
};

}  // namespace tabletop::files
