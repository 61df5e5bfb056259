#include "scenarios/search/sweep.h"

#include <fmt/format.h>

#include <filesystem>

#include "engine/runtime/seam.h"
#include "scenarios/search/random_scenario.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::search {
namespace {

void Tally(SweepSummary& summary, const runner::Result& result, Duration cpu) {
  ++summary.seeds;
  summary.operations += result.operations();
  summary.faults += result.strikes.size();
  summary.messages += result.messages;
  if (RanToEnd(result)) summary.digests.emplace(result.seed, result.digest);
  summary.simulated_seconds += Seconds(result.simulated);
  summary.cpu += cpu;
  if (cpu > summary.slowest_cpu) {
    summary.slowest_seed = result.seed;
    summary.slowest_cpu = cpu;
  }
  for (const auto& [counter, count] : result.counters) summary.counters[counter] += count;
  for (const auto& [probe, visits] : result.probes) ++summary.probes[probe];
}

// By the seed alone, so that neither the range nor the shard changes a seed's verdict. Seed 1 is always among them.
bool IsRunTwice(uint64_t seed, uint64_t every) { return every > 0 && seed % every == 1 % every; }

}  // namespace

std::vector<std::string> SweepSummary::UnreachedProbes() const {
  std::vector<std::string> unreached;
  for (const auto& [probe, reached] : probes) {
    if (reached == 0) unreached.push_back(probe);
  }
  return unreached;
}

absl::Status MakeDirectory(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("cannot make the directory {:?}: {}; choose another --out", path, error.message()));
}

absl::StatusOr<std::string> SaveIn(const std::string& directory, std::string_view name,
                                   const spec::Scenario& scenario) {
  if (directory.empty()) return "";
  RETURN_IF_ERROR(MakeDirectory(directory));
  std::string path = std::filesystem::path(directory) / fmt::format("{}.toml", name);
  RETURN_IF_ERROR(spec::Save(scenario, path));
  return path;
}

absl::StatusOr<SweepSummary> Sweep(Lab& lab, const spec::Scenario& scenario, const SweepOptions& options) {
  const Clock::time_point start = Clock::now();
  SweepSummary summary;
  for (const std::string_view probe : DeclaredSites(SiteKind::kProbe)) summary.probes.emplace(probe, 0);
  absl::Status trouble;

  const auto take = [&](const spec::Scenario& ran, const runner::Result& result, Duration cpu) {
    Tally(summary, result, cpu);
    summary.run_twice += IsRunTwice(ran.seed, options.twice_every);
    summary.wall = Clock::now() - start;
    if (const runner::Verdict* failed = result.FirstFailure()) {
      const absl::StatusOr<std::string> file = SaveIn(options.directory, fmt::format("seed-{}", ran.seed), ran);
      trouble.Update(file.status());
      summary.failures.push_back({ran.seed, failed->name, failed->detail, file.value_or("")});
    }
    const bool wanted = !options.progress || options.progress(summary, result);
    return wanted && trouble.ok() && (summary.failures.empty() || !options.fail_fast);
  };

  uint64_t started = 0;
  const auto next = [&]() -> std::optional<Trial> {
    const std::optional<uint64_t> seed = options.seeds.At(started);
    const bool is_first = started++ == 0;
    if (!seed || (!is_first && Clock::now() - start >= options.time_limit)) return std::nullopt;
    absl::StatusOr<spec::Scenario> made = MakeUp(scenario, *seed);
    trouble.Update(made.status());
    if (!made.ok()) return std::nullopt;
    return Trial{.scenario = *std::move(made),
                 .twice = IsRunTwice(*seed, options.twice_every),
                 .check_probes = is_first && !scenario.expect.probes.empty(),
                 .take = take};
  };

  RETURN_IF_ERROR(lab.Run(next));
  RETURN_IF_ERROR(trouble);
  summary.wall = Clock::now() - start;
  summary.interrupted = lab.interrupted();
  return summary;
}

}  // namespace tabletop::search
