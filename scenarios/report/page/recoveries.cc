#include "scenarios/report/page/recoveries.h"

#include <algorithm>

#include "faults/events.h"
#include "nodes/files/client/master_messages.h"
#include "nodes/lock/client/events.h"
#include "nodes/roles/role.h"
#include "scenarios/workloads/figures.h"
#include "sim/machine.h"

namespace tabletop::page {
namespace {

// In the order of client::Level.
constexpr const char* kLevelNames[] = {"root", "METADATA", "user"};

void SetOnce(Time& step, Time now) {
  if (step == Time()) step = now;
}

// A step that never came takes the rest of a recovery that never ended, and no time in one that did.
std::vector<Time> InOrder(std::vector<Time> marks, Time last, bool finished) {
  for (size_t at = 1; at < marks.size(); ++at) {
    marks[at] = std::clamp(marks[at] == Time() && !finished ? last : marks[at], marks[at - 1], last);
  }
  return marks;
}

}  // namespace

void Recoveries::Observe(Time now, const sim::Process& process, const Event& event) {
  if (const auto* started = event.As<client::ServerStarted>()) {
    live_[started->server] = {process.machine().index()};
    by_machine_[process.machine().index()] = started->server;
  } else if (const auto* held = event.As<lock::LeaseHeld>()) {
    if (const auto live = live_.find(held->session); live != live_.end()) live->second.doubtful = now + held->remaining;
  } else if (const auto* struck = event.As<faults::FaultStruck>()) {
    if (struck->kind != "pause" && struck->kind != "partition") return;
    for (const sim::MachineIndex machine : struck->machines) {
      const auto live = live_.find(ServerOn(machine));
      if (live != live_.end()) live->second.doubtful = std::min(live->second.doubtful, now);
    }
  } else if (const auto* ended = event.As<lock::SessionEnded>()) {
    if (const auto lost = lost_.find(ended->session); lost != lost_.end()) SetOnce(lost->second.expired, now);
  } else if (const auto* fence = event.As<client::FenceStarted>()) {
    if (Steps* steps = Find(fence->log)) SetOnce(steps->fencing, now);
  } else if (const auto* fenced = event.As<client::LogFenced>()) {
    if (Steps* steps = Find(fenced->log)) SetOnce(steps->sealed, now);
  }
}

// No event marks the end of barring, but the file master's answer does.
void Recoveries::OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) {
  const std::string_view master = roles::NameOf(roles::Role::kMaster);
  if (from.name() != master && to.name() != master) return;
  const std::optional<rpc::Header> header = rpc::ReadHeader(bytes, cluster_);
  if (!header || header->method != rpc::kMethodOf<files::BarWriter>) return;
  if (header->kind == rpc::Header::Kind::kRequest) {
    if (bars_.size() == 10 * kMost) bars_.erase(bars_.begin());
    bars_[header->call] = {Decode<files::BarWriter>(rpc::BodyOf(bytes))->writer.value};
    return;
  }
  const auto bar = bars_.extract(header->call);
  if (!bar || header->kind != rpc::Header::Kind::kReply) return;
  for (const client::Level level : client::kLevels) {
    if (Steps* steps = Find({bar.mapped(), level}); steps != nullptr && steps->fencing != Time())
      SetOnce(steps->barred, now);
  }
}

client::ServerId Recoveries::ServerOn(sim::MachineIndex machine) const {
  const auto found = by_machine_.find(machine);
  return found == by_machine_.end() ? client::ServerId() : found->second;
}

Time Recoveries::Lose(Time now, client::ServerId server, bool had_tablets) {
  const auto live = live_.extract(server);
  if (!live) return now;
  const Time stopped = std::min(now, live.mapped().doubtful);
  if (lost_.size() == 2 * kMost) ForgetShortest();
  if (had_tablets) lost_[server] = {live.mapped().machine, stopped};
  return stopped;
}

void Recoveries::Replace(Time now, client::LogId lost, const client::TabletServing* serving) {
  Steps* steps = Find(lost);
  if (steps == nullptr) return;
  ++steps->tablets;
  steps->served = now;
  if (serving == nullptr) {
    steps->finished = false;
  } else {
    steps->replayed += serving->replayed;
  }
}

void Recoveries::Reopen(Time now, client::ServerId lost) {
  if (Steps* steps = Find({lost, client::Level::kUser})) steps->reopened = now;
}

void Recoveries::Reload(Time since, Time now, sim::MachineIndex machine, client::Level level, bool finished) {
  if (now - since <= workloads::kPatience) return;
  reloads_.Offer(now - since, {.machine = machine,
                               .level = kLevelNames[static_cast<size_t>(level)],
                               .unloaded = true,
                               .finished = finished,
                               .tablets = 1,
                               .marks = {since, since, since, since, since, now}});
}

Recoveries::Steps* Recoveries::Find(client::LogId log) {
  const auto lost = lost_.find(log.server);
  return lost == lost_.end() ? nullptr : &lost->second.logs[static_cast<size_t>(log.level)];
}

// One that has yet to end may prove the longest.
Duration Recoveries::Lost::Length() const {
  const Time served = std::ranges::max(logs, {}, &Steps::served).served;
  return served == Time() ? kForever : served - stopped;
}

void Recoveries::ForgetShortest() {
  Greatest<Duration, std::pair<client::ServerId, Lost>> longest(kMost);
  for (const auto& entry : lost_) longest.Offer(entry.second.Length(), entry);
  lost_.clear();
  for (const auto& [length, entry] : longest.items()) lost_.insert(entry);
}

std::vector<Recovery> Recoveries::Conclude(Time end) const {
  Greatest<Duration, Recovery> longest(kMost);
  for (const auto& [length, reload] : reloads_.items()) longest.Offer(length, reload);
  for (const auto& [server, lost] : lost_) {
    for (size_t level = 0; level < lost.logs.size(); ++level) {
      const Steps& log = lost.logs[level];
      if (log.tablets == 0) continue;
      const Time served = std::max(lost.stopped, log.finished ? log.served : end);
      const Time barred = log.barred == Time() && log.sealed != Time() ? log.fencing : log.barred;
      std::vector<Time> marks = InOrder({lost.stopped, lost.expired, barred, log.sealed, served}, served, log.finished);
      marks.push_back(std::max(served, log.reopened));
      longest.Offer(marks.back() - marks.front(),
                    {lost.machine, kLevelNames[level], false, log.finished, log.tablets, log.replayed, marks});
    }
  }
  std::vector<Recovery> recoveries;
  recoveries.reserve(longest.items().size());
  for (const auto& [length, recovery] : longest.items()) recoveries.push_back(recovery);
  std::ranges::sort(recoveries, {}, &Recovery::marks);
  return recoveries;
}

}  // namespace tabletop::page
