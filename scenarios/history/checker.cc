#include "scenarios/history/checker.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/runtime/check.h"

namespace tabletop::history {
namespace {

constexpr size_t kMostKept = 16'384;

}  // namespace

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
  if (whole_ && whole_->size() == kMostKept) whole_.reset();
  if (whole_ && Matters(operation)) whole_->push_back(operation);
  if (was_oldest && !row.in_flight.empty()) Advance(row, row.in_flight.front());
}

const Verdict& Checker::Conclude() {
  for (Row& row : rows_) {
    TT_CHECK(row.in_flight.empty());
    Advance(row, Duration::max());
  }
  for (Violation& undecided : std::exchange(undecided_, {})) Reconsider(std::move(undecided));
  return verdict_;
}

void Checker::Advance(Row& row, Duration time) {
  if (!row.timeline) return;
  if (std::optional<Violation> violation = row.timeline->Advance(time)) {
    violation->proven || !whole_ ? verdict_.Add(*std::move(violation)) : undecided_.push_back(*std::move(violation));
    row.timeline.reset();
  }
}

void Checker::Reconsider(Violation undecided) {
  if (!whole_) return verdict_.Add(std::move(undecided));
  std::vector<Operation> own;
  std::ranges::copy_if(*whole_, std::back_inserter(own),
                       [&](const Operation& operation) { return operation.row == undecided.culprit.row; });
  for (Violation& violation : CheckHistory(std::move(own)).violations) verdict_.Add(std::move(violation));
}

}  // namespace tabletop::history
