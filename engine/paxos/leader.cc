#include "engine/paxos/leader.h"

#include <algorithm>
#include <array>

#include "engine/runtime/seam.h"

namespace tabletop::paxos {
namespace {

// A follower's clock may run 1% fast while the leader's runs 1% slow.
constexpr double kSafeShareOfLease = 0.97;

}  // namespace

Leader::Leader(Time now, Seat seat, Promised term, ByteCount batch_size, Log& log, Sender send)
    : seat_(seat), term_(term), batch_size_(batch_size), log_(log), send_(std::move(send)), elected_(now) {
  followers_.assign(log_.members().size(), {.heartbeat_at = now, .sent = log_.last().slot});
  opening_ = Append({});
}

Time Leader::deadline() const {
  Time first = expiry();
  for (Seat seat = 0; seat < followers_.size(); ++seat) {
    if (seat != seat_) first = std::min(first, followers_[seat].heartbeat_at);
  }
  return first;
}

Slot Leader::Append(Entry entry) {
  const Slot slot = log_.last().slot + 1;
  entry.ballot = term_.ballot;
  log_.Put(slot, std::move(entry));
  return slot;
}

void Leader::Receive(Time now, Seat from, MemberId sender, const Accepted& reply) {
  Follower* follower = Hear(now, from, sender, reply.sent);
  if (follower == nullptr) return;
  follower->matched = std::max(follower->matched, reply.slot);
  if (follower->matched < follower->sent) return;
  follower->sent = follower->matched;
  follower->busy = false;
  follower->snapshot = nullptr;
  follower->heartbeat_at = std::max(follower->heartbeat_at, reply.sent + term_.lease / 2);
}

void Leader::Receive(Time now, Seat from, MemberId sender, const Behind& reply) {
  Follower* follower = Hear(now, from, sender, reply.sent);
  if (follower == nullptr || reply.sent < follower->batch_sent) return;
  if (!follower->snapshot) follower->sent = std::min(follower->sent, reply.slot);
  follower->matched = std::min(follower->matched, reply.slot);
  follower->busy = false;
  follower->offset = follower->snapshot && follower->fingerprint == reply.fingerprint ? reply.received : 0;
}

Leader::Follower* Leader::Hear(Time now, Seat from, MemberId sender, Time sent) {
  Follower& follower = followers_[from];
  if (sender != follower.id) {
    // Only a successor can answer what was asked after the present holder had already spoken.
    if (sent <= follower.met) return nullptr;
    follower.id = sender;
    follower.met = now;
    follower.granted = Time::min();
    follower.matched = 0;
  }
  follower.granted = std::max(follower.granted, sent + Scale(term_.lease, kSafeShareOfLease));
  return &follower;
}

void Leader::Tick(Time now) {
  // Copies of an earlier term's entry prove nothing: a candidate with a later entry could still replace it.
  if (const Slot held = MajorityReached(&Follower::matched, log_.saved(), Slot{0}); held >= opening_) log_.Commit(held);
  ChangeMembers();
  lease_end_ = MajorityReached(&Follower::granted, kNever, Time::min());
  if (now >= expiry()) return;
  for (Seat seat = 0; seat < followers_.size(); ++seat) {
    if (seat != seat_) SendTo(now, seat);
  }
}

template <typename T>
T Leader::MajorityReached(T Follower::* value, T own, T least) const {
  const Members& members = log_.members();
  std::array<T, kMaxSeats> values;
  for (Seat seat = 0; seat < members.size(); ++seat) {
    const bool counts = members[seat] && members[seat] == followers_[seat].id;
    values[seat] = counts ? followers_[seat].*value : least;
  }
  values[seat_] = own;
  std::sort(values.begin(), values.begin() + members.size(), std::greater());
  return values[Quorum(members) - 1];
}

// A seat changes hands in two steps, each chosen before the next is proposed, so that any majority from before a step
// overlaps any majority from after it.
void Leader::ChangeMembers() {
  if (log_.committed() < std::max(opening_, log_.members_slot())) return;
  for (Seat seat = 0; seat < followers_.size(); ++seat) {
    const Follower& follower = followers_[seat];
    const MemberId member = log_.members()[seat];
    if (!follower.id || follower.id == member) continue;
    if (!member && follower.matched < std::max(opening_, follower.goal)) continue;
    Members changed = log_.members();
    changed[seat] = member ? MemberId{} : follower.id;
    Append({.members = std::move(changed)});
    return;
  }
}

void Leader::SendTo(Time now, Seat seat) {
  Follower& follower = followers_[seat];
  const bool has_news = !follower.busy && (follower.snapshot || follower.sent < log_.last().slot);
  if (!has_news && now < follower.heartbeat_at) return;

  Accept accept{.asked = term_, .sent = now, .committed = log_.committed()};
  if (has_news) {
    Fill(follower, accept);
    follower.busy = true;
    follower.batch_sent = now;
    follower.goal = log_.committed();
  } else {
    // The answer tells whether the batch in flight was lost.
    accept.previous =
        follower.snapshot ? follower.snapshot->last : log_.PositionAt(std::max(follower.sent, log_.base()));
  }
  send_(seat, std::move(accept));

  // Heartbeats are rare, so a lost one is soon made up for, unless the follower seems to be gone.
  const bool alive = now < std::max(follower.granted, elected_ + term_.lease);
  follower.heartbeat_at = now + term_.lease / (alive ? 10 : 2);
}

void Leader::Fill(Follower& follower, Accept& accept) {
  const ByteCount limit = Nudged<"paxos.small-batch">() ? batch_size_ / 8 : batch_size_;
  if (!follower.snapshot && follower.sent >= log_.base()) {
    accept.previous = log_.PositionAt(follower.sent);
    accept.entries = log_.Slice(follower.sent + 1, limit);
    follower.sent += accept.entries.size();
    return;
  }
  // A transfer that has begun keeps to its snapshot, or a busy group would never let it finish.
  if (!follower.snapshot || follower.offset == 0) {
    follower.snapshot = log_.snapshot();
    follower.fingerprint = Checksum(follower.snapshot->state, follower.snapshot->last.slot);
    follower.offset = 0;
  }
  const Snapshot& whole = *follower.snapshot;
  accept.previous = whole.last;
  accept.piece = {.part = {whole.last, whole.members, whole.state.substr(follower.offset, limit)},
                  .fingerprint = follower.fingerprint,
                  .offset = follower.offset,
                  .final = follower.offset + limit >= whole.state.size()};
  follower.sent = whole.last.slot;
}

}  // namespace tabletop::paxos
