// Which of two layouts or settings is better. Both run under each seed, so they meet the same incidents and load, and
// the luck that they share drops out of their difference.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "scenarios/search/lab.h"
#include "scenarios/search/seeds.h"
#include "scenarios/search/statistics.h"
#include "scenarios/search/sweep.h"

namespace tabletop::search {

inline constexpr std::array<std::string_view, 2> kSideNames = {"first", "second"};

// One figure, as the mean over seeds. A kShare that is not availability is the share of seeds in which it happened.
struct Contrast {
  spec::Figure figure;
  std::array<Estimate, 2> sides;
  Estimate difference;  // The second less the first.
  // The side that does better, if the figure has a better direction and the interval of the difference excludes zero.
  std::optional<size_t> better;
};

struct Comparison {
  uint64_t seeds = 0;           // Those under which both sides ran to their end.
  uint64_t same_incidents = 0;  // Those of them in which the same kinds of fault struck at the same times.
  bool same_load = true;        // Whether their workloads and duration are the same.
  std::vector<Contrast> contrasts;
  // Checks that failed within the fault budget. Past it, a failure is what is being measured.
  std::array<std::vector<Failure>, 2> failures;
  bool interrupted = false;
};

// `progress` is told how many seeds are done.
absl::StatusOr<Comparison> Compare(Lab& lab, const std::array<spec::Scenario, 2>& scenarios, const Seeds& seeds,
                                   const std::function<void(uint64_t)>& progress = nullptr);

}  // namespace tabletop::search
