#include "nodes/files/master/fleet.h"

#include <algorithm>
#include <tuple>

#include "engine/runtime/seam.h"
#include "nodes/files/client/events.h"
#include "nodes/files/client/rest.h"

namespace tabletop::files {
namespace {

std::vector<ChunkId> FirstPage(const std::set<ChunkId>& chunks) {
  return {chunks.begin(), std::ranges::next(chunks.begin(), Poll::kMaxChunks, chunks.end())};
}

}  // namespace

Fleet::Fleet(rpc::Endpoint& endpoint, paxos::Ballot epoch, const Settings& settings, Holdings& holdings, Agenda& agenda)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      epoch_(epoch),
      settings_(settings),
      holdings_(holdings),
      agenda_(agenda),
      polled_(env_),
      standing_changed_(env_) {}

void Fleet::Greet(Address address, Location location) {
  const auto [entry, is_new] = watches_.try_emplace(address, env_);
  Watch& watch = entry->second;
  if (is_new) members_.push_back(&watch.member);
  pdus_.insert(location.pdu);
  watch.member.server.address = address;
  watch.member.server.location = location;
  watch.polling.Cancel();
  watch.polling.Spawn(KeepPolling(watch));
}

void Fleet::ExpectNews(Address address) {
  const auto found = watches_.find(address);
  const Time soon = env_.Now() + settings_.heartbeat + settings_.heartbeat / 8;
  if (found == watches_.end() || found->second.due <= soon) return;
  found->second.due = soon;
  found->second.hurried.NotifyAll();
}

void Fleet::OrderDrain(Address address, bool drain) {
  if (std::exchange(watches_.at(address).member.ordered_to_drain, drain) != drain) agenda_.AddEverything();
}

void Fleet::Forget(Address address) {
  std::erase(members_, Find(address));
  watches_.erase(address);
  holdings_.EraseAll(address);
  agenda_.AddEverything();
  polled_.NotifyAll();
  standing_changed_.NotifyAll();
}

const Fleet::Member* Fleet::Find(Address address) const {
  const auto found = watches_.find(address);
  return found == watches_.end() ? nullptr : &found->second.member;
}

std::vector<Server> Fleet::Select(const std::function<bool(const Member&)>& wanted) const {
  std::vector<Server> servers;
  for (const auto& [address, watch] : watches_) {
    if (wanted(watch.member)) servers.push_back(watch.member.server);
  }
  return servers;
}

std::vector<Server> Fleet::Sample(size_t draws, const std::function<bool(const Member&)>& wanted) const {
  std::vector<Server> servers;
  for (size_t draw = 0; draw < draws && !members_.empty(); ++draw) {
    const Member& member = *env_.random().Pick(members_);
    if (wanted(member) && !Includes(servers, member.server.address)) servers.push_back(member.server);
  }
  return servers;
}

Duration Fleet::longest_rest() const {
  constexpr size_t kRestingFleet = 192;  // The smallest whose rests are long enough for a hello to cut them short.
  const size_t least = Nudged<"files.rest-in-small-fleet">() ? kRestingFleet : 0;
  return LongestRest(std::max(size(), least), settings_.heartbeat);
}

double Fleet::UseOf(Address address, double extra) const {
  const ByteCount stored = holdings_.BytesOn(address);
  return (static_cast<double>(stored) + extra) / static_cast<double>(stored + at(address).space.free + 1);
}

void Fleet::NoteAllocation(Address address, ByteCount bytes) {
  Watch& watch = watches_.at(address);
  watch.allocated = RecentlyAllocated(watch) + static_cast<double>(bytes);
  watch.allocated_at = env_.Now();
  ExpectNews(address);
}

// By the time that an allocation has faded, reports show what became of it.
double Fleet::RecentlyAllocated(const Watch& watch) const {
  constexpr double kLongAgo = 20;
  const double age = Seconds(env_.Now() - watch.allocated_at) / Seconds(2 * settings_.heartbeat);
  return watch.allocated == 0 || age > kLongAgo ? 0 : watch.allocated * StableExp(-age);
}

Pick Fleet::PickLighter() const {
  return [this](Servers servers) {
    const auto burden = [this](const Server& server) {
      return UseOf(server.address, RecentlyAllocated(watches_.at(server.address)));
    };
    const Server& first = env_.random().Pick(servers);
    const Server& second = env_.random().Pick(servers);
    return burden(second) < burden(first) ? second : first;
  };
}

Task<> Fleet::Refresh(std::vector<Server> servers, Time since, Time deadline) {
  std::erase_if(servers, [this](const Server& server) { return !watches_.contains(server.address); });
  for (const Server& server : servers) Hurry(watches_.at(server.address), since);
  for (const Server& server : servers) {
    while (watches_.contains(server.address) && watches_.at(server.address).checked < since) {
      if (!co_await polled_.Next(deadline)) co_return;
    }
  }
}

Task<bool> Fleet::RefreshAll(Time since, Time deadline) {
  co_await Refresh(Select([](const Member&) { return true; }), since, deadline);
  co_return std::ranges::all_of(watches_, [&](const auto& entry) {
    const Watch& watch = entry.second;
    return watch.checked >= since && watch.reported && watch.member.answers();
  });
}

Task<> Fleet::Settle() {
  for (auto next = watches_.begin(); next != watches_.end();) {
    if (next->second.reported || next->second.member.dead) {
      ++next;
    } else {
      const Address awaited = next->first;
      co_await polled_.Next();
      next = watches_.lower_bound(awaited);
    }
  }
}

// Only reports change the holdings: they come in order, which a late reply to this call would not.
Task<absl::Status> Fleet::Copy(Server target, CopyChunk order, Duration timeout) {
  absl::Status outcome = absl::UnavailableError("the chunkserver has died or restarted");
  if (!watches_.contains(target.address)) co_return outcome;
  order.run = target.run = at(target.address).server.run;
  order.epoch = epoch_;
  co_await Race(env_, Send(target.address, order, timeout, outcome), AwaitEndOf(target));
  if (outcome.ok()) co_await Refresh({target}, env_.Now(), env_.Now() + timeout);
  co_return outcome;
}

Task<> Fleet::Send(Address target, const CopyChunk& order, Duration timeout, absl::Status& outcome) {
  outcome = (co_await endpoint_.Call(target, order, timeout)).status();
}

Task<> Fleet::AwaitEndOf(Server run) {
  do {
    co_await standing_changed_.Next();
  } while (watches_.contains(run.address) && !at(run.address).dead && at(run.address).server.run == run.run);
}

void Fleet::Discard(Address address, ChunkId chunk) {
  holdings_.Erase(address, chunk);
  watches_.at(address).member.discards.insert(chunk);
  ExpectNews(address);
}

void Fleet::Release(Address address) {
  Watch& watch = watches_.at(address);
  if (!std::exchange(watch.released, true)) Hurry(watch, env_.Now() + 1ns);
}

void Fleet::Hurry(Watch& watch, Time since) {
  watch.wanted = std::max(watch.wanted, since);
  if (watch.wanted > watch.checked) watch.hurried.NotifyAll();
}

Task<> Fleet::KeepPolling(Watch& watch) {
  const Duration gap = settings_.heartbeat;
  const Duration shortest = settings_.chunk_timeout;
  const Duration longest = std::max(shortest, gap);
  Duration timeout = shortest;
  while (true) {
    const Time sent = env_.Now();
    const Poll poll = NextPoll(watch);
    watch.due = kNever;
    const absl::StatusOr<Poll::Reply> reply = co_await endpoint_.Call(watch.member.server.address, poll, timeout);
    Time next = sent + timeout;
    if (reply.ok()) {
      next =
          poll.discard.size() == Poll::kMaxChunks ? sent : sent + env_.random().Between(gap - gap / 8, gap + gap / 8);
      timeout = std::clamp(4 * (env_.Now() - sent), shortest, longest);
      AbsorbReports(watch, poll, *reply);
      Absorb(watch, *reply);
      if (reply->more) continue;
    } else {
      timeout = std::min(2 * timeout, longest);
      NoteSilence(watch.member);
    }
    watch.checked = sent;
    polled_.NotifyAll();
    watch.due = std::min(watch.due, next + DrawRest(watch.member, poll.longest_rest));
    while (watch.wanted <= watch.checked && env_.Now() < watch.due) co_await watch.hurried.Next(watch.due);
  }
}

// Rests are spread evenly, so that polls never fall into step. One that was only briefly cut off may not know that it
// has been missed, so a dead one earns its rest slowly.
Duration Fleet::DrawRest(const Member& member, Duration longest) {
  const bool settled =
      member.answers() && member.usable() && !member.starting && member.discards.empty() && member.rechecks.empty();
  if (member.dead) longest = std::min(longest, (env_.Now() - *member.silent_since) / 2);
  return longest > 0s && (settled || member.dead) ? env_.random().Between(0s, longest) : 0s;
}

// Machines fail and come back by the rack.
void Fleet::CallOnNeighbours(const Member& member) {
  const uint32_t rack = member.server.location.rack;
  const Time now = env_.Now();
  if (longest_rest() == 0s || now < next_rack_call_.try_emplace(rack, now).first->second) return;
  next_rack_call_[rack] = now + settings_.heartbeat;
  for (auto& [address, watch] : watches_) {
    if (watch.member.server.location.rack == rack) Hurry(watch, now - settings_.heartbeat);
  }
}

// After a silence, what was surplus may be a chunk's last copy. So such orders are made afresh from new reports.
Poll Fleet::NextPoll(Watch& watch) {
  Member& member = watch.member;
  const bool missed = !std::exchange(watch.in_step, false);
  if (missed) member.rechecks.merge(std::exchange(member.discards, {}));
  return {.epoch = epoch_,
          .sequence = ++polls_,
          .run = member.server.run,
          .missed = missed,
          .discard = FirstPage(member.discards),
          .recheck = FirstPage(member.rechecks),
          .drained = watch.released && !missed,
          .longest_rest = longest_rest()};
}

void Fleet::Absorb(Watch& watch, const Poll::Reply& reply) {
  Member& member = watch.member;
  const Address address = member.server.address;
  const auto standing = [&] { return std::tuple(member.server.run, member.dead, member.stopping, member.has_room); };
  const auto before = standing();
  if (member.dead) {
    env_.Emit(ChunkserverBack{address});
    CallOnNeighbours(member);
  }
  if (reply.server.run != member.server.run) watch.released = false;
  watch.in_step = true;
  member.server = reply.server;
  member.server.address = address;
  member.stopping = reply.stopping;
  member.starting = reply.starting || reply.more;
  member.space = reply.space;
  member.has_room = reply.space.HasRoom(settings_.chunk_size);
  member.silent_since.reset();
  member.dead = false;
  if (standing() == before) return;
  agenda_.AddEverything();
  standing_changed_.NotifyAll();
}

// A fresh report comes in pages. Until the last, what the same disk held before still counts.
void Fleet::AbsorbReports(Watch& watch, const Poll& poll, const Poll::Reply& reply) {
  Member& member = watch.member;
  const Address address = member.server.address;
  if (reply.afresh) {
    member.discards.clear();
    member.rechecks.clear();
    if (reply.server.disk != member.server.disk) holdings_.EraseAll(address);
    watch.unconfirmed = holdings_.On(address);
  }
  for (const ChunkId chunk : poll.discard) member.discards.erase(chunk);
  for (const ChunkId chunk : poll.recheck) member.rechecks.erase(chunk);
  for (const ReplicaReport& report : reply.replicas) {
    const bool known_better =
        watch.unconfirmed.erase(report.chunk) > 0 && report.unread && holdings_.Find(address, report.chunk) != nullptr;
    if (!known_better && !member.IsDiscarding(report.chunk)) holdings_.Set(address, report);
  }
  if (reply.more) return;
  for (const ChunkId chunk : std::exchange(watch.unconfirmed, {})) holdings_.Erase(address, chunk);
  watch.reported = true;
}

void Fleet::NoteSilence(Member& member) {
  if (!member.silent_since) {
    member.silent_since = env_.Now();
    CallOnNeighbours(member);
  }
  if (member.dead || env_.Now() < *member.silent_since + settings_.chunkserver_timeout) return;
  member.dead = true;
  last_loss_ = std::max(last_loss_, *member.silent_since);
  env_.Emit(ChunkserverDead{member.server.address});
  agenda_.AddEverything();
  standing_changed_.NotifyAll();
}

}  // namespace tabletop::files
