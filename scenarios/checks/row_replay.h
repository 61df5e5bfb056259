// What the rule in docs/replication.md makes of both sites' changes to one row, and how far it lets the row differ.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "engine/model/mutation.h"
#include "engine/model/schema.h"

namespace tabletop::checks {

// A place in the order in which the events of both sites were observed.
using Moment = uint64_t;

struct SiteChange {
  size_t site = 0;
  std::string label;
  std::vector<Mutation> mutations;  // Deletes come first.
  Moment began = 0;
  bool before_pairing = false;
  Timestamp floor = 0;                 // The latest stamp that its site had then shown for the row.
  std::optional<Timestamp> stamp;      // If anything has shown it.
  std::optional<ChangeResult> result;  // If it was acknowledged.
  Moment acknowledged = UINT64_MAX;
  Moment seen_by_peer = UINT64_MAX;  // When a read at the other site first showed it.
};

// A tablet gave up on its peer. See replication::GaveUp.
struct Lapse {
  size_t site = 0;
  Moment at = 0;
  Timestamp from = 0;
  Timestamp before = 0;
};

// A family, a qualifier and a timestamp.
using CellName = std::tuple<std::string, std::string, Timestamp>;
using CellValues = std::map<CellName, std::string>;

std::string Spell(const CellName& name);

class RowReplay {
 public:
  // The lapses are those of tablets that had the row.
  RowReplay(const std::vector<Family>& families, std::vector<Lapse> lapses)
      : families_(families), lapses_(std::move(lapses)) {}

  // Changes with stamps must come in their order, in which site 0 wins ties. One with no stamp either never happened,
  // or was deleted with its row. Each must outlive this.
  void Apply(const SiteChange& change);
  // What is wrong with a row that has these cells, or nothing.
  std::string Judge(const CellValues& found) const;

 private:
  struct Write {
    const SiteChange* by;
    std::optional<std::string> value;  // Unless it depends on what its site held.
    bool deleted = false;              // But only by deletes that may have been forgotten before they met it.
  };

  struct Deletion {
    const SiteChange* by;
    const Mutation* mutation;
  };

  // What one site knew when it counted a column's versions.
  struct View {
    size_t site = 0;
    Timestamp own = 0;    // It had its own deletes from before this.
    Timestamp heard = 0;  // And the other site's from before this.
    std::function<bool(const SiteChange&)> may_have;
  };

  void Put(const SiteChange& change, const CellName& name, std::optional<std::string> value);
  void Delete(const SiteChange& change, const Mutation& mutation);

  uint32_t VersionsOf(const CellName& name) const;
  bool SurelyMeets(const SiteChange& deletion, const SiteChange& write) const;
  bool MayHold(const View& view, const CellName& name, const SiteChange& write) const;
  bool MayHide(const View& view, const CellName& name) const;
  bool MayBeDropped(const CellName& name, const SiteChange& write) const;
  bool MayBeThinned(const CellName& name, const SiteChange& write, const SiteChange* spared = nullptr) const;

  const std::vector<Family>& families_;
  std::vector<Lapse> lapses_;
  // Before any rule on versions: each site's last write to each cell, the earlier first.
  std::map<CellName, std::vector<Write>> cells_;
  // All that there have been, of cells that have a rule on versions.
  std::multimap<CellName, const SiteChange*> versions_;
  std::vector<Deletion> deletions_;
};

}  // namespace tabletop::checks
