#include "nodes/files/chunkserver/store.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"

namespace tabletop::files {
namespace {

constexpr std::string_view kScratchPrefix = "scratch-";
constexpr int64_t kRemovalsAtOnce = 2;

}  // namespace

Store::Store(Env& env, const Settings& settings, const std::vector<std::string>& names, Disk::Space space)
    : settings_(settings), shelf_{env}, measure_due_(env), removing_(env, kRemovalsAtOnce), removals_(env) {
  NoteSpace(space);
  for (const std::string& name : names) {
    if (const std::optional<ChunkId> chunk = ParseReplicaName(name)) Add(*chunk, Replica::Origin::kDisk);
    if (name.starts_with(kScratchPrefix)) {
      Probe<"files.unfinished-copy-removed">(env);
      DiscardScratch(name);
    }
  }
}

std::shared_ptr<Replica> Store::Add(ChunkId chunk, Replica::Origin origin) {
  if (being_removed_.contains(chunk)) return nullptr;
  return replicas_[chunk] = std::make_shared<Replica>(shelf_, chunk, origin);
}

std::shared_ptr<Replica> Store::Find(ChunkId chunk) const {
  const auto found = replicas_.find(chunk);
  return found == replicas_.end() ? nullptr : found->second;
}

std::shared_ptr<Replica> Store::FindOrAddForWriter(ChunkId chunk) {
  if (std::shared_ptr<Replica> replica = Find(chunk)) return replica;
  return chunk > highest_fenced_ ? Add(chunk, Replica::Origin::kWriter) : nullptr;
}

std::shared_ptr<Replica> Store::FindOrAddForCopy(ChunkId chunk) {
  if (std::shared_ptr<Replica> replica = Find(chunk)) return replica;
  return Add(chunk, Replica::Origin::kCopy);
}

std::shared_ptr<Replica> Store::After(ChunkId chunk) const {
  const auto next = replicas_.upper_bound(chunk);
  return next == replicas_.end() ? nullptr : next->second;
}

void Store::Fence(ChunkId chunk) {
  highest_fenced_ = std::max(highest_fenced_, chunk);
  if (const std::shared_ptr<Replica> replica = Find(chunk)) replica->Fence();
}

void Store::Discard(ChunkId chunk) {
  if (auto entry = replicas_.extract(chunk)) removals_.Spawn(RemoveReplica(chunk, std::move(entry.mapped())));
}

std::string Store::NewScratchName() { return fmt::format("{}{:x}", kScratchPrefix, shelf_.env.random().Next()); }

Task<> Store::RemoveReplica(ChunkId chunk, std::shared_ptr<Replica> replica) {
  being_removed_.insert(chunk);
  co_await replica->Retire();
  co_await Remove(ReplicaName(chunk));
  being_removed_.erase(chunk);
}

// The directory is not synced: a file that a power cut brings back is reported, and discarded again.
Task<> Store::Remove(std::string name) {
  const Semaphore::Permit turn = co_await removing_.Acquire();
  for (Backoff backoff(shelf_.env, 10ms, 2s);; co_await backoff.Pause()) {
    const absl::Status removed = co_await shelf_.env.disk().Remove(name);
    if (removed.ok() || absl::IsNotFound(removed)) co_return;
  }
}

void Store::NoteSpace(Disk::Space space) {
  const ByteCount share = std::min(space.capacity / 50, settings_.disk_reserve);
  space_ = {space.capacity, space.free, std::max(4 * settings_.chunk_size, share)};
  claimed_ = 0;
}

bool Store::Claim(ByteCount bytes, Priority priority) {
  constexpr ByteCount kMostUnmeasured = 16 * kMiB;
  const ByteCount padded = bytes + kSectorSize;
  if (!space_.HasRoom(padded, priority)) {
    Probe<"files.no-room">(shelf_.env);
    return false;
  }
  space_.free -= padded;
  claimed_ += padded;
  if (claimed_ > kMostUnmeasured) measure_due_.Raise();
  return true;
}

std::vector<ReplicaReport> Store::TakeReports(size_t limit) {
  std::vector<ReplicaReport> reports;
  auto next = shelf_.changed.begin();
  for (; next != shelf_.changed.end() && reports.size() < limit; ++next) {
    if (const std::shared_ptr<Replica> replica = Find(*next)) reports.push_back(replica->Report());
  }
  shelf_.changed.erase(shelf_.changed.begin(), next);
  return reports;
}

void Store::ReportAllAgain() {
  for (const auto& [chunk, replica] : replicas_) ReportAgain(chunk);
}

}  // namespace tabletop::files
