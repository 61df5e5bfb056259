#include <algorithm>

#include "nodes/files/chunkserver/replica_format.h"
#include "nodes/files/client/events.h"
#include "scenarios/checks/kinds.h"
#include "scenarios/checks/replicas.h"

namespace tabletop::checks {
namespace {

// The replicas of a sealed chunk hold the same bytes, as far as each goes. They are compared when it is sealed, and
// again at the end, with any copies made since.
class ReplicasAgree : public Check {
 public:
  using Check::Check;

 private:
  void OnEvent(Time /*now*/, const sim::Process& /*process*/, const Event& event) override {
    const auto* sealed = scene().census_changed ? event.As<files::ChunkSealed>() : nullptr;
    if (sealed == nullptr || sealed->contents.length == 0) return;
    std::vector<Replica> replicas;
    for (const files::Server& server : scene().census.chunks().at(sealed->chunk).chain) {
      const auto replica = FindReplica(*scene().simulator.FindProcess(server.address), sealed->chunk);
      if (replica) replicas.push_back(*replica);
    }
    Compare(sealed->chunk, replicas);
  }

  Task<std::string> Inspect(const Audit& /*audit*/) override {
    for (const auto& [chunk, replicas] : FindReplicas(scene().simulator)) Compare(chunk, replicas);
    co_return "";
  }

  void Compare(files::ChunkId id, const std::vector<Replica>& replicas) {
    const auto chunk = scene().census.chunks().find(id);
    if (chunk == scene().census.chunks().end() || !chunk->second.sealed) return;
    std::string longest;
    const sim::Process* holder = nullptr;
    for (const Replica& replica : replicas) {
      std::string bytes = files::DecodeRecords(id, replica.file->Read());
      bytes.resize(std::min<size_t>(bytes.size(), chunk->second.sealed->length));
      if (!bytes.starts_with(longest) && !longest.starts_with(bytes)) {
        return Fail("{} and {} differ at byte {} of chunk {}, of {}", holder->full_name(), replica.holder->full_name(),
                    std::ranges::mismatch(bytes, longest).in1 - bytes.begin(), id.value, chunk->second.path);
      }
      if (bytes.size() > longest.size()) {
        longest = std::move(bytes);
        holder = replica.holder;
      }
    }
  }
};

}  // namespace

std::unique_ptr<Check> NewReplicasAgree(Scene& scene) { return New<ReplicasAgree>(scene); }

}  // namespace tabletop::checks
