#include "engine/paxos/core.h"

#include <algorithm>
#include <iterator>

#include "engine/runtime/seam.h"

namespace tabletop::paxos {
namespace {

void MoveAll(std::vector<Message>& from, std::vector<Message>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

}  // namespace

Core::Core(Time now, Seat seat, Address address, Image image, const Settings& settings, uint64_t seed)
    : seat_(seat),
      self_{image.id, address, settings.location},
      settings_(settings),
      random_(seed),
      promised_(image.tail.promised),
      log_(std::move(image)),
      loyal_until_(now + promised_.lease) {  // It may have granted a lease just before it stopped.
  ScheduleCanvass(now);
}

bool Core::SurelyVoter(Time now) const {
  const bool current = leader_ || (followed_ && now < loyal_until_ && matched_ >= leader_committed_);
  const Roster& roster = log_.roster();
  const bool leaving = roster.handover && roster.handover->from == id();
  return current && roster.IsVoter(id()) && !leaving && log_.roster_slot() <= std::min(log_.committed(), log_.saved());
}

void Core::Receive(Time now, Message message) {
  // Without a disk it is of no use, and its answers would prop up a leader that can choose nothing.
  if (now >= StalledAt() || superseded_by_ || message.sender.id == id() || !Reconcile(now, message)) return;
  if (!message.recipient || message.recipient == id()) {
    std::visit([&](auto& body) { On(now, message, body); }, message.body);
  } else if (message.address && !Loyal(now) && std::holds_alternative<Accept>(message.body)) {
    Send(message.sender, MakeOffer());  // A leader is calling on the one whose place it has taken.
  }
}

bool Core::Reconcile(Time now, const Message& message) {
  const Era era = EraOf(promised_.ballot);
  if (message.era < era) {
    Send(message.sender, Outranked{promised_.ballot});
  } else if (message.era > era && log_.last().slot == 0) {
    Bind(now, {FirstBallotOf(message.era)});
  } else if (message.era > era) {
    Bind(now, promised_);
    superseded_by_ = message.era;
  }
  return message.era == EraOf(promised_.ballot);
}

void Core::Tick(Time now) {
  if (leader_) leader_->Tick(now);
  if (leader_ && now >= leader_->expiry()) StepDown(now, "a majority stopped answering");
  if (leader_ && now >= StalledAt()) StepDown(now, "its disk stopped working");
  if (now >= canvass_at_) leader_ ? Proclaim(now) : StartCanvass(now);
}

Time Core::deadline() const {
  return leader_ ? std::min({leader_->deadline(), StalledAt(), canvass_at_}) : canvass_at_;
}

Image Core::BeginSave(Time now, bool whole) {
  if (!saving_since_) saving_since_ = now;
  promise_saving_ |= std::exchange(promise_changed_, false);
  MoveAll(after_next_save_, after_this_save_);
  Image image{id(), log_.snapshot(), log_.BeginSave(whole)};
  image.tail.promised = promised_;
  return image;
}

void Core::FinishSave(Time now) {
  // A slow disk makes a poor leader; and if all are slow, whoever has just been promised needs as long to take office.
  const Duration took = now - *std::exchange(saving_since_, std::nullopt);
  canvass_at_ = std::max(canvass_at_, now + std::min(2 * took, settings_.disk_timeout));

  const bool was_promise = std::exchange(promise_saving_, false);
  log_.FinishSave();
  MoveAll(after_this_save_, outbox_);
  if (!PromiseSaved()) return;
  if (followed_ && (was_promise || std::min(matched_, log_.saved()) > acknowledged_)) Acknowledge();
  if (candidacy_ && candidacy_->ballot == promised_.ballot) TakeOffice(now);
}

void Core::Compact(std::shared_ptr<const Snapshot> snapshot) {
  if (snapshot->last.slot >= log_.snapshot()->last.slot) log_.Compact(std::move(snapshot));
}

void Core::On(Time now, const Message& message, Accept& accept) {
  if (accept.asked.ballot < promised_.ballot) return Send(message.sender, Outranked{promised_.ballot});
  Bind(now, accept.asked);
  followed_ = message.sender;
  loyal_until_ = now + promised_.lease;
  leader_clock_ = std::max(leader_clock_, accept.sent);
  leader_committed_ = std::max(leader_committed_, accept.committed);
  standing_by_ = {};
  canvasses_ = 0;
  ScheduleCanvass(loyal_until_);

  if (accept.piece && !log_.Matches(accept.previous)) Assemble(*std::move(accept.piece));
  if (!log_.Matches(accept.previous)) {
    return SendOnceBound(message.sender, Behind{promised_.ballot, accept.sent, GuessCommonSlot(accept.previous.slot),
                                                incoming_.fingerprint, incoming_.part.state.size()});
  }
  incoming_ = {};

  Slot slot = accept.previous.slot;
  for (Entry& entry : accept.entries) {
    ++slot;
    if (!log_.Matches({entry.ballot, slot})) log_.Put(slot, std::move(entry));
  }
  const bool catching_up = matched_ == 0 || accept.previous.slot < accept.committed;
  const bool brings_news = slot > std::max(matched_, log_.saved());
  matched_ = std::max(matched_, slot);
  log_.Commit(std::min(accept.committed, matched_));

  if (catching_up && Planted<"catchup-acked-before-durable">()) {
    return Send(message.sender, Accepted{promised_.ballot, accept.sent, matched_});
  }
  // News is acknowledged by FinishSave. A heartbeat does not wait for the disk, so slowness does not cost the lease.
  if (!brings_news && PromiseSaved()) Acknowledge();
}

void Core::Assemble(Piece piece) {
  if (piece.offset == 0 && piece.fingerprint != incoming_.fingerprint) {
    incoming_ = {.part = {piece.part.last, piece.part.roster}, .fingerprint = piece.fingerprint};
  }
  if (piece.fingerprint != incoming_.fingerprint || piece.offset != incoming_.part.state.size()) return;
  incoming_.part.state += piece.part.state;
  if (piece.final) log_.Reset(std::make_shared<const Snapshot>(std::exchange(incoming_, {}).part));
}

Slot Core::GuessCommonSlot(Slot mismatch) const {
  if (mismatch > log_.last().slot) return log_.last().slot;
  // The rest of that term's entries are probably wrong too.
  Slot slot = mismatch - 1;
  while (slot > log_.committed() && log_.At(slot).ballot == log_.At(mismatch).ballot) --slot;
  return slot;
}

void Core::Acknowledge() {
  acknowledged_ = std::min(matched_, log_.saved());
  Send(*followed_, Accepted{promised_.ballot, leader_clock_, acknowledged_});
}

void Core::On(Time now, const Message& message, const Accepted& accepted) {
  if (leader_ && accepted.ballot == office()) leader_->Receive(now, message.sender, accepted);
}

void Core::On(Time now, const Message& message, const Behind& behind) {
  if (leader_ && behind.ballot == office()) leader_->Receive(now, message.sender, behind);
}

void Core::Bind(Time now, Promised asked) {
  StepDown(now, "another replica has a higher ballot");
  canvassing_since_.reset();
  candidacy_.reset();
  if (asked != promised_) SetPromise(asked);
}

void Core::SetPromise(Promised promised) {
  promised_ = promised;
  promise_changed_ = true;
  followed_.reset();
  leader_clock_ = Time::min();
  matched_ = acknowledged_ = 0;
}

void Core::SendOnceBound(const Member& to, Body body) {
  if (PromiseSaved()) return Send(to, std::move(body));
  (promise_changed_ ? after_next_save_ : after_this_save_).push_back(Letter(to, std::move(body)));
}

}  // namespace tabletop::paxos
