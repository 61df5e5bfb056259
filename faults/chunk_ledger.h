#pragma once

#include <map>
#include <set>

#include "faults/risk.h"
#include "nodes/files/client/census.h"
#include "sim/simulator.h"

namespace tabletop::faults {

// The budget's rules for the file service: an open chunk keeps two of its replicas, and a sealed chunk one that is
// intact and current. It learns which chunks exist from events, and what each replica holds from its disk.
class ChunkLedger {
 public:
  explicit ChunkLedger(const sim::Simulator& simulator) : simulator_(simulator) {}

  void Observe(const sim::Process& process, const Event& event);
  Risk Assess(const Loss& loss) const;
  void Record(const Loss& loss);

 private:
  struct Chunkserver {
    const sim::Process* process = nullptr;
    files::DiskId disk;           // Zero from the loss of a disk until the next is admitted.
    bool loss_unnoticed = false;  // The master may still count on a disk that is gone.
    uint64_t given_up_run = 0;    // The master gave it up for dead after this run of its process had ended.

    // The master counts on nothing that its disk holds, and puts nothing there.
    bool IsGivenUp() const { return given_up_run == process->starts() && !process->running(); }
  };

  Chunkserver& ChunkserverAt(Address address);
  void ObserveChain(const std::vector<files::Server>& chain);
  bool IsStruckOff(files::ChunkId chunk, const Chunkserver& server) const;
  size_t CountMisleadingDisks(const Loss& loss) const;
  Risk AssessDisks(const Loss& loss) const;
  Risk AssessCopy(const sim::Process& holder) const;
  Risk AssessOpen(files::ChunkId id, const files::Census::Chunk& chunk, const Loss& loss) const;
  Risk AssessSealed(files::ChunkId id, const files::Census::Chunk& chunk, const Loss& loss, size_t misleading) const;

  const sim::Simulator& simulator_;
  files::Census census_;
  std::map<Address, Chunkserver> chunkservers_;
  std::set<files::DiskId> lost_disks_;
  // The fewest replicas that any file has asked for. Any chunk may yet be trimmed to that many.
  size_t thinnest_ = files::kCopies;
  // Replicas that do not count, whatever their disks show: those of an open chunk that were ever damaged, since
  // recovery may cut the damage off along with what it held, and those of a sealed chunk that are to be trimmed.
  std::map<files::ChunkId, std::set<Address>> struck_off_;
};

}  // namespace tabletop::faults
