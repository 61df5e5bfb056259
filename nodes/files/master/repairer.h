#pragma once

#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "nodes/files/master/diagnosis.h"
#include "nodes/files/master/sealer.h"

namespace tabletop::files {

// Keeps every chunk at kCopies well spread replicas, and has all other replicas deleted.
class Repairer {
 public:
  Repairer(rpc::Endpoint& endpoint, const Settings& settings, const Namespace& names, Agenda& agenda,
           Holdings& holdings, Fleet& fleet, Sealer& sealer);

  // Works through the agenda. Never returns.
  Task<> Run();

 private:
  // A chunk that needs something.
  struct Case {
    Time opened;
    Time retry_at = Time::min();
    int failures = 0;  // In a row.
    std::set<Address> failed_targets;
    bool in_treatment = false;
  };

  // The lowest goes first: fewest copies, then high priority.
  using Urgency = std::tuple<size_t, bool, ChunkId>;

  Task<> Pace();
  Task<> ReviewEverything();
  // Brings the chunk's case up to date, and gives what is to be done now.
  Diagnosis Review(ChunkId chunk);
  Diagnosis UpdateCase(ChunkId chunk);
  std::vector<Holder> HoldersOf(ChunkId chunk) const;
  Task<> StartTreatments();
  void ReleaseDrained();

  Task<> Treat(ChunkId chunk, Diagnosis::Need need, Case& open_case);
  Task<bool> AddCopy(ChunkId chunk, Case& open_case);
  Task<bool> Trim(ChunkId chunk, const Case& open_case);
  Duration TimeoutFor(const Case& open_case, ByteCount bytes) const;

  rpc::Endpoint& endpoint_;
  Env& env_;
  const Settings& settings_;
  const Namespace& names_;
  Agenda& agenda_;
  Holdings& holdings_;
  Fleet& fleet_;
  Sealer& sealer_;
  const Placement placement_;
  Prospects prospects_;
  std::map<Address, std::set<ChunkId>> draining_;  // Each with those of its chunks that have a case.
  std::map<ChunkId, Case> cases_;
  // Either may hold an outdated entry, so a chunk is reviewed again when it comes up.
  std::set<std::pair<Time, ChunkId>> postponed_;
  std::set<Urgency> queue_;
  uint64_t steps_ = 0;
  Scope treatments_;
};

}  // namespace tabletop::files
