#pragma once

#include <functional>
#include <string>

#include "scenarios/search/cuts.h"
#include "scenarios/search/lab.h"

namespace tabletop::search {

// How much there is to read and to run in a scenario.
struct Size {
  size_t faults = 0;
  size_t workloads = 0;
  int64_t machines = 0;
  Duration duration{};
  size_t lines = 0;  // Of its file, but for blank ones.
};

Size SizeOf(const spec::Scenario& scenario);

struct Shrunk {
  std::string check;
  Size original;
  Specimen best;  // It fails `check`.
  uint64_t runs = 0;
  Duration wall{};
  bool complete = false;  // Whether it ran out of cuts, and not out of time.
};

struct ShrinkOptions {
  Duration time_limit = 50s;  // Real time.
  // Called after the first run, and after each cut that is kept. An error ends the search.
  std::function<absl::Status(const Shrunk&)> improved;
};

// Cuts `scenario` down while it still fails the first check that it fails now, under its own seed or a nearby one.
// Unless time runs out, the outcome does not depend on how many jobs the lab has. FAILED_PRECONDITION if it passes.
absl::StatusOr<Shrunk> Shrink(Lab& lab, const spec::Scenario& scenario, const ShrinkOptions& options = {});

}  // namespace tabletop::search
