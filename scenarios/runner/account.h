#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/checks/close_call.h"

namespace tabletop::runner {

// Where a run's availability went, and what it took to keep its data. docs/first-year.md describes it.
struct Account {
  struct Cause {
    std::string fault;  // Its name; empty for what no fault explains.
    int64_t strikes = 0;
    int64_t operations = 0;  // That failed or were slow.
    Duration downtime{};     // The time that those took, for the average client.
    TT_FIELDS(fault, strikes, operations, downtime);
  };

  std::vector<Cause> causes;  // The costliest first.
  std::optional<checks::CloseCall> closest_call;
  uint64_t withheld = 0;      // Damage that was skipped to keep the fault budget.
  ByteCount peak_repair = 0;  // In the busiest minute.
  TT_FIELDS(causes, closest_call, withheld, peak_repair);
};

}  // namespace tabletop::runner
