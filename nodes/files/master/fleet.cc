#include "nodes/files/master/fleet.h"

#include <algorithm>
#include <tuple>

#include "nodes/files/client/events.h"

namespace tabletop::files {

Fleet::Fleet(rpc::Endpoint& endpoint, paxos::Ballot epoch, const Settings& settings, Holdings& holdings, Agenda& agenda)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      epoch_(epoch),
      settings_(settings),
      holdings_(holdings),
      agenda_(agenda),
      polled_(env_) {}

void Fleet::Greet(Address address) {
  Watch& watch = watches_.try_emplace(address, env_).first->second;
  watch.member.server.address = address;
  watch.polling.Cancel();
  watch.polling.Spawn(KeepPolling(watch));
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

Task<> Fleet::Refresh(std::vector<Server> servers, Time since, Time deadline) {
  for (const Server& server : servers) Hurry(watches_.at(server.address), since);
  for (const Server& server : servers) {
    for (const Watch& watch = watches_.at(server.address); watch.checked < since;) {
      if (!co_await polled_.Next(deadline)) co_return;
    }
  }
}

Task<bool> Fleet::RefreshAll(Time since, Time deadline) {
  co_await Refresh(Select([](const Member&) { return true; }), since, deadline);
  co_return std::ranges::all_of(
      watches_, [&](const auto& entry) { return entry.second.checked >= since && entry.second.member.answers(); });
}

Task<> Fleet::Settle() {
  for (const auto& [address, watch] : watches_) {
    while (!watch.member.heard() && !watch.member.dead) co_await polled_.Next();
  }
}

// Only reports change the holdings: they come in order, which a late reply to this call would not.
Task<absl::Status> Fleet::Copy(Server target, CopyChunk order, Duration timeout) {
  order.run = at(target.address).server.run;
  order.epoch = epoch_;
  CO_RETURN_IF_ERROR((co_await endpoint_.Call(target.address, order, timeout)).status());
  co_await Refresh({target}, env_.Now(), env_.Now() + timeout);
  co_return absl::OkStatus();
}

void Fleet::Discard(Address address, ChunkId chunk) {
  holdings_.Erase(address, chunk);
  watches_.at(address).member.discards.insert(chunk);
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
  const Duration shortest = settings_.chunk_timeout;
  const Duration longest = std::max(shortest, settings_.heartbeat);
  Duration timeout = shortest;
  Duration gap = settings_.heartbeat;
  while (true) {
    const Time sent = env_.Now();
    const Poll poll = NextPoll(watch);
    const absl::StatusOr<Poll::Reply> reply = co_await endpoint_.Call(watch.member.server.address, poll, timeout);
    Time next = sent + timeout;
    if (reply.ok()) {
      // A chunkserver that has just started is still reading its replicas, and soon has more to tell.
      const auto unread = [](const ReplicaReport& report) { return !report.contents; };
      const bool starting = reply->complete && std::ranges::any_of(reply->replicas, unread);
      gap = std::min(starting ? shortest : 2 * gap, settings_.heartbeat);
      next = sent + env_.random().Between(gap - gap / 8, gap + gap / 8);
      timeout = std::clamp(4 * (env_.Now() - sent), shortest, longest);
      Absorb(watch, poll, *reply);
    } else {
      timeout = std::min(2 * timeout, longest);
      NoteSilence(watch.member);
    }
    watch.checked = sent;
    polled_.NotifyAll();
    if (watch.wanted <= watch.checked) co_await watch.hurried.Next(next);
  }
}

Poll Fleet::NextPoll(Watch& watch) {
  Poll poll{.epoch = epoch_, .sequence = ++polls_};
  if (std::exchange(watch.in_step, false)) {
    poll.run = watch.member.server.run;
    poll.discard.assign(watch.member.discards.begin(), watch.member.discards.end());
    poll.drained = watch.released;
  }
  return poll;
}

void Fleet::Absorb(Watch& watch, const Poll& poll, const Poll::Reply& reply) {
  Member& member = watch.member;
  const Address address = member.server.address;
  const auto standing = [&] { return std::tuple(member.server.run, member.dead, member.draining, member.has_room); };
  const auto before = standing();
  if (member.dead) env_.Emit(ChunkserverBack{address});
  if (reply.server.run != member.server.run) watch.released = false;
  watch.in_step = true;
  member.server = reply.server;
  member.server.address = address;
  member.draining = reply.draining;
  member.free = reply.free;
  member.has_room = HasRoom(settings_, reply.free, settings_.chunk_size);
  member.silent_since.reset();
  member.dead = false;
  if (standing() != before) agenda_.AddEverything();

  // No earlier poll can take effect now, so a complete report is the whole truth, and orders are made afresh from it.
  if (reply.complete) {
    member.discards.clear();
    holdings_.EraseAll(address);
  }
  for (const ChunkId chunk : poll.discard) member.discards.erase(chunk);
  for (const ReplicaReport& report : reply.replicas) {
    if (!member.discards.contains(report.chunk)) holdings_.Set(address, report);
  }
}

void Fleet::NoteSilence(Member& member) {
  if (!member.silent_since) member.silent_since = env_.Now();
  if (member.dead || env_.Now() < *member.silent_since + settings_.chunkserver_timeout) return;
  member.dead = true;
  env_.Emit(ChunkserverDead{member.server.address});
  agenda_.AddEverything();
}

}  // namespace tabletop::files
