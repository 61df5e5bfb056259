#include "scenarios/report/page/reporter.h"

#include <fmt/core.h>

#include "faults/kind.h"
#include "scenarios/report/page/chunk_health.h"
#include "scenarios/report/page/floor_plan.h"
#include "scenarios/report/page/sampler.h"
#include "scenarios/report/page/second_run.h"
#include "scenarios/report/page/tablet_map.h"
#include "scenarios/runner/deployment.h"
#include "scenarios/spec/scenario_file.h"

namespace tabletop::page {
namespace {

std::string AtMost(std::string text, ByteCount size) {
  return text.size() <= size ? std::move(text) : text.substr(0, size) + "...";
}

Summary Summarize(const spec::Scenario& scenario, const runner::Result& result, std::string_view replay) {
  Summary summary{.description = AtMost(scenario.description, kKiB),
                  .bug = scenario.bug,
                  .seed = std::to_string(result.seed),
                  .digest = fmt::format("{:016x}", result.digest),
                  .replay = std::string(replay),
                  .scenario = AtMost(spec::Format(scenario), 64 * kKiB),
                  .has_tables = scenario.cluster.has_tables(),
                  .has_files = scenario.cluster.has_file_service(),
                  .serving = Time(result.boot),
                  .lifted = Time(std::min(result.boot + scenario.duration, result.simulated)),
                  .end = Time(result.simulated),
                  .ok = result.ok,
                  .failed = result.failed,
                  .unknown = result.unknown,
                  .p50 = result.p50,
                  .p99 = result.p99,
                  .availability = result.availability,
                  .longest_outage = result.longest_outage,
                  .strikes = std::ssize(result.strikes),
                  .budget_breach = result.budget_breach,
                  .counters = result.counters};
  for (const runner::Verdict& check : result.checks) {
    summary.checks.push_back({check.name, check.passed, AtMost(check.detail, 8 * kKiB)});
  }
  for (const faults::Kind* kind : faults::Kinds()) summary.fault_kinds.emplace(kind->name, kind->summary);
  return summary;
}

}  // namespace

struct Reporter::Recorders : sim::MessageObserver {
  Recorders(rpc::ClusterId id, std::vector<Wish> wishes) : cluster(id), sampler(std::move(wishes)) {}

  // A run has room for only one.
  void OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) override {
    recoveries.OnMessage(now, from, to, bytes);
    if (displaced != nullptr) displaced->OnMessage(now, from, to, bytes);
  }

  rpc::ClusterId cluster;
  sim::MessageObserver* displaced = nullptr;
  Plotter plotter;
  FloorPlan floor;
  Recoveries recoveries{cluster};
  TabletMap tablets{recoveries};
  ChunkHealth chunks{plotter};
  Sampler sampler;
};

Reporter::Reporter(const spec::Scenario& scenario, std::vector<Wish> wishes)
    : scenario_(scenario),
      recorders_(
          std::make_unique<Recorders>(runner::Configure(scenario, scenario.cluster.Place()).id, std::move(wishes))) {}

Reporter::~Reporter() = default;

void Reporter::Watch(runner::Options& options) {
  Recorders& all = *recorders_;
  options.observers.insert(options.observers.end(), {&all.floor, &all.tablets, &all.chunks, &all.sampler});
  options.sinks.insert(options.sinks.end(), {&all.plotter, &all.tablets, &all.sampler});
  all.displaced = std::exchange(options.message_observer, &all);
}

Data Reporter::Conclude(const runner::Result& result, std::string_view replay,
                        const std::function<void(const runner::Progress&)>& progress) {
  Recorders& all = *recorders_;
  const Time end(result.simulated);
  Data data{Summarize(scenario_, result, replay), all.floor.Conclude(scenario_.cluster, result)};
  all.tablets.Conclude(end, data, all.plotter);
  all.chunks.Conclude(end, data);
  data.recoveries = all.recoveries.Conclude(end);
  data.plots = all.plotter.Conclude(end);

  const Time origin(result.boot);
  for (const runner::Reaction& reaction : result.reactions) {
    data.reactions.push_back({origin + reaction.first, origin + reaction.last, reaction.text});
  }
  for (const runner::Outage& outage : result.outages) {
    data.disruptions.push_back({origin + outage.start, origin + outage.end, outage.longest});
  }
  RunAgain(scenario_, all.cluster, result, all.sampler.Picks(), {.progress = progress}, data);
  return data;
}

std::vector<std::string> Reporter::Unmet() const { return recorders_->sampler.Unmet(); }

}  // namespace tabletop::page
