#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/model/filter.h"
#include "engine/storage/filter_stages.h"

namespace tabletop::storage {

// A Filter, ready to be given one row's cells after another. It holds no cell, so a row of any size takes the same
// memory. A Conditional needs to have seen the whole row before it can output its first cell, so the row is given once
// to decide each of those, and then once more for the output:
//
//   for (filter.StartRow(row); filter.deciding(); filter.Decide()) ... Apply each cell, until predicate_holds() ...
//   ... Apply each cell, and take output() ...
class CompiledFilter {
 public:
  // INVALID_ARGUMENT for a pattern that is not RE2, or patterns that are too complex. `filter` has passed Validate,
  // and must outlive the result.
  static absl::StatusOr<std::unique_ptr<CompiledFilter>> Compile(const Filter& filter, const Schema& schema);

  // False if the family's cells make no difference to the output.
  bool Needs(FamilyId family) const;
  // As WorkOf gives it.
  uint64_t work() const { return work_; }

  // `row` must last until the next one.
  void StartRow(std::string_view row);
  bool deciding() const { return deciding_ != nullptr; }
  bool predicate_holds() const { return deciding_->holds; }
  // Ends a pass over the row, and starts the next.
  void Decide();

  // Gives the place before which no later cell matters in this pass.
  Place Apply(const LiveCell& cell);
  // What became of that cell.
  const Copies& output() const { return output_; }

 private:
  CompiledFilter(std::unique_ptr<Stage> root, uint64_t work) : root_(std::move(root)), work_(work) {}

  std::unique_ptr<Stage> root_;
  uint64_t work_;
  Verdict* deciding_ = nullptr;
  Copies output_;
};

}  // namespace tabletop::storage
