#include "scenarios/report/json.h"

#include <fmt/core.h>

#include "scenarios/report/json_line.h"
#include "scenarios/spec/figure.h"

namespace tabletop::report {
namespace {

double Milliseconds(Duration duration) { return static_cast<double>(duration.count()) / 1e6; }

Json AccountOf(const runner::Result& result) {
  const runner::Account& account = result.account;
  Json causes = Json::array();
  for (const runner::Account::Cause& cause : account.causes) {
    causes.push_back({{"fault", cause.fault.empty() ? Json() : Json(cause.fault)},
                      {"strikes", cause.strikes},
                      {"operations", cause.operations},
                      {"downtime_seconds", Seconds(cause.downtime)}});
  }
  Json closest;
  if (const std::optional<checks::CloseCall>& call = account.closest_call) {
    closest = {{"at_seconds", Seconds(call->at)}, {"path", call->path},     {"chunk", call->chunk},
               {"needed", call->needed},          {"intact", call->intact}, {"powered", call->powered}};
  }
  const std::optional<double> nines = result.Nines();
  return {{"nines", nines ? Json(*nines) : Json()},
          {"causes", causes},
          {"closest_call", closest},
          {"withheld", account.withheld},
          {"repair",
           {{"chunks", static_cast<int64_t>(result.Measure("chunks_repaired"))},
            {"bytes", static_cast<int64_t>(result.Measure("repair_bytes"))},
            {"peak_bytes_per_minute", account.peak_repair}}}};
}

}  // namespace

std::string ToJson(const runner::Result& result) {
  Json faults = Json::array();
  for (const runner::Strike& strike : result.strikes) {
    faults.push_back({{"kind", strike.kind}, {"target", strike.target}, {"at_seconds", Seconds(strike.at)}});
  }
  Json checks = Json::array();
  for (const runner::Verdict& check : result.checks) {
    checks.push_back({{"name", check.name}, {"passed", check.passed}, {"detail", check.detail}});
  }
  Json figures = Json::object();
  for (const spec::Figure& figure : spec::Figures().first(spec::Figures().size() - spec::Counters().size())) {
    if (!result.real) figures[figure.name] = result.Measure(figure.name);
  }
  return Dump({
      {"verdict", result.passed() ? "pass" : "fail"},
      {"seed", result.seed},
      {"digest", result.real ? Json() : Json(fmt::format("{:016x}", result.digest))},
      {"machines", result.machines},
      {"simulated_seconds", Seconds(result.simulated)},
      {"events", result.events},
      {"messages", result.messages},
      {"operations", {{"ok", result.ok}, {"failed", result.failed}, {"unknown", result.unknown}}},
      {"latency_ms",
       {{"p50", Milliseconds(result.p50)},
        {"p99", Milliseconds(result.p99)},
        {"max", Milliseconds(result.max_latency)}}},
      {"availability", result.availability},
      {"longest_outage_seconds", Seconds(result.longest_outage)},
      {"beyond_budget", result.beyond_budget},
      {"faults", faults},
      {"checks", checks},
      {"counters", result.counters},
      {"figures", figures},
      {"account", result.real ? Json() : AccountOf(result)},
  });
}

std::string ToJson(const std::vector<faults::Bug>& bugs) {
  Json list = Json::array();
  for (const faults::Bug& bug : bugs)
    list.push_back({{"name", bug.name}, {"part", bug.part}, {"summary", bug.summary}});
  return Dump(list);
}

}  // namespace tabletop::report
