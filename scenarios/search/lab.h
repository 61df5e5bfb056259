#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "scenarios/runner/run.h"
#include "scenarios/search/pool/pool.h"

namespace tabletop::search {

// Checks that no run can make of itself. A result that fails one of the first two holds nothing else but its seed.
inline constexpr std::string_view kCrashCheck = "crash";
inline constexpr std::string_view kEndlessLoopCheck = "endless-loop";
inline constexpr std::string_view kDeterminismCheck = "determinism";

// Whether the run neither crashed nor hung, so that its figures mean something.
bool RanToEnd(const runner::Result& result);
// Null unless the run failed that check.
const runner::Verdict* FindFailure(const runner::Result& result, std::string_view check);

using RunFunction = std::function<runner::Result(const spec::Scenario&, const runner::Options&)>;

// One run of a scenario.
struct Trial {
  spec::Scenario scenario;
  bool twice = false;         // Runs it again, and fails unless all that happens is the same.
  bool check_probes = false;  // Adds runner::CheckProbes.
  // Giving false ends the batch, and abandons the trials after this one.
  std::function<bool(const spec::Scenario&, const runner::Result&, Duration cpu)> take;
};

// Where every search runs its scenarios: side by side, and each in a process of its own, so that a crash or an endless
// loop is just one more failed check. Pool says how it is ordered and interrupted.
class Lab {
 public:
  explicit Lab(const Pool::Options& options = {}, RunFunction run = runner::Run)
      : pool_(options), run_(std::move(run)) {}

  // Runs the trials that `next` gives, until it gives none or `deadline` comes.
  absl::Status Run(const std::function<std::optional<Trial>()>& next,
                   Clock::time_point deadline = Clock::time_point::max());
  // CANCELLED if it is interrupted.
  absl::StatusOr<runner::Result> RunOne(const spec::Scenario& scenario, bool twice = false);

  bool interrupted() const { return pool_.interrupted(); }

 private:
  Pool pool_;
  RunFunction run_;
};

}  // namespace tabletop::search
