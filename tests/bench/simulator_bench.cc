// The speed of whole runs, with every check on. Rates are for each second of CPU time.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "scenarios/runner/run.h"
#include "scenarios/search/random_scenario.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop {
namespace {

using benchmark::Counter;

// Of the whole process so far, so it is one benchmark's own only if that one runs first, or alone.
double PeakMebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / kKiB;
}

// Runs `outline` under the seeds from 1 to the benchmark's argument. The time reported is for one seed.
void RunSeeds(benchmark::State& state, const spec::Scenario& outline) {
  double seeds = 0;
  double operations = 0;
  double messages = 0;
  double faults = 0;
  while (state.KeepRunningBatch(state.range())) {
    for (int64_t seed = 1; seed <= state.range(); ++seed) {
      const runner::Result result = runner::Run(search::MakeUp(outline, seed).value());
      if (!result.passed()) return state.SkipWithError(result.FirstFailure()->detail.c_str());
      ++seeds;
      operations += result.operations();
      messages += result.messages;
      faults += result.strikes.size();
    }
  }
  state.counters = {{"operations", {operations, Counter::kIsRate}},
                    {"messages", {messages, Counter::kIsRate}},
                    {"operations_per_seed", operations / seeds},
                    {"faults_per_seed", faults / seeds},
                    {"peak_MiB", PeakMebibytes()}};
}

void Steady(benchmark::State& state) { RunSeeds(state, spec::Load("steady").value()); }
void RandomSeeds(benchmark::State& state) { RunSeeds(state, search::RandomOutline()); }

BENCHMARK(Steady)->Arg(1)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(RandomSeeds)->Arg(1)->Arg(50)->Iterations(1)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tabletop
