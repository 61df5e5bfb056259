#include <algorithm>
#include <set>

#include "scenarios/checks/kinds.h"
#include "scenarios/checks/replicas.h"

namespace tabletop::checks {
namespace {

// In the end every sealed chunk has as many whole copies on disk as its files ask for, over as many racks and PDUs as
// its placement promises. No chunk that has lost a replica is left open, where it cannot be repaired.
class Spread : public Check {
 public:
  using Check::Check;

 private:
  struct Reach {
    std::set<uint32_t> machines;
    std::set<uint32_t> racks;
    std::set<uint32_t> pdus;

    void Add(const sim::Process& process) {
      const Location& location = process.machine().location();
      machines.insert(location.machine);
      racks.insert(location.rack);
      pdus.insert(location.pdu);
    }
  };

  Task<std::string> Inspect(const Audit& /*audit*/) override {
    Reach cluster;
    for (const sim::Process* process : scene().ProcessesOf(roles::Role::kChunkserver)) cluster.Add(*process);
    const bool by_pdu = settings().files.placement == "pdus";

    auto replicas = FindReplicas(scene().simulator);
    for (const auto& [id, chunk] : scene().census.chunks()) {
      const auto kept = [this](const files::Server& server) { return scene().StillHas(server); };
      if (!chunk.sealed && !replicas[id].empty() && !std::ranges::all_of(chunk.chain, kept)) {
        co_return fmt::format("chunk {}, of {}, has lost a disk and is still open", id.value, chunk.path);
      }
      if (!chunk.sealed || spread_.contains(id)) continue;
      const size_t copies = std::min(cluster.machines.size(), chunk.replicas);
      const size_t racks = std::min<size_t>({cluster.racks.size(), copies, by_pdu ? copies : 2});
      const size_t pdus = std::min<size_t>(cluster.pdus.size(), by_pdu ? copies : 1);
      Reach reach;
      std::string found;
      for (const Replica& replica : replicas[id]) {
        const bool unnoticed = replica.file->damaged() && !scene().AwaitsScrub();
        const bool counts = unnoticed || replica.IsCurrent(id, *chunk.sealed);
        if (counts) reach.Add(*replica.holder);
        const Location& at = replica.holder->machine().location();
        found += fmt::format("\n  {} one on machine {}, rack {}, PDU {}", counts ? "a whole" : "a stale or damaged",
                             at.machine, at.rack, at.pdu);
      }
      if (reach.machines.size() < copies || reach.racks.size() < racks || reach.pdus.size() < pdus) {
        co_return fmt::format("chunk {}, of {}, should have {} copies over {} racks and {} PDUs, but has{}", id.value,
                              chunk.path, copies, racks, pdus, found.empty() ? " none" : found);
      }
      spread_.insert(id);
    }
    co_return "";
  }

  std::set<files::ChunkId> spread_;  // Found so already.
};

}  // namespace

std::unique_ptr<Check> NewSpread(Scene& scene) { return New<Spread>(scene); }

}  // namespace tabletop::checks
