#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "scenarios/history/order.h"
#include "scenarios/history/search.h"
#include "scenarios/history/step.h"
#include "scenarios/history/unknowns.h"
#include "scenarios/history/verdict.h"

namespace tabletop::history {

// Follows one row through time, keeping each order of its operations that the future might need, and forgetting the
// operations themselves as they end.
class Timeline {
 public:
  explicit Timeline(Bounds bounds = {});

  // Takes an operation that Matters. It must not start before a time that was passed to Advance.
  void Add(Operation operation);
  // Every operation that starts before `time` has been added. Gives a violation if no order is left; the timeline is
  // then of no more use.
  std::optional<Violation> Advance(Duration time);

 private:
  // Inline, because a run has many rows, each with few steps at a time, and seldom finds one in the CPU's cache.
  using Steps = absl::InlinedVector<std::unique_ptr<Step>, 2>;

  void Open(std::unique_ptr<Step> step);
  std::optional<Violation> Close(size_t slot);
  Violation Explain(const Step& stuck, const Step* stranded) const;
  void Simplify();
  void Remember(std::unique_ptr<Step> step);

  Bounds bounds_;
  int64_t effort_;
  bool complete_ = true;  // No order has been dropped.

  Steps coming_;  // By start, from `next_` on.
  size_t next_ = 0;
  Steps open_;                          // By slot.
  std::unique_ptr<Unknowns> unknowns_;  // Null for most rows.
  std::vector<Order> orders_{1};

  // Only to explain a violation.
  Steps last_writes_;
  std::unique_ptr<Step> last_read_;
};

}  // namespace tabletop::history
