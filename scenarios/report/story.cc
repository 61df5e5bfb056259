#include "scenarios/report/story.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "engine/console/text.h"

namespace tabletop::report {
namespace {

constexpr size_t kMaxMoments = 20;
constexpr size_t kMaxCauses = 16;
// The timeline of a shorter run tells as much.
constexpr Duration kShortestAccounted = 1h;

std::string Section(std::string_view label, std::string_view text) {
  return Paragraph(fmt::format("{:<10}", label), text);
}

std::string TellSetUp(const spec::Scenario& scenario, const runner::Result& result) {
  const sim::Topology topology = scenario.cluster.topology();
  std::vector<std::string> clients;
  clients.reserve(scenario.workloads.size());
  for (const spec::Workload& workload : scenario.workloads) {
    clients.push_back(Counted(workload->options.clients, fmt::format("{} client", workload->kind())));
  }
  std::string text = scenario.description.empty() ? "" : Section("Scenario", scenario.description);
  text += Section("Cluster", fmt::format("{} in {} on {}, with {} for {}", Counted(topology.machines(), "machine"),
                                         Counted(topology.racks(), "rack"), Counted(topology.pdus(), "PDU"),
                                         clients.empty() ? "no clients" : Listed(clients), Rounded(scenario.duration)));
  if (const faults::Services running = scenario.cluster.running(); !running.tables) {
    std::vector<std::string> names;
    for (const faults::Service service : {faults::Service::kLockCell, faults::Service::kFiles}) {
      if (running.Has(service)) names.emplace_back(faults::NameOf(service));
    }
    text += Section("Services", Listed(names) + ", with no tables");
  }
  if (scenario.cluster.sites == 2) {
    text +=
        Section("Sites", fmt::format("two such clusters, {} apart; what follows is of site 0 unless it says otherwise",
                                     Rounded(scenario.cluster.site_latency)));
  }
  if (!scenario.bug.empty()) text += Section("Bug", scenario.bug);
  if (result.boot > 0s) {
    text += Section("Times", fmt::format("count from when it first served, {} after power-on", Rounded(result.boot)));
  }
  return text;
}

std::string TellStrike(const runner::Strike& strike) {
  std::string text = fmt::format("{} of {}", strike.kind, strike.target);
  if (!strike.target.starts_with("machine:") || strike.target.find(',') != std::string::npos) {
    text += fmt::format(" ({})", strike.victims);
  }
  if (strike.until > strike.at) text += " for " + Rounded(strike.until - strike.at);
  return strike.held.empty() ? text : text + ", which held " + Listed(strike.held);
}

std::string TellOutage(const runner::Outage& outage) {
  const std::string whole = Rounded(outage.end - outage.start);
  const std::string longest = Rounded(outage.longest);
  return fmt::format("some rows were out of reach for {}{}", whole,
                     longest == whole ? "" : ", none for more than " + longest);
}

std::string TellReaction(const runner::Reaction& reaction) {
  const Duration length = reaction.last - reaction.first;
  return length < 100ms ? reaction.text : fmt::format("{}, over {}", reaction.text, Rounded(length));
}

// If not all fits, faults come before outages, and outages before what the cluster did.
std::string TellTimeline(const runner::Result& result) {
  std::multimap<Duration, std::string> moments;
  int64_t untold = 0;
  const auto tell = [&](Duration at, char mark, const std::string& words) {
    if (moments.size() == kMaxMoments) return void(++untold);
    const std::string time = at < 1000s ? fmt::format("{:.1f}s", Seconds(at)) : Rounded(at);
    moments.emplace(at, Paragraph(fmt::format("{:>7} {} ", time, mark), words));
  };
  for (const runner::Strike& strike : result.strikes) tell(strike.at, '!', TellStrike(strike));
  for (const runner::Outage& outage : result.outages) tell(outage.start, '~', TellOutage(outage));
  for (const runner::Reaction& reaction : result.reactions) tell(reaction.first, ' ', TellReaction(reaction));

  std::string text;
  for (const auto& [at, lines] : moments) text += lines;
  if (untold > 0) text += Section("", fmt::format("and {} more; --trace FILE records everything", Grouped(untold)));
  return text.empty() ? text : text + "\n";
}

std::string TellService(const runner::Result& result) {
  const double percent = std::floor(result.availability * 1e4) / 100;  // Never rounded up to 100%.
  return Section("Clients", fmt::format("{} ok, {} failed, {} unknown; {}% available; longest outage {}\n"
                                        "latency {} at the median, {} at the 99th percentile, {} at most",
                                        Counted(result.ok, "operation"), Grouped(result.failed),
                                        Grouped(result.unknown), percent, Rounded(result.longest_outage),
                                        Rounded(result.p50), Rounded(result.p99), Rounded(result.max_latency)));
}

// Only where the hardware has limits that make it a measurement.
std::string TellSpeed(const spec::Scenario& scenario, const runner::Result& result) {
  if (result.real || scenario.cluster.hardware.cores == 0) return "";
  const double rate = result.Measure("throughput");
  std::string text = (rate < 1000 ? fmt::format("{:.1f}", rate) : Grouped(std::llround(rate))) + " operations a second";
  if (const double repair = result.Measure("repair_time"); repair > 0)
    text += "; repair took " + Rounded(Scale(1s, repair));
  return Section("Speed", text);
}

std::string TellDowntime(const runner::Result& result) {
  const std::optional<double> nines = result.Nines();
  Duration downtime{};
  std::string causes;
  for (size_t told = 0; const runner::Account::Cause& cause : result.account.causes) {
    downtime += cause.downtime;
    if (++told > kMaxCauses) continue;
    const std::string what = cause.fault.empty() ? "no fault" : cause.fault + ", " + Counted(cause.strikes, "strike");
    causes += Paragraph(fmt::format("{:>17}  ", cause.operations > 0 ? Rounded(cause.downtime) : "none"), what);
  }
  if (!nines) return Section("Account", "clients lost no time") + causes;
  return Section("Account", fmt::format("{:.2f} nines: the average client lost {}, by cause:",
                                        std::floor(*nines * 100) / 100, Rounded(downtime))) +
         causes;
}

std::string TellDataRisk(const runner::Account& account) {
  std::string text = "no fault destroyed a replica";
  if (const std::optional<checks::CloseCall>& call = account.closest_call) {
    text = fmt::format("the closest call came at {}, when chunk {} of {} needed {} and had {} left, {} with power",
                       Rounded(call->at), call->chunk, call->path, Counted(call->needed, "replica"), call->intact,
                       call->powered);
  }
  if (account.withheld > 0) {
    text += fmt::format("\nwithheld, lest the fault budget be passed: {}",
                        Counted(static_cast<int64_t>(account.withheld), "strike"));
  }
  return Section("Data", text);
}

std::string TellAccount(const spec::Scenario& scenario, const runner::Result& result) {
  if (result.real || scenario.duration < kShortestAccounted) return "";
  const bool two = scenario.cluster.sites == 2;
  return TellDowntime(result) + TellDataRisk(result.account) +
         Section("Repair", fmt::format("{} in {}{}, and {} in the busiest minute{}",
                                       Counted(static_cast<int64_t>(result.Measure("repair_bytes")), "byte"),
                                       Counted(static_cast<int64_t>(result.Measure("chunks_repaired")), "replica"),
                                       two ? " at the two sites" : "",
                                       Counted(static_cast<int64_t>(result.account.peak_repair), "byte"),
                                       two ? " of either" : ""));
}

std::string TellCounters(const runner::Result& result) {
  std::vector<std::string> counts;
  for (const spec::Figure& counter : spec::Counters()) {
    const auto count = static_cast<int64_t>(result.Measure(counter.name));
    if (count > 0) counts.push_back(fmt::format("{}={}", counter.name, count));
  }
  return counts.empty() ? "" : Section("Servers", fmt::to_string(fmt::join(counts, ", ")));
}

std::string TellChecks(const runner::Result& result) {
  std::vector<std::string> passed;
  std::string failures;
  for (const runner::Verdict& check : result.checks) {
    if (check.passed) {
      passed.push_back(check.name);
    } else {
      failures += Section("FAILED", fmt::format("{}: {}", check.name, check.detail));
    }
  }
  std::string text = passed.empty() ? "" : Section("Passed", fmt::to_string(fmt::join(passed, ", ")));
  if (result.beyond_budget)
    text += Section("Budget", "the faults went beyond the fault budget: " + result.budget_breach);
  return text + failures;
}

}  // namespace

std::string Story(const spec::Scenario& scenario, const runner::Result& result, std::string_view replay) {
  const std::string extent =
      result.real ? fmt::format("on real processes, for {}; no two such runs are alike", Rounded(result.simulated))
                  : fmt::format("digest {:016x}; {} simulated, {}", result.digest, Rounded(result.simulated),
                                Counted(result.messages, "message"));
  return fmt::format("{}\n{}{}{}{}{}\n{:<10}seed {}, {}\nReplay    {}\n", TellSetUp(scenario, result),
                     TellTimeline(result), TellService(result), TellSpeed(scenario, result), TellCounters(result),
                     TellChecks(result) + TellAccount(scenario, result), result.passed() ? "PASS" : "FAIL", result.seed,
                     extent, Printable(replay));
}

}  // namespace tabletop::report
