#include "nodes/files/master/repairer.h"

#include <algorithm>

#include "engine/runtime/seam.h"
#include "nodes/files/master/replication.h"

namespace tabletop::files {

Task<> Repairer::Run() {
  Agenda& agenda = office_.agenda;
  co_await office_.fleet.Settle();
  while (true) {
    co_await agenda.grown.Raised(postponed_.empty() ? kNever : postponed_.begin()->first);
    agenda.grown.Lower();
    if (agenda.everything) co_await ReviewEverything();
    for (const Time now = env_.Now(); !postponed_.empty() && postponed_.begin()->first <= now;) {
      agenda.Add(postponed_.extract(postponed_.begin()).value().second);
      co_await Pace();
    }
    for (size_t left = agenda.chunks.size(); left > 0; --left) {
      co_await Pace();
      const ChunkId chunk = agenda.chunks.extract(agenda.chunks.begin()).value();
      const Diagnosis due = Review(chunk);
      if (due.need != Diagnosis::Need::kNothing) queue_.insert(UrgencyOf(chunk, due));
    }
    co_await StartTreatments();
    ReleaseStopping();
  }
}

// Comes between steps, so that however many chunks there are, the leader goes on answering and keeps its lease.
Task<> Repairer::Pace() {
  constexpr uint64_t kStepsPerTurn = 256;
  if (++steps_ % kStepsPerTurn == 0) co_await env_.Sleep(100us);
}

// Machines come and go by the rack, so a short pause lets one pass serve for many. Those that died along with the
// last must be known to be silent, or a chunk with one copy left would pass for one with two.
Task<> Repairer::ReviewEverything() {
  Fleet& fleet = office_.fleet;
  co_await env_.Sleep(50ms);
  co_await fleet.Refresh(fleet.Select(&Fleet::Member::answers), fleet.last_loss(),
                         env_.Now() + 2 * office_.settings.chunk_timeout);
  office_.agenda.everything = false;
  prospects_ = {office_.placement, fleet.Select(&Fleet::Member::usable)};
  stopping_.clear();
  const auto is_stopping = [](const Fleet::Member& member) { return member.stopping && !member.dead; };
  for (const Server& server : fleet.Select(is_stopping)) stopping_.try_emplace(server.address);

  const auto& chunks = office_.names.chunks();
  for (auto next = chunks.begin(); next != chunks.end();) {
    const ChunkId chunk = next->first;
    office_.agenda.Add(chunk);
    co_await Pace();
    next = chunks.upper_bound(chunk);
  }
}

Diagnosis Repairer::Review(ChunkId chunk) {
  const Diagnosis diagnosis = Diagnose(chunk);
  if (diagnosis.short_of_replicas) {
    shortages_[chunk] = diagnosis.copies;
  } else {
    shortages_.erase(chunk);
  }
  const Diagnosis due = UpdateCase(chunk, diagnosis);
  for (auto& [address, in_need] : stopping_) {
    in_need.erase(chunk);
    if (cases_.contains(chunk) && office_.holdings.Find(address, chunk) != nullptr) in_need.insert(chunk);
  }
  return due;
}

Diagnosis Repairer::Diagnose(ChunkId chunk) {
  if (office_.names.IsGone(chunk)) {
    const Holdings& holdings = office_.holdings;
    while (!holdings.Of(chunk).empty()) office_.fleet.Discard(holdings.Of(chunk).front().address, chunk);
  }
  const ChunkRecord* record = office_.names.FindChunk(chunk);
  if (record == nullptr) return {};
  const std::vector<Holder> holders = office_.HoldersOf(chunk);
  if (!record->sealed) return DiagnoseOpen(office_.placement, holders, record->wanted(), prospects_);

  Diagnosis diagnosis = DiagnoseSealed(office_.placement, holders, record->wanted(), prospects_);
  if (diagnosis.short_of_replicas) {
    // A chunkserver that is silent, but not yet dead, calls for no repair by itself. It does make one more urgent.
    diagnosis.copies = office_.Readable(holders).size();
    diagnosis.can_wait &= diagnosis.copies >= 2;
  }
  return diagnosis;
}

Diagnosis Repairer::UpdateCase(ChunkId chunk, const Diagnosis& diagnosis) {
  if (const auto found = cases_.find(chunk); found != cases_.end() && found->second.in_treatment) return {};
  if (diagnosis.need == Diagnosis::Need::kNothing) {
    cases_.erase(chunk);
    return {};
  }

  // A writer avoids a chunkserver that has failed it for `chunkserver_timeout`, and would place no better before then.
  const Settings& settings = office_.settings;
  const Duration delay = office_.names.IsOpen(chunk) ? settings.chunkserver_timeout : settings.repair_delay;
  const Case& open_case = cases_.try_emplace(chunk, Case{.opened = env_.Now()}).first->second;
  const Time due = std::max(open_case.retry_at, open_case.opened + (diagnosis.can_wait ? delay : 0s));
  if (due <= env_.Now()) return diagnosis;
  postponed_.emplace(due, chunk);
  return {};
}

// A trim only frees space, so it waits for every copy and seal.
Repairer::Urgency Repairer::UrgencyOf(ChunkId chunk, const Diagnosis& diagnosis) const {
  return {diagnosis.need == Diagnosis::Need::kTrim ? SIZE_MAX : diagnosis.copies,
          office_.names.FindChunk(chunk)->priority != Priority::kHigh, chunk};
}

Task<> Repairer::StartTreatments() {
  while (!queue_.empty() && std::cmp_less(treatments_.running(), office_.settings.repair_streams)) {
    const Urgency queued = queue_.extract(queue_.begin()).value();
    const ChunkId chunk = std::get<ChunkId>(queued);
    if (const Diagnosis due = Review(chunk); due.need != Diagnosis::Need::kNothing) {
      const Urgency urgency = UrgencyOf(chunk, due);
      if (urgency > queued) {
        queue_.insert(urgency);
      } else {
        treatments_.Spawn(Treat(chunk, due, cases_.at(chunk)));
      }
    }
    co_await Pace();
  }
}

void Repairer::ReleaseStopping() {
  if (!up_to_date()) return;
  for (const auto& [address, in_need] : stopping_) {
    if (in_need.empty()) office_.fleet.Release(address);
  }
}

Task<> Repairer::Treat(ChunkId chunk, Diagnosis diagnosis, Case& open_case) {
  constexpr int kMaxDoublings = 6;
  open_case.in_treatment = true;
  bool done = false;
  if (diagnosis.need == Diagnosis::Need::kSeal) {
    Probe<"files.live-chunk-sealed">(env_);
    done = (co_await sealer_.Seal(chunk)).ok();
  } else if (diagnosis.need == Diagnosis::Need::kCopy) {
    done = co_await AddCopy(chunk, diagnosis.short_of_replicas, open_case);
  } else {
    done = co_await TrimReplicas(office_, chunk, open_case.failures);
  }
  open_case.in_treatment = false;
  open_case.failures = done ? 0 : std::min(open_case.failures + 1, kMaxDoublings);
  open_case.retry_at = env_.Now() + 50ms * (1 << open_case.failures);
  office_.agenda.Add(chunk);
}

Task<bool> Repairer::AddCopy(ChunkId chunk, bool short_of_replicas, Case& open_case) {
  std::vector<Server> candidates = PossibleTargets(office_, chunk);
  std::erase_if(candidates, [&](const Server& server) { return open_case.failed_targets.contains(server.address); });
  const std::optional<Server> target =
      ChooseTarget(office_.placement, office_.HoldersOf(chunk), office_.names.FindChunk(chunk)->wanted(), candidates,
                   office_.fleet.PickLighter());
  if (!target) {
    Probe<"files.repair-out-of-targets">(env_);
    open_case.failed_targets.clear();  // Every other has had its chance.
    co_return false;
  }
  const CopyReason reason = short_of_replicas ? CopyReason::kShortage : CopyReason::kSpread;
  const bool copied = co_await CopyReplica(office_, chunk, *target, reason, open_case.failures);
  if (!copied) open_case.failed_targets.insert(target->address);
  co_return copied;
}

}  // namespace tabletop::files
