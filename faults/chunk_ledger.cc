#include "faults/chunk_ledger.h"

#include <fmt/core.h>

#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"

namespace tabletop::faults {
namespace {

using Level = Risk::Level;

bool TakesReplica(const Loss& loss, const sim::Process& holder, files::ChunkId chunk) {
  return loss.TakesDiskOf(holder) || (loss.owner == &holder && files::ParseReplicaName(loss.file) == chunk);
}

// Besides replicas, the only bytes that a chunkserver stores are copies in progress. Their names do not say which chunk
// they will become a replica of.
bool HasDamagedCopy(const sim::Process& holder) {
  return std::ranges::any_of(holder.directory().files(), [](const auto& entry) {
    return entry.second->damaged() && !files::ParseReplicaName(entry.first);
  });
}

bool HasDamagedReplica(const sim::Process& holder, files::ChunkId chunk) {
  const std::shared_ptr<sim::StoredFile> file = holder.directory().Find(files::ReplicaName(chunk));
  return file != nullptr && file->damaged();
}

// Only what would outlast a power cut counts, so bytes that a failed sync left in the cache do not.
bool HoldsCurrentReplica(const sim::Process& holder, files::ChunkId chunk, const files::Contents& sealed) {
  const std::string name = files::ReplicaName(chunk);
  const std::shared_ptr<sim::StoredFile> file = holder.directory().Find(name);
  const auto durable = holder.directory().durable_files().find(name);
  return durable != holder.directory().durable_files().end() && durable->second == file && !file->damaged() &&
         files::ScanReplica(chunk, file->ReadDurable()).index.contents().Covers(sealed);
}

// Those of the file that `event` frees, if it frees one. Other files may share them.
std::vector<files::ChunkId> ChunksLetGo(const files::Census& census, const Event& event) {
  const auto* removed = event.As<files::FileRemoved>();
  if (removed != nullptr && census.files().contains(removed->path)) return census.files().at(removed->path).chunks;
  const auto* purged = event.As<files::FilePurged>();
  if (purged != nullptr && census.trash().contains(purged->file)) return census.trash().at(purged->file).chunks;
  return {};
}

}  // namespace

void ChunkLedger::Observe(const sim::Process& process, const Event& event) {
  const std::vector<files::ChunkId> let_go = ChunksLetGo(census_, event);
  if (census_.Observe(event)) {
    for (const files::ChunkId chunk : let_go) {
      if (!census_.chunks().contains(chunk)) struck_off_.erase(chunk);
    }
    if (const auto* created = event.As<files::FileCreated>()) thinnest_ = std::min(thinnest_, created->replicas);
    if (const auto* set = event.As<files::ReplicasSet>()) thinnest_ = std::min(thinnest_, set->replicas);
    if (const auto* opened = event.As<files::ChunkOpened>()) ObserveChain(opened->replicas);
    if (const auto* sealed = event.As<files::ChunkSealed>()) struck_off_.erase(sealed->chunk);
  } else if (const auto* admitted = event.As<files::DiskAdmitted>()) {
    ChunkserverAt(process.address()).disk = admitted->disk;
  } else if (const auto* dead = event.As<files::ChunkserverDead>()) {
    Chunkserver& server = ChunkserverAt(dead->address);
    server.loss_unnoticed = false;
    if (!server.process->running()) server.given_up_run = server.process->starts();
  } else if (const auto* trimmed = event.As<files::ReplicaTrimmed>()) {
    if (census_.chunks().contains(trimmed->chunk)) struck_off_[trimmed->chunk].insert(trimmed->from);
  } else if (const auto* repaired = event.As<files::ChunkRepaired>()) {
    if (struck_off_.contains(repaired->chunk)) struck_off_[repaired->chunk].erase(repaired->to);
    Chunkserver& server = ChunkserverAt(repaired->to);
    if (server.disk) server.loss_unnoticed = false;
  }
}

ChunkLedger::Chunkserver& ChunkLedger::ChunkserverAt(Address address) {
  Chunkserver& server = chunkservers_[address];
  server.process = simulator_.FindProcess(address);
  TT_CHECK(server.process != nullptr);
  return server;
}

void ChunkLedger::ObserveChain(const std::vector<files::Server>& chain) {
  for (const files::Server& link : chain) {
    Chunkserver& server = ChunkserverAt(link.address);
    if (lost_disks_.contains(link.disk) || server.process->machine().drive().broken()) continue;
    if (!server.disk) server.disk = link.disk;  // It crashed before it could tell of its admission.
    if (server.disk == link.disk) server.loss_unnoticed = false;
  }
}

Risk ChunkLedger::Assess(const Loss& loss) const {
  if (loss.owner == nullptr) return AssessDisks(loss);
  const std::optional<files::ChunkId> id = files::ParseReplicaName(loss.file);
  if (!id) return chunkservers_.contains(loss.owner->address()) ? AssessCopy(*loss.owner) : Risk{};
  const auto chunk = census_.chunks().find(*id);
  if (chunk == census_.chunks().end()) return {Level::kLatent};  // It may be a spare that is about to join a file.
  return chunk->second.sealed ? AssessSealed(*id, chunk->second, loss, CountMisleadingDisks(loss))
                              : AssessOpen(*id, chunk->second, loss);
}

Risk ChunkLedger::AssessDisks(const Loss& loss) const {
  std::set<files::ChunkId> held;
  bool any = false;
  for (const auto& [address, server] : chunkservers_) {
    if (!loss.TakesDiskOf(*server.process)) continue;
    any = true;
    for (const auto& [name, file] : server.process->directory().files()) {
      if (const std::optional<files::ChunkId> id = files::ParseReplicaName(name)) held.insert(*id);
    }
  }
  if (!any) return {};

  // The master may put a chunk on two such disks, and that chunk could then never be sealed. Or it may trim a
  // chunk until only such disks have it.
  const size_t misleading = CountMisleadingDisks(loss);
  Risk risk{misleading > 1 || misleading >= thinnest_ ? Level::kLatent : Level::kNone};
  for (const auto& [id, chunk] : census_.chunks()) {
    if (!chunk.sealed) risk.Include(AssessOpen(id, chunk, loss));
    if (chunk.sealed && held.contains(id)) risk.Include(AssessSealed(id, chunk, loss, misleading));
    if (risk.level == Level::kBeyond) break;
  }
  return risk;
}

// Spoiling a copy destroys nothing, but it may go on to stand in for a good replica of any chunk.
Risk ChunkLedger::AssessCopy(const sim::Process& holder) const {
  const Loss whole_disk{.disks = {holder.machine().index()}};
  for (const auto& [id, chunk] : census_.chunks()) {
    if (!chunk.sealed && AssessOpen(id, chunk, whole_disk).level != Level::kNone) return {Level::kLatent};
  }
  std::map<std::string_view, size_t> damaged;
  size_t most_damaged = 0;
  for (const auto& [address, server] : chunkservers_) {
    for (const auto& [name, file] : server.process->directory().files()) {
      if (file->damaged() && files::ParseReplicaName(name)) most_damaged = std::max(most_damaged, ++damaged[name]);
    }
  }
  return {most_damaged + CountMisleadingDisks(whole_disk) >= thinnest_ ? Level::kLatent : Level::kNone};
}

// Disks from which the master may count a replica that, after `loss`, would be gone or bad.
size_t ChunkLedger::CountMisleadingDisks(const Loss& loss) const {
  return std::ranges::count_if(chunkservers_, [&](const auto& entry) {
    const Chunkserver& server = entry.second;
    if (loss.TakesDiskOf(*server.process)) return !server.IsGivenUp();
    return server.loss_unnoticed || HasDamagedCopy(*server.process);
  });
}

bool ChunkLedger::IsStruckOff(files::ChunkId chunk, const Chunkserver& server) const {
  const auto found = struck_off_.find(chunk);
  return found != struck_off_.end() && found->second.contains(server.process->address());
}

// Every acknowledged byte is synced on the whole chain, so a replica counts until its storage is harmed. A reported I/O
// error is no harm: it can only cost bytes that were never acknowledged.
Risk ChunkLedger::AssessOpen(files::ChunkId id, const files::Census::Chunk& chunk, const Loss& loss) const {
  size_t taken = 0;
  size_t left = 0;
  size_t in_doubt = 0;
  for (const files::Server& link : chunk.chain) {
    const Chunkserver& server = chunkservers_.at(link.address);
    if (server.disk != link.disk || IsStruckOff(id, server) || HasDamagedReplica(*server.process, id)) continue;
    if (TakesReplica(loss, *server.process, id)) {
      ++taken;
    } else {
      ++left;
      if (HasDamagedCopy(*server.process)) ++in_doubt;  // Sealing may put that copy in the replica's place.
    }
  }
  if (taken == 0) return {};
  if (left >= 2) return {left - in_doubt >= 2 ? Level::kNone : Level::kLatent};
  return {Level::kBeyond, fmt::format("the open chunk {} of {} keeps {} of its replicas, and needs 2", id.value,
                                      Quote(chunk.path), left)};
}

Risk ChunkLedger::AssessSealed(files::ChunkId id, const files::Census::Chunk& chunk, const Loss& loss,
                               size_t misleading) const {
  const std::string name = files::ReplicaName(id);
  std::vector<const Chunkserver*> taken;
  for (const auto& [address, server] : chunkservers_) {
    if (TakesReplica(loss, *server.process, id) && server.process->directory().Find(name)) taken.push_back(&server);
  }
  if (taken.empty()) return {};

  const auto counts = [&](const Chunkserver* server) {
    return !IsStruckOff(id, *server) && HoldsCurrentReplica(*server->process, id, *chunk.sealed);
  };
  bool one_is_left = false;
  for (const auto& [address, server] : chunkservers_) {
    const std::shared_ptr<sim::StoredFile> file = server.process->directory().Find(name);
    if (file == nullptr || loss.TakesDiskOf(*server.process)) continue;
    if (file->damaged() || TakesReplica(loss, *server.process, id)) {
      ++misleading;
    } else if (!one_is_left) {
      one_is_left = counts(&server);
    }
  }
  if (!one_is_left && std::ranges::any_of(taken, counts)) {
    return {Level::kBeyond, fmt::format("chunk {} of {} has no intact replica left", id.value, Quote(chunk.path))};
  }
  // With a full set of bad replicas that it takes for good ones, the master may trim the last good one as surplus.
  return {!one_is_left || misleading >= thinnest_ ? Level::kLatent : Level::kNone};
}

void ChunkLedger::Record(const Loss& loss) {
  for (auto& [address, server] : chunkservers_) {
    if (!loss.TakesDiskOf(*server.process) || !server.disk) continue;
    lost_disks_.insert(std::exchange(server.disk, {}));
    server.loss_unnoticed = !server.IsGivenUp();
  }
  if (const std::optional<files::ChunkId> id = files::ParseReplicaName(loss.file)) {
    const auto chunk = census_.chunks().find(*id);
    if (chunk == census_.chunks().end() || !chunk->second.sealed) struck_off_[*id].insert(loss.owner->address());
  }
}

}  // namespace tabletop::faults
