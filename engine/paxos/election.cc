// Core's way into office and out of it, in the order of its steps.
#include <algorithm>

#include "engine/paxos/core.h"
#include "engine/runtime/seam.h"

namespace tabletop::paxos {

// The random part makes it rare for two replicas to stand at once.
void Core::ScheduleCanvass(Time earliest) { canvass_at_ = earliest + random_.Between(0s, settings_.lease / 6); }

bool Core::Enough(const Members& others) const {
  return log_.roster().MajorityReached(
      [&](MemberId voter) { return voter == id() || std::ranges::find(others, voter) != others.end(); });
}

void Core::StartCanvass(Time now) {
  // While it waits out the lease of its last run, it can learn of a later era before it helps to elect anybody.
  if (Loyal(now)) {
    ScheduleCanvass(std::min(now + settings_.lease / 2, loyal_until_));
    return Broadcast(MakeOffer());
  }
  ScheduleCanvass(now + std::min(++canvasses_ * settings_.lease / 8, settings_.lease));
  standing_by_ = {};
  const bool member = log_.roster().Find(id()) != nullptr;
  // A spare that cannot write must not keep being chosen over one that can.
  if (const Offer offer = MakeOffer(); (!member || offer.lost) && now < StalledAt()) Broadcast(offer);
  if (!member || saving_since_ || !PromiseSaved() || superseded_by_) return;
  if (!canvassing_since_) canvassing_since_ = now;
  supporters_.clear();
  if (Enough(supporters_) || Planted<"flaky-link-leader-churn">()) return Stand(now);
  Broadcast(Canvass{now, log_.last()});
}

// A replica answers even if it does not find itself among the members: the candidate's log may be the later one.
void Core::On(Time now, const Message& message, const Canvass& canvass) {
  if (leader_) return On(now, message, Offer{});
  if (Loyal(now) || log_.last().slot == 0 || canvass.last < log_.last()) return;
  SendOnceBound(message.sender, Support{canvass.sent, std::max(promised_.ballot, candidacy())});
}

void Core::On(Time now, const Message& message, const Support& support) {
  if (!canvassing_since_ || support.sent < std::max(*canvassing_since_, now - settings_.lease)) return;
  highest_seen_ = std::max(highest_seen_, support.highest);
  supporters_.push_back(message.sender.id);
  if (Enough(supporters_)) Stand(now);
}

void Core::Stand(Time now) {
  const uint64_t round = std::max(highest_seen_, promised_.ballot).value / kMaxSeats + 1;
  highest_seen_ = {round * kMaxSeats + log_.roster().IndexOf(id())};
  canvassing_since_.reset();
  candidacy_ = {.ballot = highest_seen_, .attempt = random_.Next()};
  ScheduleCanvass(now + settings_.lease / 4);
  Broadcast(Prepare{{candidacy_->ballot, settings_.lease}, log_.last(), candidacy_->attempt});
  CountPromises();
}

void Core::On(Time now, const Message& message, const Prepare& prepare) {
  if (Loyal(now) && !Planted<"flaky-link-leader-churn">()) return;
  // Of two rivals the lower gives way, so that they do not split the vote.
  if (prepare.asked.ballot <= std::max(promised_.ballot, candidacy())) return;
  Bind(now, prepare.asked);
  if (prepare.last < log_.last()) return;
  SendOnceBound(message.sender, Promise{prepare.attempt});
  ScheduleCanvass(now + settings_.lease / 4);
}

void Core::On(Time /*now*/, const Message& message, const Promise& promise) {
  if (!candidacy_ || promise.attempt != candidacy_->attempt) return;
  candidacy_->promisers.push_back(message.sender.id);
  CountPromises();
}

// A candidate casts its own vote last. If it loses, it is left with no promise that would outrank the winner.
void Core::CountPromises() {
  if (!Enough(candidacy_->promisers) || candidacy_->ballot == promised_.ballot) return;
  canvassing_since_.reset();
  SetPromise({candidacy_->ballot, settings_.lease});
}

void Core::TakeOffice(Time now) {
  candidacy_.reset();
  canvasses_ = 0;
  leader_.emplace(now, self_, promised_, settings_, log_,
                  [this](const Member& to, Body body) { Send(to, std::move(body)); });
}

// Voters of an earlier era may have come back while they could not reach this one, and now talk only to each other.
void Core::Proclaim(Time now) {
  const bool forced = EraOf(promised_.ballot) > 0;
  if (forced) Broadcast(MakeOffer());
  canvass_at_ = forced ? now + Standby::kRest * settings_.lease : kNever;
}

// The higher ballot may belong to a candidate that lost. Only a still higher one wins back those who promised it.
void Core::On(Time now, const Message& /*message*/, const Outranked& outranked) {
  if (!leader_ || outranked.promised <= promised_.ballot) return;
  highest_seen_ = std::max(highest_seen_, outranked.promised);
  StepDown(now, "a follower has promised a higher ballot");
  canvass_at_ = now;
}

void Core::StepDown(Time now, std::string_view reason) {
  if (!leader_) return;
  leader_.reset();
  step_down_reason_ = reason;
  Broadcast(Resign{promised_.ballot});
  ScheduleCanvass(now + settings_.lease / 4);
}

void Core::On(Time now, const Message& /*message*/, const Resign& resign) {
  if (resign.ballot != promised_.ballot || now >= loyal_until_) return;
  loyal_until_ = now;
  ScheduleCanvass(now);
}

void Core::On(Time now, const Message& message, const Offer& offer) {
  if (leader_) {
    if (leader_->Consider(now, message.sender, offer.founder)) Send(message.sender, Standby{});
  } else if (const Address leader = KnownLeader(now); leader && offer.lost) {
    outbox_.push_back({message.sender, message.era, {}, leader, Offer{offer.founder}});
  }
}

void Core::On(Time now, const Message& message, const Standby& /*standby*/) {
  if (Loyal(now)) return;
  standing_by_ = message.sender.address;
  canvasses_ = 0;
  ScheduleCanvass(now + Standby::kRest * settings_.lease);
}

}  // namespace tabletop::paxos
