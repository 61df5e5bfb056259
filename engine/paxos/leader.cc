#include "engine/paxos/leader.h"

#include <algorithm>

#include "engine/runtime/seam.h"

namespace tabletop::paxos {
namespace {

// A follower's clock may run 1% fast while the leader's runs 1% slow.
constexpr double kSafeShareOfLease = 0.97;

}  // namespace

Leader::Leader(Time now, const Member& self, Promised term, const Settings& settings, Log& log, Sender send)
    : self_(self), term_(term), settings_(settings), log_(log), send_(std::move(send)), elected_(now) {
  for (const Member& member : log_.roster().Everyone()) {
    if (member.id != self_.id) Follow(now, member);
  }
  opening_ = Append({});
}

void Leader::Follow(Time now, const Member& member) {
  followers_.push_back({.member = member, .heard = now, .heartbeat_at = now, .sent = log_.last().slot});
}

Leader::Follower* Leader::FindFollower(MemberId id) {
  const auto found = std::ranges::find(followers_, id, [](const Follower& follower) { return follower.member.id; });
  return found == followers_.end() ? nullptr : &*found;
}

Time Leader::deadline() const {
  Time first = expiry();
  for (const Follower& follower : followers_) first = std::min(first, follower.heartbeat_at);
  return first;
}

Slot Leader::Append(Entry entry) {
  const Slot slot = log_.last().slot + 1;
  entry.ballot = term_.ballot;
  log_.Put(slot, std::move(entry));
  return slot;
}

void Leader::Receive(Time now, const Member& sender, const Accepted& reply) {
  Follower* follower = Hear(now, sender, reply.sent);
  if (follower == nullptr) return;
  follower->matched = std::max(follower->matched, reply.slot);
  if (follower->matched < follower->sent) return;
  follower->sent = follower->matched;
  follower->busy = false;
  follower->snapshot = nullptr;
  follower->heartbeat_at = std::max(follower->heartbeat_at, reply.sent + term_.lease / 2);
}

void Leader::Receive(Time now, const Member& sender, const Behind& reply) {
  Follower* follower = Hear(now, sender, reply.sent);
  if (follower == nullptr || reply.sent < follower->batch_sent) return;
  if (!follower->snapshot) follower->sent = std::min(follower->sent, reply.slot);
  follower->matched = std::min(follower->matched, reply.slot);
  follower->busy = false;
  follower->offset = follower->snapshot && follower->fingerprint == reply.fingerprint ? reply.received : 0;
}

Leader::Follower* Leader::Hear(Time now, const Member& sender, Time sent) {
  Follower* follower = FindFollower(sender.id);
  if (follower == nullptr) return nullptr;
  Locate(*follower, sender);
  follower->heard = now;
  follower->granted = std::max(follower->granted, sent + Scale(term_.lease, kSafeShareOfLease));
  return follower;
}

void Leader::Tick(Time now) {
  // Copies of an earlier term's entry prove nothing: a candidate with a later entry could still replace it.
  if (const Slot held = MajorityReached(&Follower::matched, log_.saved()); held >= opening_) log_.Commit(held);
  TendRoster(now);
  lease_end_ = MajorityReached(&Follower::granted, kNever);
  if (now >= expiry()) return;
  for (Follower& follower : followers_) SendTo(now, follower);
}

template <typename T>
T Leader::MajorityReached(T Follower::* value, T own) {
  return log_.roster().MajorityReached([&](MemberId id) { return id == self_.id ? own : FindFollower(id)->*value; });
}

void Leader::SendTo(Time now, Follower& follower) {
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
  send_(follower.member, std::move(accept));

  // Heartbeats are rare, so a lost one is soon made up for, unless the follower seems to be gone.
  const bool alive = now < follower.heard + term_.lease;
  follower.heartbeat_at = now + term_.lease / (alive ? 10 : 2);
}

void Leader::Fill(Follower& follower, Accept& accept) {
  const ByteCount limit = Nudged<"paxos.small-batch">() ? settings_.batch_size / 8 : settings_.batch_size;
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
  accept.piece = {.part = {whole.last, whole.roster, whole.state.substr(follower.offset, limit)},
                  .fingerprint = follower.fingerprint,
                  .offset = follower.offset,
                  .final = follower.offset + limit >= whole.state.size()};
  follower.sent = whole.last.slot;
}

}  // namespace tabletop::paxos
