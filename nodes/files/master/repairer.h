#pragma once

#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "nodes/files/master/sealer.h"

namespace tabletop::files {

// Keeps every chunk at as many well spread replicas as it should have, and has all other replicas deleted.
class Repairer {
 public:
  Repairer(Office& office, Sealer& sealer) : office_(office), env_(office.env), sealer_(sealer), treatments_(env_) {}

  // Works through the agenda. Never returns.
  Task<> Run();

  // Whether it has looked at every change so far.
  bool up_to_date() const { return !office_.agenda.everything && office_.agenda.chunks.empty(); }
  // And has nothing to do for now.
  bool idle() const { return up_to_date() && queue_.empty() && treatments_.running() == 0; }
  bool HasCase(ChunkId chunk) const { return cases_.contains(chunk); }
  // The chunks that lack healthy replicas, each with the number that can be read.
  const std::map<ChunkId, size_t>& shortages() const { return shortages_; }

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
  Diagnosis Diagnose(ChunkId chunk);
  Diagnosis UpdateCase(ChunkId chunk, const Diagnosis& diagnosis);
  Urgency UrgencyOf(ChunkId chunk, const Diagnosis& diagnosis) const;
  Task<> StartTreatments();
  void ReleaseStopping();

  Task<> Treat(ChunkId chunk, Diagnosis diagnosis, Case& open_case);
  Task<bool> AddCopy(ChunkId chunk, bool short_of_replicas, Case& open_case);

  Office& office_;
  Env& env_;
  Sealer& sealer_;
  Prospects prospects_;
  std::map<Address, std::set<ChunkId>> stopping_;  // Each with those of its chunks that have a case.
  std::map<ChunkId, Case> cases_;
  std::map<ChunkId, size_t> shortages_;
  // Either may hold an outdated entry, so a chunk is reviewed again when it comes up.
  std::set<std::pair<Time, ChunkId>> postponed_;
  std::set<Urgency> queue_;
  uint64_t steps_ = 0;
  Scope treatments_;
};

}  // namespace tabletop::files
