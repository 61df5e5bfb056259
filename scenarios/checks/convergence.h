#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/model/schema.h"
#include "engine/runtime/event.h"

namespace tabletop::checks {

// Judges one table of the workload `replicated` by the rule in docs/replication.md: it replays the changes of both
// sites, in the order of their stamps, on a plain map. Site 0 wins ties. It keeps every change until the run's end.
class Convergence {
 public:
  using Rows = std::map<std::string, Row>;

  Convergence(std::string table, std::vector<Family> families)
      : table_(std::move(table)), families_(std::move(families)) {}

  void Observe(size_t site, const Event& event);
  // The site's servers all know of their peer.
  void NotePaired(size_t site) { paired_[site] = true; }

  // What is wrong with a site's rows, once it should have every acknowledged change; or nothing.
  std::string Judge(size_t site, const Rows& rows) const;
  // The first way in which they differ, or nothing.
  std::string Compare(const Rows& first, const Rows& second) const;

  struct Change {
    size_t site = 0;
    std::string label;
    std::vector<Mutation> mutations;
    uint64_t began = 0;  // In the order of events.
    bool before_pairing = false;
    Timestamp floor = 0;                 // The latest stamp that its site had then shown for the row.
    std::optional<ChangeResult> result;  // If it was acknowledged.
    uint64_t seen_by_peer = UINT64_MAX;  // When a read at the other site first showed it.
  };

 private:
  struct Story {
    std::map<std::string, Change> changes;  // By label.
    std::array<Timestamp, 2> latest{};
  };

  std::string JudgeRow(const Story& story, const Row& row) const;

  std::string table_;
  std::vector<Family> families_;
  std::array<bool, 2> paired_{};
  bool gave_up_ = false;
  uint64_t events_ = 0;
  std::map<std::string, Story> stories_;  // By row.
};

}  // namespace tabletop::checks
