#include "scenarios/checks/close_call.h"

#include <algorithm>
#include <span>
#include <utility>

#include "nodes/files/chunkserver/replica_format.h"
#include "scenarios/checks/replicas.h"
#include "scenarios/checks/scene.h"

namespace tabletop::checks {
namespace {

// `lost` are the machines whose disks are about to die, in order. Nothing unless the chunk is part of a file, and has a
// replica that is damaged or on one of those.
std::optional<CloseCall> CountCopies(const Scene& scene, files::ChunkId id, std::span<const Replica> replicas,
                                     std::span<const uint32_t> lost) {
  const auto is_lost = [&](const Replica& replica) {
    return std::ranges::binary_search(lost, replica.holder->machine().index());
  };
  const auto found = scene.census.chunks().find(id);
  if (found == scene.census.chunks().end()) return std::nullopt;
  if (!lost.empty() && std::ranges::none_of(replicas, is_lost)) return std::nullopt;

  const files::Census::Chunk& chunk = found->second;
  CloseCall call{.path = chunk.path, .chunk = id.value, .needed = chunk.sealed ? 1 : 2};
  const auto count = [&](const sim::Process& holder) {
    ++call.intact;
    call.powered += holder.machine().powered() ? 1 : 0;
  };
  if (chunk.sealed) {
    for (const Replica& replica : replicas) {
      if (!is_lost(replica) && replica.IsCurrent(id, *chunk.sealed)) count(*replica.holder);
    }
    return call;
  }
  // A link that the first append has yet to reach has no file, and has lost nothing.
  for (const files::Server& link : chunk.chain) {
    const sim::Process& holder = *scene.simulator.FindProcess(link.address);
    const std::optional<Replica> replica = FindReplica(holder, id);
    const bool harmed = is_lost({&holder, nullptr}) || holder.machine().drive().broken() || !scene.StillHas(link) ||
                        (replica && replica->file->damaged());
    if (!harmed) count(holder);
  }
  return call;
}

std::vector<Replica> ReplicasNamed(const sim::Simulator& simulator, const std::string& name) {
  std::vector<Replica> replicas;
  for (const auto& machine : simulator.machines()) {
    for (const auto& process : machine->processes()) {
      if (const auto file = process->directory().Find(name)) replicas.push_back({process.get(), file.get()});
    }
  }
  return replicas;
}

}  // namespace

// A strike is told of just before it lands, and damage to a file just after.
void CloseCalls::Observe(Time now, const Event& event) {
  const auto consider = [&](std::optional<CloseCall> call) {
    const auto margin = [](const CloseCall& of) { return std::pair(of.intact - of.needed, of.powered - of.needed); };
    if (!call || (closest_ && margin(*closest_) <= margin(*call))) return;
    closest_ = std::move(call);
    closest_->at = now.time_since_epoch();
  };
  if (const auto* struck = event.As<faults::FaultStruck>(); struck != nullptr && struck->kind == "disk-loss") {
    for (const auto& [id, replicas] : FindReplicas(scene_.simulator)) {
      consider(CountCopies(scene_, id, replicas, struck->machines));
    }
  } else if (const auto* damage = event.As<faults::FileDamaged>()) {
    const std::optional<files::ChunkId> id = files::ParseReplicaName(damage->file);
    if (id) consider(CountCopies(scene_, *id, ReplicasNamed(scene_.simulator, damage->file), {}));
  }
}

}  // namespace tabletop::checks
