#include "scenarios/report/page/inquest.h"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/files/client/events.h"
#include "nodes/files/master/master.h"
#include "nodes/lock/server/server.h"
#include "scenarios/report/page/decode.h"
#include "scenarios/report/page/floor_plan.h"
#include "scenarios/runner/described.h"
#include "scenarios/runner/lifecycle.h"

namespace tabletop::page {
namespace {

constexpr size_t kFirstOfKind = 4;
constexpr size_t kLastOfKind = 16;
constexpr size_t kMostSuspects = 24;
constexpr size_t kMostBystanders = 3;
constexpr size_t kMostRecent = 6;
constexpr size_t kMostRunning = 16;
constexpr size_t kMostNamed = 8;
constexpr Duration kAftereffect = 5s;

template <typename T>
bool PushKeepingLast(std::deque<T>& items, T item, size_t most) {
  items.push_back(std::move(item));
  const bool full = items.size() > most;
  if (full) items.pop_front();
  return full;
}

// No row can be found, or recovered, while the root or METADATA is not served.
bool IsAboutIndex(const Event& event, std::string_view fields) {
  const bool loading = event.As<client::RecoveryStarted>() != nullptr || event.As<client::LoadFailed>() != nullptr ||
                       event.As<client::TabletServing>() != nullptr;
  return loading && runner::NumberField(fields, "table") < client::kFirstUserTable.value;
}

size_t RemotenessOf(const Suspect& suspect) { return suspect.direct ? 0 : suspect.role.empty() ? 2 : 1; }

// The row of a workload on the lock cell or the file service is a file, which depends on that service's Paxos group.
Clues CluesIn(const spec::Scenario& scenario, std::string_view detail) {
  Clues clues = FindClues(detail);
  for (const spec::Workload& workload : scenario.workloads) {
    if (!clues.row || workload->service() == faults::Service::kTables) continue;
    const auto& [folder, name] = *clues.row;
    if (folder.substr(0, folder.find('.')) != workload->kind()) continue;
    clues.subjects.rows.clear();
    clues.subjects.paths.insert(fmt::format("/{}/{}", folder, name));
    clues.subjects.groups.emplace(workload->service() == faults::Service::kFiles ? files::MasterGroup({}).name
                                                                                 : lock::kGroupName);
  }
  return clues;
}

}  // namespace

Inquest::Inquest(const spec::Scenario& scenario, const runner::Verdict& failure, Wiretap& wiretap)
    : check_(failure.name), clues_(CluesIn(scenario, failure.detail)), wiretap_(wiretap) {}

void Inquest::OnEvent(Time now, const sim::Process& process, const Event& event) {
  if (const auto* lifted = event.As<faults::FaultLifted>()) return OnLifted(now, lifted->strike);
  if (now > until_) return;
  if (const auto* struck = event.As<faults::FaultStruck>()) return OnStruck(now, *struck);
  const std::string fields = event.Describe();
  const bool echo = echoes_.IsEcho(now, process, fields);
  const bool bears = focus_.Observe(process, event, fields);
  if (echo) return;
  if (!bears && IsAboutIndex(event, fields) && !clues_.subjects.rows.empty()) {
    Record(HappeningOf(now, process, event.name(), fields), "of an index");
  }
  if (!bears) return;

  const bool on_named_file = clues_.subjects.paths.contains(runner::TextField(fields, "path").value_or(""));
  if (on_named_file && event.As<files::FileRemoved>() != nullptr) removed_at_ = now;
  Record(HappeningOf(now, process, event.name(), fields), on_named_file ? "of the file" : "");
  Implicate();
}

void Inquest::OnProcessStart(Time now, const sim::Process& process) {
  if (now <= until_ && focus_.Concerns(process)) Record(HappeningOf(now, process, runner::kProcessStarted, "{}"));
}

void Inquest::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  if (now <= until_ && focus_.Concerns(process)) Record(EndOf(now, process, reason));
}

void Inquest::Record(Happening happening, std::string_view sort) {
  Reel& reel = reels_[{happening.event, sort}];
  if (clues_.since && happening.at >= *clues_.since && reel.first.size() < kFirstOfKind) {
    reel.first.emplace_back(++events_, std::move(happening));
  } else {
    thinned_ |= PushKeepingLast(reel.last, {++events_, std::move(happening)}, kLastOfKind);
  }
}

void Inquest::OnStruck(Time now, const faults::FaultStruck& struck) {
  Strike& strike = in_force_[struck.strike] = {{{now, kNever, FaultOf(struck)}}, struck.machines};
  std::ranges::sort(strike.machines);
  Implicate();
}

void Inquest::OnLifted(Time now, uint64_t strike) {
  const auto over = in_force_.extract(strike);
  if (!over) return;
  Suspect& suspect = over.mapped().suspect;
  suspect.fault.until = now;
  PushKeepingLast(lifted_[RemotenessOf(suspect)], suspect, kMostSuspects);
}

// A subject may come to depend on a machine while a fault is already there.
void Inquest::Implicate() {
  if (std::ranges::all_of(in_force_, [](const auto& entry) { return entry.second.suspect.direct; })) return;
  std::vector<runner::Focus::Support> supports = focus_.Supports();
  if (const sim::Process* client = clues_.culprit ? wiretap_.ProcessOf(clues_.culprit->client) : nullptr) {
    supports.push_back({client->machine().index(), false, "ran the client"});
  }
  for (auto& [number, strike] : in_force_) {
    Suspect& suspect = strike.suspect;
    for (const runner::Focus::Support& support : supports) {
      const bool closer = suspect.role.empty() || (support.direct && !suspect.direct);
      if (!closer || !std::ranges::binary_search(strike.machines, support.machine)) continue;
      suspect.machine = support.machine;
      suspect.direct = support.direct;
      suspect.role = support.role;
    }
  }
}

void Inquest::Begin(const history::Operation& operation) {
  if (!clues_.row || !clues_.row->Matches(operation.row)) return;
  const bool listed = std::ranges::count(clues_.operations, OperationId::Of(operation)) > 0;
  if (listed || (Time(operation.start) <= until_ && running_.size() < kMostRunning)) {
    running_.push_back(wiretap_.Follow(operation));
  }
}

void Inquest::Finish(const history::Operation& /*operation*/) {
  const auto ended =
      std::ranges::find_if(running_, [](const auto& follower) { return follower->operation().has_value(); });
  if (ended == running_.end()) return;
  std::shared_ptr<Follower> follower = std::move(*ended);
  running_.erase(ended);
  const history::Operation& operation = *follower->operation();
  if (!operation.IsRead() && operation.outcome == history::Outcome::kOk) last_write_ = follower;
  if (IsNamed(*follower) && named_.size() < kMostNamed) return named_.push_back(std::move(follower));
  PushKeepingLast(recent_, std::move(follower), kMostRecent);
}

bool Inquest::IsNamed(const Follower& follower) const {
  if (!clues_.operations.empty()) return std::ranges::count(clues_.operations, follower.id()) > 0;
  return !follower.operation()->flaw.empty() && Time(follower.operation()->end) <= until_;
}

// The direct come first, and then the latest. A file is found missing long after it went, so the faults of that time
// come before all. Those that struck nothing of the subjects' are given only when no others are.
std::vector<Suspect> Inquest::RankSuspects(const runner::Result& result) {
  while (!in_force_.empty()) OnLifted(Time(result.simulated), in_force_.begin()->first);
  const auto& [direct, indirect, bystanders] = lifted_;
  std::vector<Suspect> suspects(direct.begin(), direct.end());
  suspects.insert(suspects.end(), indirect.begin(), indirect.end());
  const size_t most = suspects.empty() ? kMostBystanders : suspects.size();
  if (suspects.empty()) suspects.assign(bystanders.begin(), bystanders.end());

  std::ranges::sort(suspects, std::greater(), [&](const Suspect& suspect) {
    const auto& [from, until, fault] = suspect.fault;
    const bool at_removal = removed_at_ && from <= *removed_at_ && *removed_at_ <= until + kAftereffect;
    return std::tuple(at_removal, suspect.direct, std::min(until, until_), fault.number);
  });
  suspects.resize(std::min(suspects.size(), most));
  for (Suspect& suspect : suspects) AddWords(suspect.fault.state, result);
  return suspects;
}

Evidence Inquest::Conclude(const runner::Result& result, const std::function<int64_t(const Follower&)>& enter) {
  Evidence evidence{check_, clues_.at, clues_.names, RankSuspects(result)};
  evidence.thinned = thinned_;

  std::map<uint64_t, Happening> chain;
  for (const auto& [event, reel] : reels_) {
    chain.insert(reel.first.begin(), reel.first.end());
    chain.insert(reel.last.begin(), reel.last.end());
  }
  for (auto& [place, happening] : chain) evidence.chain.push_back(std::move(happening));

  std::map<OperationId, const Follower*> exhibits;
  for (const auto& follower : named_) exhibits[follower->id()] = follower.get();
  for (const auto& follower : recent_) exhibits[follower->id()] = follower.get();
  if (last_write_ != nullptr) exhibits[last_write_->id()] = last_write_.get();
  for (const auto& [id, follower] : exhibits) {
    const bool named = IsNamed(*follower);
    evidence.exhibits.push_back({enter(*follower), named, named && clues_.culprit.value_or(id) == id});
  }
  return evidence;
}

}  // namespace tabletop::page
