#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "scenarios/search/lab.h"
#include "scenarios/search/seeds.h"

namespace tabletop::search {

struct Failure {
  uint64_t seed = 0;
  std::string check;  // The first that failed.
  std::string detail;
  std::string file;  // Its scenario, spelt out; empty if none was saved.
};

struct SweepSummary {
  uint64_t seeds = 0;
  uint64_t run_twice = 0;
  uint64_t operations = 0;
  uint64_t faults = 0;  // Strikes.
  uint64_t messages = 0;
  double simulated_seconds = 0;
  Duration cpu{};
  Duration wall{};
  uint64_t slowest_seed = 0;
  Duration slowest_cpu{};
  std::vector<Failure> failures;            // By seed.
  std::map<uint64_t, uint64_t> digests;     // By seed. A run that crashed has none.
  std::map<std::string, int64_t> counters;  // Summed over the seeds.
  std::map<std::string, uint64_t> probes;   // Every declared probe, and how many seeds reached it.
  bool interrupted = false;

  std::vector<std::string> UnreachedProbes() const;
};

struct SweepOptions {
  Seeds seeds;
  Duration time_limit = kForever;  // No seed starts after this much real time.
  bool fail_fast = false;
  int64_t twice_every = 20;  // One seed in this many is run twice. Zero for none.
  std::string directory;     // For failures' scenarios, and made at the first. If empty, none is saved.
  // Called after each seed, in order, with its result. Giving false ends the sweep.
  std::function<bool(const SweepSummary&, const runner::Result&)> progress;
};

// Makes a directory for failures' scenarios, unless it is there.
absl::Status MakeDirectory(const std::string& path);
// Saves the scenario as DIRECTORY/NAME.toml, and gives that path. With no directory it does nothing.
absl::StatusOr<std::string> SaveIn(const std::string& directory, std::string_view name, const spec::Scenario& scenario);

// Runs `scenario` under each seed, with its random parts made up anew. A failed check is not an error.
absl::StatusOr<SweepSummary> Sweep(Lab& lab, const spec::Scenario& scenario, const SweepOptions& options);

}  // namespace tabletop::search
