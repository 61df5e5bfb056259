#include "scenarios/history/checker.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/check.h"

namespace tabletop::history {

void Checker::Begin(const Operation& operation) {
  auto found = by_name_.find(operation.row);
  if (found == by_name_.end()) {
    Row& row = rows_.emplace_back(Row{.name = operation.row});
    found = by_name_.emplace(row.name, &row).first;
    ++verdict_.rows;
  }
  Row& row = *found->second;
  row.in_flight.push_back(operation.start);
  if (row.in_flight.size() == 1) Advance(row, operation.start);
}

void Checker::Finish(const Operation& operation) {
  ++verdict_.operations;
  Row& row = *by_name_.at(operation.row);
  const auto begun = std::ranges::find(row.in_flight, operation.start);
  TT_CHECK(begun != row.in_flight.end());
  const bool was_oldest = begun == row.in_flight.begin();
  row.in_flight.erase(begun);
  if (row.timeline && Matters(operation)) row.timeline->Add(operation);
  if (was_oldest && !row.in_flight.empty()) Advance(row, row.in_flight.front());
}

const Verdict& Checker::Conclude() {
  for (Row& row : rows_) {
    TT_CHECK(row.in_flight.empty());
    Advance(row, Duration::max());
  }
  return verdict_;
}

void Checker::Advance(Row& row, Duration time) {
  if (!row.timeline) return;
  if (std::optional<Violation> violation = row.timeline->Advance(time)) {
    verdict_.Add(*std::move(violation));
    row.timeline.reset();
  }
}

}  // namespace tabletop::history
