#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/paxos/log.h"
#include "engine/paxos/messages.h"

namespace tabletop::paxos {

// The part of Core that exists for one term of office. It brings followers' logs into line with its own, decides what
// is chosen, keeps the lease, and replaces members who have lost their state.
class Leader {
 public:
  using Sender = std::function<void(Seat, Body)>;

  // Opens the term with an empty entry: choosing it also chooses whatever earlier leaders left undecided.
  Leader(Time now, Seat seat, Promised term, ByteCount batch_size, Log& log, Sender send);

  // Whether the opening entry is chosen, and a majority is bound to elect nobody else.
  bool Serving(Time now) const { return log_.committed() >= opening_ && now < lease_end_; }
  // When it must give up, unless more followers answer.
  Time expiry() const { return std::max(lease_end_, elected_ + term_.lease); }
  // When Tick next has something to send.
  Time deadline() const;

  Slot Append(Entry entry);
  void Receive(Time now, Seat from, MemberId sender, const Accepted& reply);
  void Receive(Time now, Seat from, MemberId sender, const Behind& reply);
  // Draws conclusions from what has been received and saved, and sends what is due.
  void Tick(Time now);

 private:
  struct Follower {
    MemberId id;                 // Who answers from this seat, member or not.
    Time met = Time::min();      // When it first did.
    Time granted = Time::min();  // The end of the lease that it has given.
    Time heartbeat_at;

    Slot matched = 0;
    Slot sent = 0;
    // One batch is in flight at a time, and what is proposed meanwhile forms the next.
    bool busy = false;
    Time batch_sent = Time::min();
    Slot goal = 0;  // What was chosen when that batch left; a newcomer that reaches it has caught up.

    std::shared_ptr<const Snapshot> snapshot;  // The one that it is being sent.
    uint64_t fingerprint = 0;
    ByteCount offset = 0;
  };

  // Notes the lease that a reply grants. Null if the reply is from an earlier holder of the seat.
  Follower* Hear(Time now, Seat from, MemberId sender, Time sent);
  // The greatest value that a majority of the members have reached.
  template <typename T>
  T MajorityReached(T Follower::* value, T own, T least) const;
  void ChangeMembers();
  void SendTo(Time now, Seat seat);
  void Fill(Follower& follower, Accept& accept);

  Seat seat_;
  Promised term_;
  ByteCount batch_size_;
  Log& log_;
  Sender send_;
  Time elected_;
  Time lease_end_ = Time::min();
  Slot opening_ = 0;
  std::vector<Follower> followers_;  // By seat; its own is unused.
};

}  // namespace tabletop::paxos
