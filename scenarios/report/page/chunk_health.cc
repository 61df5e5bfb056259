#include "scenarios/report/page/chunk_health.h"

#include "faults/events.h"
#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "scenarios/checks/replicas.h"
#include "sim/simulator.h"

namespace tabletop::page {
namespace {

// At any one time. The rest are only counted.
constexpr size_t kMostWeakChunks = 200;
constexpr Duration kAuditPeriod = 250ms;

}  // namespace

void ChunkHealth::OnEvent(Time now, const sim::Process& process, const Event& event) {
  const sim::Simulator& simulator = process.simulator();
  if (now > changed_at_) CatchUp(simulator);
  if (++events_since_audit_ > chunks_.size() && now >= audited_at_ + kAuditPeriod) Audit(now, simulator);
  if (census_.Observe(event)) return OnChange(now, simulator, event);

  files::ChunkId touched;
  if (const auto* struck = event.As<faults::FaultStruck>()) {
    struck_.insert(struck_.end(), struck->machines.begin(), struck->machines.end());
    changed_at_ = now;
  } else if (const auto* repaired = event.As<files::ChunkRepaired>()) {
    Inspect(touched = repaired->chunk, *simulator.FindProcess(repaired->to));
  } else if (const auto* trimmed = event.As<files::ReplicaTrimmed>()) {
    Drop(touched = trimmed->chunk, simulator.FindProcess(trimmed->from));
  } else if (const auto* corrupt = event.As<files::ReplicaCorrupt>()) {
    Inspect(touched = corrupt->chunk);
  } else if (const auto* damaged = event.As<faults::FileDamaged>()) {
    Inspect(touched = files::ParseReplicaName(damaged->file).value_or(files::ChunkId()));
  }
  if (!touched) return;
  Review(now, touched);
  Publish(now);
}

// Once an instant is over: a fault is told of before it takes effect, and files are removed by the thousand.
void ChunkHealth::CatchUp(const sim::Simulator& simulator) {
  const Time then = std::exchange(changed_at_, kNever);
  for (const uint32_t machine : std::exchange(struck_, {})) {
    for (const auto& holder : simulator.machine(machine).processes()) ReviewHolder(then, *holder);
  }
  for (auto chunk = chunks_.begin(); chunk != chunks_.end() && chunks_.size() > census_.chunks().size();) {
    if (const files::ChunkId id = (chunk++)->first; !census_.chunks().contains(id)) Forget(then, id);
  }
  Publish(then);
}

// No event tells of a copy that sealing made, or that came after the master gave up on it. An audit looks at every
// file, so it waits until the run itself has done as much work.
void ChunkHealth::Audit(Time now, const sim::Simulator& simulator) {
  events_since_audit_ = 0;
  audited_at_ = now;
  if (by_copies_.back() == std::ssize(chunks_)) return;
  for (const auto& [id, replicas] : checks::FindReplicas(simulator)) {
    const auto chunk = chunks_.find(id);
    if (chunk == chunks_.end() || chunk->second.grade == files::kCopies) continue;
    const auto known = census_.chunks().find(id);
    if (known == census_.chunks().end() || !known->second.sealed) continue;
    for (const checks::Replica& replica : replicas) {
      if (std::ranges::count(chunk->second.copies, replica.file, &Copy::file) == 0) Inspect(id, *replica.holder);
    }
    Review(now, id);
  }
  Publish(now);
}

void ChunkHealth::OnChange(Time now, const sim::Simulator& simulator, const Event& event) {
  changed_at_ = now;
  if (const auto* opened = event.As<files::ChunkOpened>()) {
    for (const files::Server& server : opened->replicas) Inspect(opened->chunk, *simulator.FindProcess(server.address));
    Review(now, opened->chunk);
  } else if (const auto* sealed = event.As<files::ChunkSealed>()) {
    Inspect(sealed->chunk);
    Review(now, sealed->chunk);
  } else if (const auto* set = event.As<files::ReplicasSet>()) {
    for (const files::ChunkId chunk : census_.files().at(set->path).chunks) Review(now, chunk);
  }
  Publish(now);
}

void ChunkHealth::Inspect(files::ChunkId id, const sim::Process& holder) {
  const auto known = census_.chunks().find(id);
  if (known == census_.chunks().end()) return;
  Copy copy{&holder, true, holder.machine().drive().generation()};
  if (const std::optional<files::Contents>& sealed = known->second.sealed) {
    const std::optional<checks::Replica> replica = checks::FindReplica(holder, id);
    copy.file = replica ? replica->file : nullptr;
    copy.intact = replica && replica->IsCurrent(id, *sealed);
  }
  const auto [chunk, is_new] = chunks_.try_emplace(id);
  if (is_new) ++by_copies_[0];
  std::vector<Copy>& copies = chunk->second.copies;
  const auto old = std::ranges::find(copies, &holder, &Copy::holder);
  if (old == copies.end()) {
    copies.push_back(copy);
  } else {
    *old = copy;
  }
  holdings_[holder.address()].insert(id);
}

void ChunkHealth::Inspect(files::ChunkId id) {
  if (!chunks_.contains(id)) return;
  for (const Copy& copy : chunks_[id].copies) Inspect(id, *copy.holder);
}

void ChunkHealth::Drop(files::ChunkId id, const sim::Process* holder) {
  if (chunks_.contains(id)) std::erase_if(chunks_[id].copies, [&](const Copy& copy) { return copy.holder == holder; });
  holdings_[holder->address()].erase(id);
}

void ChunkHealth::Forget(Time now, files::ChunkId id) {
  const auto chunk = chunks_.extract(id);
  --by_copies_[chunk.mapped().grade];
  for (const Copy& copy : chunk.mapped().copies) holdings_[copy.holder->address()].erase(id);
  weak_.Close(now, id);
}

void ChunkHealth::Review(Time now, files::ChunkId id) {
  const auto chunk = chunks_.find(id);
  if (chunk == chunks_.end()) return;
  const auto known = census_.chunks().find(id);
  if (known == census_.chunks().end()) return Forget(now, id);

  WeakChunk state{id.value, known->second.path, !known->second.sealed};
  for (const Copy& copy : chunk->second.copies) {
    const sim::Machine& machine = copy.holder->machine();
    const bool kept = !machine.drive().broken() && copy.disk == machine.drive().generation();
    (copy.intact && kept && copy.holder->running() ? state.usable : state.unusable).push_back(machine.index());
  }
  const bool whole = state.usable.size() >= (state.open ? files::kCopies : known->second.replicas);
  --by_copies_[chunk->second.grade];
  ++by_copies_[chunk->second.grade = whole ? files::kCopies : std::min(state.usable.size(), files::kCopies - 1)];

  const Span<WeakChunk>* shown = weak_.Find(id);
  if (whole) {
    weak_.Close(now, id);
  } else if (shown == nullptr ? weak_.open() < kMostWeakChunks : shown->state != state) {
    weak_.Open(now, id, std::move(state));
  }
}

void ChunkHealth::ReviewHolder(Time now, const sim::Process& holder) {
  if (now > changed_at_) CatchUp(holder.simulator());
  const auto held = holdings_.find(holder.address());
  if (held == holdings_.end()) return;
  for (const files::ChunkId id : std::set(held->second)) Review(now, id);
  Publish(now);
}

void ChunkHealth::Publish(Time now) {
  const Span<ChunkCounts>* before = counts_.Find(0);
  if (before != nullptr && std::ranges::equal(before->state.by_copies, by_copies_)) return;
  if (before != nullptr) Plot(*before, now);
  counts_.Open(now, 0, {{by_copies_.begin(), by_copies_.end()}});
}

void ChunkHealth::Plot(const Span<ChunkCounts>& counts, Time until) {
  using enum Plotter::Gauge;
  for (size_t copies = 0; const Plotter::Gauge gauge : {kChunksWithNone, kChunksWithOne, kChunksWithTwo}) {
    plotter_.Hold(gauge, counts.from, until, counts.state.by_copies[copies++]);
  }
}

void ChunkHealth::Conclude(Time end, Data& data) {
  if (const Span<ChunkCounts>* last = counts_.Find(0)) Plot(*last, end);
  data.chunk_counts = counts_.Finish(end);
  data.weak_chunks = weak_.Finish(end);
}

}  // namespace tabletop::page
