#include "nodes/files/master/repairer.h"

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/files/client/events.h"

namespace tabletop::files {
namespace {

Fitness FitnessOfSealed(const Fleet::Member& member, const Holdings::Holding& holding, const Contents& sealed) {
  if (member.dead) return Fitness::kAway;
  if (holding.IsCurrent(sealed)) return member.draining ? Fitness::kLeaving : Fitness::kHealthy;
  return holding.report.contents ? Fitness::kStale : Fitness::kUnknown;
}

Fitness FitnessOfOpen(const Fleet::Member& member, const Server& link, const ReplicaReport* report) {
  if (member.dead || member.server.disk != link.disk) return Fitness::kAway;
  if (report != nullptr && report->corrupt()) return Fitness::kStale;
  if (member.server.run != link.run || (report != nullptr && !report->contents)) return Fitness::kUnknown;
  return member.draining ? Fitness::kLeaving : Fitness::kHealthy;
}

}  // namespace

Repairer::Repairer(rpc::Endpoint& endpoint, const Settings& settings, const Namespace& names, Agenda& agenda,
                   Holdings& holdings, Fleet& fleet, Sealer& sealer)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      settings_(settings),
      names_(names),
      agenda_(agenda),
      holdings_(holdings),
      fleet_(fleet),
      sealer_(sealer),
      placement_(settings.placement),
      treatments_(env_) {}

Task<> Repairer::Run() {
  co_await fleet_.Settle();
  while (true) {
    co_await agenda_.grown.Raised(postponed_.empty() ? kNever : postponed_.begin()->first);
    agenda_.grown.Lower();
    if (agenda_.everything) co_await ReviewEverything();
    for (const Time now = env_.Now(); !postponed_.empty() && postponed_.begin()->first <= now;) {
      agenda_.Add(postponed_.extract(postponed_.begin()).value().second);
      co_await Pace();
    }
    for (size_t left = agenda_.chunks.size(); left > 0; --left) {
      co_await Pace();
      const ChunkId chunk = agenda_.chunks.extract(agenda_.chunks.begin()).value();
      const Diagnosis due = Review(chunk);
      if (due.need == Diagnosis::Need::kNothing) continue;
      queue_.emplace(due.copies, names_.FindChunk(chunk)->priority != Priority::kHigh, chunk);
    }
    co_await StartTreatments();
    ReleaseDrained();
  }
}

// Comes between steps, so that however many chunks there are, the leader goes on answering and keeps its lease.
Task<> Repairer::Pace() {
  constexpr uint64_t kStepsPerTurn = 256;
  if (++steps_ % kStepsPerTurn == 0) co_await env_.Sleep(100us);
}

// Machines come and go by the rack, so a short pause lets one pass serve for many.
Task<> Repairer::ReviewEverything() {
  co_await env_.Sleep(50ms);
  agenda_.everything = false;
  prospects_.servers = fleet_.Select(&Fleet::Member::usable);
  prospects_.best = placement_.SpreadOf(placement_.Choose(prospects_.servers));
  draining_.clear();
  const auto is_draining = [](const Fleet::Member& member) { return member.draining && !member.dead; };
  for (const Server& server : fleet_.Select(is_draining)) draining_.try_emplace(server.address);

  const auto& chunks = names_.chunks();
  for (auto next = chunks.begin(); next != chunks.end();) {
    const ChunkId chunk = next->first;
    agenda_.Add(chunk);
    co_await Pace();
    next = chunks.upper_bound(chunk);
  }
}

Diagnosis Repairer::Review(ChunkId chunk) {
  const Diagnosis due = UpdateCase(chunk);
  for (auto& [address, in_need] : draining_) {
    in_need.erase(chunk);
    if (cases_.contains(chunk) && holdings_.Find(address, chunk) != nullptr) in_need.insert(chunk);
  }
  return due;
}

Diagnosis Repairer::UpdateCase(ChunkId chunk) {
  if (const auto found = cases_.find(chunk); found != cases_.end() && found->second.in_treatment) return {};
  if (names_.IsGone(chunk)) {
    while (!holdings_.Of(chunk).empty()) fleet_.Discard(holdings_.Of(chunk).front().address, chunk);
  }
  const ChunkRecord* record = names_.FindChunk(chunk);
  Diagnosis diagnosis;
  if (record != nullptr) {
    diagnosis = (record->sealed ? DiagnoseSealed : DiagnoseOpen)(placement_, HoldersOf(chunk), prospects_);
  }
  if (diagnosis.need == Diagnosis::Need::kNothing) {
    cases_.erase(chunk);
    return {};
  }

  // A writer avoids a chunkserver that has failed it for `chunkserver_timeout`, and would place no better before then.
  const Duration delay = record->sealed ? settings_.repair_delay : settings_.chunkserver_timeout;
  const Case& open_case = cases_.try_emplace(chunk, Case{.opened = env_.Now()}).first->second;
  const Time due = std::max(open_case.retry_at, open_case.opened + (diagnosis.can_wait ? delay : 0s));
  if (due <= env_.Now()) return diagnosis;
  postponed_.emplace(due, chunk);
  return {};
}

std::vector<Holder> Repairer::HoldersOf(ChunkId chunk) const {
  std::vector<Holder> holders;
  const ChunkRecord* record = names_.FindChunk(chunk);
  if (record == nullptr) return holders;
  if (record->sealed) {
    for (const Holdings::Holding& holding : holdings_.Of(chunk)) {
      const Fleet::Member& member = fleet_.at(holding.address);
      holders.push_back({member.server, FitnessOfSealed(member, holding, *record->sealed)});
    }
  }
  for (const Server& link : record->chain) {
    holders.push_back({link, FitnessOfOpen(fleet_.at(link.address), link, holdings_.Find(link.address, chunk))});
  }
  return holders;
}

Task<> Repairer::StartTreatments() {
  while (!queue_.empty() && std::cmp_less(treatments_.running(), settings_.repair_streams)) {
    const ChunkId chunk = std::get<ChunkId>(queue_.extract(queue_.begin()).value());
    const Diagnosis::Need need = Review(chunk).need;
    if (need != Diagnosis::Need::kNothing) treatments_.Spawn(Treat(chunk, need, cases_.at(chunk)));
    co_await Pace();
  }
}

void Repairer::ReleaseDrained() {
  if (agenda_.everything || !agenda_.chunks.empty()) return;
  for (const auto& [address, in_need] : draining_) {
    if (in_need.empty()) fleet_.Release(address);
  }
}

Task<> Repairer::Treat(ChunkId chunk, Diagnosis::Need need, Case& open_case) {
  constexpr int kMaxDoublings = 6;
  open_case.in_treatment = true;
  bool done = false;
  if (need == Diagnosis::Need::kSeal) {
    Probe<"files.live-chunk-sealed">(env_);
    done = (co_await sealer_.Seal(chunk)).ok();
  } else {
    done = co_await (need == Diagnosis::Need::kCopy ? AddCopy(chunk, open_case) : Trim(chunk, open_case));
  }
  open_case.in_treatment = false;
  open_case.failures = done ? 0 : std::min(open_case.failures + 1, kMaxDoublings);
  open_case.retry_at = env_.Now() + 50ms * (1 << open_case.failures);
  agenda_.Add(chunk);
}

Duration Repairer::TimeoutFor(const Case& open_case, ByteCount bytes) const {
  return (4 + 4 * open_case.failures) * TimeAllowed(settings_, bytes);
}

Task<bool> Repairer::AddCopy(ChunkId chunk, Case& open_case) {
  const std::vector<Holder> holders = HoldersOf(chunk);
  const Contents contents = names_.FindChunk(chunk)->sealed.value_or(Contents{});
  const std::vector<Server> candidates = fleet_.Select([&](const Fleet::Member& member) {
    return member.usable() && member.answers() && HasRoom(settings_, member.free, contents.length) &&
           !member.discards.contains(chunk) && !open_case.failed_targets.contains(member.server.address);
  });
  const std::optional<Server> target = ChooseTarget(placement_, holders, candidates, env_.random());
  if (!target) {
    Probe<"files.repair-out-of-targets">(env_);
    open_case.failed_targets.clear();  // Every other has had its chance.
    co_return false;
  }

  CopyChunk order{.chunk = chunk, .contents = contents, .source_version = contents.version, .repair = true};
  for (const Holder& holder : holders) {
    const bool current = holder.fitness == Fitness::kHealthy || holder.fitness == Fitness::kLeaving;
    if (current && fleet_.at(holder.server.address).answers()) order.sources.push_back(holder.server.address);
  }
  if (order.sources.empty()) co_return false;
  env_.random().Shuffle(order.sources);

  const Duration timeout = TimeoutFor(open_case, contents.length) + TimeAtRate(contents.length, settings_.repair_rate);
  if (!(co_await fleet_.Copy(*target, std::move(order), timeout)).ok()) {
    Probe<"files.repair-target-failed">(env_);
    open_case.failed_targets.insert(target->address);
    co_return false;
  }
  env_.Emit(ChunkRepaired{chunk, target->address, contents.length});
  co_return true;
}

// The replicas that stay are read first: one that has rotted unseen must not cost a good one its place.
Task<bool> Repairer::Trim(ChunkId chunk, const Case& open_case) {
  const Contents sealed = names_.FindChunk(chunk)->sealed.value_or(Contents{});
  const std::vector<Server> kept = placement_.Choose(ServersWith(HoldersOf(chunk), Fitness::kHealthy), &env_.random());
  for (const Server& server : kept) {
    const auto report =
        co_await endpoint_.Call(server.address, CheckChunk{server.run, chunk}, TimeoutFor(open_case, sealed.length));
    if (!report.ok() || !Holdings::Holding{server.address, *report}.IsCurrent(sealed)) {
      Probe<"files.trim-called-off">(env_);
      co_return false;
    }
  }

  const std::vector<Holder> holders = HoldersOf(chunk);
  const std::vector<Server> healthy = ServersWith(holders, Fitness::kHealthy);
  if (!std::ranges::all_of(kept, [&](const Server& server) { return Includes(healthy, server.address); })) {
    co_return false;
  }
  for (const auto& [server, fitness] : holders) {
    if (fitness == Fitness::kAway || fitness == Fitness::kLeaving || Includes(kept, server.address)) continue;
    env_.Emit(ReplicaTrimmed{chunk, server.address});
    fleet_.Discard(server.address, chunk);
  }
  co_return true;
}

}  // namespace tabletop::files
