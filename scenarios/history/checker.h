#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/history/operation.h"
#include "scenarios/history/timeline.h"
#include "scenarios/history/verdict.h"

namespace tabletop::history {

// Checks that each row is linearizable, as a run goes. It holds each row's last few operations, those that overlap one
// still in flight, and the unknown outcomes that have not yet shown their effect. A short run's whole history is kept
// too, since a row that defeats the search as it goes can nearly always be decided with hindsight.
class Checker : public Sink {
 public:
  void Begin(const Operation& operation) override;
  void Finish(const Operation& operation) override;

  // So far. It lags each row by an operation.
  const Verdict& verdict() const { return verdict_; }
  // Every operation that began has finished, and no more will begin.
  const Verdict& Conclude();

 private:
  struct Row {
    std::string name;
    absl::InlinedVector<Duration, 2> in_flight;       // Their starts, in order.
    std::optional<Timeline> timeline{std::in_place};  // Gone once the row is found bad.
  };

  void Advance(Row& row, Duration time);
  void Reconsider(Violation undecided);

  std::deque<Row> rows_;
  absl::flat_hash_map<std::string_view, Row*, std::hash<std::string_view>, std::equal_to<>> by_name_;
  std::optional<std::vector<Operation>> whole_{std::in_place};  // Gone once it is too long.
  std::vector<Violation> undecided_;                            // Those left for hindsight.
  Verdict verdict_;
};

}  // namespace tabletop::history
