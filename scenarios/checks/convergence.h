#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "engine/model/key_range.h"
#include "engine/runtime/event.h"
#include "scenarios/checks/row_replay.h"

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

 private:
  struct Story {
    std::map<std::string, SiteChange> changes;  // By label.
    std::array<Timestamp, 2> latest{};
  };

  std::string JudgeRow(const std::string& key, const Story& story, const Row& row) const;

  std::string table_;
  std::vector<Family> families_;
  std::array<bool, 2> paired_{};
  std::vector<std::pair<KeyRange, Lapse>> lapses_;
  Moment events_ = 0;
  std::map<std::string, Story> stories_;  // By row.
};

}  // namespace tabletop::checks
