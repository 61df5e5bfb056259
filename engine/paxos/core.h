#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/paxos/leader.h"
#include "engine/paxos/log.h"
#include "engine/paxos/messages.h"
#include "engine/paxos/settings.h"

namespace tabletop::paxos {

// One replica's side of Multi-Paxos, without I/O. Its driver feeds it messages, proposals and the time, then calls
// Tick, sends the outbox, saves what has changed and applies what is committed. Agreement holds whatever happens to
// messages and clocks; only Serving needs clocks that run within 1% of the true rate.
class Core {
 public:
  // Nothing in `image` is vouched for until it has been saved again.
  Core(Time now, Seat seat, Address address, Image image, const Settings& settings, uint64_t seed);
  Core(const Core&) = delete;

  void Receive(Time now, Message message);
  // Only while Serving.
  Slot Propose(std::string command) { return leader_->Append({.command = std::move(command)}); }
  void Tick(Time now);
  // When Tick must next be called, if nothing else happens first.
  Time deadline() const;
  std::vector<Message>& outbox() { return outbox_; }

  bool NeedsSave() const { return promise_changed_ || log_.changed(); }
  // What to make durable next. It must be `whole` at first, after a save that failed, and when the snapshot is new.
  Image BeginSave(Time now, bool whole);
  void FinishSave(Time now);
  // Cuts the log, unless a later snapshot has arrived since this one was taken.
  void Compact(std::shared_ptr<const Snapshot> snapshot);

  // Leaves office, if it is in it.
  void StepDown(Time now, std::string_view reason);

  MemberId id() const { return self_.id; }
  const Log& log() const { return log_; }
  Ballot promised() const { return promised_.ballot; }
  // Whether it has a vote. One that has lost touch with its leader cannot tell, since it may have been replaced.
  bool SurelyVoter(Time now) const;
  // The era that has made its state worthless, or zero. It is silent from then on, and must be replaced by a blank one.
  Era superseded_by() const { return superseded_by_; }
  // The ballot that it is standing for, or zero.
  Ballot candidacy() const { return candidacy_ ? candidacy_->ballot : Ballot{}; }
  // The ballot that it has won, or zero.
  Ballot office() const { return leader_ ? promised_.ballot : Ballot{}; }
  bool Serving(Time now) const { return leader_ && leader_->Serving(now); }
  // Where another replica probably leads, or zero.
  Address KnownLeader(Time now) const { return now < loyal_until_ && followed_ ? followed_->address : standing_by_; }
  std::string_view step_down_reason() const { return step_down_reason_; }

 private:
  struct Candidacy {
    Ballot ballot;
    uint64_t attempt = 0;
    Members promisers;
  };

  // Elections, in election.cc.
  void StartCanvass(Time now);
  void On(Time now, const Message& message, const Canvass& canvass);
  void On(Time now, const Message& message, const Support& support);
  void Stand(Time now);
  void On(Time now, const Message& message, const Prepare& prepare);
  void On(Time now, const Message& message, const Promise& promise);
  void CountPromises();
  void TakeOffice(Time now);
  void Proclaim(Time now);
  void On(Time now, const Message& message, const Outranked& outranked);
  void On(Time now, const Message& message, const Resign& resign);
  void ScheduleCanvass(Time earliest);
  // Whether a lease binds it to elect nobody.
  bool Loyal(Time now) const { return leader_ || now < loyal_until_; }
  // Whether `others` and this replica are a majority.
  bool Enough(const Members& others) const;

  // Waiting as a spare, in election.cc.
  void On(Time now, const Message& message, const Offer& offer);
  void On(Time now, const Message& message, const Standby& standby);
  Offer MakeOffer() const { return {FounderOf(seat_), canvasses_ > 2}; }

  // Following, in core.cc.
  // Whether the message is of this replica's era, which it may move on.
  bool Reconcile(Time now, const Message& message);
  void On(Time now, const Message& message, Accept& accept);
  void Assemble(Piece piece);
  Slot GuessCommonSlot(Slot mismatch) const;
  void Acknowledge();
  void On(Time now, const Message& message, const Accepted& accepted);
  void On(Time now, const Message& message, const Behind& behind);

  // Promises to accept nothing below `asked`, which ends any term or candidacy of its own.
  void Bind(Time now, Promised asked);
  void SetPromise(Promised promised);
  Message Letter(const Member& to, Body body) const {
    return {self_, EraOf(promised_.ballot), to.id, to.address, std::move(body)};
  }
  void Send(const Member& to, Body body) { outbox_.push_back(Letter(to, std::move(body))); }
  void Broadcast(Body body) { Send({}, std::move(body)); }
  // Holds the message back until the present promise is durable.
  void SendOnceBound(const Member& to, Body body);
  bool PromiseSaved() const { return !promise_changed_ && !promise_saving_; }
  Time StalledAt() const { return saving_since_ ? *saving_since_ + settings_.disk_timeout : kNever; }

  Seat seat_;
  Member self_;
  Settings settings_;
  Random random_;
  Promised promised_;
  Log log_;
  std::vector<Message> outbox_;
  Era superseded_by_ = 0;

  // Saving.
  bool promise_changed_ = true;
  bool promise_saving_ = false;
  std::optional<Time> saving_since_;
  std::vector<Message> after_this_save_;
  std::vector<Message> after_next_save_;

  // As a follower of the promised ballot.
  std::optional<Member> followed_;
  Time loyal_until_;
  Time leader_clock_ = Time::min();  // The latest Accept::sent.
  Slot leader_committed_ = 0;        // The latest Accept::committed.
  Slot matched_ = 0;
  Slot acknowledged_ = 0;
  Piece incoming_;  // As much of a snapshot as has arrived.

  // On the way to office.
  Time canvass_at_;
  int64_t canvasses_ = 0;  // Since it last had a leader.
  std::optional<Time> canvassing_since_;
  Members supporters_;
  Ballot highest_seen_;
  std::optional<Candidacy> candidacy_;
  Address standing_by_;  // The leader that has told it to wait as a spare.

  std::optional<Leader> leader_;
  std::string_view step_down_reason_;
};

}  // namespace tabletop::paxos
