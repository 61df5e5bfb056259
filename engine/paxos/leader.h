#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/paxos/log.h"
#include "engine/paxos/messages.h"
#include "engine/paxos/succession.h"

namespace tabletop::paxos {

// The part of Core that exists for one term of office. It brings followers' logs into line with its own, decides what
// is chosen, keeps the lease, and moves votes to spares.
class Leader {
 public:
  using Sender = std::function<void(const Member& to, Body)>;

  // Opens the term with an empty entry: choosing it also chooses whatever earlier leaders left undecided.
  Leader(Time now, const Member& self, Promised term, const Settings& settings, Log& log, Sender send);

  // Whether the opening entry is chosen, and a majority is bound to elect nobody else.
  bool Serving(Time now) const { return log_.committed() >= opening_ && now < lease_end_; }
  // When it must give up, unless more followers answer.
  Time expiry() const { return std::max(lease_end_, elected_ + term_.lease); }
  // When Tick next has something to send.
  Time deadline() const;

  Slot Append(Entry entry);
  void Receive(Time now, const Member& sender, const Accepted& reply);
  void Receive(Time now, const Member& sender, const Behind& reply);
  // Hears from a replica that has no leader. Gives whether that is a spare.
  bool Consider(Time now, const Member& sender, MemberId founder);
  // Draws conclusions from what has been received and saved, and sends what is due.
  void Tick(Time now);

 private:
  struct Follower {
    Member member;
    Time heard;                  // When it last answered, or else was first asked.
    Time granted = Time::min();  // The end of the lease that it has given.
    Time heartbeat_at;

    Slot matched = 0;
    Slot sent = 0;
    // One batch is in flight at a time, and what is proposed meanwhile forms the next.
    bool busy = false;
    Time batch_sent = Time::min();
    Slot goal = 0;  // What was chosen when that batch left; a recruit that reaches it has caught up.

    std::shared_ptr<const Snapshot> snapshot;  // The one that it is being sent.
    uint64_t fingerprint = 0;
    ByteCount offset = 0;
  };

  // Replication, in leader.cc.
  void Follow(Time now, const Member& member);
  // Null for itself, and for one that it does not send to.
  Follower* FindFollower(MemberId id);
  // Notes the lease that a reply grants. Null if it is not from a follower.
  Follower* Hear(Time now, const Member& sender, Time sent);
  template <typename T>
  T MajorityReached(T Follower::* value, T own);
  void SendTo(Time now, Follower& follower);
  void Fill(Follower& follower, Accept& accept);

  // The roster, in membership.cc.
  void Locate(Follower& follower, const Member& sender);
  void TendRoster(Time now);
  void Recruit(Time now);
  void Enlist(Time now);
  void EndHandover(Time now);
  void RecordWhereabouts();
  std::optional<Roster::Handover> Choose(Time now, const std::vector<Spare>& spares) const;
  void Adopt(Roster roster);
  bool Lapsed(Time now, const Spare& spare) const { return now > spare.last_offer + 2 * Standby::kRest * term_.lease; }

  Member self_;
  Promised term_;
  const Settings& settings_;
  Log& log_;
  Sender send_;
  Time elected_;
  Time lease_end_ = Time::min();
  Slot opening_ = 0;
  std::vector<Follower> followers_;  // The others in the roster, and the recruit.

  std::vector<Spare> spares_;
  std::optional<Spare> recruit_;
  bool review_due_ = true;
};

}  // namespace tabletop::paxos
