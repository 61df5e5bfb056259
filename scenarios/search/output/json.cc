#include "scenarios/search/output/json.h"

#include <fmt/core.h>

#include "scenarios/report/json_line.h"

namespace tabletop::search {
namespace {

using report::Dump;
using report::Json;

Json JsonOf(const std::vector<Failure>& failures) {
  Json list = Json::array();
  for (const Failure& failure : failures) {
    list.push_back({{"seed", failure.seed}, {"check", failure.check}, {"detail", failure.detail}});
    if (!failure.file.empty()) list.back()["scenario"] = failure.file;
  }
  return list;
}

Json JsonOf(const Size& size) {
  return {{"faults", size.faults},
          {"workloads", size.workloads},
          {"machines", size.machines},
          {"duration_seconds", Seconds(size.duration)},
          {"lines", size.lines}};
}

Json JsonOf(const Shrunk& shrunk) {
  return {{"check", shrunk.check},
          {"detail", FindFailure(shrunk.best.result, shrunk.check)->detail},
          {"seed", shrunk.best.scenario.seed},
          {"before", JsonOf(shrunk.original)},
          {"after", JsonOf(SizeOf(shrunk.best.scenario))},
          {"runs", shrunk.runs},
          {"wall_seconds", Seconds(shrunk.wall)},
          {"complete", shrunk.complete}};
}

// An infinite end becomes null.
Json JsonOf(const Estimate& estimate) {
  return {{"mean", estimate.mean}, {"low", estimate.low}, {"high", estimate.high}};
}

}  // namespace

std::string ToJson(const SweepSummary& summary) {
  const std::vector<std::string> unreached = summary.UnreachedProbes();
  Json::object_t digests;
  for (const auto& [seed, digest] : summary.digests) {
    digests.emplace_back(std::to_string(seed), fmt::format("{:016x}", digest));  // Without a search for the key.
  }
  return Dump({{"seeds", summary.seeds},
               {"operations", summary.operations},
               {"faults", summary.faults},
               {"failures", JsonOf(summary.failures)},
               {"probes",
                {{"reached", summary.probes.size() - unreached.size()},
                 {"declared", summary.probes.size()},
                 {"never_reached", unreached},
                 {"seeds_reaching", summary.probes}}},
               {"counters", summary.counters},
               {"messages", summary.messages},
               {"simulated_seconds", summary.simulated_seconds},
               {"cpu_seconds", Seconds(summary.cpu)},
               {"wall_seconds", Seconds(summary.wall)},
               {"slowest", {{"seed", summary.slowest_seed}, {"cpu_seconds", Seconds(summary.slowest_cpu)}}},
               {"run_twice", summary.run_twice},
               {"interrupted", summary.interrupted},
               {"digests", std::move(digests)}});
}

std::string ToJson(const Shrunk& shrunk, std::string_view file) {
  Json json = JsonOf(shrunk);
  json["scenario"] = file;
  return Dump(json);
}

std::string ToJson(const Comparison& comparison, const std::array<std::string, 2>& names) {
  Json figures = Json::object();
  for (const Contrast& contrast : comparison.contrasts) {
    const bool timed = contrast.figure.unit == spec::Figure::Unit::kSeconds;
    figures[fmt::format("{}{}", contrast.figure.name, timed ? "_seconds" : "")] = {
        {"first", JsonOf(contrast.sides[0])},
        {"second", JsonOf(contrast.sides[1])},
        {"difference", JsonOf(contrast.difference)},
        {"better", contrast.better ? Json(kSideNames[*contrast.better]) : Json()}};
  }
  return Dump({{"first", names[0]},
               {"second", names[1]},
               {"seeds", comparison.seeds},
               {"confidence", 0.95},
               {"same_incidents", comparison.same_incidents},
               {"same_load", comparison.same_load},
               {"figures", std::move(figures)},
               {"failures", {{"first", JsonOf(comparison.failures[0])}, {"second", JsonOf(comparison.failures[1])}}},
               {"interrupted", comparison.interrupted}});
}

std::string ToJson(const std::vector<Catch>& catches) {
  Json list = Json::array();
  for (const Catch& caught : catches) {
    list.push_back({{"name", caught.bug},
                    {"found", caught.failure.has_value()},
                    {"seeds", caught.seeds},
                    {"cpu_seconds", Seconds(caught.cpu)},
                    {"broken_seeds", caught.broken_seeds}});
    if (caught.failure) list.back()["failure"] = JsonOf(std::vector{*caught.failure}).front();
    if (caught.shrunk) list.back()["shrunk"] = JsonOf(*caught.shrunk);
  }
  return Dump(list);
}

}  // namespace tabletop::search
