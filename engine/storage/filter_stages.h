// The parts of a CompiledFilter, one for each of a Filter's. No filter reorders cells, so each can take them one at a
// time. Where an interleave has made several copies of a cell, they travel together.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/model/filter.h"
#include "engine/storage/live_cell.h"

namespace tabletop::storage {

struct Copy {
  bool stripped = false;
  std::string_view label;
};

using Copies = absl::InlinedVector<Copy, 2>;

// Whether a Conditional's predicate outputs any cell of the current row.
struct Verdict {
  bool holds = false;  // So far.
  bool decided = false;
};

// What one family's cells can do in a stage.
struct Reach {
  bool pass = true;     // Be in its output.
  bool affect = false;  // Change what becomes of other families' cells, or go to a sink.
};

class Stage {
 public:
  virtual ~Stage() = default;

  // Turns `copies`, of which there is at least one, into its output. Gives a place such that the cells from here to
  // there, if they were given, would yield nothing and change nothing. One in a later column views only the filter.
  virtual Place Apply(const LiveCell& cell, Copies& copies, Copies& sunk) = 0;

  virtual void StartRow(std::string_view /*row*/) {}
  virtual void StartPass() {}
  // Of the first Conditional in it that is not decided, and whose input depends on no other such.
  virtual Verdict* Undecided() { return nullptr; }

  virtual Reach ReachOf(FamilyId /*family*/) const { return {}; }
  // Whether it, or a stage in it, counts cells across columns, or within them; and whether it is or has a sink.
  virtual bool counts() const { return false; }
  virtual bool counts_versions() const { return false; }
  virtual bool sinks() const { return false; }
};

namespace stages {

using Pointer = std::unique_ptr<Stage>;
using Test = std::function<bool(std::string_view)>;

Pointer Rows(Test key_test);
Pointer Families(FamilySet families);
Pointer Qualifiers(Test test);
// The qualifiers given to these two must outlive them.
Pointer Qualifier(std::string_view qualifier);
Pointer Columns(FamilyId family, const ByteRange& qualifiers);
Pointer Timestamps(TimeRange range);
Pointer Values(Test test);
// Keeps a row's cells from number `first` up to, but not including, number `end`.
Pointer RowSlice(uint64_t first, uint64_t end);
Pointer ColumnLimit(uint64_t limit);
Pointer Alter(std::function<void(Copy&)> change);
Pointer Sink();
Pointer Chain(std::vector<Pointer> members);
Pointer Interleave(std::vector<Pointer> members);
Pointer Conditional(std::vector<Pointer> members);

}  // namespace stages
}  // namespace tabletop::storage
